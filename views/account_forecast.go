package views

import "github.com/headroom/headroom/internal/insight/forecast"

// forecastWords answers whether the account will run out, and when.
func forecastWords(o Overview) string {
	f, a := &o.Forecast, o.Standing.Allowance
	if f.Basis == forecast.TooLittle {
		return "There is too little history for a forecast."
	}
	heading := "Heading for " + about(f.Last().Units) + " units in this period"
	switch {
	case a != nil && a.Exhausted():
		return "With no limit, this period would come to " + about(f.Last().Units) + " units."
	case f.RefusedAt != nil:
		return heading + ". Calls will be refused from around " + onDay(*f.RefusedAt, o.Zone) + "."
	case a != nil && a.Left == 0:
		return heading + ", with " + about(f.Overage) + " of them as overage."
	case f.RunsOutAt != nil:
		return heading + ". The allowance runs out around " + onDay(*f.RunsOutAt, o.Zone) + ", and " + about(f.Overage) + " units will be overage."
	case a == nil:
		return heading + "."
	case f.Last().Allowance != nil && f.Last().High > *f.Last().Allowance:
		return heading + ". The allowance should last, but it may be close."
	default:
		return heading + ". The allowance will last."
	}
}

// basisWords says how far a forecast can be trusted.
func basisWords(f *forecast.Forecast) string {
	if f.Basis == forecast.TooLittle {
		return "It needs " + count(forecast.LeastDays, "whole day") + " of usage, and has " + Number(int64(f.Days)) + "."
	}
	likely := "Likely between " + rounded(f.Last().Low) + " and " + rounded(f.Last().High) + ". "
	if f.Basis == forecast.Rough {
		return likely + "This is rough: " + count(int64(f.Days), "day") + " of usage are too few to tell weekdays apart."
	}
	return likely + "From " + count(int64(f.Days), "day") + " of usage, by weekday, with scheduled grants and plan changes."
}
