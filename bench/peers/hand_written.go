//go:build linux

package peers

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

// countScript has no loop and no arguments to parse but the cost.
var countScript = rueidis.NewLuaScript(fmt.Sprintf(`
local call, cost = redis.call, ARGV[1]
local first = tonumber(cost)
local a = call('INCRBY', KEYS[1], cost)
if a == first then call('EXPIRE', KEYS[1], '%.0f') end
local b = call('INCRBY', KEYS[2], cost)
if b == first then call('EXPIRE', KEYS[2], '%.0f') end
local c = call('INCRBY', KEYS[3], cost)
if c == first then call('EXPIRE', KEYS[3], '%.0f') end
return {a, b, c}`, Limits[0].Window.Seconds(), Limits[1].Window.Seconds(), Limits[2].Window.Seconds()))

var costOne = []string{"1"}

// handWritten is three fixed windows in one script. A counter's name is the
// limit's, the key, and the window's number.
type handWritten struct{ client rueidis.Client }

func openHandWritten(setting Setting, address string) (Limiter, error) {
	options := rueidis.ClientOption{InitAddress: []string{address}, DisableCache: true, ForceSingleClient: true}
	if setting != RueidisDefault {
		options.PipelineMultiplex = -1
	}
	if setting == RueidisDelayed {
		options.MaxFlushDelay = 20 * time.Microsecond
	}
	client, err := rueidis.NewClient(options)
	return handWritten{client}, err
}

func (h handWritten) Allow(ctx context.Context, key string) (Verdict, error) {
	now := time.Now().Unix()
	// The three names share one allocation.
	var ends [len(Limits)]int
	buffer := make([]byte, 0, 256)
	for i, limit := range Limits {
		buffer = append(append(append(append(buffer, limit.Name...), ':'), key...), ':')
		buffer = strconv.AppendInt(buffer, now/int64(limit.Window/time.Second), 10)
		ends[i] = len(buffer)
	}
	names := string(buffer)
	counts, err := countScript.Exec(ctx, h.client, []string{names[:ends[0]], names[ends[0]:ends[1]], names[ends[1]:]}, costOne).ToArray()
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Allowed: true}
	for i, limit := range Limits {
		used, err := counts[i].ToInt64()
		if err != nil {
			return Verdict{}, err
		}
		window := int64(limit.Window / time.Second)
		verdict.Allowed = verdict.Allowed && used <= limit.Units
		verdict.tighten(limit.Units, limit.Units-used, window-now%window)
	}
	return verdict, nil
}

func (h handWritten) Close() { h.client.Close() }
