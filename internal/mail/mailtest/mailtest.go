// Package mailtest runs a real SMTP server on loopback for a test.
package mailtest

import (
	"crypto/tls"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// From is a sender for tests.
const From = "alerts@example.com"

// Unknown is the one recipient whom the server rejects.
const Unknown = "unknown@example.com"

// Message is a received email, decoded.
type Message struct{ From, To, Subject, Text, HTML string }

// Server keeps what it receives.
type Server struct {
	// URL is a value for HEADROOM_SMTP_URL.
	URL string

	mu       sync.Mutex
	messages []Message
}

// Start returns a server that stops with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	return StartWith(t, Security{})
}

// Security is what a server asks of its clients.
type Security struct {
	// TLS is offered by STARTTLS or, with Implicit, spoken from the start.
	TLS      *tls.Config
	Implicit bool
	// Login is USER:PASSWORD. If it is set, mail is taken only after it, and it only over TLS.
	Login string
}

// StartWith is Start for a server that has TLS or wants a login.
func StartWith(t testing.TB, security Security) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{URL: "smtp://" + listener.Addr().String()}
	if security.Implicit {
		s.URL, listener = "smtps://"+listener.Addr().String(), tls.NewListener(listener, security.TLS)
	}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &session{server: s, awaited: security.Login}, nil
	}))
	server.TLSConfig = security.TLS
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

// Messages returns what has come, oldest first.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Await returns the first message to an address whose subject holds the text.
func (s *Server) Await(t testing.TB, to, subject string) Message {
	t.Helper()
	matches := func(m Message) bool { return m.To == to && strings.Contains(m.Subject, subject) }
	require.Eventually(t, func() bool { return slices.ContainsFunc(s.Messages(), matches) },
		time.Minute, 20*time.Millisecond, "no mail to %s about %q", to, subject)
	all := s.Messages()
	return all[slices.IndexFunc(all, matches)]
}

type session struct {
	server *Server
	to     string
	// awaited is the login that has yet to be given.
	awaited string
}

func (*session) Reset()                   {}
func (*session) Logout() error            { return nil }
func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user+":"+password != s.awaited {
			return smtp.ErrAuthFailed
		}
		s.awaited = ""
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.awaited != "" {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to = to; to == Unknown {
		return &smtp.SMTPError{Code: 550, Message: "no mailbox " + to}
	}
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, subjectErr := new(mime.WordDecoder).DecodeHeader(raw.Header.Get("Subject"))
	_, params, typeErr := mime.ParseMediaType(raw.Header.Get("Content-Type"))
	if err := errors.Join(subjectErr, typeErr); err != nil {
		return err
	}
	m := Message{From: raw.Header.Get("From"), To: s.to, Subject: subject}
	parts := multipart.NewReader(raw.Body, params["boundary"])
	for _, form := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		*form = strings.ReplaceAll(string(body), "\r\n", "\n")
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.messages = append(s.server.messages, m)
	return nil
}
