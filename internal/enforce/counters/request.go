package counters

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

const (
	day = 24 * 60 * 60 * 1000
	// A ledger counter that is idle in Redis is kept for longer than any period,
	// so that it is there if its account comes back while Postgres is down.
	counterLife = 50 * day
	// longestTab is how long calls can go on a tab, which prolongs no slot.
	longestTab = 60_000
)

// request packs calls into the arguments of batch.lua.
type request struct {
	lane  usage.Lane
	keys  []string
	names nameList
	notes []byte

	// limits has each plan's limits once. The calls in body follow them.
	head, limits, body, entry []byte
	plans                     []packedPlan
	keyPlaces                 map[string]int
	from, until, life         int64
}

// packedPlan is a plan whose limits are in the request.
type packedPlan struct {
	plan  *policy.Plan
	place int
	// digest stands for the limits and the epoch. It is 0 if the limits allow no
	// tab, since a bucket or a log depends on when each call came.
	digest uint64
}

func (r *request) reset(hash string, lane usage.Lane) {
	r.lane, r.keys, r.notes = lane, append(r.keys[:0], hash), r.notes[:0]
	r.limits, r.body, r.plans = r.limits[:0], r.body[:0], r.plans[:0]
	r.from, r.until, r.life = 0, policy.Never, counterLife
	clear(r.keyPlaces)
	r.names.reset()
	r.names.place(laneName(lane.ID))
}

// finish returns the script's arguments. No call may be added after it.
func (r *request) finish(now, seq int64, journalled bool) []any {
	r.head = appendNumbers(r.head[:0], now, r.lane.Epoch, seq, flag(journalled), r.from, r.until, r.life, int64(len(r.limits)+1))
	r.limits = append(r.limits, r.body...)
	r.entry = appendNumbers(name{'j', r.lane.ID}.appendTo(r.entry[:0]), seq)
	return []any{r.head, r.names.packed, r.limits, r.notes, r.entry}
}

// add packs a call as decide.lua unpacks it: its head, its key's offset, each
// counter, each burst, the keys of its logs, and its mark's expiry and memo.
func (r *request) add(c *Call) {
	r.notes = appendNote(r.notes, c)
	r.from, r.until = max(r.from, c.From), min(r.until, c.Until)
	plan, limits, counters := r.planOf(c), c.Limits(), len(c.Allowances)+int(flag(c.Capped()))

	var keyState, markKey int
	if c.Capped() || (c.Plan != nil && c.Plan.Keyed) {
		keyState = r.names.place(keyName(c.Key))
	}
	if c.Once.Expires != 0 {
		markKey = r.key("once:" + hex.EncodeToString(c.Once.ID[:]))
	}
	start := len(r.body)
	body := appendShorts(r.body, 0, r.names.place(tabName(c.Account)))
	digestAt := len(body)
	body = appendShorts(append(appendNumbers(body, 0, c.Cost), byte(c.Op)), plan.place, keyState)
	body = appendShorts(append(body, byte(len(c.Allowances)), byte(counters), byte(len(c.Bursts))), markKey)
	body = appendNumbers(body, WindowOffset(c.Account))
	if keyState != 0 {
		body = appendNumbers(body, WindowOffset(c.Key))
	}
	termsAt := len(body)
	for i := range c.Allowances {
		body = c.appendCounter(body, &c.Allowances[i])
	}
	if c.Capped() {
		body = c.appendCounter(body, &c.Cap)
	}
	for i := range c.Bursts {
		b := &c.Bursts[i]
		life := c.counterLife(b.Ends)
		if b.Refill > 0 {
			life = r.lasting(refillTime(b.Tokens, b.Refill, policy.BurstWindow))
		}
		body = appendNumbers(append(appendNumbers(body, burstSlot(b), b.Tokens, b.Refill), byte(flag(b.LiftsAll))), life)
	}
	for i := range limits {
		if limits[i].Algorithm == policy.Log {
			body = appendShorts(body, r.logKey(c, &limits[i]))
		}
	}
	if markKey != 0 {
		body = appendNumbers(appendNumbers(body, c.Once.Expires), c.Memo...)
	}
	if c.Op == Check && plan.digest != 0 && keyState == 0 && markKey == 0 {
		appendNumbers(body[:digestAt], int64((plan.digest^xxhash.Sum64(body[termsAt:]))>>(64-ExactBits)|1))
	}
	appendShorts(body[:start], len(body)-start)
	r.body = body
}

func (c *Call) appendCounter(body []byte, a *usage.Allowance) []byte {
	return binary.LittleEndian.AppendUint32(appendNumbers(body, counterSlot(a.Counter), a.Size), uint32(c.counterLife(a.Ends)/1000))
}

// counterLife drops the counter of a grant that ends a day after it does.
func (c *Call) counterLife(ends int64) int64 {
	if ends == 0 {
		return counterLife
	}
	return min(counterLife, max(0, ends-c.Minute*60_000)+day)
}

// planOf packs the call's limits unless they are there: their count, then each limit.
func (r *request) planOf(c *Call) *packedPlan {
	for i := range r.plans {
		if r.plans[i].plan == c.Plan {
			return &r.plans[i]
		}
	}
	start, limits, windows := len(r.limits), c.Limits(), true
	r.limits = append(r.limits, byte(len(limits)))
	for i := range limits {
		l := &limits[i]
		r.limits = append(appendNumbers(r.limits, limitSlot(l)), byte(l.Algorithm), byte(flag(l.Keyed)), byte(flag(l.Shadow)), byte(flag(l.Short)))
		r.limits = appendNumbers(r.limits, l.Units, l.Window, l.Capacity, r.lasting(max(2*l.Window, refillTime(l.Capacity, l.Units, l.Window))))
		windows = windows && (l.Algorithm == policy.Sliding || l.Algorithm == policy.Fixed)
	}
	packed := packedPlan{plan: c.Plan, place: start + 1}
	if windows {
		packed.digest = xxhash.Sum64(appendNumbers(r.limits, r.lane.Epoch)[start:])
	}
	r.plans = append(r.plans, packed)
	return &r.plans[len(r.plans)-1]
}

// lasting returns how long an idle slot is kept, if it matters for so many milliseconds.
func (r *request) lasting(matters int64) int64 {
	life := max(day, matters+longestTab+1000)
	r.life = max(r.life, life)
	return life
}

func refillTime(capacity, rate, window int64) int64 {
	if rate == 0 {
		return 0
	}
	return int64(float64(capacity) / float64(rate) * float64(window))
}

func (r *request) logKey(c *Call, l *policy.Limit) int {
	owner := accountName(c.Account)
	if l.Keyed {
		owner = keyName(c.Key)
	}
	return r.key("log:" + string(owner.letter) + strconv.FormatInt(owner.id, 10) + ":" + strconv.FormatInt(limitSlot(l), 10))
}

// key declares one of the shard's other keys, and returns its place in KEYS.
func (r *request) key(suffix string) int {
	place, ok := r.keyPlaces[suffix]
	if !ok {
		if r.keyPlaces == nil {
			r.keyPlaces = map[string]int{}
		}
		r.keys = append(r.keys, r.keys[0]+":"+suffix)
		place = len(r.keys)
		r.keyPlaces[suffix] = place
	}
	return place
}
