package views

import (
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/usage/series"
)

// mostLayers is how many strands get a colour of their own. The rest share one.
const mostLayers = 5

// bars is a stacked bar chart of a timeline.
type bars struct {
	// noun is what is counted, and heading what a bar stands for.
	noun, heading string
	layers        []layer
	labels        []string
	totals        []int64
	// before is the range before, bar by bar. It may be longer or shorter.
	before []int64
	axis
}

type layer struct {
	name, colour string
	values       []int64
}

// measure picks the figure that a chart draws.
type measure func(*series.Figures) int64

func unitsOf(f *series.Figures) int64 { return f.Units }

// refusedOf counts what observe mode let through too: it is what would have been refused.
func refusedOf(f *series.Figures) int64 { return f.Refused + f.Observed }

func pointLabel(t time.Time, step series.Step) string {
	switch step {
	case series.Hourly:
		// An hour that the clocks repeat is told apart by its zone.
		if t.Add(time.Hour).Hour() == t.Hour() || t.Add(-time.Hour).Hour() == t.Hour() {
			return t.Format("2\u00a0Jan\u00a015:04\u00a0MST")
		}
		return t.Format("2\u00a0Jan\u00a015:04")
	case series.Periodic:
		return date(t, t.Location())
	default:
		return day(t, t.Location())
	}
}

func newBars(t *series.Timeline, step series.Step, noun string, of measure, before []series.Point) bars {
	b := bars{noun: noun, heading: stepHeadings[step]}
	var highest int64
	for i := range t.Points {
		total := of(&t.Points[i].Figures)
		b.labels, b.totals, highest = append(b.labels, pointLabel(t.Points[i].Start, step)), append(b.totals, total), max(highest, total)
		if i < len(before) {
			b.before, highest = append(b.before, of(&before[i].Figures)), max(highest, of(&before[i].Figures))
		}
	}
	b.axis = newAxis(highest)
	return b
}

var stepHeadings = map[series.Step]string{series.Hourly: "Hour", series.Daily: "Day", series.Periodic: "Period from"}

func (b *bars) addLayer(name, colour string) {
	b.layers = append(b.layers, layer{name, colour, make([]int64, len(b.totals))})
}

// addClasses adds a layer for each class that has units.
func (b *bars) addClasses(t *series.Timeline) {
	for i, class := range []struct {
		name string
		of   measure
	}{
		{"Included", func(f *series.Figures) int64 { return f.Included }},
		{"Granted", func(f *series.Figures) int64 { return f.Granted }},
		{"Overage", func(f *series.Figures) int64 { return f.Overage }},
		{"Unbilled", func(f *series.Figures) int64 { return f.Unbilled }},
	} {
		if class.of(&t.Total) != 0 {
			b.addLayer(class.name, fmt.Sprint("layer-", i))
			for at := range t.Points {
				b.layers[len(b.layers)-1].values[at] = class.of(&t.Points[at].Figures)
			}
		}
	}
}

// addStrands adds a layer for each of the largest strands, and one for the rest.
func (b *bars) addStrands(t *series.Timeline, of measure) {
	ranked := largest(len(t.Strands), func(i int) int64 { return of(&t.Strands[i].Figures) })
	named := ranked[:min(len(ranked), mostLayers)]
	for i, strand := range named {
		b.addLayer(strandName(t.Strands[strand]), fmt.Sprint("layer-", i))
	}
	if others := len(ranked) - len(named); others > 0 {
		b.addLayer(count(int64(others), "other"), "layer-rest")
	}
	for at, shares := range t.Shares() {
		rest := b.totals[at]
		for i, strand := range named {
			b.layers[i].values[at] = of(&shares[strand])
			rest -= of(&shares[strand])
		}
		if len(b.layers) > len(named) {
			b.layers[len(named)].values[at] = rest
		}
	}
}

func (b *bars) x(bar float64) float64 { return bar / float64(len(b.totals)) }

// shapes returns each layer as a path, in a box 100 high and as wide as there are bars.
func (b *bars) shapes() []string {
	shapes, floors := make([]string, len(b.layers)), make([]int64, len(b.totals))
	for i, l := range b.layers {
		var path strings.Builder
		for at, n := range l.values {
			if n > 0 {
				fmt.Fprintf(&path, "M%d.12 %.2fV%.2fh.76V%.2fZ", at, 100*b.y(floors[at]), 100*b.y(floors[at]+n), 100*b.y(floors[at]))
				floors[at] += n
			}
		}
		shapes[i] = path.String()
	}
	return shapes
}

func (b *bars) beforeLine() string {
	var path strings.Builder
	for at, n := range b.before {
		fmt.Fprintf(&path, "L%d.5 %.2f", at, 100*b.y(n))
	}
	return "M" + strings.TrimPrefix(path.String(), "L")
}

// ticks are few enough that their labels fit on a phone.
func (b *bars) ticks() (ticks []tick) {
	const most = 3
	for i := range min(most, len(b.labels)) {
		at := (2*i + 1) * len(b.labels) / (2 * min(most, len(b.labels)))
		ticks = append(ticks, tick{b.x(float64(at) + 0.5), b.labels[at]})
	}
	return ticks
}

func (b *bars) words(at int) string {
	words := b.labels[at] + ": " + count(b.totals[at], b.noun)
	if at < len(b.before) {
		words += ", " + Number(b.before[at]) + " before"
	}
	return words
}

// detail lists a bar's layers, one to a line.
func (b *bars) detail(at int) string {
	var lines []string
	for _, l := range b.layers {
		if l.values[at] != 0 {
			lines = append(lines, l.name+": "+Number(l.values[at]))
		}
	}
	return strings.Join(lines, "\n")
}

func (b *bars) layerNames() (names []string) {
	for _, l := range b.layers {
		names = append(names, l.name)
	}
	return names
}
