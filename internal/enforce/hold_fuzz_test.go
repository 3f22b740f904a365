package enforce

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/usage"
)

func FuzzOnlyASignedHoldIDOpens(f *testing.F) {
	signer := &holdSigner{key: []byte("this installation")}
	signed := hold{Origin: usage.Origin{Account: 1, Key: 2}, cost: 40, nonce: 7}
	id := signer.sign(&signed)
	foreign := (&holdSigner{key: []byte("another")}).sign(&signed)
	for _, seed := range []string{id, foreign, "", holdPrefix, id[:len(id)-1], id + "A", id + "=", id[:9] + "\n" + id[9:], id[len(holdPrefix):]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, given string) {
		var opened hold
		if _, ok := signer.open(given, &opened); ok {
			require.Equal(t, signed, opened)
		} else {
			require.NotEqual(t, id, given)
		}
	})
}

func FuzzAHoldIDReadsBack(f *testing.F) {
	f.Add(int64(1), int64(1_800_000_000_000), int64(40), int64(0), uint8(1))
	f.Add(int64(1<<63-1), int64(-1<<63), int64(1e12), int64(1<<52), uint8(101))
	signer := &holdSigner{key: []byte("this installation")}
	f.Fuzz(func(t *testing.T, account, at, cost, grant int64, draws uint8) {
		signed := hold{Origin: usage.Origin{Account: account, Period: at / 1000, Minute: at / 60_000}, at: at, cost: cost}
		for range draws {
			signed.draws = append(signed.draws, usage.Draw{Counter: usage.Counter{Account: account, Kind: usage.GrantUnits, Ref: grant}, Units: cost})
		}
		var opened hold
		_, ok := signer.open(signer.sign(&signed), &opened)
		require.True(t, ok)
		require.Equal(t, signed, opened)
	})
}
