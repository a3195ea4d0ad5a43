// Package plausible judges a reading of an ID, mostly by its date. Any bits make some
// date, so the date is the main evidence of which format they are in.
package plausible

import "time"

// A Rank orders readings, the likeliest lowest.
type Rank int

// The ranks. A chance reading seldom falls in the last 30 days.
const (
	Recent Rank = iota + 1
	Past
	Timeless
	TooEarly
	Future
)

// A number of unknown layout is taken to hold a time only if it has at least FewestDigits, and
// so is at least LeastDated. A smaller number is far more often a count than an ID from the
// first hours after an epoch.
const (
	FewestDigits = 15
	LeastDated   = 1e14
)

const day = 24 * time.Hour

// earliest is before nearly all time-ordered IDs, backfills included.
var earliest = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Of ranks the date t in a format with the given epoch. The first day after an
// epoch is too early, since every small number falls in it.
func Of(t, epoch, now time.Time) Rank {
	switch {
	case t.After(now.Add(day)):
		return Future
	case t.Before(earliest) || t.Before(epoch.Add(day)):
		return TooEarly
	case t.Before(now.Add(-30 * day)):
		return Past
	}
	return Recent
}

// LooksRandom reports whether text mixes capitals, small letters and other characters
// more than a name such as "AccountReferenceId" does. About 97% of random texts of 11
// characters do, and nearly all longer ones.
func LooksRandom(text string) bool {
	const small, capital, other = 0, 1, 2
	var counts [3]int
	changes, previous := 0, 0
	for i := range len(text) {
		kind := other
		if c := text[i]; c >= 'a' && c <= 'z' {
			kind = small
		} else if c >= 'A' && c <= 'Z' {
			kind = capital
		}
		if i > 0 && kind != previous {
			changes++
		}
		counts[kind], previous = counts[kind]+1, kind
	}
	return counts[small] > 0 && counts[capital] > 0 && len(text)-counts[small] >= 4 && changes >= 3
}
