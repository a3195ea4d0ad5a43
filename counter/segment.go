package counter

import "sync/atomic"

// A segment is a range of IDs that the store has given to this process alone.
type segment struct {
	// used counts the IDs taken. Callers add to it without a lock, and may carry
	// it past size.
	used atomic.Uint64
	// quiet is the highest value of used at which Next returns without taking the
	// lock. It starts at a tenth of size, so that the call which passes it asks for
	// the next segment, and is size from then on.
	quiet atomic.Uint64

	first int64
	size  uint64
}

func newSegment(first, size int64) *segment {
	s := &segment{first: first, size: uint64(size)}
	s.quiet.Store((s.size - 1) / 10)
	return s
}

// left returns the number of IDs in s, which may be nil.
func (s *segment) left() int64 {
	if s == nil {
		return 0
	}
	return int64(s.size - min(s.used.Load(), s.size))
}

// cut takes as many IDs in a row as it can, up to most. It takes none if fewer than
// least are left.
func (s *segment) cut(least, most int64) (_ span, ok bool) {
	for {
		used := s.used.Load()
		left := int64(s.size - min(used, s.size))
		if left < least {
			return span{}, false
		}
		if n := min(left, most); s.used.CompareAndSwap(used, used+uint64(n)) {
			return span{s.first + int64(used), n}, true
		}
	}
}

// seal discards the IDs that are left, so that a caller who still has a pointer to s
// gets none of them.
func (s *segment) seal() { s.used.Store(s.size) }

// A span is count IDs in a row.
type span struct{ first, count int64 }
