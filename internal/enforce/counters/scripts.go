package counters

import (
	"embed"
	"regexp"

	"github.com/redis/go-redis/v9"
)

//go:embed lua/*.lua
var lua embed.FS

var includeLine = regexp.MustCompile(`(?m)^ *-- include (\w+)$`)

var (
	batchScript  = redis.NewScript(source("batch"))
	loadScript   = upkeepScript("load")
	verifyScript = upkeepScript("verify")
	trimScript   = upkeepScript("trim")
	sweepScript  = upkeepScript("sweep")
)

func upkeepScript(file string) *redis.Script {
	return redis.NewScript(source("upkeep") + source(file))
}

// source returns a file with those that it includes, as Lua in Redis cannot import.
func source(file string) string {
	text, err := lua.ReadFile("lua/" + file + ".lua")
	if err != nil {
		panic(err)
	}
	return includeLine.ReplaceAllStringFunc(string(text), func(line string) string {
		return source(includeLine.FindStringSubmatch(line)[1])
	})
}
