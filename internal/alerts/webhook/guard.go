package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// notPublic holds the special-purpose ranges of IPv4, and those inside IPv6's
// global unicast range. The latter include the tunnels that carry an IPv4 address.
var notPublic = prefixes(
	"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24",
	"192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
	// Azure serves its machines from this address.
	"168.63.129.16/32",
	"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(texts ...string) []netip.Prefix {
	list := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		list[i] = netip.MustParsePrefix(text)
	}
	return list
}

// isPublic judges an IPv4-mapped or NAT64 address by the IPv4 address in it.
func isPublic(address netip.Addr) bool {
	if address = address.Unmap(); nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(address) })
}

// AllowList is what an operator admits besides public addresses.
type AllowList struct {
	networks []netip.Prefix
	ports    []netip.AddrPort
}

// ParseAllowList reads addresses, addresses with a port, and networks,
// separated by commas or spaces.
func ParseAllowList(text string) (AllowList, error) {
	var list AllowList
	for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if network, err := netip.ParsePrefix(item); err == nil {
			list.networks = append(list.networks, network)
		} else if address, err := netip.ParseAddr(item); err == nil {
			list.networks = append(list.networks, netip.PrefixFrom(address, address.BitLen()))
		} else if port, err := netip.ParseAddrPort(item); err == nil {
			list.ports = append(list.ports, port)
		} else {
			return list, fmt.Errorf("must list addresses, addresses with a port, or networks, such as 10.0.4.7:8443,10.1.0.0/16; not %q", item)
		}
	}
	return list, nil
}

func (l AllowList) admits(address netip.Addr, port uint16) bool {
	address = address.Unmap()
	return isPublic(address) || slices.Contains(l.ports, netip.AddrPortFrom(address, port)) ||
		slices.ContainsFunc(l.networks, func(p netip.Prefix) bool { return p.Contains(address) })
}

var errNotPublic = errors.New("must be a public address: private, loopback and link-local ones are refused")

// CheckURL returns what is wrong with a receiver's URL, worded to follow the
// field's name. It looks up no name, so it tells nothing of the network; names
// are judged each time they are dialled.
func (l AllowList) CheckURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return errors.New("must be an https or http URL, such as https://example.com/hooks/usage")
	}
	if u.User != nil {
		return errors.New("must hold no user or password: the signature tells you who is calling")
	}
	port := map[string]uint64{"http": 80, "https": 443}[u.Scheme]
	if u.Port() != "" {
		if port, err = strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
			return errors.New("must have a port from 1 to 65535")
		}
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if strings.HasSuffix("."+host, ".localhost") {
		host = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(host); err == nil && !l.admits(address, uint16(port)) {
		return errNotPublic
	}
	return nil
}

// guard dials only addresses that it has judged, so a name cannot answer one
// way for the check and another for the connection.
type guard struct {
	allowed AllowList
	lookUp  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// dialTimeout leaves time for a name's other addresses.
const dialTimeout = 4 * time.Second

func (g guard) dialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	addresses, err := g.lookUp(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	failure := fmt.Errorf("%s %w", host, errNotPublic)
	for _, address := range addresses {
		if !g.allowed.admits(address, uint16(port)) {
			continue
		}
		conn, err := g.dial(ctx, network, netip.AddrPortFrom(address.Unmap(), uint16(port)).String())
		if err == nil {
			return conn, nil
		}
		failure = err
	}
	return nil, failure
}
