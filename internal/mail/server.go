package mail

import (
	"cmp"
	"errors"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"
)

const smtpTimeout = 15 * time.Second

// The errors of ParseServer. Neither quotes the URL, which may hold a password.
var (
	ErrURL = errors.New("must be smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465, with special " +
		"characters in the password percent-encoded; add ?tls=off to smtp:// for a relay without TLS")
	ErrFrom = errors.New("must be the sender of mail, such as alerts@example.com or \"Example API <alerts@example.com>\"")
)

// Server is an SMTP server, and whom mail through it is from.
type Server struct {
	// Loopback is whether it is on this machine.
	Loopback bool

	host    string
	options []gomail.Option
	from    *netmail.Address
}

// ParseServer reads an smtps URL, which is TLS from the start, or an smtp URL,
// which requires STARTTLS unless the host is loopback or the query is tls=off.
func ParseServer(rawURL, from string) (*Server, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || u.Path != "" && u.Path != "/" || u.Fragment != "" {
		return nil, ErrURL
	}
	s := &Server{host: u.Hostname()}
	defaultPort, auth := "587", gomail.SMTPAuthAutoDiscover
	s.Loopback = s.host == "localhost" || net.ParseIP(s.host).IsLoopback()
	switch {
	case u.Scheme == "smtps" && u.RawQuery == "":
		defaultPort, s.options = "465", []gomail.Option{gomail.WithSSL()}
	case u.Scheme == "smtp" && (u.RawQuery == "tls=off" || u.RawQuery == "" && s.Loopback):
		defaultPort, auth, s.options = "25", gomail.SMTPAuthPlainNoEnc, []gomail.Option{gomail.WithTLSPolicy(gomail.NoTLS)}
	case u.Scheme == "smtp" && u.RawQuery == "":
		s.options = []gomail.Option{gomail.WithTLSPolicy(gomail.TLSMandatory)}
	default:
		return nil, ErrURL
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if err != nil || port == 0 {
		return nil, ErrURL
	}
	s.options = append(s.options, gomail.WithPort(int(port)), gomail.WithTimeout(smtpTimeout))
	if u.User != nil {
		password, _ := u.User.Password()
		s.options = append(s.options, gomail.WithSMTPAuth(auth), gomail.WithUsername(u.User.Username()), gomail.WithPassword(password))
	}
	if s.from, err = netmail.ParseAddress(from); err != nil {
		return nil, ErrFrom
	}
	return s, nil
}
