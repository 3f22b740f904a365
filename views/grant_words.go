package views

import (
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/grants"
)

// gives says what a grant gives, as the object of a sentence.
func gives(g grants.Grant, keyNames map[int64]string) string {
	var parts []string
	if g.BurstTokens > 0 {
		burst := "a one-time burst of " + count(g.BurstTokens, "unit")
		if g.RefillMilliPerSecond > 0 {
			burst = "bursts of up to " + count(g.BurstTokens, "unit") + " (refilling at " + humanize.Commaf(g.RefillPerSecond) + " a second)"
		}
		if g.Lifts == grants.LiftsAll {
			burst += " above all rate limits"
		} else {
			burst += " above the short rate limits"
		}
		parts = append(parts, burst)
	}
	if g.ExtraUnits > 0 {
		parts = append(parts, count(g.ExtraUnits, "extra unit"))
	}
	words := strings.Join(parts, ", and ")
	if g.KeyID != nil {
		words += ", for the key “" + keyNames[*g.KeyID] + "” only"
	}
	return words
}

// lasts says when a grant starts and ends.
func lasts(g grants.Grant, now time.Time, zone *time.Location) string {
	words := "from now"
	if !g.StartsAt.Equal(now) {
		words = "from " + When(g.StartsAt, zone)
	}
	switch {
	case g.RevokedAt != nil:
		return words + ", revoked on " + When(*g.RevokedAt, zone)
	case g.EndsAt != nil:
		return words + " until " + When(*g.EndsAt, zone)
	case g.RefillMilliPerSecond > 0:
		return words + ", with no end"
	default:
		return words + " until it is used up"
	}
}

// GrantWords says a new grant back.
func GrantWords(account string, g grants.Grant, keyNames map[int64]string, zone *time.Location) string {
	return account + " gets " + gives(g, keyNames) + ", " + lasts(g, g.CreatedAt, zone) + "."
}

// PriceWords is a sentence to add to what is said back, or "" if there is no price.
func PriceWords(amount *string, currency string) string {
	if amount == nil {
		return ""
	}
	return " The price is " + price(*amount, currency) + "."
}

// usedWords says what has been used of a grant.
func usedWords(g grants.Status) string {
	var parts []string
	switch {
	case g.RefillMilliPerSecond > 0:
		parts = append(parts, count(g.UsedTokens, "burst unit")+" used")
	case g.BurstTokens > 0:
		parts = append(parts, Number(g.UsedTokens)+" of "+count(g.BurstTokens, "burst unit")+" used")
	}
	if g.BurstTokens > 0 {
		parts = append(parts, count(g.CallsSaved, "call")+" saved from a 429")
	}
	if g.ExtraUnits > 0 {
		parts = append(parts, Number(g.UsedUnits)+" of "+count(g.ExtraUnits, "extra unit")+" used", "served "+count(g.CallsServed, "call"))
	}
	return strings.Join(parts, " · ")
}

var grantStates = map[grants.State]state{
	grants.Scheduled: {tone: info, label: "Coming"},
	grants.Live:      {tone: granted, label: "Live"},
	grants.Spent:     {tone: plain, label: "Used up"},
	grants.Ended:     {tone: plain, label: "Ended"},
	grants.Revoked:   {tone: plain, label: "Revoked"},
}

// tiered puts the name of a grant's tier, if it has one, before what it gives.
func tiered(tier, gives string) string {
	if tier == "" {
		return gives
	}
	return tier + ": " + gives
}
