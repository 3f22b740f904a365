package ui

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/ui/store"
	"github.com/headroom/headroom/views"
)

const rememberSubmissions = 24 * time.Hour

var errRepeated = errors.New("form was sent before")

// blankOnce is an empty form for a write that must not happen twice.
func blankOnce() *views.Form { return views.NewForm(url.Values{views.OnceField: {rand.Text()}}) }

// submitOnce is submit, but returns errRepeated if the same showing of the form
// has been acted on with the same values. The record of that commits with the
// write, so of two at once the second waits for the first's outcome.
func (h *handler) submitOnce(c echo.Context, f form, do write) error {
	return f.submit(c, func(ctx context.Context, actor access.Actor) error {
		return h.Store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
			q := store.New(tx)
			digest := sha256.Sum256([]byte(c.Request().URL.Path + "?" + f.Values.Encode()))
			inserted, err := q.SubmissionInsert(ctx, store.SubmissionInsertParams{Digest: digest[:], ExpiresAt: tx.Now.Add(rememberSubmissions)})
			if err != nil {
				return fmt.Errorf("record form: %w", err)
			}
			if inserted == 0 {
				return errRepeated
			}
			if err := q.SubmissionDeleteExpired(ctx, tx.Now); err != nil {
				return fmt.Errorf("forget old forms: %w", err)
			}
			return do(ctx, actor)
		})
	})
}

// submitSecret is submitOnce for a form with no inputs, which only its showing
// tells from another. One that names no showing does nothing.
func (h *handler) submitSecret(c echo.Context, f form, do write) error {
	if f.text(views.OnceField) == "" {
		return errRepeated
	}
	return h.submitOnce(c, f, do)
}
