package alerts

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryMailedTypeIsPutInWords(t *testing.T) {
	t.Parallel()
	at := time.Date(2027, time.March, 12, 9, 0, 0, 0, time.UTC)
	cases := map[Type]struct {
		data Data
		says string
	}{
		QuotaThreshold: {Quota{Threshold: 100, Used: 5000, Allowance: 5000, Then: ThenBilled}, "5,000 of 5,000 units are used. Calls are now billed as overage."},
		QuotaForecast:  {Quota{Allowance: 9, Then: ThenRefused, RunsOutAt: &at}, "on Friday 12 March at 09:00 (UTC). From then on, calls are refused with 429."},
		Throttled:      {Throttling{Since: at, Refused: 1200}, "refused 1,200 calls since Friday"},
		GrantStarted:   {Grant{TierName: "Launch day", ExtraUnits: 10, BurstTokens: 5}, "Launch day has started: It gives 10 extra units and a burst of 5 units"},
		GrantEnding:    {Grant{ExtraUnits: 10, EndsAt: &at}, "a grant ends soon: It gives 10 extra units, until Friday"},
		BurstRequested: {Request{TierName: "Top-up"}, "Top-up was asked for"},
		BurstAnswered:  {Request{TierName: "Top-up", State: "declined", Reply: "Not this week"}, "Top-up was declined. The answer says: “Not this week”"},
		KeyExpiring:    {Key{Name: "prod", ExpiresAt: at}, "“prod” expires on Friday"},
	}
	ceiling := writer{QuotaThreshold, time.UTC}.quota(Quota{Threshold: 100, Used: 9, Allowance: 9, Then: ThenRefused, OverageCeiling: new(int64(5))})
	assert.Contains(t, ceiling.body, "the plan's ceiling of 5 units. Calls are now refused")
	for _, event := range MailTypes() {
		require.Contains(t, cases, event)
		data, err := json.Marshal(cases[event].data)
		require.NoError(t, err)
		w, err := word(event, data, time.UTC)
		require.NoError(t, err)
		assert.Contains(t, w.subject+": "+w.body, cases[event].says)
	}
}
