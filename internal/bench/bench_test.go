package bench

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
)

func contender(library string, loop workload.Loop) workload.Contender {
	return workload.Contender{Library: library, Start: func() (workload.Loop, func(), error) { return loop, func() {}, nil }}
}

// sleeper takes exactly cost per operation on synctest's clock.
func sleeper(library string, cost time.Duration) workload.Contender {
	return contender(library, func(n int) error {
		time.Sleep(time.Duration(n) * cost)
		return nil
	})
}

func TestRunInterleavesAndIgnoresADisturbance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns []string
		logged := func(library string, cost time.Duration) workload.Contender {
			return contender(library, func(n int) error {
				if n > 1 {
					if turns = append(turns, library); len(turns) == 13 {
						time.Sleep(50 * time.Millisecond)
					}
				}
				time.Sleep(time.Duration(n) * cost)
				return nil
			})
		}
		contenders := []workload.Contender{logged(workload.Ours, 40), logged("slow", 200), logged("quick", 100)}
		start := time.Now()
		results, err := Run(t.Context(), []workload.Contest{{Format: "f", Op: workload.Next, Contenders: contenders}}, 300*time.Millisecond)
		require.NoError(t, err)

		for i, ns := range []float64{40, 200, 100} {
			assert.Equal(t, ns, results[0].Timings[i].Ns)
			assert.Equal(t, ns, results[0].Timings[i].Least)
		}
		assert.Equal(t, Speed{Ns: 40, Peer: "quick", PeerNs: 100, Ratio: 2.5}, results[0].Speed())
		assert.Contains(t, strings.Join(turns, " "), strings.Repeat("idkit slow quick ", 5))
		assert.InDelta(t, 300, time.Since(start).Milliseconds(), 35, "at most one round over the budget")
	})
}

func TestARatioSurvivesChangesOfTheMachinesSpeed(t *testing.T) {
	// The machine is slow in the first rounds, and for the peer one turn longer.
	ours, peer := []float64{20, 20, 20, 10, 10, 10, 10, 10}, []float64{60, 60, 60, 60, 30, 30, 30, 30}
	assert.InDelta(t, 3, pairedTime(peer, ours)/pairedTime(ours, ours), 1e-9)
	assert.InDelta(t, 45, pairedTime(peer, make([]float64, 8)), 1e-9, "a coarse clock read zero")
}

func TestParallelTimeIsSharedAmongTheCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cores := runtime.GOMAXPROCS(0)
		sample, err := Time(workload.NextParallel, sleeper("a", 1000), 100*cores)
		require.NoError(t, err)
		assert.InDelta(t, 1000/float64(cores), sample.Ns, 1e-9)
	})
}

func TestSpacedCallsKeepTheirDistance(t *testing.T) {
	for _, op := range workload.Spaced() {
		var calls []time.Time
		_, err := Time(op, contender("a", func(n int) error {
			assert.Equal(t, 1, n)
			if calls = append(calls, time.Now()); len(calls) == 5 {
				time.Sleep(5 * op.Interval())
			}
			return nil
		}), 10)
		require.NoError(t, err)
		if len(calls) < 13 { // a first call, a warm-up, and the timed calls
			require.Greater(t, time.Since(calls[0]), time.Second/10, "only a long stall ends a turn early")
			continue
		}
		last := len(calls) - 1
		assert.GreaterOrEqual(t, calls[last].Sub(calls[0]), time.Duration(last)*op.Interval())
		assert.GreaterOrEqual(t, calls[last].Sub(calls[5]), time.Duration(last-6)*op.Interval()/2, "no burst after a stall")
	}
}

func TestARefillCountsAndAnInterruptionDoesNot(t *testing.T) {
	calls := 0
	sample, err := timePaced(func(int) error {
		switch calls++; {
		case calls%10 == 0:
			spinUntil(time.Since(origin) + 5*time.Microsecond)
		case calls == 501:
			time.Sleep(50 * time.Millisecond)
		}
		return nil
	}, 10*time.Microsecond, 2000)
	require.NoError(t, err)
	assert.Greater(t, sample.Ns, 100.0, "the mean is 500 ns, and the median 0")
	assert.Less(t, sample.Ns, float64(interrupted))
}

func TestASlowFunctionIsTimedTrulyAndGetsFewerCalls(t *testing.T) {
	calls := 0
	sample, err := timePaced(func(int) error {
		calls++
		time.Sleep(20 * time.Millisecond)
		return nil
	}, 10*time.Microsecond, 500)
	require.NoError(t, err)
	assert.Greater(t, sample.Ns, float64(10*time.Millisecond))
	assert.Less(t, calls, 20)
}

// JSON cannot hold the infinity that a coarse clock's zero would give.
func TestATimeOfZeroHasNoRatio(t *testing.T) {
	assert.Equal(t, Speed{}, Timing{Library: workload.Ours}.Against(Timing{Library: "a", Ns: 1}))
}

func TestATunedPeerSetsTheRatioOnlyInALoop(t *testing.T) {
	timings := []Timing{
		{Library: workload.Ours, Ns: 10}, {Library: "tuned", Ns: 20, Tuned: true}, {Library: "plain", Ns: 30}, {Library: workload.Subject, Ns: 1},
	}
	assert.Equal(t, "tuned", Result{Op: workload.Next, Timings: timings}.Speed().Peer)
	assert.Equal(t, "plain", Result{Op: workload.Next10PerMs, Timings: timings}.Speed().Peer)
}

func TestAFailureIsReportedAndStopsTheContender(t *testing.T) {
	failure := errors.New("failure")
	for _, op := range []workload.Op{workload.Next, workload.NextParallel, workload.Next100PerMs} {
		running := 0
		failing := workload.Contender{Library: "broken", Start: func() (workload.Loop, func(), error) {
			running++
			var calls atomic.Int32
			return func(int) error {
				if calls.Add(1) > 1 {
					return failure
				}
				return nil
			}, func() { running-- }, nil
		}}
		_, err := Time(op, failing, 2)
		assert.ErrorIs(t, err, failure, op)
		_, err = Run(t.Context(), []workload.Contest{{Format: "f", Op: op, Contenders: []workload.Contender{failing}}}, time.Millisecond)
		assert.EqualError(t, err, "f "+string(op)+": broken: failure")
		assert.Zero(t, running)
	}
}

func TestAStallDelaysTheCallsBehindIt(t *testing.T) {
	took := make([]time.Duration, 1001)
	assert.Equal(t, Latency{}, summarize(slices.Clone(took)))

	took[100] = 20 * callInterval
	assert.Equal(t, Latency{P50: 0, P99: 10 * callInterval, P999: 19 * callInterval}, summarize(took))
}

func TestPaceRewoundRewinds(t *testing.T) {
	for _, s := range workload.Services() {
		var clock monotonic.Clock
		_, err := PaceRewound(func(opts *monotonic.Options) workload.Contender {
			clock = opts.Clock
			return s.Ours(opts)
		}, 100)
		assert.NoError(t, err, s.Format)
		assert.Equal(t, &offsetClock{offset: -time.Second}, clock)
	}
}

func TestSaturate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result, err := Saturate(sleeper("a", 250), 4000)
		require.NoError(t, err)
		assert.InDelta(t, 4e6, result.PerSecond, 1)
	})
}

func TestSeveralNodes(t *testing.T) {
	result, err := SeveralNodes(4, 10_000)
	require.NoError(t, err)
	assert.Zero(t, result.Duplicates)
	assert.Equal(t, 3, duplicates([]snowflake.ID{5, 1, 5, 2, 1, 5}))
}
