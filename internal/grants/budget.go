package grants

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

// Budget is the free extra units that a manager may grant in a calendar month,
// in UTC, without an admin. A grant counts in the month in which it is made or
// approved, whenever it starts.
type Budget struct {
	UserID int64  `json:"user_id,string"`
	Name   string `json:"name"`
	Units  int64  `json:"units"`
	// Default is whether Units is the default for managers.
	Default bool `json:"default"`
	// Spent passes Units when an admin approves more.
	Spent      int64     `json:"spent"`
	Left       int64     `json:"left"`
	MonthStart time.Time `json:"month_start"`
	MonthEnd   time.Time `json:"month_end"`
}

// BudgetSetting is the size of a budget.
type BudgetSetting struct {
	Units *int64 `json:"units" doc:"Free extra units a month. Null gives a manager the default."`
}

func hasBudget(actor access.Actor) bool { return actor.UserID != 0 && !actor.Can(access.Administer) }

// Budgets returns every manager's budget for this month, by name.
func (s *Service) Budgets(ctx context.Context, actor access.Actor) ([]Budget, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	return listBudgets(ctx, store.New(s.store.DB(ctx)), 0, s.store.Now())
}

// Budget returns one person's. Any member of staff has one, since any may own a manager's token.
func (s *Service) Budget(ctx context.Context, actor access.Actor, userID int64) (Budget, error) {
	if err := actor.Require(access.Read); err != nil {
		return Budget{}, err
	}
	return budgetOf(ctx, store.New(s.store.DB(ctx)), userID, s.store.Now())
}

func budgetOf(ctx context.Context, q *store.Queries, userID int64, now time.Time) (Budget, error) {
	budgets, err := listBudgets(ctx, q, userID, now)
	if err != nil {
		return Budget{}, err
	}
	if len(budgets) == 0 || budgets[0].UserID != userID {
		return Budget{}, fault.New(fault.NotFound, "There is no member of staff with this id.")
	}
	return budgets[0], nil
}

func listBudgets(ctx context.Context, q *store.Queries, userID int64, now time.Time) ([]Budget, error) {
	start := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	end := start.AddDate(0, 1, 0)
	rows, err := q.BudgetList(ctx, store.BudgetListParams{UserID: userID, MonthStart: start, MonthEnd: end})
	if err != nil {
		return nil, fmt.Errorf("read budgets: %w", err)
	}
	budgets := make([]Budget, len(rows))
	for i, row := range rows {
		units := row.DefaultBudget
		if row.OwnUnits != nil {
			units = *row.OwnUnits
		}
		budgets[i] = Budget{
			UserID: row.ID, Name: row.Name, Units: units, Default: row.OwnUnits == nil,
			Spent: row.Spent, Left: max(units-row.Spent, 0), MonthStart: start, MonthEnd: end,
		}
	}
	return budgets, nil
}

// SetBudget changes a person's budget, for this month too. What is spent stays spent.
func (s *Service) SetBudget(ctx context.Context, actor access.Actor, userID int64, in BudgetSetting) (Budget, error) {
	if err := in.check(actor); err != nil {
		return Budget{}, err
	}
	var after Budget
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		if err := q.BudgetLock(ctx, userID); err != nil {
			return fmt.Errorf("lock budget: %w", err)
		}
		budget, err := budgetOf(ctx, q, userID, tx.Now)
		if err != nil {
			return err
		}
		var before BudgetSetting
		if !budget.Default {
			before.Units = &budget.Units
		}
		if in.Units == nil {
			err = q.BudgetClear(ctx, userID)
		} else {
			err = q.BudgetSet(ctx, store.BudgetSetParams{UserID: userID, Units: *in.Units})
		}
		if err != nil {
			return fmt.Errorf("set budget: %w", err)
		}
		if after, err = budgetOf(ctx, q, userID, tx.Now); err != nil {
			return err
		}
		return change.Audit(ctx, tx, change.Entry[BudgetSetting]{Action: "budget.set", Subject: strconv.FormatInt(userID, 10), Before: &before, After: &in})
	})
	return after, err
}

// DefaultBudget returns the budget of managers who have none of their own.
func (s *Service) DefaultBudget(ctx context.Context, actor access.Actor) (BudgetSetting, error) {
	if err := actor.Require(access.Read); err != nil {
		return BudgetSetting{}, err
	}
	units, err := store.New(s.store.DB(ctx)).BudgetDefault(ctx)
	if err != nil {
		return BudgetSetting{}, fmt.Errorf("read default budget: %w", err)
	}
	return BudgetSetting{Units: &units}, nil
}

// SetDefaultBudget changes the budget of managers who have none of their own.
func (s *Service) SetDefaultBudget(ctx context.Context, actor access.Actor, in BudgetSetting) error {
	if err := in.check(actor); err != nil {
		return err
	}
	if in.Units == nil {
		return fault.On(fault.Invalid, "units", "is required")
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		before, err := s.DefaultBudget(ctx, actor)
		if err != nil {
			return err
		}
		if err := store.New(tx).BudgetSetDefault(ctx, *in.Units); err != nil {
			return fmt.Errorf("set default budget: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[BudgetSetting]{Action: "budget.default", Subject: "default", Before: &before, After: &in})
	})
}

func (in BudgetSetting) check(actor access.Actor) error {
	if err := actor.Require(access.Administer); err != nil {
		return err
	}
	var fields fault.Fields
	if in.Units != nil {
		fields.Units("units", *in.Units)
	}
	return fields.Err()
}
