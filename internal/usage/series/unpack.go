package series

// Unpack sums stored breakdowns, joined end to end, for a reader that selects
// rows of many accounts itself. It returns the figures by endpoint id, and the
// refusals with the most frequent first.
func Unpack(packed []byte) (map[int64]Figures, []Refusal, error) {
	var sum tally
	if err := sum.add(packed); err != nil {
		return nil, nil, err
	}
	endpoints := map[int64]Figures{}
	for _, s := range sum.of(byEndpoint) {
		endpoints[s.id] = s.Figures
	}
	return endpoints, sum.refusals(), nil
}
