package app

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"github.com/headroom/headroom/client"
)

// Storage says where the data is. The tags of its fields, and of those of
// Settings, are kong's: each field is a flag and a HEADROOM_ variable.
type Storage struct {
	DatabaseURL string `placeholder:"URL"    help:"Postgres to use, as postgres://USER:PASSWORD@HOST/DATABASE. Unset: a private one in the data folder."`
	DataDir     string `placeholder:"FOLDER" help:"Folder of the private stores and the secret key. Unset: headroom, or headroom-demo, in the user's data folder."`
	Demo        bool   `help:"Use the demo: a made-up company, in a data folder of its own."`
}

// Settings is all that an operator tells a node.
type Settings struct {
	Storage
	RedisURL         string        `placeholder:"URL" help:"Redis to use, as redis://:PASSWORD@HOST:6379. Unset: a private one in the data folder."`
	RedisMode        string        `default:"single" help:"What the Redis URL names: single, sentinel or cluster."`
	RedisTimeout     time.Duration `default:"200ms" help:"How long a call waits for Redis."`
	OnRedisFailure   string        `default:"degrade" help:"Without Redis, decide on this node alone (degrade) or answer 503 (closed)."`
	SecretKey        string        `placeholder:"KEY" help:"At least 16 characters, the same on every node. Unset: made on first start, in the data folder."`
	Listen           string        `default:"127.0.0.1:8080" help:"Address of the pages and the management API."`
	PublicURL        string        `placeholder:"URL" help:"Where browsers reach the pages, for links. With https, cookies are Secure. Unset: the listening address."`
	TrustedProxies   string        `default:"127.0.0.0/8,::1" help:"Addresses and networks whose X-Forwarded-For names who is signing in, or none."`
	OIDCIssuer       string        `name:"oidc-issuer" placeholder:"URL" help:"The OpenID Connect provider of single sign-on. Needs a client id and a public URL."`
	OIDCClientID     string        `name:"oidc-client-id" placeholder:"ID" help:"Headroom's client id at that provider."`
	OIDCClientSecret string        `name:"oidc-client-secret" placeholder:"SECRET" help:"Headroom's client secret at that provider, unless it is a public client."`
	SMTPURL          string        `name:"smtp-url" placeholder:"URL" help:"Mail server, as smtp://USER:PASSWORD@HOST:587 or smtps://. Unset: mail is off."`
	MailFrom         string        `placeholder:"ADDRESS" help:"Sender of mail. Needed with a mail server."`
	WebhookAllow     string        `placeholder:"LIST" help:"Addresses, addresses with a port, and networks that webhooks may reach although they are not public."`
	StripeKey        string        `placeholder:"KEY" help:"A Stripe key that may write invoice items, the same on every node. Unset: Stripe is off."`
	CheckListen      string        `default:"127.0.0.1:8081" help:"Address of enforcement and /metrics."`
	ProxyListen      string        `placeholder:"HOST:PORT" help:"Address of the built-in proxy. Needs an upstream."`
	ProxyUpstream    string        `placeholder:"URL" help:"The API behind the built-in proxy."`
	KeySources       string        `default:"header:X-API-Key,bearer" help:"Where a call's key is, in order: header:NAME, bearer, query:NAME."`
	Mode             string        `default:"enforce" help:"Refuse calls (enforce), or only record what would be refused (observe)."`
	LogLevel         string        `default:"info" help:"Least that is logged: debug, info, warn or error."`
}

// longestRedisTimeout bounds how long a Redis that is down can hold up a stop.
const longestRedisTimeout = 3 * time.Second

// wrong names a setting both ways, since either may have set it.
func wrong(flag, format string, args ...any) error {
	variable := "HEADROOM_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
	return fmt.Errorf("%s (--%s): %w", variable, flag, fmt.Errorf(format, args...))
}

