package export_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/stripe"
)

const stripeKey = "sk_test_madeup"

// fate is what becomes of one request.
type fate int

const (
	answered fate = iota
	// replyLost does the work and breaks the connection; failsAfter does it and answers 500.
	replyLost
	failsAfter
	throttled
	// hangs does the work and answers when its client has given up.
	hangs
)

type fakeItem struct {
	ID       string            `json:"id"`
	Customer string            `json:"customer"`
	Amount   int64             `json:"amount"`
	Metadata map[string]string `json:"metadata"`
}

// fakeStripe keeps invoice items and idempotency keys, and lists two items a page, the newest first.
type fakeStripe struct {
	mu    sync.Mutex
	items []fakeItem
	keys  map[string]fakeItem
	// fates are those of the next requests.
	fates []fate
	// missing is a customer that does not exist.
	missing string
	hanging chan struct{}
}

func newFakeStripe(t *testing.T) (*fakeStripe, func(key string) export.Invoicer) {
	t.Helper()
	fake := &fakeStripe{keys: map[string]fakeItem{}, hanging: make(chan struct{})}
	server := httptest.NewUnstartedServer(fake)
	// Go would repeat by itself a request that broke on a connection it had used before.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	return fake, func(key string) export.Invoicer { return stripe.New(server.URL, key) }
}

func (s *fakeStripe) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// daysLater forgets the idempotency keys, and sets the fates of the next requests.
func (s *fakeStripe) daysLater(fates ...fate) { s.with(func() { clear(s.keys); s.fates = fates }) }

// billed returns the customer and amount of each item of Headroom's.
func (s *fakeStripe) billed() (all []string) {
	s.with(func() {
		for _, item := range s.items {
			if item.Metadata != nil {
				all = append(all, fmt.Sprint(item.Customer, " ", item.Amount))
			}
		}
	})
	return all
}

func (s *fakeStripe) add(item fakeItem) fakeItem {
	item.ID = fmt.Sprint("ii_", len(s.items))
	s.items = append(s.items, item)
	return item
}

func (s *fakeStripe) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var (
		next   fate
		status int
		body   []byte
	)
	s.with(func() {
		if len(s.fates) > 0 {
			next, s.fates = s.fates[0], s.fates[1:]
		}
		if status, body = http.StatusTooManyRequests, []byte(`{"error":{"message":"Slow down"}}`); next != throttled {
			status, body = s.answer(r)
		}
	})
	switch next {
	case replyLost:
		panic(http.ErrAbortHandler)
	case hangs:
		s.hanging <- struct{}{}
		<-r.Context().Done()
	case failsAfter:
		status, body = http.StatusInternalServerError, []byte(`{"error":{"type":"api_error","message":"Sorry"}}`)
	default:
	}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *fakeStripe) answer(r *http.Request) (int, []byte) {
	customer := r.FormValue("customer")
	switch key := r.Header.Get("Idempotency-Key"); {
	case r.Header.Get("Authorization") != "Bearer "+stripeKey:
		return http.StatusUnauthorized, fmt.Appendf(nil, `{"error":{"message":"Wrong key: %s"}}`, r.Header.Get("Authorization"))
	case customer == s.missing:
		return http.StatusBadRequest, []byte(`{"error":{"code":"resource_missing","param":"customer","message":"Unknown customer"}}`)
	case r.Method == http.MethodPost:
		if _, repeated := s.keys[key]; !repeated {
			s.keys[key] = s.add(fakeItem{
				Customer: customer, Amount: must(strconv.ParseInt(r.FormValue("amount"), 10, 64)),
				Metadata: map[string]string{"headroom_line": r.FormValue("metadata[headroom_line]")},
			})
		}
		return http.StatusOK, must(json.Marshal(s.keys[key]))
	}
	left := slices.DeleteFunc(slices.Clone(s.items), func(item fakeItem) bool { return item.Customer != customer })
	slices.Reverse(left)
	left = left[1+slices.IndexFunc(left, func(item fakeItem) bool { return item.ID == r.FormValue("starting_after") }):]
	return http.StatusOK, fmt.Appendf(nil, `{"object":"list","has_more":%t,"data":%s}`,
		len(left) > 2, must(json.Marshal(append([]fakeItem{}, left[:min(2, len(left))]...))))
}
