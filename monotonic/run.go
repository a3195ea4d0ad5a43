package monotonic

import (
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/machine"
)

// A run serves the busy path. It is a series of values that was prepared under the
// lock. Callers claim them with an atomic add and no lock, until they are used
// up or the stopwatch says that the tick or the period may have ended.
//
// The same run is closed and opened again many times, each time with new values. The field
// opening numbers these openings. Three rules make that safe.
//
//   - Opening writes the values first and the cursor after them, so a caller whose
//     add finds the cursor open sees them complete.
//   - Closing swaps the cursor, so every add is either counted or finds it closed.
//   - Opening changes the number before anything else. A caller reads the number before its
//     add and again after it has read its value. If the two differ, the value may belong to
//     another opening, so the caller discards it and takes the slow path.
//
// A caller may check the time against one opening and claim from the next. Its
// value is still timely, because that opening was prepared during its call.
type run struct {
	opening atomic.Uint64
	from    atomic.Int64 // the stopwatch's reading when the run was prepared
	span    atomic.Int64 // how long it lasts from then
	size    atomic.Uint64

	tick, node       atomic.Int64
	firstHi, firstLo atomic.Uint64 // of consecutive values
	start            atomic.Int64  // under Precision, the stopwatch's reading when the tick began

	// These do not change after the first opening.
	values  *[maxRun]uint128 // nil if they are consecutive; under Precision, only the random bits
	noise   []byte
	watch   machine.Stopwatch
	precise bool // the method is Precision, and the stopwatch counts nanoseconds

	// Callers write only this, so it has a cache line of its own.
	_      [64]byte
	cursor atomic.Uint64 // closed, or the count of adds; under Precision the high half holds the next position
	_      [64]byte
}

const (
	closed        = 1 << 63
	positionShift = 32
	claimsMask    = 1<<positionShift - 1

	// Without a quiet path, a run repays the cost of preparing it from about this many
	// calls in a period.
	slowCalls = 5
)

func newRun(sch *scheme) *run {
	r := &run{precise: sch.method == Precision}
	r.cursor.Store(closed)
	return r
}

// value returns the run's i'th value. The caller must check afterwards that the opening has
// not changed.
func (r *run) value(i uint64) uint128 {
	if r.values == nil {
		return uint128{r.firstHi.Load(), r.firstLo.Load() + i}
	}
	return uint128{atomic.LoadUint64(&r.values[i%maxRun].hi), atomic.LoadUint64(&r.values[i%maxRun].lo)}
}

// covers reports whether now, a reading of the run's stopwatch, is within its span.
// A reading from before the run was prepared wraps round, and so is not covered.
func (r *run) covers(now int64) bool {
	return uint64(now-r.from.Load()) < uint64(r.span.Load())
}

// serves reports whether a call would find a value now. r is the open run, or nil if
// there is none. It needs the lock.
func (r *run) serves() bool {
	return r != nil && r.cursor.Load()&claimsMask < r.size.Load() && r.covers(r.watch.Read())
}

// nextPrecise is the rest of the busy path under Precision, where the value depends on the time.
func (s *Sequencer) nextPrecise(opening uint64, now int64) (Stamp, error) {
	r, sch := s.run, &s.scheme
	cursor := r.cursor.Add(1)
	i := (cursor - 1) & claimsMask
	into := time.Duration(now - r.start.Load())
	if i >= r.size.Load() {
		return s.nextSlow()
	}
	stamp, random := Stamp{Tick: r.tick.Load(), Node: int(r.node.Load())}, r.value(i)
	for ; cursor&closed == 0; cursor = r.cursor.Load() {
		position := catchUp(cursor>>positionShift, into, random.shiftRight(sch.tailBits).lo)
		if position >= positions || r.opening.Load() != opening {
			break
		}
		// A later opening may have brought the cursor to the same value, so check the opening
		// after the swap too.
		if r.cursor.CompareAndSwap(cursor, (position+1)<<positionShift|cursor&claimsMask) && r.opening.Load() == opening {
			value := uint128{lo: position}.shiftLeft(sch.tailBits).add(random.and(sch.tailMask))
			stamp.Hi, stamp.Lo = value.hi, value.lo
			return stamp, nil
		}
	}
	return s.nextSlow()
}

// isBusy reports whether the calls of Next are many enough for a run.
func (s *Sequencer) isBusy() bool {
	calls := s.calls.expected()
	return calls >= quietCalls || calls >= slowCalls && !s.hasQuietPath()
}

// openRun prepares the values that follow the one just issued, and reports true, if a run is
// worth while and safe. now is the wall time of the instant at, in ticks.
func (s *Sequencer) openRun(at instant, now reading) bool {
	r := s.run
	// This call may be the first after a pause, in which case calls have stopped being frequent.
	if !s.isBusy() || s.counter.room == 0 {
		return false
	}
	if !s.watchCheck.keepsUp(r.watch, at) {
		s.calls = tally{} // so that the quiet path serves some more calls
		return false
	}
	if r.values == nil && !s.scheme.consecutive { // a generator that is never busy does without them
		r.values, r.noise = new([maxRun]uint128), s.scheme.newNoise(maxRun)
	}
	life := min(s.rules.scale.Tick()-now.into, period-time.Duration(at.wall)%period)
	if kept := s.state.keepUntil; kept.tick == now.tick && kept.into > now.into {
		life = min(life, kept.into-now.into)
	}

	// So that few random bits are drawn in vain, prepare for a little more than the last
	// period's calls. Once this period has had that many, each run is as large as its calls so
	// far.
	size := int(s.calls.now)
	if left := s.calls.before - s.calls.now; left > 0 {
		size = int(left + s.calls.before/16 + 1)
	}
	size = s.counter.fit(&s.scheme, size, maxRun)

	r.opening.Add(1)
	r.size.Store(uint64(size))
	r.tick.Store(s.state.last)
	r.node.Store(int64(s.state.window.node))
	var cursor uint64
	v := &s.batch
	s.counter.describe(v, &s.scheme, r.noise)
	if r.precise {
		// Any value may be the first of its fraction, so each needs a seed.
		*v = series{mask: ones(128), width: v.width + s.scheme.seedBytes, noise: r.noise}
		cursor = s.counter.position() << positionShift
		start := r.watch.Read() - int64(now.into)
		if now.tick != s.state.last {
			// The clock is in another tick. A start after the run's end makes callers
			// ignore its fraction.
			start += int64(now.into + period)
		}
		r.start.Store(start)
	}
	if r.values == nil {
		r.firstHi.Store(v.first.hi)
		r.firstLo.Store(v.first.lo)
	} else {
		s.entropy.readDefault(r.noise[noisePad:][:size*v.width])
		// Loading size atomically keeps the plain stores of publish from being seen before the new
		// opening number.
		v.publish(r.values[:r.size.Load()])
	}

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
	n := min(cursor&claimsMask, r.size.Load())
	if r.precise {
		s.counter.setPosition(&s.scheme, cursor>>positionShift)
	} else if n > 0 {
		s.counter.advance(&s.scheme, r.value(n-1), int(n))
	}
	s.calls.add(int(n))
}
