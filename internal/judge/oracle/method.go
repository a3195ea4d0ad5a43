package oracle

import (
	"fmt"
	"iter"
	"math"
	"slices"
)

// The methods of RFC 9562, section 6.2, as reports name them.
const (
	MethodCounter   = "1"
	MethodRandom    = "2"
	MethodPrecision = "3"
	MethodNone      = "none"
	MethodUnknown   = "unknown"
)

const (
	// leastPairs keeps each share below to a standard error of 5% or less.
	leastPairs = 100
	leastGaps  = 30
	mostPairs  = 100_000
	// fractionBits is the width of method 3's fraction of a millisecond.
	fractionBits = 12
	// leastTail is the fewest random bits that tell a counter from method 2.
	leastTail = 8
	// neighbours is how far back an ID's own generator is looked for in a mixture.
	neighbours = 8
)

// Method says which method appears to have made ids, which come in the order
// made, and why. Sorting, sampling or merging generators can imitate a method,
// so each answer needs evidence that those do not give.
func (f *Format) Method(ids iter.Seq[[]byte]) (method, evidence string) {
	switch {
	case f.RandomBits > 0 && !f.Timed() || f.IsText:
		return MethodNone, "the format is random and holds no time"
	case f.RandomBits == 0:
		return MethodUnknown, "the methods of RFC 9562 do not apply to this format"
	}
	s := f.sample(ids)
	if len(s.pairs) < leastPairs {
		return MethodUnknown, fmt.Sprintf("%d adjacent pairs share a tick, and it takes %d to tell", len(s.pairs), leastPairs)
	}
	for _, test := range []func() (string, string){s.unordered, s.precision, s.counter, s.randomSteps} {
		if method, evidence := test(); method != "" {
			return method, evidence
		}
	}
	return MethodUnknown, "no one method fits; the IDs may have been sorted, sampled, or made by several generators"
}

type pair struct{ a, b Payload }

func (p pair) inverted() bool { return p.b.less(p.a) }

// gap is how much of the range lies between the two.
func (p pair) gap() float64 {
	if p.inverted() {
		return p.a.Sub(p.b).Fraction()
	}
	return p.b.Sub(p.a).Fraction()
}

// rise is how much the top bits grow, modulo their range.
func (p pair) rise(bits int) uint64 { return (p.b.top(bits) - p.a.top(bits)) & (1<<bits - 1) }

type sample struct {
	bits     int
	pairs    []pair // adjacent in one tick
	edges    []pair // adjacent, from one tick to the very next
	ticks    int
	near     int     // pairs whose second ID is close to a recent one
	width    int     // of the top bits that most often rise by one
	counting float64 // the share of pairs in which they do
}

func (f *Format) sample(ids iter.Seq[[]byte]) *sample {
	s := &sample{bits: f.PayloadBits()}
	var recent []Payload
	var last []byte
	for id := range ids {
		switch step := f.Tick(id) - f.tickOr(last); {
		case step == 0:
			if len(recent) == 0 {
				recent = append(recent, f.Payload(last))
				s.ticks++
			}
			p := f.Payload(id)
			s.pairs = append(s.pairs, pair{recent[len(recent)-1], p})
			if slices.ContainsFunc(recent, func(q Payload) bool { return pair{p, q}.gap() < 1.0/256 }) {
				s.near++
			}
			recent = append(recent[max(len(recent)+1-neighbours, 0):], p)
		case step == 1 && len(recent) > 0:
			s.edges = append(s.edges, pair{recent[len(recent)-1], f.Payload(id)})
			fallthrough
		default:
			recent = recent[:0]
		}
		if last = id; len(s.pairs) == mostPairs {
			break
		}
	}
	s.findCounter()
	return s
}

// tickOr returns id's tick, or one that no ID has or follows.
func (f *Format) tickOr(id []byte) int64 {
	if id == nil {
		return -2
	}
	return f.Tick(id)
}

func (s *sample) findCounter() {
	var ones [65]int
	widest := min(s.bits-leastTail, 64)
	for _, p := range s.pairs {
		// A rise of one starts at the first bit that differs, and goes on through a carry.
		for bits := p.a.xor(p.b).leadingZeros() + 1; bits <= widest && p.rise(bits) == 1; bits++ {
			ones[bits]++
		}
	}
	most := slices.Max(ones[:])
	s.width, s.counting = slices.Index(ones[:], most), float64(most)/float64(len(s.pairs))
}

func share[T any](items []T, counts func(T) bool) float64 {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return float64(n) / float64(max(len(items), 1))
}

