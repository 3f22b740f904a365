package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

func (h *handler) approvalList(c echo.Context) error {
	ctx := c.Request().Context()
	page := views.ApprovalsPage{Answered: c.QueryParam("show") == "answered"}
	list, err := h.Grants.Requests(ctx, actor(c), grants.RequestFilter{
		Waiting: new(!page.Answered), After: parseID(c.QueryParam("requests")), Limit: pageSize + 1,
	})
	if err != nil {
		return err
	}
	page.Requests, page.Paging = idPage(c, "requests", list, pageSize, func(r grants.Request) int64 { return r.ID })
	if page.People, err = h.Auth.Names(ctx, actor(c), peopleOf(page.Requests...)); err != nil {
		return err
	}
	return h.show(c, views.Approvals(page))
}

func (h *handler) approval(c echo.Context) (page views.ApprovalPage, err error) {
	ctx := c.Request().Context()
	if page.Request, err = h.Grants.Request(ctx, actor(c), pathID(c)); err != nil {
		return page, err
	}
	account, err := h.Accounts.GetByID(ctx, actor(c), page.AccountID)
	if err != nil {
		return page, err
	}
	g := page.Asked()
	if page.State == grants.Pending {
		g = page.ApprovedAt(h.Store.Now())
	}
	if page.Effect, err = h.grantEffect(ctx, account, g); err != nil {
		return page, err
	}
	payer := page.Sponsor()
	if reader := actor(c); page.MayAnswer(reader) && !reader.Can(access.Administer) {
		payer = &reader.UserID
	}
	if page.State == grants.Pending && payer != nil && page.BudgetUnits > 0 {
		budget, err := h.Grants.Budget(ctx, actor(c), *payer)
		if err != nil {
			return page, err
		}
		page.Budget = &budget
	}
	page.Effect.People, err = h.Auth.Names(ctx, actor(c), peopleOf(page.Request))
	return page, err
}

func (h *handler) approvalShow(c echo.Context, page views.ApprovalPage) error {
	return h.show(c, views.Approval(blank(), page))
}

func (h *handler) approvalAnswer(c echo.Context, page views.ApprovalPage) error {
	f := posted(c)
	answer := map[string]func(context.Context, access.Actor, int64, grants.Answer) (grants.Request, error){
		"approve": h.Grants.Approve, "decline": h.Grants.Decline, "withdraw": h.Grants.Withdraw,
	}[f.text("answer")]
	if answer == nil {
		f.Reject("answer", "must be approve, decline or withdraw")
	}
	var answered grants.Request
	err := f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		answered, err = answer(ctx, actor, page.ID, grants.Answer{Note: f.text("note"), Reply: f.text("reply")})
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.Approval(f.Form, page))
	}
	return done(c, "/approvals", views.AnsweredWords(answered))
}
