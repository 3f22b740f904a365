package views

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/keys"
)

// recentMonths offers first, the last two years, and whatever month the address names.
func recentMonths(now time.Time, chosen string, first ...option) []option {
	options := first
	for back := range 25 {
		options = append(options, monthOption(time.Date(now.Year(), now.Month()-time.Month(back), 1, 0, 0, 0, 0, time.UTC).Format(billing.MonthLayout)))
	}
	return including(options, monthOption(chosen))
}

func monthOption(month string) option { return option{month, billingMonth(month)} }

// periodOptions offers the periods that are open, or those that start in a month.
func periodOptions(now time.Time, chosen string) []option {
	return recentMonths(now, chosen, option{"", "Current"})
}

// including adds what the address has chosen to options that lack it.
func including(options []option, chosen option) []option {
	if slices.ContainsFunc(options, func(o option) bool { return o.Value == chosen.Value }) {
		return options
	}
	return append(options, chosen)
}

func methodOptions() []option {
	var options []option
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"} {
		options = append(options, option{method, method})
	}
	return append(options, option{"*", "Any method"})
}

// personChoices offers people by id, after a choice of none.
func personChoices(none string, people []auth.User) []option {
	options := []option{{"", none}}
	for _, u := range people {
		options = append(options, option{id(u.ID), u.Name + " (" + roleNames[u.Role] + ")"})
	}
	return options
}

// keyOptions offers first, and then keys by id. Names may repeat, so each has its start too.
func keyOptions(all []keys.Key, first ...option) []option {
	options := first
	for _, key := range all {
		label := key.Name
		if key.Prefix != "" {
			label += " (" + key.Prefix + "…)"
		}
		options = append(options, option{id(key.ID), label})
	}
	return options
}
