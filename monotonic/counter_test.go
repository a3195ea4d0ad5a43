package monotonic

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBeginAgreesWithTheStepsThatItShortens(t *testing.T) {
	random := rand.New(rand.NewPCG(9562, 1))
	for _, f := range []Format{
		{Bits: 74, CounterBits: 26}, {Bits: 128, CounterBits: 32}, {Bits: 128, CounterBits: 48}, {Bits: 128},
		{Bits: 80, Start: StartRandom}, {Bits: 24, Start: StartCarried},
		{Bits: 128, Method: Random}, {Bits: 80, Start: StartRandom, Method: Random},
		{Bits: 12, Start: StartZero, Nodes: 4}, {Bits: 12, Start: StartSpread, Nodes: 4}, {Bits: 12, Start: StartRandom, Nodes: 4},
	} {
		sch := newScheme(&f, &Options{})
		var short, long counter
		for _, c := range []*counter{&short, &long} { // the slow path starts the first tick
			c.seed(&sch, uint128{})
		}
		for i := range 1000 {
			seed := uint128{random.Uint64(), random.Uint64()}
			if i%10 == 0 {
				seed = ones(128).sub(uint128{lo: uint64(i)}) // little room is left
			}
			short.begin(&sch, seed)
			long.restart(false)
			long.seed(&sch, seed)
			long.next(&sch)
			require.Equal(t, long, short, "%+v", f)
		}
	}
}

func TestTheHighestStartLeavesRoomForRandomSteps(t *testing.T) {
	for _, bits := range []int{64, 72, 80, 128} {
		sch := newScheme(&Format{Bits: bits, Start: StartRandom, Method: Random}, &Options{})
		var c counter
		c.seed(&sch, ones(128))
		require.GreaterOrEqual(t, c.room, uint64(1<<23), bits)
		require.LessOrEqual(t, c.room, uint64(1<<24), bits)
	}
}
