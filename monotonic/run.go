package monotonic

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/idkit/idkit/internal/machine"
)

// A run serves the busy path. It is a series of values that was prepared under the
// lock. Callers claim them with an atomic add and no lock, until they are used
// up or the stopwatch says that the tick or the period may have ended.
//
// A run is closed and opened again many times, and three rules make that safe.
//
//   - Opening writes the values first and the cursor after them, so a caller whose
//     add finds the cursor open sees them complete.
//   - Closing swaps the cursor, so every add is either counted or finds it closed.
//   - A caller whose add was counted calls leave when it has read its value. The
//     values are overwritten only after all such callers have left.
//
// A caller may check the time against one opening and claim from the next. Its
// value is still timely, because that opening was prepared during its call.
type run struct {
	from  atomic.Int64 // the stopwatch's reading when the run was prepared
	span  atomic.Int64 // how long it lasts from then
	watch machine.Stopwatch

	values  series
	size    uint64
	precise bool   // the method is Precision, and the stopwatch counts nanoseconds
	start   int64  // under Precision, the stopwatch's reading when the tick began
	claims  uint64 // the adds that have been counted, over all openings

	// Callers write only these, so each has a cache line of its own.
	_      [64]byte
	cursor atomic.Uint64 // closed, or the count of adds; Precision keeps its position above that
	_      [64]byte
	exits  [1 << exitBits]struct {
		count atomic.Uint64
		_     [56]byte
	}
}

const (
	closed        = 1 << 63
	positionShift = 32
	claimsMask    = 1<<positionShift - 1
	exitBits      = 3

	// Without a quiet path, a run repays the cost of preparing it from about this many
	// calls in a period.
	slowCalls = 5
)

func newRun(sch *scheme, watch machine.Stopwatch) *run {
	r := &run{precise: sch.method == Precision, watch: watch}
	r.cursor.Store(closed)
	return r
}

// leave records that a caller has finished reading the run. Only the sum of the
// exits matters. Choosing one by the caller's stack address keeps goroutines on
// different cores from writing to the same cache line.
func (r *run) leave() {
	const golden = 0x9e3779b97f4a7c15
	var onStack byte
	stack := uint64(uintptr(unsafe.Pointer(&onStack)) >> 11)
	r.exits[stack*golden>>(64-exitBits)].count.Add(1)
}

// occupied reports whether a caller is still reading the run, which must be closed.
func (r *run) occupied() bool {
	var left uint64
	for i := range r.exits {
		left += r.exits[i].count.Load()
	}
	return left != r.claims
}

// covers reports whether now, a reading of the run's stopwatch, is within its span.
// A reading from before the run was prepared wraps round, and so is not covered.
func (r *run) covers(now int64) bool {
	return uint64(now-r.from.Load()) < uint64(r.span.Load())
}

// serves reports whether a call would find a value now. r is the open run, or nil if
// there is none. It needs the lock.
func (r *run) serves() bool {
	return r != nil && r.cursor.Load()&claimsMask < r.size && r.covers(r.watch.Read())
}

// takePrecise claims a value under Precision, where the value depends on the time.
func (r *run) takePrecise(sch *scheme, now int64) (stamp Stamp, ok bool) {
	cursor := r.cursor.Add(1)
	if cursor&closed != 0 {
		return Stamp{}, false
	}
	if i := (cursor - 1) & claimsMask; i < r.size {
		random := loadNoise(r.values.noise, int(i+1)*r.values.width)
		for ; !ok && cursor&closed == 0; cursor = r.cursor.Load() {
			position := catchUp(cursor>>positionShift, time.Duration(now-r.start), random.shiftRight(sch.tailBits).lo)
			if position >= positions {
				break
			}
			value := uint128{lo: position}.shiftLeft(sch.tailBits).add(random.and(sch.tailMask))
			stamp = Stamp{Tick: r.values.tick, Hi: value.hi, Lo: value.lo, Node: r.values.node}
			ok = r.cursor.CompareAndSwap(cursor, (position+1)<<positionShift|cursor&claimsMask)
		}
	}
	r.leave()
	return stamp, ok
}

// isBusy reports whether the calls of Next are many enough for a run.
func (s *Sequencer) isBusy() bool {
	calls := s.calls.expected()
	return calls >= quietCalls || calls >= slowCalls && !s.hasQuietPath()
}

// openRun prepares the values that follow the one just issued, and reports true, if a
// run is worth while and safe. now is at.wall in ticks.
func (s *Sequencer) openRun(at instant, now reading) bool {
	r := s.run
	// The call may have begun a period after a pause, and so no longer be busy.
	if !s.isBusy() || s.counter.room == 0 {
		return false
	}
	if !s.watchCheck.keepsUp(r.watch, at) {
		s.calls = tally{} // so that the quiet path serves some more calls
		return false
	}
	if r.occupied() {
		// A caller was interrupted while it read the last run, so leave that one to it.
		r = newRun(&s.scheme, r.watch)
		s.run = r
	}
	if r.values.noise == nil { // a generator that is never busy does without it
		r.values.noise = s.scheme.newNoise(maxRun)
	}
	life := min(s.rules.scale.Tick()-now.into, period-time.Duration(at.wall)%period)
	if kept := s.state.keepUntil; kept.tick == now.tick && kept.into > now.into {
		life = min(life, kept.into-now.into)
	}

	// So that few random bits are drawn in vain, expect a little more than the last
	// period's calls. Past that, each run doubles this period's.
	size := int(s.calls.now)
	if left := s.calls.before - s.calls.now; left > 0 {
		size = int(left + s.calls.before/16 + 1)
	}
	size = s.counter.fit(&s.scheme, size, maxRun)
	var cursor uint64
	width := s.scheme.valueBytes
	if r.precise {
		// Any value may be the first of its fraction, so each needs a seed.
		width += s.scheme.seedBytes
		cursor = s.counter.position() << positionShift
		r.start = r.watch.Read() - int64(now.into)
		if now.tick != s.state.last {
			// The clock is in another tick. A start after the run's end makes callers
			// ignore its fraction.
			r.start += int64(now.into + period)
		}
	}
	if width > 0 {
		s.entropy.readDefault(r.values.noise[noisePad:][:size*width])
	}
	s.counter.describe(&r.values, &s.scheme, r.values.noise)
	r.values.width = width
	r.values.tick, r.values.node, r.size = s.state.last, s.state.window.node, uint64(size)

	r.cursor.Store(cursor)
	r.from.Store(at.count)
	r.span.Store(r.watch.Units(life))
	s.open.Store(r)
	return true
}

// closeRun closes the open run, and moves the counter past every value that was
// claimed from it.
func (s *Sequencer) closeRun() {
	r := s.run
	s.open.Store(nil)
	cursor := r.cursor.Swap(closed)
	claims := cursor & claimsMask
	r.claims += claims
	n := int(min(claims, r.size))
	if r.precise {
		s.counter.setPosition(&s.scheme, cursor>>positionShift)
	} else if n > 0 {
		s.counter.advance(&s.scheme, r.values.at(n-1), n)
	}
	s.calls.add(n)
}
