package demo

import (
	"strings"

	"github.com/headroom/headroom/internal/grants"
)

// partner is a made-up customer and its story. Its billing anchor is set
// daysIn days before the demo is first filled, so the story holds on any date.
type partner struct {
	name, plan, zone string
	daysIn           int
	// pace is how much of the plan's quota the partner wants in a month.
	pace float64

	// newcomer starts with its current period, and not three before it.
	newcomer bool
	// bursty fetches reports in batches that its short limit does not admit.
	bursty  bool
	observe bool
	// stagingCap, if set, is the cap of its staging key.
	stagingCap int64
	// was is the plan that it left 40 days ago, and next the one from its next period.
	was, next string
	gifts     []gift
	// swing, if set, multiplies its demand for a week in every four.
	swing *float64
	// second gives it to the second manager.
	second bool
}

// gift is a grant that the account's manager asked for some days ago.
type gift struct {
	grants.Input
	daysAgo int
	// days is how long it lasts, and startsIn how many days ahead it was scheduled.
	days, startsIn int
	// waits leaves its request unanswered.
	waits bool
}

func (p *partner) slug() string { return strings.ToLower(strings.Fields(p.name)[0]) }

// homeSlug is the account of the demo partner, and of the key that is printed.
const homeSlug = "wobblewing"