func (s *sample) unordered() (method, evidence string) {
	inverted := share(s.pairs, pair.inverted)
	// Generators that take turns invert half the pairs too, but repeat their top bits.
	if math.Abs(inverted-0.5) > 0.02+2/math.Sqrt(float64(len(s.pairs))) || s.near > len(s.pairs)*3/10 {
		return "", ""
	}
	return MethodNone, fmt.Sprintf("%.1f%% of %d pairs within a tick are inverted, as random bits would be", 100*inverted, len(s.pairs))
}

// sweeps returns the share of tick changes at which the top bits fall from above
// 1 - margin of their range to below margin.
func (s *sample) sweeps(margin float64) float64 {
	return share(s.edges, func(p pair) bool { return p.a.Fraction() > 1-margin && p.b.Fraction() < margin })
}

func (s *sample) precision() (method, evidence string) {
	counterFollows := s.width > fractionBits && s.counting > 0.1
	var gaps []float64
	for _, p := range s.pairs {
		// A counter wider than the fraction carries into it, which is no step of a clock.
		if !counterFollows || p.rise(fractionBits) != 0 && p.rise(s.width) != 1 {
			gaps = append(gaps, p.gap())
		}
	}
	falls := share(s.pairs, func(p pair) bool { return p.b.top(fractionBits) < p.a.top(fractionBits) })
	// Alone, the bits could be a 12-bit counter. But that sweeps the range only when
	// it is full, and then skips no value.
	skips := share(s.pairs, func(p pair) bool { return p.rise(fractionBits) != 1 })
	if len(gaps) < leastGaps || falls > 0.01 || !counterFollows && (skips == 0 || s.sweeps(1.0/8) < 0.5) {
		return "", ""
	}
	// Sorted random bits sweep the range as well, but 29% of their gaps are under half
	// the median, where a loop has a least time. Sorted IDs have no inversions either.
	slices.Sort(gaps)
	median := gaps[len(gaps)/2]
	short := share(gaps, func(gap float64) bool { return gap < median/2 })
	// A fraction cannot step by less than its last bit. The random bits below it blur that.
	const leastStep = 0.5 / (1 << fractionBits)
	if median < leastStep || median > 1.0/16 || short > 0.22-1.1/math.Sqrt(float64(len(gaps))) && share(s.pairs, pair.inverted) < 0.02 {
		return "", ""
	}
	return MethodPrecision, fmt.Sprintf("the %d bits after the time climb steadily within each tick, as a clock's fraction does, typically by %.0f ns",
		fractionBits, median*1e6)
}

func (s *sample) counter() (method, evidence string) {
	// Missing IDs move a counter a little. A clock's fraction before it moves it far.
	leaps := share(s.pairs, func(p pair) bool {
		return p.rise(s.width) != 1 && p.gap() > 0x1p-14 && !p.inverted()
	})
	enough := s.ticks >= 3 || s.width > fractionBits && len(s.pairs) >= 5*leastPairs
	if s.counting < 0.9 || leaps > 0 || !enough {
		return "", ""
	}
	if s.width <= fractionBits && s.sweeps(1.0/256) > 0.5 {
		return MethodUnknown, "the bits after the time take every value in each tick, as both a full counter and a saturated clock fraction do"
	}
	return MethodCounter, fmt.Sprintf("the %d bits after the time rise by exactly 1 in %.1f%% of %d pairs within a tick", s.width, 100*s.counting, len(s.pairs))
}

func (s *sample) randomSteps() (method, evidence string) {
	steps := make([]float64, len(s.pairs))
	for i, p := range s.pairs {
		steps[i] = math.Ldexp(p.b.Sub(p.a).Fraction(), s.bits)
	}
	if ones := share(steps, func(step float64) bool { return step == 1 }); ones >= 0.9 {
		return MethodRandom, fmt.Sprintf("all %d bits after the time rise by exactly 1 in %.1f%% of %d pairs within a tick", s.bits, 100*ones, len(steps))
	}
	// Steps must be spread evenly from 0 up. A sampled counter's cluster or trail off.
	slices.Sort(steps)
	quantile := func(percent int) float64 { return steps[len(steps)*percent/100] }
	highest, slack := quantile(98), 0.02+2/math.Sqrt(float64(len(steps)))
	for _, percent := range []int{10, 25, 50, 75} {
		if !(math.Abs(quantile(percent)/highest-float64(percent)/98) < slack) {
			return "", ""
		}
	}
	if highest > math.Ldexp(1, s.bits-fractionBits-2) {
		return "", ""
	}
	return MethodRandom, fmt.Sprintf("the random bits rise by steps spread evenly up to about 2^%.0f in %d pairs within a tick", math.Log2(highest), len(steps))
}
