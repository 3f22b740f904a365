package app

import "time"

// Settings is all that an operator tells a node. Other commands take the parts
// that they need. The tags are kong's: each field is a flag and a HEADROOM_ variable.
type Settings struct {
	Storage
	Redis
	Secret
	Pages
	Enforcement

	RedisTimeout   time.Duration `group:"Stores" default:"200ms" help:"How long a call waits for Redis."`
	OnRedisFailure string        `group:"Stores" default:"degrade" help:"Without Redis, decide on this node alone (degrade) or answer 503 (closed)."`

	TrustedProxies   string `group:"Pages" default:"127.0.0.0/8,::1" help:"Addresses and networks whose X-Forwarded-For names who is signing in, or none."`
	OIDCIssuer       string `group:"Pages" name:"oidc-issuer" placeholder:"URL" help:"The OpenID Connect provider of single sign-on. Needs a client id and a public URL."`
	OIDCClientID     string `group:"Pages" name:"oidc-client-id" placeholder:"ID" help:"Headroom's client id at that provider."`
	OIDCClientSecret string `group:"Pages" name:"oidc-client-secret" placeholder:"SECRET" help:"Headroom's client secret at that provider, unless it is a public client."`

	ProxyListen   string `group:"Enforcement" placeholder:"HOST:PORT" help:"Address of the built-in proxy. Needs an upstream."`
	ProxyUpstream string `group:"Enforcement" placeholder:"URL" help:"The API behind the built-in proxy."`
	KeySources    string `group:"Enforcement" default:"header:X-API-Key,bearer" help:"Where a call's key is, in order: header:NAME, bearer, query:NAME."`
	Mode          string `group:"Enforcement" default:"enforce" help:"Refuse calls (enforce), or only record what would be refused (observe)."`

	SMTPURL      string `group:"Outbound" name:"smtp-url" placeholder:"URL" help:"Mail server, as smtp://USER:PASSWORD@HOST:587 or smtps://. Unset: mail is off."`
	MailFrom     string `group:"Outbound" placeholder:"ADDRESS" help:"Sender of mail. Needed with a mail server."`
	WebhookAllow string `group:"Outbound" placeholder:"LIST" help:"Addresses, addresses with a port, and networks that webhooks may reach although they are not public."`
	StripeKey    string `group:"Outbound" placeholder:"KEY" help:"A Stripe key that may write invoice items, the same on every node. Unset: Stripe is off."`

	LogLevel string `default:"info" help:"Least that is logged: debug, info, warn or error."`
}

// Storage says where the data is.
type Storage struct {
	DatabaseURL string `group:"Stores" placeholder:"URL" help:"Postgres to use, as postgres://USER:PASSWORD@HOST/DATABASE. Unset: a private one in the data folder."`
	DataDir     string `group:"Stores" placeholder:"FOLDER" help:"Folder of the private stores and the secret key. Unset: headroom, or headroom-demo, in the user's data folder."`
	Demo        bool   `group:"Stores" help:"Use the demo: a made-up company, in a data folder of its own."`
}

// Redis says where the working counters are.
type Redis struct {
	RedisURL  string `group:"Stores" placeholder:"URL" help:"Redis to use, as redis://:PASSWORD@HOST:6379. Unset: a private one in the data folder."`
	RedisMode string `group:"Stores" default:"single" help:"What the Redis URL names: single, sentinel or cluster."`
}

// Secret holds the key that seals what Headroom has to read back.
type Secret struct {
	SecretKey string `group:"Stores" placeholder:"KEY" help:"At least 16 characters, the same on every node. Unset: made on first start, in the data folder."`
}

// Pages says where people reach a node.
type Pages struct {
	Listen    string `group:"Pages" default:"127.0.0.1:8080" help:"Address of the pages and the management API."`
	PublicURL string `group:"Pages" placeholder:"URL" help:"Where browsers reach the pages, for links. With https, cookies are Secure. Unset: the listening address."`
}

// Enforcement says where gateways reach a node.
type Enforcement struct {
	CheckListen string `group:"Enforcement" default:"127.0.0.1:8081" help:"Address of enforcement and /metrics."`
}
