package timecounter

import (
	"errors"
	"sync/atomic"

	"github.com/idkit/idkit/internal/machine"
	"github.com/idkit/idkit/monotonic"
)

// Shared is the state of a package-level New, which never fails or waits.
//
// A sequencer with Format.Infallible would not do: it returns to ticks that it has used, and
// relies on fresh random bits, which these formats lack. Instead, a generator that cannot go
// on is replaced by one with another identity.
type Shared struct {
	Clock monotonic.Clock // nil means the system's

	current atomic.Pointer[Generator]
}

// Next returns the parts of the next ID.
func (s *Shared) Next() (tick int64, tail uint64) {
	for {
		g := s.current.Load()
		if g != nil {
			tick, tail, err := g.Next()
			if err == nil {
				return tick, tail
			}
			if errors.Is(err, monotonic.ErrTimeRange) && !errors.Is(err, monotonic.ErrClockRollback) {
				return scale.Clamp(s.clock().Now()), random64()
			}
		}
		s.replace(g)
	}
}

func (s *Shared) clock() monotonic.Clock {
	if s.Clock == nil {
		return machine.ProcessClock{}
	}
	return s.Clock
}

func (s *Shared) replace(old *Generator) {
	// The other overflow policies sleep while the clock is behind.
	g, err := NewGenerator("", &monotonic.Options{Clock: s.clock(), Overflow: monotonic.OverflowFail})
	if err != nil {
		panic(err) // the options are constant
	}
	s.current.CompareAndSwap(old, g)
}
