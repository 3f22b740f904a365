package ui

import (
	"context"
	"errors"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/views"
)

func (h *handler) adjustmentList(c echo.Context) (err error) {
	list := views.AdjustmentList{Waiting: c.QueryParam("waiting") != ""}
	if list.Account, err = h.chooseAccount(c); err != nil {
		return err
	}
	filter := statements.AdjustmentFilter{Account: list.Account.Slug, Waiting: list.Waiting}
	page, next, err := h.Statements.Adjustments(c.Request().Context(), actor(c), filter, c.QueryParam("after"), pageSize)
	if err != nil {
		return err
	}
	if !list.Account.Open() {
		list.Adjustments, list.Paging = page, cursorPaging(c, "after", next)
	}
	return h.show(c, views.Adjustments(list))
}

func (h *handler) adjustmentNew(c echo.Context, account accounts.Account) error {
	currency, err := h.Billing.Currency(c.Request().Context(), account.ID)
	if err != nil {
		return err
	}
	f := blankOnce()
	f.Values.Set("at", c.QueryParam("at"))
	return h.show(c, views.AdjustmentNew(&account, currency, f))
}

func (h *handler) adjustmentCreate(c echo.Context, account accounts.Account) error {
	currency, err := h.Billing.Currency(c.Request().Context(), account.ID)
	if err != nil {
		return err
	}
	f := posted(c)
	in := statements.AdjustmentInput{
		Kind: statements.LineKind(f.text("kind")), Amount: orZero(f.decimal("amount")), Reason: f.text("reason"),
		At: read(f, "at", parsePeriod),
	}
	var made statements.Adjustment
	err = h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		made, err = h.Statements.Adjust(ctx, actor, account.Slug, in)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.AdjustmentsPath(account.Slug), "The form was sent twice, and counted once.")
	case err != nil:
		return h.again(c, f, err, views.AdjustmentNew(&account, currency, f.Form))
	default:
		return done(c, views.AdjustmentsPath(account.Slug), views.AdjustedWords(made))
	}
}

func parsePeriod(value string) (time.Time, error) {
	start, err := time.Parse(time.RFC3339, value)
	if err != nil {
		return start, errors.New("must be one from the list")
	}
	return start, nil
}
