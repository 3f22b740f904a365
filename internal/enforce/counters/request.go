package counters

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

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
	// weightless, as the bound on a tab's weight, marks a settlement.
	weightless = -1
)

// request packs calls into the arguments of batch.lua.
type request struct {
	lane  usage.Lane
	keys  []string
	names nameList
	// The script takes the calls on tabs first, and answers in that order.
	onTabs, weighed section
	// marks has those that calls on tabs would set, each behind its length.
	marks []byte

	// limits has each plan's limits once. The calls to weigh follow them.
	head, limits      []byte
	plans             []packedPlan
	keyPlaces         map[string]int
	from, until, life int64
}

// section is the calls that take one path through the script.
type section struct {
	calls       []*Call
	body, notes []byte
}

func (s *section) reset() { s.calls, s.body, s.notes = s.calls[:0], s.body[:0], s.notes[:0] }

// packedPlan is a plan whose limits are in the request.
type packedPlan struct {
	plan  *policy.Plan
	place int
}

func (r *request) reset(hash string, lane usage.Lane) {
	r.lane, r.keys, r.limits, r.plans = lane, append(r.keys[:0], hash), r.limits[:0], r.plans[:0]
	r.from, r.until, r.life, r.marks = 0, policy.Never, counterLife, r.marks[:0]
	clear(r.keyPlaces)
	r.onTabs.reset()
	r.weighed.reset()
	r.names.reset()
	r.names.place(laneName(lane.ID))
}

// finish returns the script's arguments. No call may be added after it.
func (r *request) finish(now, seq int64, journalled bool) []any {
	// The ids of new tabs count up from the last number.
	r.head = appendNumbers(r.head[:0], now, r.lane.Epoch, seq, flag(journalled), r.from, r.until, r.life,
		int64(len(r.onTabs.body)+1), int64(len(r.limits)+1), RandomID())
	r.head = appendNumbers(name{'j', r.lane.ID}.appendTo(r.head), seq)
	r.limits = append(r.limits, r.weighed.body...)
	r.onTabs.body = append(r.onTabs.body, r.marks...)
	r.onTabs.notes = append(r.onTabs.notes, r.weighed.notes...)
	return []any{r.head, r.names.packed, r.onTabs.body, r.onTabs.notes, r.limits}
}

func (r *request) add(c *Call) {
	r.from, r.until = max(r.from, c.From), min(r.until, c.Until)
	s := &r.onTabs
	// A tab of an earlier epoch counts on a base that must be loaded again.
	if c.Tab != nil && c.Tab.Epoch == r.lane.Epoch {
		s.body = r.appendOnTab(s.body, c)
	} else {
		s, c.Tab = &r.weighed, nil
		s.body = r.appendWeighed(s.body, c)
	}
	s.calls, s.notes = append(s.calls, c), appendNote(s.notes, c)
}

func (r *request) appendOnTab(body []byte, c *Call) []byte {
	markKey := r.markKey(c)
	body = appendNumbers(appendShorts(body, r.names.place(tabName(c.Account)), markKey), c.Tab.ID)
	mostWeight := min(c.Tab.Weight+c.WeightRoom, MostOnTab)
	if c.Op == Adjust {
		mostWeight = weightless
	}
	for _, n := range [...]int64{c.Cost, mostWeight, max(-MostOnTab, min(c.Tab.Cost+c.CostRoom, MostOnTab))} {
		body = binary.LittleEndian.AppendUint32(body, uint32(n))
	}
	if markKey != 0 {
		start := len(r.marks)
		r.marks = c.appendMark(appendShorts(r.marks, 0))
		if c.Cost > 0 {
			r.marks = appendNumbers(r.marks, counterSlot(c.TabCounter), c.Cost, c.Tab.Gen)
		}
		appendShorts(r.marks[:start], len(r.marks)-start-2)
	}
	return body
}

// markKey returns the place in KEYS of the call's mark, or 0.
func (r *request) markKey(c *Call) int {
	if c.Once.Expires == 0 {
		return 0
	}
	return r.key("once:" + hex.EncodeToString(c.Once.ID[:]))
}

// appendMark packs a mark up to its draws.
func (c *Call) appendMark(packed []byte) []byte {
	return appendNumbers(appendNumbers(packed, c.Once.Expires), c.Memo...)
}

// appendWeighed packs a call as decide.lua unpacks it: its head, its key's offset,
// each counter, each burst, the keys of its logs, and its mark's expiry and memo.
func (r *request) appendWeighed(body []byte, c *Call) []byte {
	limits, counters := c.Limits(), len(c.Allowances)+int(flag(c.Capped()))
	keyState, markKey := 0, r.markKey(c)
	if c.Capped() || (c.Plan != nil && c.Plan.Keyed) {
		keyState = r.names.place(keyName(c.Key))
	}
	start := len(body)
	body = appendShorts(body, 0, r.names.place(accountName(c.Account)), r.names.place(tabName(c.Account)))
	body = appendShorts(append(appendNumbers(body, c.Cost), byte(c.Op), byte(flag(c.FitsTabs()))), r.placeOfPlan(c), keyState)
	body = appendShorts(append(body, byte(len(c.Allowances)), byte(counters), byte(len(c.Bursts))), markKey)
	body = appendNumbers(body, WindowOffset(c.Account))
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
		body = c.appendMark(body)
	}
	appendShorts(body[:start], len(body)-start)
	return body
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

// placeOfPlan packs the call's limits unless they are there: their count and
// shape, the longest life of a tab, then each limit.
func (r *request) placeOfPlan(c *Call) int {
	for _, packed := range r.plans {
		if packed.plan == c.Plan {
			return packed.place
		}
	}
	place, limits, shape := len(r.limits)+1, c.Limits(), uint32(0)
	if c.Plan != nil {
		shape = c.Plan.Shape
	}
	r.limits = appendShorts(binary.LittleEndian.AppendUint32(append(r.limits, byte(len(limits))), shape), longestTab)
	for i := range limits {
		l := &limits[i]
		r.limits = append(appendNumbers(r.limits, limitSlot(l)), byte(l.Algorithm), byte(flag(l.Keyed)), byte(flag(l.Shadow)), byte(flag(l.Short)))
		r.limits = appendNumbers(r.limits, l.Units, l.Window, l.Capacity, r.lasting(max(2*l.Window, refillTime(l.Capacity, l.Units, l.Window))))
	}
	r.plans = append(r.plans, packedPlan{c.Plan, place})
	return place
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
