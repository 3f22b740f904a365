package enforce

import (
	"strings"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/fault"
)

const (
	// MostHoldSeconds is the longest hold.
	MostHoldSeconds    = 3600
	mostIdempotencyKey = 255
	mostOverrides      = 4
)

func validate(req *client.Request) error {
	var fields fault.Fields
	if req.Method == "" {
		fields.Add("method", "is required")
	}
	if strings.Count(req.MethodOverride, ",") >= mostOverrides {
		fields.Add("method_override", "must name at most %d methods", mostOverrides)
	}
	if req.Path == "" {
		fields.Add("path", "is required")
	}
	if req.Cost != nil {
		fields.Units("cost", *req.Cost)
	}
	if req.HoldSeconds < 0 || req.HoldSeconds > MostHoldSeconds {
		fields.Add("hold_seconds", "must be from 1 to %d", MostHoldSeconds)
	}
	if len(req.IdempotencyKey) > mostIdempotencyKey {
		fields.Add("idempotency_key", "must be at most %d bytes", mostIdempotencyKey)
	}
	return fields.Err()
}
