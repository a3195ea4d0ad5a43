package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// The plot's edges, within the viewBox of a chart in page.html.
const plotLeft, plotRight, plotTop, plotBottom = 52, 276, 10, 150

// A chart is a line chart, laid out for the page to draw.
type chart struct {
	Title, XTitle string
	XMarks        []mark
	YMarks        []mark
	Lines         []line
}

type mark struct {
	At    float64
	Label string
}

type line struct {
	Name, Color string
	Dashed      bool
	Points      []point
}

type point struct {
	X, Y  float64
	Label string
}

// Path returns the line's points for an SVG polyline.
func (l line) Path() string {
	var path strings.Builder
	for _, p := range l.Points {
		fmt.Fprintf(&path, "%v,%v ", p.X, p.Y)
	}
	return path.String()
}

func across(part float64) float64 { return math.Round(plotLeft + part*(plotRight-plotLeft)) }
func up(part float64) float64     { return math.Round(10*(plotBottom-part*(plotBottom-plotTop))) / 10 }

// palette stays distinct for readers with the common kinds of colour blindness.
var palette = []string{"#0969da", "#d55e00", "#009e73", "#a05eb5", "#b08800", "#57606a"}

// rateCharts returns a chart for each format. They share one scale, which is logarithmic
// so that a slow library does not flatten the others.
func (r Report) rateCharts() (charts []chart) {
	ops := rateOps()
	low, high := 10.0, 100.0
	for _, result := range r.results {
		for _, t := range result.Timings {
			if result.Op != workload.Append && result.Op != workload.Parse {
				low, high = min(low, max(t.Ns, 1)), max(high, t.Ns)
			}
		}
	}
	bottom, top := math.Floor(math.Log10(low)), math.Ceil(2*math.Log10(high))/2
	height := func(ns float64) float64 { return up((math.Log10(max(ns, 1)) - bottom) / (top - bottom)) }
	position := func(i int) float64 { return across(float64(i) / float64(len(ops)-1)) }

	axes := chart{XTitle: "calls"}
	for i, op := range ops {
		axes.XMarks = append(axes.XMarks, mark{position(i), strings.ToLower(heading(op))})
	}
	for power := int(bottom); float64(power) <= top; power++ {
		unit := min(power/3, 3)
		label := fmt.Sprintf("%.0f %s", math.Pow10(power-3*unit), []string{"ns", "µs", "ms", "s"}[unit])
		axes.YMarks = append(axes.YMarks, mark{height(math.Pow10(power)), label})
	}
	for _, format := range r.results.Formats(ops...) {
		c, peers := axes, 0
		_, c.Title = describeLibrary(format)
		for _, library := range r.libraries(format, ops) {
			kind, name := describeLibrary(library)
			l := line{Name: name, Color: palette[0]}
			switch kind {
			case subjectRow:
				l.Color = palette[1]
			case peerRow:
				l.Color, l.Dashed = palette[len(palette)-1-peers%(len(palette)-2)], true
				peers++
			}
			for i, op := range ops {
				if t, ok := r.timing(format, op, library); ok {
					l.Points = append(l.Points, point{position(i), height(t.Ns), bench.Figure(t.Ns) + " ns"})
				}
			}
			c.Lines = append(c.Lines, l)
		}
		charts = append(charts, c)
	}
	return charts
}

// growthCharts returns charts of the rate of inserts, each with as many formats as there are colours.
func (r Report) growthCharts() (charts []chart) {
	highest, rows := 1.0, float64(r.Formats[0].Database.Rows)
	for _, f := range r.Formats {
		for _, step := range f.Database.Growth {
			highest = max(highest, step.RowsPerSecond)
		}
	}
	unit := math.Pow10(int(math.Floor(math.Log10(highest))))
	top := math.Ceil(highest/unit) * unit

	axes := chart{Title: "Inserts a second", XTitle: "rows in the table"}
	for _, part := range []float64{0, 0.5, 1} {
		axes.XMarks = append(axes.XMarks, mark{across(part), short(part * rows)})
		axes.YMarks = append(axes.YMarks, mark{up(part), short(part * top)})
	}
	for i, f := range r.Formats {
		if i%len(palette) == 0 {
			charts = append(charts, axes)
		}
		l := line{Name: f.Name, Color: palette[i%len(palette)], Dashed: i%2 == 1}
		for _, step := range f.Database.Growth {
			l.Points = append(l.Points, point{across(float64(step.Rows) / rows), up(step.RowsPerSecond / top), rough(step.RowsPerSecond) + " a second"})
		}
		c := &charts[len(charts)-1]
		c.Lines = append(c.Lines, l)
	}
	return charts
}

// short writes a count as 500, 250k or 1.5M.
func short(n float64) string {
	units := []string{"", "k", "M", "G"}
	for ; n >= 999.5 && len(units) > 1; units = units[1:] {
		n /= 1000
	}
	return strconv.FormatFloat(n, 'g', 3, 64) + units[0]
}
