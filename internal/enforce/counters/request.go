package counters

import (
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

const (
	day = 24 * 60 * 60 * 1000

	// Lua unpacks at most 8,000 values at once, and the largest call takes about 800.
	fullNumbers = 6500
	fullCalls   = 256
)

// The numbers at the head of a batch.
const (
	headNow = iota
	headEpoch
	headSeq
	headJournalled
	headFrom
	headUntil
	headLife
	headFirstCall
	headSize
)

// request packs calls into the arguments of batch.lua. Its numbers are the
// head, then each plan's limits once, then the calls.
type request struct {
	calls []*Call
	keys  []string
	names nameList
	notes []byte

	head, body        []byte
	plans             []*policy.Plan
	planPlaces        []int64
	keyPlaces         map[string]int64
	from, until, life int64
}

func (r *request) reset(hash string, lane int64) {
	r.calls, r.keys, r.notes = r.calls[:0], append(r.keys[:0], hash), r.notes[:0]
	r.head, r.body = append(r.head[:0], make([]byte, headSize*numberSize)...), r.body[:0]
	r.plans, r.planPlaces = r.plans[:0], r.planPlaces[:0]
	r.from, r.until, r.life = 0, policy.Never, day
	clear(r.keyPlaces)
	r.names.reset()
	r.names.place(laneName(lane))
}

func (r *request) full() bool {
	return len(r.calls) >= fullCalls || len(r.head)+len(r.body) >= fullNumbers*numberSize
}

// finish returns the batch's numbers. No call may be added after it.
func (r *request) finish(now int64, lane usage.Lane, seq int64, journalled bool) []byte {
	firstCall := int64(len(r.head)/numberSize + 1)
	appendNumbers(r.head[:0], now, lane.Epoch, seq, flag(journalled), r.from, r.until, r.life, firstCall)
	r.head = append(r.head, r.body...)
	return r.head
}

// add packs a call: twelve numbers, then the id and size of each counter, the
// bursts, the keys of its logs, and its mark's expiry and memo.
func (r *request) add(c *Call) {
	r.calls, r.notes = append(r.calls, c), appendNote(r.notes, c)
	r.from, r.until = max(r.from, c.From), min(r.until, c.Until)

	var keyState, markKey int64
	if c.Capped() || (c.Plan != nil && c.Plan.Keyed) {
		keyState = r.names.place(keyName(c.Key))
	}
	if c.Once.Expires != 0 {
		markKey = r.key("once:" + hex.EncodeToString(c.Once.ID[:]))
	}
	start, allowances := len(r.body), int64(len(c.Allowances))
	body := appendNumbers(r.body, 0, int64(c.Op), c.Cost, r.limits(c.Plan),
		r.names.place(accountName(c.Account)), keyState, WindowOffset(c.Account), WindowOffset(c.Key),
		allowances, allowances+flag(c.Capped()), int64(len(c.Bursts)), markKey)
	for i := range c.Allowances {
		body = appendNumbers(body, counterSlot(c.Allowances[i].Counter), c.Allowances[i].Size)
	}
	if c.Capped() {
		body = appendNumbers(body, counterSlot(c.Cap.Counter), c.Cap.Size)
	}
	for i := range c.Bursts {
		b := &c.Bursts[i]
		body = appendNumbers(body, burstSlot(b), b.Tokens, b.Refill, flag(b.LiftsAll), r.lasting(refillTime(b.Tokens, b.Refill, policy.BurstWindow)))
	}
	for i, limits := 0, c.Limits(); i < len(limits); i++ {
		if limits[i].Algorithm == policy.Log {
			body = appendNumbers(body, r.logKey(c, &limits[i]))
		}
	}
	if markKey != 0 {
		body = appendNumbers(appendNumbers(body, c.Once.Expires), c.Memo...)
	}
	setNumber(body, start/numberSize, int64((len(body)-start)/numberSize))
	r.body = body
}

// limits returns where a plan's limits are: their count, then nine numbers for each.
func (r *request) limits(plan *policy.Plan) int64 {
	if i := slices.Index(r.plans, plan); i >= 0 {
		return r.planPlaces[i]
	}
	place := int64(len(r.head)/numberSize + 1)
	r.plans, r.planPlaces = append(r.plans, plan), append(r.planPlaces, place)
	limits := (&Call{Plan: plan}).Limits()
	r.head = appendNumbers(r.head, int64(len(limits)))
	for i := range limits {
		l := &limits[i]
		life := r.lasting(max(2*l.Window, refillTime(l.Capacity, l.Units, l.Window)))
		r.head = appendNumbers(r.head, limitSlot(l), int64(l.Algorithm), flag(l.Keyed), flag(l.Shadow),
			l.Units, l.Window, l.Capacity, flag(l.Short), life)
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

func (r *request) logKey(c *Call, l *policy.Limit) int64 {
	owner := accountName(c.Account)
	if l.Keyed {
		owner = keyName(c.Key)
	}
	return r.key("log:" + string(owner.letter) + strconv.FormatInt(owner.id, 10) + ":" + strconv.FormatInt(limitSlot(l), 10))
}

// key declares one of the shard's other keys, and returns its place in KEYS.
func (r *request) key(suffix string) int64 {
	place, ok := r.keyPlaces[suffix]
	if !ok {
		if r.keyPlaces == nil {
			r.keyPlaces = map[string]int64{}
		}
		r.keys = append(r.keys, r.keys[0]+":"+suffix)
		place = int64(len(r.keys))
		r.keyPlaces[suffix] = place
	}
	return place
}
