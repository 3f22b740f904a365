// Package mail sends email over SMTP, as text and HTML.
package mail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/seal"
)

var (
	// errOff is the answer of a node without an SMTP server.
	errOff = errors.New("mail is off: set HEADROOM_SMTP_URL on every node")
	// ErrRejected means that the server will never take mail for the recipient.
	ErrRejected = errors.New("the mail server rejected the recipient")
)

// Service answers for the package.
type Service struct {
	queue     *queue.Queue
	box       seal.Box
	server    *Server
	publicURL string
}

// New returns a Service. With a nil server, mail is off.
func New(jobs *queue.Queue, server *Server, secretKey, publicURL string) *Service {
	s := &Service{queue: jobs, box: seal.New(secretKey, "queued mail"), server: server, publicURL: publicURL}
	queue.Handle(jobs, s.work)
	return s
}

// On reports whether mail can be sent.
func (s *Service) On() bool { return s.server != nil }

// letter is sealed whole, since its link may sign someone in.
type letter struct {
	Sealed []byte `json:"sealed"`
}

func (letter) Kind() string     { return "mail" }
func (letter) Lane() queue.Lane { return queue.Lane{Name: "mail", Width: 2} }

// Queue has a message sent soon, and again while that fails. With the context of
// a change, it is sent only if that commits. Ask On first.
func (s *Service) Queue(ctx context.Context, m Message) error {
	if !s.On() {
		return errOff
	}
	plain, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.queue.Add(ctx, letter{s.box.Seal(plain)})
}

func (s *Service) work(ctx context.Context, job queue.Job[letter]) error {
	plain, err := s.box.Open(job.Args.Sealed)
	if err != nil {
		return err
	}
	var m Message
	if err := json.Unmarshal(plain, &m); err != nil {
		return err
	}
	if err = s.Send(ctx, m); errors.Is(err, ErrRejected) {
		return queue.GiveUp(err)
	}
	return err
}

// Send makes one attempt, now. Its error does not hold the recipient's address,
// so it may be stored.
func (s *Service) Send(ctx context.Context, m Message) error {
	if !s.On() {
		return errOff
	}
	msg, err := s.compose(m)
	if err != nil {
		return err
	}
	client, err := gomail.NewClient(s.server.host, s.server.options...)
	if err != nil {
		return err
	}
	// Once the server has the message, a failed goodbye must not send it again.
	if err = client.DialAndSendWithContext(ctx, msg); err == nil || msg.IsDelivered() {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	const permanent = 550
	cause := strings.ReplaceAll(err.Error(), m.To, "the recipient")
	if refusal, ok := errors.AsType[*gomail.SendError](err); ok && refusal.Reason == gomail.ErrSMTPRcptTo && refusal.ErrorCode() >= permanent {
		return fmt.Errorf("%w: %s", ErrRejected, cause)
	}
	return fmt.Errorf("send mail: %s", cause)
}
