package ui

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// customising gives a handler the editor for the account that the address
// names, and a copy of the account's plan.
func (h *handler) customising(handle func(echo.Context, *editor, accounts.CustomPlan) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, slug := c.Request().Context(), c.QueryParam("account")
		if slug == "" {
			return c.Redirect(http.StatusSeeOther, "/accounts")
		}
		account, err := h.Accounts.Get(ctx, actor(c), slug)
		if err != nil {
			return err
		}
		draft, err := h.Accounts.CustomDraft(ctx, actor(c), slug)
		if err != nil {
			return err
		}
		return handle(c, &editor{
			PlanEditor: views.PlanEditor{Account: &account},
			source:     plans.Plan{Slug: account.Plan, Overrides: draft.Overrides},
		}, draft)
	}
}

func (h *handler) customiseForm(c echo.Context, e *editor, draft accounts.CustomPlan) error {
	values := planValues(draft.Input)
	values.Set("slug", draft.Slug)
	return h.editorOpen(c, e, values)
}

func (h *handler) customise(c echo.Context, e *editor, _ accounts.CustomPlan) error {
	f := posted(c)
	e.assess = func(ctx context.Context, actor access.Actor, in plans.Input) (impact.Report, error) {
		return h.Impact.AssessCustom(ctx, actor, e.Account, accounts.CustomPlan{Slug: f.slug(), Input: in})
	}
	e.save = func(ctx context.Context, actor access.Actor, in plans.Input) (to, notice string, err error) {
		_, err = h.Accounts.Customise(ctx, actor, e.Account.Slug, accounts.CustomPlan{Slug: f.slug(), Input: in})
		return views.AccountPath(e.Account.Slug), "Moved " + e.Account.Name + " to its own plan, " + in.Name + ".", err
	}
	return h.editorAct(c, e, f)
}
