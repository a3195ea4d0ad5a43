package benchmarks

import (
	"testing"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// Compare times next beside idkit and the other libraries for a format, such as "uuidv7".
// It runs a sub-benchmark for 1, 10 and 100 calls a millisecond, and one for a hot loop.
// An iteration is a round in which each library takes a turn. The metrics ns/op and
// allocs/op are those of one call of next; each other library has one such as idkit-ns/op.
//
// For the UUID formats it turns google/uuid's pool on and off, and leaves it off.
func Compare[ID any](b *testing.B, format string, next func() (ID, error)) {
	b.Helper()
	contests, err := workload.Select([]string{format})
	if err != nil {
		b.Fatal(err)
	}
	loops := workload.Generating(func(n int) error { return workload.Repeat(n, func(int) error { return workload.Use(next()) }) })
	for _, contest := range loops.Enter(contests, contests[0].Format) {
		if loops[contest.Op] == nil {
			continue
		}
		b.Run("op="+string(contest.Op), func(b *testing.B) {
			results, err := bench.RunWhile(b.Context(), []workload.Contest{contest}, b.Loop)
			if err != nil {
				b.Fatal(err)
			}
			for _, t := range results[0].Timings {
				if t.Library == workload.Subject {
					b.ReportAllocs()
					b.ReportMetric(t.Ns, "ns/op")
					b.ReportMetric(float64(int(t.Allocs+0.5)), "allocs/op")
					b.ReportMetric(t.Bytes, "B/op")
				} else {
					b.ReportMetric(t.Ns, t.Library+"-ns/op")
				}
			}
		})
	}
}
