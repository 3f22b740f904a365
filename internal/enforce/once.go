package enforce

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// onceMillis is how long an idempotency key makes a repeat free.
const onceMillis = 5 * 60 * 1000

// markOnce makes the call count once among its account's calls with the same
// idempotency key. Its memo is the request's fingerprint, the cost, and what a
// repeat needs to get the same hold id.
func (c *check) markOnce(req *client.Request) {
	var room [512]byte
	id := sha256.Sum256(append(binary.AppendVarint(room[:0], c.call.Account), req.IdempotencyKey...))
	c.call.Once = usage.Mark{ID: [16]byte(id[:]), At: c.now, Expires: c.now + onceMillis}
	c.call.Mark = c.call.Once

	cost := int64(-1)
	if req.Cost != nil {
		cost = *req.Cost
	}
	request := room[:0]
	for _, n := range [...]int64{c.key.ID, cost, int64(req.HoldSeconds), int64(len(req.Method)), int64(len(req.MethodOverride))} {
		request = binary.AppendVarint(request, n)
	}
	fingerprint := sha256.Sum256(append(append(append(request, req.Method...), req.MethodOverride...), req.Path...))

	c.memo = append(c.memo[:0], int64(binary.LittleEndian.Uint64(fingerprint[:])>>(64-counters.ExactBits)), c.call.Cost)
	if req.HoldSeconds > 0 {
		// Repeats that Redis cannot recognise get other hold ids, which must still settle as one.
		c.hold.nonce = int64(binary.LittleEndian.Uint64(id[16:]) >> (64 - counters.ExactBits))
		for _, n := range c.hold.numbers() {
			c.memo = append(c.memo, *n)
		}
	}
	c.call.Memo = c.memo
}

// recallOnce makes a repeat the same as the first call with its idempotency key.
func (c *check) recallOnce(d *Decision) error {
	if c.call.Remembered(0) != c.memo[0] {
		return fault.On(fault.Conflict, "idempotency_key", "was used for another request in the last 5 minutes")
	}
	d.Cost = c.call.Remembered(1)
	if numbers := c.hold.numbers(); len(c.memo) > 2 {
		for i, n := range numbers {
			*n = c.call.Remembered(2 + i)
		}
	}
	return nil
}
