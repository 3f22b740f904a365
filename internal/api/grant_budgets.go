package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
)

func (s *server) routeBudgets() {
	route(s, operation{
		id: "budgets.list", method: http.MethodGet, path: "/budgets", needs: access.Read,
		summary: "List the managers' budgets of free extra units for this month, in UTC",
	}, s.listBudgets)
	route(s, operation{
		id: "budgets.get", method: http.MethodGet, path: "/budgets/{id}", needs: access.Read,
		summary: "Read the budget of the user with this id",
	}, s.getBudget)
	route(s, operation{
		id: "budgets.set", method: http.MethodPatch, path: "/budgets/{id}", needs: access.Administer,
		summary: "Set the budget of the user with this id",
	}, s.setBudget)
	route(s, operation{
		id: "budgets.getDefault", method: http.MethodGet, path: "/budgets/default", needs: access.Read,
		summary: "Read the budget of managers who have none of their own",
	}, s.getDefaultBudget)
	route(s, operation{
		id: "budgets.setDefault", method: http.MethodPatch, path: "/budgets/default", needs: access.Administer,
		summary: "Set the budget of managers who have none of their own",
	}, s.setDefaultBudget)
}

func (s *server) listBudgets(ctx context.Context, actor access.Actor, _ *struct{}) (list[grants.Budget], error) {
	budgets, err := s.Grants.Budgets(ctx, actor)
	return newList(budgets, ""), err
}

func (s *server) getBudget(ctx context.Context, actor access.Actor, in *ByID) (grants.Budget, error) {
	return s.Grants.Budget(ctx, actor, in.id)
}

func (s *server) setBudget(ctx context.Context, actor access.Actor, in *withID[grants.BudgetSetting]) (grants.Budget, error) {
	return s.Grants.SetBudget(ctx, actor, in.id, in.Body)
}

func (s *server) getDefaultBudget(ctx context.Context, actor access.Actor, _ *struct{}) (grants.BudgetSetting, error) {
	return s.Grants.DefaultBudget(ctx, actor)
}

func (s *server) setDefaultBudget(ctx context.Context, actor access.Actor, in *struct{ Body grants.BudgetSetting }) (grants.BudgetSetting, error) {
	return in.Body, s.Grants.SetDefaultBudget(ctx, actor, in.Body)
}