// normalize drops the spaces and capitals that do not matter, and returns the
// first setting that is wrong. It quotes none that may hold a password.
func (s *Settings) normalize() error {
	for _, text := range []*string{
		&s.DatabaseURL, &s.RedisURL, &s.SecretKey, &s.Listen, &s.PublicURL, &s.CheckListen, &s.ProxyListen, &s.ProxyUpstream,
		&s.OIDCIssuer, &s.OIDCClientID, &s.OIDCClientSecret, &s.SMTPURL, &s.MailFrom,
	} {
		*text = strings.TrimSpace(*text)
	}
	_, keySourcesErr := client.ParseKeySources(s.KeySources)
	_, proxiesErr := s.trustedProxies()
	_, outboundErr := s.outbound()
	for _, err := range []error{
		outboundErr,
		proxiesErr,
		s.checkOIDC(),
		choose("mode", &s.Mode, "enforce", "observe"),
		choose("redis-mode", &s.RedisMode, "single", "sentinel", "cluster"),
		choose("on-redis-failure", &s.OnRedisFailure, "degrade", "closed"),
		choose("log-level", &s.LogLevel, "debug", "info", "warn", "error"),
		checkAddress("listen", s.Listen),
		checkAddress("check-listen", s.CheckListen),
	} {
		if err != nil {
			return err
		}
	}
	switch {
	case keySourcesErr != nil:
		return wrong("key-sources", "%w", keySourcesErr)
	case s.RedisURL == "" && s.RedisMode != "single":
		return wrong("redis-mode", "%s needs HEADROOM_REDIS_URL; the private Redis is single", s.RedisMode)
	case s.RedisTimeout < time.Millisecond || s.RedisTimeout > longestRedisTimeout:
		return wrong("redis-timeout", "must be from 1ms to 3s, such as 200ms")
	case s.SecretKey != "" && len(s.SecretKey) < shortestSecretKey:
		return wrong("secret-key", "must be at least %d characters; `openssl rand -hex 32` makes one", shortestSecretKey)
	case s.ProxyListen != "" && s.ProxyUpstream == "":
		return wrong("proxy-upstream", "must be set with HEADROOM_PROXY_LISTEN, to the URL of your API")
	case s.ProxyListen == "" && s.ProxyUpstream != "":
		return wrong("proxy-listen", "must be set with HEADROOM_PROXY_UPSTREAM, such as to 127.0.0.1:8000")
	case s.ProxyListen != "":
		if err := checkAddress("proxy-listen", s.ProxyListen); err != nil {
			return err
		}
	}
	return s.normalizePublicURL()
}

func choose(flag string, value *string, choices ...string) error {
	typed := *value
	if *value = strings.ToLower(strings.TrimSpace(typed)); slices.Contains(choices, *value) {
		return nil
	}
	last := len(choices) - 1
	return wrong(flag, "must be %s or %s, not %q", strings.Join(choices[:last], ", "), choices[last], typed)
}

func checkAddress(flag, address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return wrong(flag, "must be HOST:PORT, such as 127.0.0.1:8080, not %q", address)
	}
	return nil
}

func (s *Settings) normalizePublicURL() error {
	if s.PublicURL == "" {
		return nil
	}
	public, err := url.Parse(s.PublicURL)
	if err != nil || (public.Scheme != "http" && public.Scheme != "https") || public.Hostname() == "" ||
		public.User != nil || strings.Trim(public.Path, "/") != "" || public.RawQuery != "" || public.Fragment != "" {
		return wrong("public-url", "must be an http or https URL with no path, such as https://headroom.example.com")
	}
	s.PublicURL = public.Scheme + "://" + strings.ToLower(public.Host)
	return nil
}

func (s *Settings) logLevel() slog.Level {
	return map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}[s.LogLevel]
}

func (s *Storage) dataDir() string {
	dir := s.DataDir
	switch {
	case dir == "" && s.Demo:
		dir = filepath.Join(xdg.DataHome, "headroom-demo")
	case dir == "":
		dir = filepath.Join(xdg.DataHome, "headroom")
	case strings.HasPrefix(dir, "~/"):
		// No shell expands it in an environment file, or after a flag's equals sign.
		dir = filepath.Join(xdg.Home, dir[1:])
	}
	return dir
}

// makeDataDir returns the data folder, and makes it if need be.
func (s *Storage) makeDataDir() (string, error) {
	dir, err := filepath.Abs(s.dataDir())
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return "", wrong("data-dir", "%w: name a folder that you may write to", err)
	}
	return dir, nil
}
