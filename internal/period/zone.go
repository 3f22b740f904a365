package period

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // Zones load on machines that have no zone files.
)

// zoneName keeps out the files that only some machines have beside their zones,
// such as "localtime" and "right/UTC", and other spellings of a zone's path.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)

// zones holds each *time.Location by name, so that accounts share them.
var zones sync.Map

// LoadZone returns the IANA time zone of that name. It refuses "" and "Local",
// whose meaning would depend on the machine.
func LoadZone(name string) (*time.Location, error) {
	cached, ok := zones.Load(name)
	if !ok {
		if name == "Local" || !zoneName.MatchString(name) {
			return nil, fmt.Errorf("unknown time zone %q", name)
		}
		zone, err := time.LoadLocation(name)
		if err != nil {
			return nil, err
		}
		cached, _ = zones.LoadOrStore(name, zone)
	}
	return cached.(*time.Location), nil
}
