package verdicts

import (
	"maps"
	"math"
	"slices"
)

// tolerance is how many standard deviations a fair count may stray. Chance goes
// further once in 10^12 counts, or in 10^9 for the small counts of rare characters.
const tolerance = 7.2

// Strays reports whether count is further from its expected value than chance explains.
func Strays(count, trials int, chance float64) bool {
	expected := float64(trials) * chance
	return math.Abs(float64(count)-expected) > tolerance*math.Sqrt(expected*(1-chance))
}

// JudgeAlphabet finds the places in the text that look random, and judges
// the characters in the largest group of them that has one alphabet. A prefix, a
// time or a leading digit is not meant to be even.
func JudgeAlphabet(ids []string) Finding {
	texts, shortest := make([][]rune, len(ids)), len(ids[0])
	for i, id := range ids {
		texts[i] = []rune(id)
		shortest = min(shortest, len(texts[i]))
	}
	type group struct {
		places int
		counts map[rune]int
	}
	groups, largest := map[string]*group{}, &group{}
	for place := range shortest {
		counts, steps := map[rune]int{}, map[rune]int{}
		for i, text := range texts {
			counts[text[place]]++
			steps[text[place]-texts[max(i-1, 0)][place]]++
		}
		// A constant, a time or a counter mostly takes the same step from one ID to the next.
		alphabet := string(slices.Sorted(maps.Keys(counts)))
		if len(counts) < 2 || slices.Max(slices.Collect(maps.Values(steps))) > len(texts)*3/(2*len(counts)) {
			continue
		}
		if groups[alphabet] == nil {
			groups[alphabet] = &group{counts: map[rune]int{}}
		}
		g := groups[alphabet]
		for c, n := range counts {
			g.counts[c] += n
		}
		if g.places++; g.places > largest.places {
			largest = g
		}
	}
	if largest.places < 2 {
		return Found(Skip, "no part of the text looks random")
	}
	var biased Mistakes
	drawn, size := largest.places*len(texts), len(largest.counts)
	for _, c := range slices.Sorted(maps.Keys(largest.counts)) {
		biased.Note(!Strays(largest.counts[c], drawn, 1/float64(size)), "%q occurs %d times where %d are due", c, largest.counts[c], drawn/size)
	}
	return biased.Or(Warn, "characters are too common or too rare", Found(Pass, "%d characters are equally likely in the %d places that look random", size, largest.places))
}
