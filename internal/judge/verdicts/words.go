package verdicts

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/terminal"
)

// This file spells the numbers and times in findings.

// Plural returns "1 ID" or "2,000 IDs".
func Plural(n int, noun string) string { return terminal.Plural(n, noun) }

// Grouped returns "2,000".
func Grouped(n int) string { return terminal.Grouped(float64(n)) }

// Portion returns "3 of 200 pairs (1.5%)".
func Portion(part, whole int, noun string) string {
	percent := 100 * float64(part) / float64(whole)
	if part > 0 && percent < 0.05 {
		return fmt.Sprintf("%s of %s (under 0.1%%)", Grouped(part), Plural(whole, noun))
	}
	return fmt.Sprintf("%s of %s (%.1f%%)", Grouped(part), Plural(whole, noun), percent)
}

// TimeText returns t in UTC, to the millisecond.
func TimeText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// SpanText returns d to the millisecond, or in years.
func SpanText(d time.Duration) string {
	const year = 365 * 24 * time.Hour
	if d >= 2*year {
		return fmt.Sprintf("%d years or more", d/year)
	}
	return d.Round(time.Millisecond).String()
}
