package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/terminal"
)

//go:embed page.html
var pageTemplate string

// A page is what page.html shows.
type page struct {
	Report
	Title                         string
	Facts, Rates, Texts, Odds, DB table
	RateCharts, GrowthCharts      []chart
	Tally                         string
	Checks                        []conformance.Result
}

// WriteHTML writes the report as a web page that loads nothing and runs no script.
func (r Report) WriteHTML(w io.Writer) error {
	p := page{Report: r, Facts: r.facts(), Rates: r.rates(), Texts: r.texts(), Odds: r.odds(), RateCharts: r.rateCharts()}
	var names []string
	for _, f := range r.Formats {
		names = append(names, f.Name)
	}
	if p.Title = strings.Join(names, ", "); len(names) > 5 {
		p.Title = terminal.Plural(len(names), "format")
	}
	if r.Server != nil {
		p.DB, p.GrowthCharts = r.database(), r.growthCharts()
	}
	if r.Subject != nil {
		p.Tally, p.Checks = r.Subject.tally(), r.Subject.checks(verdictOrder...)
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"figure":  bench.Figure,
		"percent": func(part float64) int { return max(int(100*part), 1) },
		"has":     slices.Contains[[]int],
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
