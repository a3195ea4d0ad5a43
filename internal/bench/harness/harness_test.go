package harness

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// Sonyflake's layout allows an ID every 39 µs: enough for 10 calls a millisecond, but not for 100.
func TestARateAboveTheCeilingCostsTheWait(t *testing.T) {
	var results bench.Results
	for i, op := range []workload.Op{workload.Next10PerMs, workload.Next100PerMs, workload.Next} {
		timings := []bench.Timing{{Library: workload.Ours, Ns: 20}, {Library: workload.Subject, Ns: []float64{80, 80, 39_000}[i]}}
		results = append(results, bench.Result{Op: op, Timings: timings})
	}
	chargeWaits(results)
	assert.Equal(t, []float64{80, 39_000, 20}, []float64{results[0].Timings[1].Ns, results[1].Timings[1].Ns, results[1].Timings[0].Ns})
}
