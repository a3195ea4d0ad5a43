package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/terminal"
)

// Odds returns the chance of at least one duplicate among the IDs made at a steady
// rate a second for some years, by a format that relies on random bits. It takes
// the worst case, in which every ID comes from a generator of its own.
// ok is false for any other format.
func Odds(spec idkit.Spec, rate, years float64) (odds float64, ok bool) {
	info := spec.Info()
	if !isRandom(info) {
		return 0, false
	}
	// Two IDs can collide only if they share a tick. Without one, all do.
	seconds := years * secondsPerYear
	shared := seconds
	if info.Tick > 0 {
		shared = min(info.Tick.Seconds(), seconds)
	}
	bits := float64(info.RandomBits)
	if info.Alphabet != "" { // RandomBits is rounded down
		bits = float64(info.TextLength) * math.Log2(float64(len([]rune(info.Alphabet))))
	}
	pairs := rate * seconds * rate * shared / 2
	return -math.Expm1(-pairs * math.Exp2(-bits)), true
}

func isRandom(info idkit.Info) bool { return !info.ReadOnly && info.Nodes == 0 }

// RandomFormats returns the names of the formats that have [Odds].
func RandomFormats() (names []string) {
	for _, spec := range idkit.Formats() {
		if isRandom(spec.Info()) {
			names = append(names, spec.Name())
		}
	}
	return names
}

// ParseRate reads a rate such as 500/ms or 1e6/s, and returns it in IDs a second.
func ParseRate(text string) (float64, error) {
	perSecond := map[string]float64{"ms": 1000, "s": 1, "min": 1.0 / 60, "h": 1.0 / 3600, "d": 1.0 / 86400}
	count, unit, _ := strings.Cut(text, "/")
	n, err := strconv.ParseFloat(count, 64)
	rate := n * perSecond[unit]
	if err != nil || !(rate > 0 && rate <= 1e18) {
		return 0, fmt.Errorf("rate %.40q: want a number above 0 and a unit, as in 500/ms, 10000/s, 60/min, 5e6/h or 1e9/d", text)
	}
	return rate, nil
}

// NoOdds stands in a table for the odds of a format that has none, and WhyNoOdds explains it.
const (
	NoOdds    = "n/a"
	WhyNoOdds = "n/a: the format relies on distinct nodes and not on chance, or idkit only reads it."
)

// SpellOdds writes a probability for people.
func SpellOdds(p float64) string {
	switch {
	case p > 0.995:
		return "almost certain"
	case p >= 0.01:
		return fmt.Sprintf("%.0f%%", 100*p)
	case p > 1e-9:
		return "1 in " + terminal.Grouped(1/p)
	case p > 1e-300:
		return "1 in " + strings.NewReplacer("e+0", "e", "e+", "e").Replace(strconv.FormatFloat(1/p, 'e', 1, 64))
	}
	return "under 1 in 1e300"
}
