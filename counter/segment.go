package counter

import "sync/atomic"

// A segment is a range of IDs that the store has given to this process alone.
type segment struct {
	// used counts the IDs taken. Callers add to it without a lock, and may carry
	// it past size.
	used atomic.Uint64
	// quiet is how far used may go with nothing to do but return the ID: a tenth
	// of the way until the next segment has been asked for, then all of it.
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

// cut takes from least to most IDs, unless s has too few.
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

// seal gives up the IDs that are left.
func (s *segment) seal() { s.used.Store(s.size) }

// A span is count IDs in a row.
type span struct{ first, count int64 }
