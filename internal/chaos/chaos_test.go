package chaos

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The defaults are the short run of the test suite.
var (
	seed       = flag.Uint64("seed", 1, "seed of the schedule and the calls; 0 draws one")
	faultCount = flag.Int("faults", 6, "number of faults, over all topologies")
	kinds      = flag.String("kinds", "node-kill,node-kill-in-doubt,node-roll,redis-snapshot,redis-deaf,postgres-kill", "kinds of fault, or all")
	topologies = flag.String("topologies", "single", "of single, sentinel, cluster, valkey and pgbouncer, or all; they run side by side")
	rate       = flag.Int("rate", 100, "calls a second on each topology")
)

// chosen reads a flag that lists some of all.
func chosen(t *testing.T, list string, all []string) []string {
	t.Helper()
	if list == "all" {
		return all
	}
	names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, name := range names {
		require.Truef(t, slices.Contains(all, name), "%q is none of %s", name, strings.Join(all, ", "))
	}
	return names
}

func TestChaos(t *testing.T) {
	t.Parallel()
	if *seed == 0 {
		*seed = rand.Uint64N(1e9) + 1
	}
	fmt.Printf("Chaos seed: %d\n", *seed)
	var names []string
	for _, f := range faults {
		names = append(names, f.name)
	}
	names = chosen(t, *kinds, names)
	decks := map[string][]fault{}
	for _, topology := range chosen(t, *topologies, slices.Sorted(maps.Keys(layouts))) {
		for _, f := range faults {
			if slices.Contains(names, f.name) && (f.on == nil || slices.Contains(f.on, topology)) {
				decks[topology] = append(decks[topology], f)
				if len(f.on) == 1 {
					// No other topology deals it.
					decks[topology] = append(decks[topology], f, f)
				}
			}
		}
	}
	require.NotEmpty(t, decks, "none of these kinds of fault can happen on these topologies")

	results := &table{rows: map[string]*row{}}
	t.Cleanup(results.print)
	for i, topology := range slices.Sorted(maps.Keys(decks)) {
		t.Run(topology, func(t *testing.T) {
			t.Parallel()
			stream := fnv.New64()
			stream.Write([]byte(topology))
			random := rand.New(rand.NewPCG(*seed, stream.Sum64()))
			schedule := deal(random, decks[topology], (*faultCount+i)/len(decks))
			run(newSite(t, topology, random), schedule, results)
		})
	}
}

// deal goes through the deck in a new order each time, so every kind has its turn.
func deal(random *rand.Rand, deck []fault, count int) (schedule []fault) {
	for len(schedule) < count {
		for _, i := range random.Perm(len(deck)) {
			schedule = append(schedule, deck[i])
		}
		if often := slices.DeleteFunc(slices.Clone(deck), func(f fault) bool { return f.long }); len(often) > 0 {
			deck = often
		}
	}
	return schedule[:count]
}

func run(s *site, schedule []fault, results *table) {
	standing, scarce := s.standingAccounts(), make([][]*account, len(schedule))
	for i := range schedule {
		scarce[i] = s.scarceAccounts(i)
	}
	for i, f := range schedule {
		started, accounts := time.Now(), slices.Concat(standing, scarce[i])
		s.startLoad(accounts)
		s.pause(300, 600)
		f.inject(s)
		s.awaitRedis()
		s.pause(300, 600)
		outcome := s.stopLoad()
		outcome.add(s.audit(fmt.Sprintf("fault %d, %s", i+1, f.name), accounts))
		outcome.faults = 1
		results.add(f.name, outcome)
		s.t.Logf("fault %d of %d, %s: %d calls in %.0f s", i+1, len(schedule), f.name, outcome.calls, time.Since(started).Seconds())
	}
	if late := s.audit("the end", slices.Concat(standing, slices.Concat(scarce...))); late != (row{}) {
		results.add("(found at the end)", late)
	}
}

// row is what came of some faults. inFlight is the units that killed nodes added within their allowance.
type row struct{ faults, calls, degraded, units, inFlight, lost, doubled int64 }

func (r *row) add(other row) {
	*r = row{
		r.faults + other.faults, r.calls + other.calls, r.degraded + other.degraded, r.units + other.units,
		r.inFlight + other.inFlight, r.lost + other.lost, r.doubled + other.doubled,
	}
}

type table struct {
	mu   sync.Mutex
	rows map[string]*row
}

func (t *table) add(name string, r row) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows[name] == nil {
		t.rows[name] = &row{}
	}
	t.rows[name].add(r)
}

func (t *table) print() {
	const line = "| %-20v | %6v | %7v | %8v | %8v | %9v | %4v | %7v |\n"
	text := fmt.Sprintf("\nChaos seed: %d\n\n"+line, *seed, "Fault", "Faults", "Calls", "Degraded", "Units", "In flight", "Lost", "Doubled")
	text += "|---|--:|--:|--:|--:|--:|--:|--:|\n"
	var total row
	write := func(name string, r row) {
		text += fmt.Sprintf(line, name, r.faults, r.calls, r.degraded, r.units, r.inFlight, r.lost, r.doubled)
	}
	for _, name := range slices.Sorted(maps.Keys(t.rows)) {
		write(name, *t.rows[name])
		total.add(*t.rows[name])
	}
	write("Total", total)
	fmt.Fprintln(os.Stdout, text)
}
