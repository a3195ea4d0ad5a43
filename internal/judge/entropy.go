package judge

import (
	"slices"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
)

// This file has the checks on where a generator's random bits come from.

func (t *trial) needChance() {
	need(!t.format.HasNode && !t.format.Decimal, "nodes, and not random bits, keep this format's generators apart")
	need(t.Next != nil || t.NewGenerator != nil, "the subject has no generator")
}

// apart returns n IDs from a fresh driver, each in a tick of its own where the clock can be set.
func (t *trial) apart(n int, now time.Time, env Env) (ids []id, still bool) {
	env.Clock, still = t.stillClock(now)
	s := t.mustStart(env)
	defer s.close()
	for range n {
		if ids = append(ids, s.mustTake(1)...); still {
			s.clock.advance(s.clock.tick)
		}
	}
	return ids, still
}

// errandAt is an errand for n IDs, each in a tick of its own. now must be the same
// for the processes that are compared.
func (t *trial) errandAt(n int, now time.Time) errand {
	// The child's library may remember the real time at which it was initialized.
	return errand{Count: n, At: now.Add(time.Minute), Tick: max(t.format.Scale.Tick(), time.Millisecond)}
}

// sameChance reports whether the first IDs of two processes have the same random bits.
func (t *trial) sameChance(a, b id) bool {
	if t.format.RandomBits < 32 {
		return a.text == b.text
	}
	above := t.format.PayloadBits() - 32
	return t.format.Payload(a.bytes).After(above) == t.format.Payload(b.bytes).After(above)
}

// checkSource starts two processes that are alike in all but what a cryptographic
// generator gives them. No statistical test could tell a weak generator from a strong one.
func checkSource(t *trial) finding {
	t.needChance()
	need(t.driver == nil || t.driver.TwinEnv != nil, "the suite cannot seed this driver's weak generators")
	now, still := t.stillTime(), true
	var twins [2][]id
	for i := range twins {
		if t.driver == nil {
			twins[i] = t.read(t.send(t.errandAt(2, now), driver.SeededMathRand).IDs...)
		} else {
			twins[i], still = t.apart(2, now, Env{twin: true})
		}
	}
	a, b := twins[0], twins[1]
	switch {
	case t.format.Collisions(2) > 1e-6:
		return found(Skip, "the format is so short that IDs repeat by chance")
	case t.sameChance(a[0], b[0]):
		return found(Warn, "the random bits follow from the clock, the process ID or a generator that is not cryptographic, such as Math.random").
			ShownBy(a[0].text + " and " + b[0].text + " come from two processes that have those in common")
	case t.driver == nil:
		return found(Skip, "it does not use math/rand's own generator; a seed that is chosen as a package is initialized shows only with the go command, as in idkit check --lang go")
	case !still && t.format.RandomBits < 32 && !t.format.IsText:
		return found(Skip, "%s", t.noClock())
	}
	return found(Pass, "two processes with the same clock and the same weak seeds still differ")
}

// checkShortReads compares a run whose random bytes come one at a time with a usual run.
func checkShortReads(t *trial) finding {
	t.needChance()
	need(t.driver == nil || t.driver.ShortReads, "only Go's source of random bytes can give too few")
	const count = 64
	now := t.stillTime()
	var usual, short []id
	if t.driver == nil {
		e := t.errandAt(count, now)
		usual, e.ShortReads = t.read(t.send(e).IDs...), true
		a := t.send(e)
		need(a.ReadEntropy, "the generator reads neither Env.Entropy nor the variable crypto/rand.Reader as it makes IDs")
		short = t.read(a.IDs...)
	} else {
		usual, _ = t.apart(count, now, Env{})
		short, _ = t.apart(count, now, Env{shortReads: true})
	}

	lost := 0
	for place := range t.format.Size {
		if valuesAt(usual, place) >= 8 && valuesAt(short, place) <= 2 {
			lost++
		}
	}
	// A counter that starts at random can carry into one byte in one run only.
	if lost >= 2 {
		return found(Warn, "ignores a short read of its random bytes: %d bytes of each ID then stop changing", lost).ShownBy(short[0].text, short[len(short)-1].text)
	}
	return found(Pass, "the IDs stay random when the bytes come one at a time")
}

// valuesAt counts the different values of one byte.
func valuesAt(ids []id, place int) int {
	values := make([]byte, len(ids))
	for i, made := range ids {
		values[i] = made.bytes[place]
	}
	slices.Sort(values)
	return len(slices.Compact(values))
}
