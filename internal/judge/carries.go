package judge

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"sort"
)

// This file reaches the end and the inner carries of a counter that is too wide to
// fill, by choosing the random bytes that seed it.

// seedSize is how many chosen bytes every kind of generator is given.
const seedSize = 16

// ones returns a seed of n bytes of ones and then zeros.
func ones(n int) []byte { return append(bytes.Repeat([]byte{0xff}, n), make([]byte, 2*seedSize-n)...) }

// seekCarries starts the counter at its end, and then below a carry into each of its bytes.
func (t *trial) seekCarries(unreached finding) (outcome finding) {
	outcome = unreached
	t.restartBudget()
	unlessSkipped(func() {
		atEnd := t.seededBurst(ones(2*seedSize), 100)
		if got := t.classify(atEnd); got.Verdict != Skip {
			outcome = got
			outcome.Detail += " (with the counter seeded at its end)"
		}
		if outcome.Verdict == Warn || outcome.Verdict == Fail {
			return
		}
		size := t.counterSeedSize(atEnd.ids[0])
		for into := size - 1; into >= 0 && !t.overdue(); into-- {
			// With its last byte zero, the carry comes after the first ID and within 256.
			seed := ones(size - 1)
			seed[into] = 0
			if got := t.classify(t.seededBurst(seed, 300)); got.Verdict == Warn || got.Verdict == Fail {
				outcome = got
				outcome.Detail += " (with the counter seeded just below a carry)"
				return
			}
		}
	})
	return outcome
}

// counterSeedSize returns how many bytes of the seed it takes to decide the counter, or 0
// if the seed does not. allOnes is the first ID from a seed of ones.
func (t *trial) counterSeedSize(allOnes id) int {
	width, _ := t.counterWidth()
	decides := func(n int) bool {
		first := t.seededBurst(ones(n), 1).ids[0]
		return t.format.Payload(first.bytes).SharedBits(t.format.Payload(allOnes.bytes)) >= width
	}
	if t.format.RandomBits == 0 || !decides(seedSize) {
		return 0
	}
	return sort.Search(seedSize, decides)
}

// seededBurst returns what a fresh generator does in one tick, when its random bytes start with seed.
func (t *trial) seededBurst(seed []byte, size int) burst {
	if t.hasClock() {
		stage, first := t.newStage(Env{Entropy: seeded(seed), seed: seed})
		defer stage.close()
		if stage.process != nil {
			stage.process.unseed()
		}
		return stage.burst(first, size)
	}
	e := t.errandAt(size, t.stillTime())
	e.Tick, e.Seed = 0, seed
	a := t.send(e)
	b := burst{ids: t.read(a.IDs...), waited: a.After.Sub(a.Before)}
	if b.borrows = b.ids[len(b.ids)-1].tick > t.format.TickAt(a.After); a.Refusal != "" {
		b.refusal = errors.New(a.Refusal)
	}
	return b
}

// seeded gives one draw's worth of seed and then random bytes, because endless ones would hang a
// generator that rejects some samples. A driver gets all of seed, since many libraries in
// other languages draw a byte for each digit.
func seeded(seed []byte) io.Reader {
	return io.MultiReader(bytes.NewReader(seed[:min(len(seed), seedSize)]), rand.Reader)
}
