package report

import (
	_ "embed"
	"html/template"
	"regexp"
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

// HTML returns the report as a web page that loads nothing and runs no script.
func (r Report) HTML() (string, error) {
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
	t := template.Must(template.New("page").Funcs(template.FuncMap{
		"figure":  bench.Figure,
		"percent": func(part float64) int { return max(int(100*part), 1) },
		"has":     slices.Contains[[]int],
	}).Parse(pageTemplate))
	var html strings.Builder
	err := t.Execute(&html, p)
	// The template escapes markup, but not control characters such as the one that reverses text.
	return regexp.MustCompile(`[^\t\r\n]+`).ReplaceAllStringFunc(html.String(), terminal.Escape), err
}
