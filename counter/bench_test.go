package counter_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/idkit/idkit/counter"
)

var floor atomic.Int64

// BenchmarkNext sets a warm segment beside the one atomic add that it cannot do without.
func BenchmarkNext(b *testing.B) {
	warm := func(b *testing.B) *counter.Segments { return open(b, newMemoryStore("t", 1, 1_000_000), nil) }
	b.Run("atomic-add", func(b *testing.B) {
		for b.Loop() {
			floor.Add(1)
		}
	})
	b.Run("segments", func(b *testing.B) {
		g := warm(b)
		b.ReportAllocs()
		for b.Loop() {
			if _, err := g.Next(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("atomic-add-parallel", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				floor.Add(1)
			}
		})
	})
	b.Run("segments-parallel", func(b *testing.B) {
		g := warm(b)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				if _, err := g.Next(); err != nil {
					b.Error(err)
				}
			}
		})
	})
}

// BenchmarkMillionASecond draws at that pace on the real clock, with 20 ms for
// each request to the store. One operation is a second. It counts the batches of
// 1,000 that found too few IDs in memory, which are those that waited.
func BenchmarkMillionASecond(b *testing.B) {
	store := newMemoryStore("t", 1, 1000)
	store.delay = 20 * time.Millisecond
	g := open(b, store, nil)
	second := func() (waits int) {
		start := time.Now()
		for batch := range time.Duration(1000) {
			if g.Status().Held < 1000 {
				waits++
			}
			draw(b, g, 1000)
			time.Sleep((batch+1)*time.Millisecond - time.Since(start))
		}
		return waits
	}
	adapting, adapted := second(), 0
	for b.Loop() {
		adapted += second()
	}
	b.ReportMetric(float64(adapting), "waits-adapting")
	b.ReportMetric(float64(adapted), "waits-adapted")
}
