package auth

import (
	"context"
	"fmt"
	"math"
	"net/netip"
	"time"

	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/fault"
)

// One network may try one email this often. Refused attempts do not lengthen
// the window and other networks are not affected, so a lock-out ends within one
// window of the guessing.
const (
	maxAttempts = 10
	// maxNetworkAttempts bounds the failures of one network over all emails.
	maxNetworkAttempts = 100
	attemptWindow      = 5 * time.Minute
)

// countAttempt counts before the password is checked, so that parallel guesses
// on any number of nodes get no more tries than guesses in a row.
func (s *Service) countAttempt(ctx context.Context, email, address string, most int32) (source []byte, err error) {
	now := s.store.Now()
	row, err := s.queries(ctx).AttemptCount(ctx, store.AttemptCountParams{
		Network: network(address), Email: email, Now: now, ExpiresAt: now.Add(attemptWindow),
	})
	if err != nil {
		return nil, fmt.Errorf("count attempt: %w", err)
	}
	if row.Attempts > most {
		minutes := math.Ceil(row.ExpiresAt.Sub(now).Minutes())
		return nil, fault.New(fault.TooMany, "Too many attempts to sign in. Try again in %.0f min.", minutes)
	}
	return row.Source, nil
}

// network returns the addresses that one client can be taken to control. All
// that is no IP address counts as one network.
func network(address string) string {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(address)
		ip = withPort.Addr()
	}
	const ipv6Subnet = 64
	ip = ip.Unmap()
	return netip.PrefixFrom(ip, min(ip.BitLen(), ipv6Subnet)).Masked().String()
}
