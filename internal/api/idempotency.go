package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/api/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

const (
	idempotencyHeader   = "Idempotency-Key"
	replayedHeader      = "Idempotent-Replayed"
	maxIdempotencyKey   = 255
	idempotencyLifetime = 24 * time.Hour
)

// secretMembers are the members of replies that are shown once.
var secretMembers = []string{"secret", "password_link", "join_link"}

func idempotencyParam() *huma.Param {
	return &huma.Param{
		Name: idempotencyHeader, In: "header",
		Description: "For 24 hours, repeating the request with this key changes nothing and gives the first reply, with null for its secret.",
		Schema:      &huma.Schema{Type: huma.TypeString, MaxLength: new(maxIdempotencyKey)},
	}
}

// runOnce calls run, unless the request's Idempotency-Key has a reply already.
// The key is claimed in the write's own transaction: a repeat waits for the
// first request to end, and a write that fails leaves the key unused.
func runOnce(ctx context.Context, tx *change.Tx, held *heldExchange, token string, run func() error) error {
	given := held.Header(idempotencyHeader)
	if given == "" {
		return run()
	}
	if len(given) > maxIdempotencyKey {
		return fault.On(fault.Invalid, idempotencyHeader, "must be at most %d characters", maxIdempotencyKey)
	}
	url := held.URL()
	tokenID, key := actorOf(ctx).TokenID, sign(token, given, nil)
	request := sign(token, url.RequestURI(), held.body)
	first, err := store.New(tx).RequestClaim(ctx, store.RequestClaimParams{
		TokenID: tokenID, Key: key, Request: request, Now: tx.Now, ExpiresAt: tx.Now.Add(idempotencyLifetime),
	})
	if err != nil {
		return fmt.Errorf("claim idempotency key: %w", err)
	}
	if !hmac.Equal(first.Request, request) {
		return fault.On(fault.Conflict, idempotencyHeader, "was already used for another request")
	}
	if first.Status != 0 {
		held.SetHeader("Content-Type", jsonType)
		held.SetHeader(replayedHeader, "true")
		held.SetStatus(int(first.Status))
		held.reply.Write(first.Reply)
		return nil
	}

	if err := run(); err != nil {
		return err
	}
	reply, err := withoutSecrets(held.reply.Bytes())
	if err == nil {
		err = store.New(tx).RequestSetReply(ctx, store.RequestSetReplyParams{
			TokenID: tokenID, Key: key, Status: int32(held.status), Reply: reply,
		})
	}
	if err != nil {
		return fmt.Errorf("store reply: %w", err)
	}
	return nil
}

// sign digests a line and a body, which may hold a weak secret such as an
// adopted key. Guessing at it takes the token, which is stored nowhere.
func sign(token, line string, body []byte) []byte {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(line + "\n"))
	mac.Write(body)
	return mac.Sum(nil)
}

func withoutSecrets(reply []byte) ([]byte, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(reply, &members); err != nil {
		return nil, err
	}
	for _, name := range secretMembers {
		if _, ok := members[name]; ok {
			members[name] = nil
		}
	}
	return json.Marshal(members)
}

// Cleanup deletes the idempotency keys that have expired. They have no effect
// by then, so it only frees space.
func Cleanup(ctx context.Context, s *change.Store) error {
	if err := store.New(s.DB(ctx)).RequestDeleteExpired(ctx, s.Now()); err != nil {
		return fmt.Errorf("delete expired idempotency keys: %w", err)
	}
	return nil
}
