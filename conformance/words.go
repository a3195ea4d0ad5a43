package conformance

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/terminal"
)

// This file spells the numbers and times in findings.

func plural(n int, noun string) string { return terminal.Plural(n, noun) }

func grouped(n int) string { return terminal.Grouped(float64(n)) }

// portion returns "3 of 200 pairs (1.5%)".
func portion(part, whole int, noun string) string {
	percent := 100 * float64(part) / float64(whole)
	if part > 0 && percent < 0.05 {
		return fmt.Sprintf("%s of %s (under 0.1%%)", grouped(part), plural(whole, noun))
	}
	return fmt.Sprintf("%s of %s (%.1f%%)", grouped(part), plural(whole, noun), percent)
}

func timeText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func spanText(d time.Duration) string {
	const year = 365 * 24 * time.Hour
	if d >= 2*year {
		return fmt.Sprintf("%d years or more", d/year)
	}
	return d.Round(time.Millisecond).String()
}
