package client

// The names of the headers that a Decision can carry.
const (
	HeaderWindow         = "X-RateLimit-Window"
	HeaderLimit          = "X-RateLimit-Limit"
	HeaderRemaining      = "X-RateLimit-Remaining"
	HeaderReset          = "X-RateLimit-Reset"
	HeaderCost           = "X-RateLimit-Cost"
	HeaderQuotaLimit     = "X-Quota-Limit"
	HeaderQuotaRemaining = "X-Quota-Remaining"
	HeaderQuotaReset     = "X-Quota-Reset"
	HeaderPolicy         = "RateLimit-Policy"
	HeaderRateLimit      = "RateLimit"
	HeaderRetryAfter     = "Retry-After"
	HeaderAuthenticate   = "WWW-Authenticate"
	HeaderReason         = "X-Headroom-Reason"
	HeaderWouldRefuse    = "X-Headroom-Would-Refuse"
	HeaderDegraded       = "X-Headroom-Degraded"
	HeaderAccount        = "X-Headroom-Account"
	HeaderKeyID          = "X-Headroom-Key-Id"
)

// Headers holds HTTP header fields, each as "Name: value\n". One string costs
// a decision one allocation, where a map would cost a dozen. In JSON it is an
// object.
type Headers string
