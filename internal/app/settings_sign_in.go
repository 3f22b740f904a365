package app

import (
	"net"
	"net/netip"
	"net/url"
	"strings"
)

func (s *Settings) trustedProxies() ([]*net.IPNet, error) {
	if strings.EqualFold(strings.TrimSpace(s.TrustedProxies), "none") {
		return nil, nil
	}
	var networks []*net.IPNet
	for item := range strings.FieldsSeq(strings.ReplaceAll(s.TrustedProxies, ",", " ")) {
		cidr := item
		if address, err := netip.ParseAddr(item); err == nil {
			cidr = netip.PrefixFrom(address, address.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return nil, wrong("trusted-proxies", "must list addresses or networks, such as 10.0.0.0/8,192.0.2.7, or be none; not %q", item)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

func (s *Settings) checkOIDC() error {
	if s.OIDCIssuer+s.OIDCClientID+s.OIDCClientSecret == "" {
		return nil
	}
	switch {
	case !isIssuer(s.OIDCIssuer):
		return wrong("oidc-issuer", "must be the provider's issuer, such as https://login.example.com, without /.well-known; http is only for loopback")
	case s.OIDCClientID == "":
		return wrong("oidc-client-id", "must be set with HEADROOM_OIDC_ISSUER")
	case s.PublicURL == "":
		return wrong("public-url", "must be set with HEADROOM_OIDC_ISSUER, since the provider sends people back there")
	}
	return nil
}

func isIssuer(text string) bool {
	issuer, err := url.Parse(text)
	if err != nil || issuer.Host == "" || issuer.User != nil || issuer.RawQuery != "" || strings.Contains(issuer.Path, "/.well-known") {
		return false
	}
	loopback := issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback()
	return issuer.Scheme == "https" || issuer.Scheme == "http" && loopback
}
