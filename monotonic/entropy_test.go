package monotonic

import (
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Two copies of a snapshotted machine have the same memory, and differ only in
// what crypto/rand gives them from then on.
func TestCopiesOfAMachinePartWaysWithinAMillisecond(t *testing.T) {
	format := Format{Epoch: time.Unix(0, 0), Tick: time.Second, TickBits: 32, Bits: 128, CounterBits: 32}
	for _, used := range []int{1, 10, 100, 5000} { // each source of entropy, and an open run
		for _, batch := range []bool{false, true} {
			life := func(seedAfterSnapshot uint64) (before, after Stamp) {
				var s *Sequencer
				take := func(n int) Stamp {
					stamps := make([]Stamp, n)
					if batch {
						_, _ = s.Fill(stamps)
					}
					for i := 0; !batch && i < n; i++ {
						stamps[i], _ = s.Next()
					}
					return stamps[n-1]
				}
				cryptotest.SetGlobalRandom(t, 1)
				synctest.Test(t, func(t *testing.T) {
					var err error
					s, err = NewSequencer(format, nil)
					require.NoError(t, err)
					before = take(used)
					cryptotest.SetGlobalRandom(t, seedAfterSnapshot)
					time.Sleep(keyLife)
					after = take(1)
					if batch {
						after = take(used)
					}
				})
				return before, after
			}
			originalBefore, original := life(2)
			cloneBefore, clone := life(3)
			require.Equal(t, originalBefore, cloneBefore)
			assert.NotEqual(t, original.Lo, clone.Lo, "after %d, batch %v", used, batch)
		}
	}
}
