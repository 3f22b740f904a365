package webhook

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Nothing here opens a connection or looks up a name.

func TestOnlyPublicAddressesPass(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"0.0.0.0", "0.1.2.3", "10.0.0.1", "100.64.0.1", "100.127.255.255", "127.0.0.1", "127.9.9.9", "169.254.1.1", "172.16.0.1", "172.31.255.255",
		"192.168.1.1", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "::10.0.0.1", "::ffff:127.0.0.1", "64:ff9b::10.0.0.1",
		"64:ff9b:1::1", "2002:a00:1::", "2001::1", "fc00::1", "fd00::1", "fe80::1", "fe80::1%eth0", "fec0::1", "ff02::1",
	} {
		address := netip.MustParseAddr(text)
		assert.False(t, AllowList{}.admits(address, 443), text)
	}
	for _, text := range []string{"11.0.0.1", "100.128.0.1", "172.32.0.1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2600::1"} {
		assert.True(t, AllowList{}.admits(netip.MustParseAddr(text), 443), text)
	}
	assert.False(t, isPublic(netip.Addr{}))
}

func TestNoSpellingOfAnIPv4AddressIsMorePublicThanItself(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.OneOf(rapid.SampledFrom([]byte{0, 10, 127, 169, 172, 192}), rapid.Byte()).Draw(t, "first")
		plain := netip.AddrFrom4([4]byte(append([]byte{first}, rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "rest")...)))
		if plain.IsPrivate() || !plain.IsGlobalUnicast() {
			assert.False(t, isPublic(plain))
		}
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			assert.Equal(t, isPublic(plain), isPublic(netip.MustParseAddr(prefix+plain.String())))
		}
	})
}

func TestURLsAreCheckedAgainstTheAllowList(t *testing.T) {
	t.Parallel()
	list, err := ParseAllowList(" 10.1.0.0/16, 127.0.0.1:9000 fd00::7")
	require.NoError(t, err)
	for _, url := range []string{"https://example.com/a?b=c", "http://10.1.2.3", "http://127.0.0.1:9000/", "http://localhost:9000", "https://[fd00::7]:8443"} {
		assert.NoError(t, list.CheckURL(url), url)
	}
	for url, problem := range map[string]string{
		"example.com": "https or http", "ftp://example.com": "https or http", "https://": "https or http", "https://a b": "https or http",
		"https://me:pw@example.com": "no user", "https://example.com:70000": "port",
		"http://10.2.0.1": "public", "http://127.0.0.1:9001": "public", "http://LocalHost.": "public", "http://[::ffff:10.2.0.1]": "public",
	} {
		assert.ErrorContains(t, list.CheckURL(url), problem, url)
	}
	_, err = ParseAllowList("intranet")
	assert.ErrorContains(t, err, `not "intranet"`)
}

func TestOnlyJudgedAddressesAreDialled(t *testing.T) {
	t.Parallel()
	var answer, dialled []string
	errFake := errors.New("the fake dialer connects to nothing")
	sender := newSender(guard{
		lookUp: func(context.Context, string, string) (addresses []netip.Addr, _ error) {
			for _, text := range answer {
				addresses = append(addresses, netip.MustParseAddr(text))
			}
			return addresses, nil
		},
		dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errFake
		},
	})
	require.Nil(t, sender.transport.Proxy)
	send := func(addresses ...string) error {
		answer, dialled = addresses, nil
		_, err := sender.Send(t.Context(), Message{URL: "https://hooks.example.com/private-path", Secrets: []string{NewSecret()}})
		return err
	}
	err := send("10.0.0.1", "::ffff:11.0.0.1", "fe80::1", "2600::1")
	require.ErrorIs(t, err, errFake)
	assert.NotContains(t, err.Error(), "private-path")
	assert.Equal(t, []string{"11.0.0.1:443", "[2600::1]:443"}, dialled)

	// The same name now answers otherwise.
	require.ErrorIs(t, send("127.0.0.1", "64:ff9b::192.168.0.1"), errNotPublic)
	assert.Empty(t, dialled)
}
