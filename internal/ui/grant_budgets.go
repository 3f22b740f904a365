package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

func (h *handler) budgetList(c echo.Context) error {
	ctx := c.Request().Context()
	fallback, err := h.Grants.DefaultBudget(ctx, actor(c))
	if err != nil {
		return err
	}
	all, err := h.Grants.Budgets(ctx, actor(c))
	if err != nil {
		return err
	}
	page, paging := numberedPage(c, all)
	return h.show(c, views.Budgets(*fallback.Units, page, paging))
}

// budget returns the budget that the address names, which is the default if it names nobody.
func (h *handler) budget(c echo.Context) (views.BudgetPage, error) {
	ctx := c.Request().Context()
	fallback, err := h.Grants.DefaultBudget(ctx, actor(c))
	if err != nil {
		return views.BudgetPage{}, err
	}
	page := views.BudgetPage{Default: *fallback.Units}
	if user := c.QueryParam("user"); user != "" {
		budget, err := h.Grants.Budget(ctx, actor(c), parseID(user))
		if err != nil {
			return page, err
		}
		page.Of = &budget
	}
	return page, nil
}

func (h *handler) budgetForm(c echo.Context, page views.BudgetPage) error {
	f := blank()
	if page.Of == nil {
		f.Values.Set("units", views.Number(page.Default))
	} else if !page.Of.Default {
		f.Values.Set("units", views.Number(page.Of.Units))
	}
	return h.show(c, views.BudgetEdit(f, page))
}

func (h *handler) budgetSave(c echo.Context, page views.BudgetPage) error {
	f := posted(c)
	in := grants.BudgetSetting{Units: f.optionalWhole("units")}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		if page.Of == nil {
			return h.Grants.SetDefaultBudget(ctx, actor, in)
		}
		_, err := h.Grants.SetBudget(ctx, actor, page.Of.UserID, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.BudgetEdit(f.Form, page))
	}
	return done(c, "/budgets", "Saved the budget. It holds for this month too.")
}