var partners = []partner{
	{name: "Wobblewing Air Cargo", plan: pro, zone: "Europe/Berlin", daysIn: 17, pace: 0.72, gifts: []gift{
		{Input: grants.Input{Reason: "Spring catalogue import", ExtraUnits: 100_000}, daysAgo: 62, days: 7},
	}},

	// Throttled, and one that would be.
	{name: "Zoomzap Couriers", plan: pro, zone: "America/New_York", daysIn: 12, pace: 0.9, bursty: true},
	{name: "Hurlyburl Marketplace", plan: pro, zone: "Asia/Kolkata", daysIn: 19, pace: 0.88, bursty: true, second: true, gifts: []gift{
		{Input: grants.Input{Reason: "Their nightly report run is throttled", BurstTokens: 2000, RefillPerSecond: 20}, days: 14, waits: true},
	}},
	{name: "Peekaboop Analytics", plan: pro, zone: "Europe/London", daysIn: 9, pace: 0.9, bursty: true, observe: true},

	// About to run out, and run out.
	{name: "Nibblenook Snacks", plan: starter, zone: "America/Chicago", daysIn: 22, pace: 1.25},
	{name: "Tinkertock Clocks", plan: starter, zone: "Europe/Zurich", daysIn: 17, pace: 1.55, next: pro, second: true},
	{name: "Gobblegulp Groceries", plan: starter, zone: "Australia/Adelaide", daysIn: 24, pace: 1.5},

	// In overage.
	{name: "Jumbleplex Retail", plan: pro, zone: "America/Los_Angeles", daysIn: 25, pace: 1.6},
	{name: "Whizzlebang Toys", plan: pro, zone: "Europe/Paris", daysIn: 21, pace: 1.7, second: true},
	{name: "Megamoof Fulfilment", plan: scale, zone: "Asia/Singapore", daysIn: 26, pace: 1.45},

	// As the weeks pass, these take turns at running low and at overage.
	{name: "Zigglezag Sketches", plan: sandbox, zone: "America/St_Johns", daysIn: 1, pace: 1.08},
	{name: "Xylopop Instruments", plan: starter, zone: "Africa/Nairobi", daysIn: 5, pace: 1.08},
	{name: "Pifflepuff Pillows", plan: starter, zone: "America/New_York", daysIn: 9, pace: 1.08, second: true},
	{name: "Addlepickle Labs", plan: sandbox, zone: "UTC", daysIn: 14, pace: 1.08},
	{name: "Ramblerump Boots", plan: starter, zone: "Europe/Madrid", daysIn: 18, pace: 1.08},
	{name: "Dribbledrone Prototypes", plan: sandbox, zone: "America/Mexico_City", daysIn: 23, pace: 1.08},
	{name: "Twiddlethorp Yarn", plan: starter, zone: "Europe/Oslo", daysIn: 27, pace: 1.08},
	{name: "Doodlesprocket Parts", plan: pro, zone: "America/Denver", daysIn: 3, pace: 1.7},
	{name: "Flapdoodly Fashion", plan: pro, zone: "Europe/Rome", daysIn: 13, pace: 1.7, second: true},

	// On a grant.
	{name: "Fizzlepop Tickets", plan: pro, zone: "America/Toronto", daysIn: 12, pace: 1.1, bursty: true, gifts: []gift{
		{Input: grants.Input{Reason: "Festival on-sale week", Tier: "busy-week"}, daysAgo: 3, days: 7},
	}},
	{name: "Snorkelsnack Pet Food", plan: starter, zone: "Europe/Dublin", daysIn: 22, pace: 1.6, gifts: []gift{
		{Input: grants.Input{Reason: "Top-up bought by the partner", ExtraUnits: 200_000, Price: new("79.00")}, daysAgo: 5, days: 30},
	}},

	{name: "Quibblefish Books", plan: pro, zone: "Europe/Amsterdam", daysIn: 20, pace: 0.6, stagingCap: 15_000},
	{name: "Blimpwhistle Bikes", plan: pro, zone: "Europe/Copenhagen", daysIn: 15, pace: 0.4, was: starter},

	{name: "Grumblegrid Logistics", plan: scale, zone: "UTC", daysIn: 14, pace: 0.8, second: true},
	{name: "Kerplunkle Auctions", plan: scale, zone: "Asia/Tokyo", daysIn: 6, pace: 0.55, gifts: []gift{
		{Input: grants.Input{Reason: "Charity auction season", Tier: peakSeason}, daysAgo: 1, waits: true},
	}},
	{name: "Oodlenoodle Wholesale", plan: scale, zone: "America/Sao_Paulo", daysIn: 20, pace: 0.35, second: true, gifts: []gift{
		{Input: grants.Input{Reason: "Year-end stocktake", Tier: peakSeason}, daysAgo: 45, days: 30},
	}},
	{name: "Bumblequark Electronics", plan: pro, zone: "Asia/Seoul", daysIn: 8, pace: 0.65, swing: new(3.2)},
	{name: "Crinklewick Paper", plan: pro, zone: "Europe/Stockholm", daysIn: 23, pace: 0.5, gifts: []gift{
		{Input: grants.Input{Reason: "Moving their warehouses over", Tier: "busy-week"}, daysAgo: 6, days: 7},
	}},
	{name: "Glimmerglop Cosmetics", plan: pro, zone: "Asia/Dubai", daysIn: 26, pace: 0.3, second: true},
	{name: "Lumpkettle Kitchenware", plan: pro, zone: "Pacific/Auckland", daysIn: 16, pace: 0.58, swing: new(0.0)},
	{name: "Muddlemoss Garden", plan: pro, zone: "Europe/London", daysIn: 5, pace: 0.14},
	{name: "Yodelyak Outdoor", plan: pro, zone: "Asia/Kathmandu", daysIn: 13, pace: 0.45, gifts: []gift{
		{Input: grants.Input{Reason: "New shop opens", Tier: "launch-day"}, days: 1, startsIn: 5},
	}},
	{name: "Squigglebean Coffee", plan: starter, zone: "America/Bogota", daysIn: 7, pace: 0.8, second: true},
	{name: "Umbrellump Rainwear", plan: starter, zone: "America/Vancouver", daysIn: 2, pace: 0.55},
	{name: "Vroomvole Scooters", plan: starter, zone: "Europe/Lisbon", daysIn: 14, pace: 0.7, second: true, gifts: []gift{
		{Input: grants.Input{Reason: "Goodwill after our outage", Tier: "top-up"}, days: 30},
	}},
	{name: "Wafflewomp Bakery", plan: starter, zone: "Europe/Brussels", daysIn: 21, pace: 0.25},
	{name: "Inkywinkle Prints", plan: starter, zone: "Australia/Sydney", daysIn: 9, pace: 0.52, newcomer: true},
	{name: "Elbowgoose Tools", plan: starter, zone: "Africa/Johannesburg", daysIn: 19, pace: 0.18, second: true},
	{name: "Noodlenaut Studio", plan: sandbox, zone: "Europe/Warsaw", daysIn: 6, pace: 0.7, newcomer: true},
	{name: "Splatterbox Games", plan: sandbox, zone: "Europe/Helsinki", daysIn: 11, pace: 0.35, second: true},
}
