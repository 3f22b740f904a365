package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/fault"
)

const (
	jsonType = "application/json"
	// malformed is the code of a request that cannot be read at all.
	malformed   fault.Code = http.StatusBadRequest
	readTimeout            = 2 * time.Minute
	// maxValues bounds the memory of a parsed body and of its errors, which its
	// size in bytes does not. It is 25 for each endpoint of a full catalogue.
	maxValues = 500_000
)

// readBody returns a request's body, as canonical JSON unless the operation takes it raw.
func readBody(op operation, c huma.Context) ([]byte, error) {
	if err := c.SetReadDeadline(time.Now().Add(readTimeout)); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(c.BodyReader(), op.maxBytes+1))
	if err != nil {
		return nil, fault.On(malformed, "body", "did not arrive in full")
	}
	if int64(len(body)) > op.maxBytes {
		return nil, fault.On(fault.TooLarge, "body", "must be at most %s", humanize.IBytes(uint64(op.maxBytes)))
	}
	if err := c.SetReadDeadline(time.Time{}); err != nil || op.raw {
		return body, err
	}
	return canonical(body)
}

// canonical gives JSON one spelling: sorted members, none of them twice, and
// 1e3 or 1000.0 as 1000. So what the schema checks is exactly what is decoded,
// and a retry that was serialised afresh is still the same request.
func canonical(body []byte) ([]byte, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, nil
	}
	if !utf8.Valid(body) {
		return nil, fault.On(malformed, "body", "must be UTF-8")
	}
	// Every value but the first follows one of these, so counting them needs no parser.
	if bytes.Count(body, []byte(","))+bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) > maxValues {
		return nil, fault.On(fault.TooLarge, "body", "must hold at most %s values", humanize.Comma(maxValues))
	}
	var value any
	err := json.Unmarshal(body, &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fault.On(malformed, "body", "is not JSON: %s, at byte %d", syntax, syntax.Offset)
	}
	if err != nil {
		return nil, fault.On(fault.Invalid, "body", "holds a number that is too large")
	}
	return json.Marshal(value)
}
