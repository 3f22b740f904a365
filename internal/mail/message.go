package mail

import (
	"cmp"
	_ "embed"
	"html/template"
	netmail "net/mail"
	"strings"

	gomail "github.com/wneessen/go-mail"
)

// Message is an email to one person. Every field is plain text, from which
// both the text and the HTML form are made.
type Message struct {
	To      string
	Subject string
	// Company heads the message, and names a sender who has no name. Empty: Headroom.
	Company    string
	Paragraphs []string
	// Button is the label of the link to Path, which is under the public URL.
	Button, Path string
	// Footer says why the person gets the message.
	Footer string
}

//go:embed message.html
var pageSource string

var page = template.Must(template.New("message").Parse(pageSource))

func (s *Service) compose(m Message) (*gomail.Msg, error) {
	m.Company = cmp.Or(m.Company, "Headroom")
	link := s.publicURL + m.Path
	var html strings.Builder
	err := page.Execute(&html, struct {
		Message
		Link string
	}{m, link})
	if err != nil {
		return nil, err
	}
	text := strings.Join(m.Paragraphs, "\n\n")
	if m.Path != "" {
		text += "\n\n" + m.Button + ":\n" + link
	}
	text += "\n\n-- \n" + strings.TrimSpace(m.Company+"\n"+m.Footer) + "\n"

	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.FromMailAddress(&netmail.Address{Name: cmp.Or(s.server.from.Name, m.Company), Address: s.server.from.Address})
	msg.ToMailAddress(&netmail.Address{Address: m.To})
	msg.Subject(strings.Join(strings.Fields(m.Subject), " "))
	// Asks for no out-of-office reply.
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetBodyString(gomail.TypeTextPlain, text)
	msg.AddAlternativeString(gomail.TypeTextHTML, html.String())
	return msg, nil
}
