package app

import (
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/client"
)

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
		&s.DatabaseURL, &s.Listen, &s.PublicURL, &s.CheckListen, &s.ProxyListen, &s.ProxyUpstream,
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
		s.Redis.normalize(),
		s.Secret.normalize(),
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
	case s.RedisTimeout < time.Millisecond || s.RedisTimeout > longestRedisTimeout:
		return wrong("redis-timeout", "must be from 1ms to 3s, such as 200ms")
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

func (r *Redis) normalize() error {
	r.RedisURL = strings.TrimSpace(r.RedisURL)
	if err := choose("redis-mode", &r.RedisMode, "single", "sentinel", "cluster"); err != nil {
		return err
	}
	if r.RedisURL == "" && r.RedisMode != "single" {
		return wrong("redis-mode", "%s needs HEADROOM_REDIS_URL; the private Redis is single", r.RedisMode)
	}
	return nil
}

func (s *Secret) normalize() error {
	if s.SecretKey = strings.TrimSpace(s.SecretKey); s.SecretKey != "" && len(s.SecretKey) < shortestSecretKey {
		return wrong("secret-key", "must be at least %d characters; `openssl rand -hex 32` makes one", shortestSecretKey)
	}
	return nil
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

func (s *Pages) normalizePublicURL() error {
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
