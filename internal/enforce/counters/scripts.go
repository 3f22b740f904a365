package counters

import (
	"embed"
	"strings"

	"github.com/redis/go-redis/v9"
)

//go:embed lua/*.lua
var lua embed.FS

var (
	batchScript  = script("arithmetic", "bursts", "log", "decide", "batch")
	loadScript   = script("load")
	verifyScript = script("verify")
	trimScript   = script("trim")
	sweepScript  = script("sweep")
)

// script joins files into one script, as Lua in Redis cannot import.
func script(files ...string) *redis.Script {
	var source strings.Builder
	for _, file := range append([]string{"state"}, files...) {
		text, err := lua.ReadFile("lua/" + file + ".lua")
		if err != nil {
			panic(err)
		}
		source.Write(text)
	}
	return redis.NewScript(source.String())
}
