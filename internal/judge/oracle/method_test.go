package oracle

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A model returns a UUIDv7's 74 free bits for a call at the given nanosecond of
// a tick. fresh marks the tick's first call.
type model func(ns int, fresh bool) (randA, randB uint64)

// simulate calls m about every so many nanoseconds.
func simulate(rng *rand.Rand, m model, n, every int) (ids [][]byte) {
	for now, last := rng.IntN(1e6), -1; len(ids) < n; now += every*9/10 + rng.IntN(every/5) {
		randA, randB := m(now%1e6, now/1e6 != last)
		last = now / 1e6
		ids = append(ids, binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(last)<<16|0x7000|randA), 1<<63|randB))
	}
	return ids
}

func counterOf(rng *rand.Rand, bits int, start func() uint64) model {
	var counter uint64
	return func(_ int, fresh bool) (uint64, uint64) {
		if counter++; fresh {
			counter = start()
		}
		extra := bits - 12
		return counter >> extra, counter&(1<<extra-1)<<(62-extra) | rng.Uint64()>>(2+extra)
	}
}

func TestMethod(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 1))
		counter := func(bits int) model {
			return counterOf(rng, bits, func() uint64 { return rng.Uint64N(1 << (bits - 1)) })
		}
		steps := func(most uint64) model {
			var randA, randB uint64
			return func(_ int, fresh bool) (uint64, uint64) {
				if randB += 1 + rng.Uint64N(most); fresh {
					randA, randB = rng.Uint64N(4096), rng.Uint64()>>3
				}
				return randA, randB
			}
		}
		random := func(int, bool) (uint64, uint64) { return rng.Uint64N(4096), rng.Uint64() >> 2 }
		fraction := func(ns int, _ bool) (uint64, uint64) { return uint64(ns) * 4096 / 1e6, rng.Uint64() >> 2 }
		var slice, inSlice uint64
		fractionAndCounter := func(ns int, fresh bool) (uint64, uint64) {
			now, _ := fraction(ns, fresh)
			if inSlice++; now != slice {
				slice, inSlice = now, rng.Uint64N(1<<13)
			}
			return slice, inSlice<<48 | rng.Uint64()>>16
		}
		full := counterOf(rng, 12, func() uint64 { return 0 })
		var saturated [][]byte
		for i := range uint64(4 * 4096) {
			randA, randB := full(0, i%4096 == 0)
			saturated = append(saturated, binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, i/4096<<16|0x7000|randA), 1<<63|randB))
		}

		run := func(m model) [][]byte { return simulate(rng, m, 3000, 2000) }
		sorted := func(ids [][]byte) [][]byte { slices.SortFunc(ids, bytes.Compare); return ids }
		sampled := func(ids [][]byte) [][]byte {
			return slices.DeleteFunc(ids, func([]byte) bool { return rng.IntN(4) > 0 })
		}
		var nodes [][]byte
		for range 40 {
			nodes = append(nodes, simulate(rng, counterOf(rng, 42, func() uint64 { return rng.Uint64N(1 << 42) }), 100, 100_000)...)
		}
		a, b, turn := counter(26), counter(26), false
		turns := func(ns int, fresh bool) (uint64, uint64) {
			if turn = !turn; fresh {
				a(ns, true)
				b(ns, true)
			}
			if turn {
				return a(ns, false)
			}
			return b(ns, false)
		}

		for _, c := range []struct {
			name, want string
			ids        [][]byte
		}{
			{"12-bit counter", MethodCounter, run(counter(12))},
			{"12-bit counter from 0", MethodCounter, run(counterOf(rng, 12, func() uint64 { return 0 }))},
			{"13-bit counter", MethodCounter, run(counter(13))},
			{"16-bit counter", MethodCounter, run(counter(16))},
			{"20-bit counter", MethodCounter, simulate(rng, counter(20), 30_000, 200)},
			{"26-bit counter", MethodCounter, run(counter(26))},
			{"42-bit counter", MethodCounter, run(counter(42))},
			{"random steps", MethodRandom, run(steps(1 << 32))},
			{"steps of 1", MethodRandom, run(steps(1))},
			{"fraction", MethodPrecision, run(fraction)},
			{"fast fraction", MethodPrecision, simulate(rng, fraction, 10_000, 300)},
			{"fraction and counter", MethodPrecision, simulate(rng, fractionAndCounter, 30_000, 50)},
			{"random", MethodNone, run(random)},

			{"too few", MethodUnknown, run(counter(26))[:50]},
			{"one a tick", MethodUnknown, simulate(rng, counter(26), 500, 2e6)},
			{"sorted random", MethodUnknown, sorted(run(random))},
			{"sparse sorted random", MethodUnknown, sorted(simulate(rng, random, 3000, 400_000))},
			{"sorted nodes", MethodUnknown, sorted(nodes)},
			{"sampled counter", MethodUnknown, sampled(run(counter(26)))},
			{"sampled steps", MethodUnknown, sampled(run(steps(1 << 32)))},
			{"generators in turn", MethodUnknown, run(turns)},
			{"saturated", MethodUnknown, saturated},
		} {
			got, evidence := mustLookup(t, "uuidv7").Method(slices.Values(c.ids))
			assert.Equal(t, c.want, got, "%s, seed %d: %s", c.name, seed, evidence)
		}
	}
}
