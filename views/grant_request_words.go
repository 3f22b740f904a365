package views

import (
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
)

// requestWords says what a request asks for, as the object of a sentence.
func requestWords(r grants.Request) string {
	g := r.Asked()
	g.KeyID = nil
	words := gives(g, nil)
	if r.KeyID != nil {
		words += ", for one key"
	}
	return tiered(r.TierName, words)
}

// requestLasts says when the grant of a request starts and ends.
func requestLasts(r grants.Request, zone *time.Location) string {
	switch {
	case r.StartsAt != nil:
		return lasts(r.Asked(), time.Time{}, zone)
	case r.EndsAt != nil:
		return "for " + length(r.EndsAt.Sub(r.CreatedAt)) + " from when it is approved"
	case r.RefillPerSecond > 0:
		return "from when it is approved, with no end"
	default:
		return "from when it is approved until it is used up"
	}
}

var causes = map[grants.Cause]string{
	grants.NoOwner:      "it came from a manager's token that has no owner",
	grants.TierIsGated:  "its tier needs approval",
	grants.CustomBurst:  "it is a custom burst",
	grants.StackedBurst: "it overlaps two or more other bursts of the account",
	grants.OverBudget:   "it is beyond this month's budget",
	grants.PartnerAsked: "the partner asked for it",
}

var requestStates = map[grants.RequestState]state{
	grants.Pending:   {tone: warn, label: "Waiting"},
	grants.Approved:  {tone: good, label: "Approved"},
	grants.Declined:  {tone: bad, label: "Declined"},
	grants.Withdrawn: {tone: plain, label: "Withdrawn"},
	grants.Expired:   {tone: plain, label: "Expired"},
}

// AskedWords says a new request back.
func AskedWords(r grants.Request) string {
	return "Sent to the admins for approval, because " + causes[r.Cause] + ". " + r.AccountName + " gets nothing until it is approved."
}

// AnsweredWords says what was done with a request.
func AnsweredWords(r grants.Request) string {
	if r.State == grants.Pending {
		return "Sent on to the admins, because " + causes[r.Referral] + ". " + r.AccountName + " gets nothing until one approves it too."
	}
	return requestStates[r.State].label + " for " + r.AccountName + ": " + sentence(requestWords(r))
}

// waitWords says whom a request is for, and why.
func waitWords(r grants.Request) string {
	switch {
	case r.Referral != "":
		return "The partner asked for it. A manager approved, and it needs an admin too because " + causes[r.Referral] + "."
	case r.Cause == grants.PartnerAsked:
		return "The partner asked for it. A manager or an admin answers."
	default:
		return "It needs an admin because " + causes[r.Cause] + "."
	}
}

// needsReview reports whether the actor's answer is what a request waits for.
func needsReview(r *grants.Request, actor access.Actor) bool {
	return r.State == grants.Pending && r.MayAnswer(actor) && (r.Referral == "" || actor.Can(access.Administer))
}

// byWhom names who acted. A token without an owner is nobody.
func byWhom(userID *int64, people map[int64]string) string {
	if userID == nil {
		return "by an API token"
	}
	return "by " + people[*userID]
}

func requestPath(r grants.Request) string { return "/approvals/" + id(r.ID) }
