package counters

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

const (
	day = 24 * 60 * 60 * 1000
	// A ledger counter that is idle in Redis is kept for longer than any period,
	// so that it is there if its account comes back while Postgres is down.
	counterLife = 50 * day
)

// request packs calls into the arguments of batch.lua.
type request struct {
	calls []*Call
	keys  []string
	names nameList
	notes []byte

	// limits has each plan's limits once. The calls in body follow them.
	head, limits, body []byte
	plans              []*policy.Plan
	planPlaces         []int
	keyPlaces          map[string]int
	from, until, life  int64
}

func (r *request) reset(hash string, lane int64) {
	r.calls, r.keys, r.notes = r.calls[:0], append(r.keys[:0], hash), r.notes[:0]
	r.limits, r.body, r.plans, r.planPlaces = r.limits[:0], r.body[:0], r.plans[:0], r.planPlaces[:0]
	r.from, r.until, r.life = 0, policy.Never, counterLife
	clear(r.keyPlaces)
	r.names.reset()
	r.names.place(laneName(lane))
}

// finish returns the batch's numbers, and its plans and calls. No call may be added after it.
func (r *request) finish(now int64, lane usage.Lane, seq int64, journalled bool) (head, calls []byte) {
	r.head = appendNumbers(r.head[:0], now, lane.Epoch, seq, flag(journalled), r.from, r.until, r.life, int64(len(r.limits)+1))
	r.limits = append(r.limits, r.body...)
	return r.head, r.limits
}

// add packs a call as decide.lua unpacks it: its head, its key's offset, each
// counter, each burst, the keys of its logs, and its mark's expiry and memo.
func (r *request) add(c *Call) {
	r.calls, r.notes = append(r.calls, c), appendNote(r.notes, c)
	r.from, r.until = max(r.from, c.From), min(r.until, c.Until)
	limits, counters := c.Limits(), len(c.Allowances)+int(flag(c.Capped()))

	var keyState, markKey int
	if c.Capped() || (c.Plan != nil && c.Plan.Keyed) {
		keyState = r.names.place(keyName(c.Key))
	}
	if c.Once.Expires != 0 {
		markKey = r.key("once:" + hex.EncodeToString(c.Once.ID[:]))
	}
	start := len(r.body)
	body := appendShorts(append(r.body, 0, 0, byte(c.Op)), r.placeOf(c), r.names.place(accountName(c.Account)), keyState)
	body = appendShorts(append(body, byte(len(c.Allowances)), byte(counters), byte(len(c.Bursts))), markKey)
	body = appendNumbers(body, c.Cost, WindowOffset(c.Account))
	if keyState != 0 {
		body = appendNumbers(body, WindowOffset(c.Key))
	}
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

// placeOf returns where the call's limits are: their count, then each limit.
func (r *request) placeOf(c *Call) int {
	if i := slices.Index(r.plans, c.Plan); i >= 0 {
		return r.planPlaces[i]
	}
	place, limits := len(r.limits)+1, c.Limits()
	r.plans, r.planPlaces = append(r.plans, c.Plan), append(r.planPlaces, place)
	r.limits = append(r.limits, byte(len(limits)))
	for i := range limits {
		l := &limits[i]
		r.limits = append(appendNumbers(r.limits, limitSlot(l)), byte(l.Algorithm), byte(flag(l.Keyed)), byte(flag(l.Shadow)), byte(flag(l.Short)))
		r.limits = appendNumbers(r.limits, l.Units, l.Window, l.Capacity, r.lasting(max(2*l.Window, refillTime(l.Capacity, l.Units, l.Window))))
	}
	return place
}

// lasting returns how long an idle slot is kept, if it matters for so many milliseconds.
func (r *request) lasting(matters int64) int64 {
	life := max(day, matters+1000)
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
