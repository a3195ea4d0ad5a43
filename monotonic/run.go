package monotonic

import (
	"sync/atomic"
	"time"
)

// A run is the lock-free path of Next: values that were decided under the lock
// and that callers claim with one atomic operation, until they are used up or
// the clock could change the decision.
//
// The fields form a sequence lock. They are written only while id is 0, and a
// caller keeps what it read only if id was the same before and after. Closing
// swaps the cursor, so the sequencer learns of every value that was claimed, and
// all that it issues later is greater.
type run struct {
	id   atomic.Uint64 // 0 while closed
	from atomic.Int64  // the run is good for span, from this time since origin
	span atomic.Int64
	size atomic.Uint64
	tick atomic.Int64
	node atomic.Int64
	hi   atomic.Uint64
	lo   atomic.Uint64 // consecutive values: the first
	into atomic.Int64  // method 3: how far into the tick from is

	// Set once. Consecutive values need neither slice, and values with a short
	// tail share hi.
	los, his []atomic.Uint64
	precise  bool
	tailBits uint

	// Callers write only the cursor, so it has a cache line of its own.
	_      [64]byte
	cursor atomic.Uint64 // id, then method 3's next position, then the next index
	_      [64]byte
}

const (
	idShift      = 36
	idMask       = 1<<(64-idShift) - 1
	indexBits    = 9 // method 3's index; a plain one has all of idShift
	positionMask = 1<<(idShift-indexBits) - 1

	// busyCalls calls within one key's life open a run. Fewer are served faster
	// without one.
	busyCalls = 3
	// Runs grow from minRun to chunk values, so that few are prepared in vain.
	minRun = 16
	chunk  = 256

	// noFraction makes into negative for the whole of a run.
	noFraction = -time.Hour
	// maxElapsed keeps clear of where time.Since saturates and stops moving.
	maxElapsed = 1 << 62
)

// prepare sizes the run for sh, and reports whether such values can have one.
func (r *run) prepare(sh *shape) bool {
	r.precise, r.tailBits = sh.method == Precision, sh.tailBits
	if !sh.consecutive {
		r.los = make([]atomic.Uint64, chunk)
	}
	if sh.tailBits > 56 {
		r.his = make([]atomic.Uint64, chunk)
	}
	// Method 3 takes its tail and its counter's start from one word.
	return !r.precise || sh.tailBits+sliceBits-1 <= 64
}

// take claims the next value.
func (r *run) take() (Stamp, bool) {
	id := r.id.Load()
	if id == 0 {
		return Stamp{}, false
	}
	age := int64(time.Since(origin)) - r.from.Load()
	if uint64(age) >= uint64(r.span.Load()) {
		return Stamp{}, false
	}
	if r.precise {
		return r.takePrecise(id, time.Duration(r.into.Load()+age))
	}
	// A cursor of another run leaves high bits set here, so it fails the test.
	i := r.cursor.Add(1) - 1 - id<<idShift
	if i >= r.size.Load() {
		return Stamp{}, false
	}
	stamp := r.value(i)
	return stamp, r.id.Load() == id
}

func (r *run) value(i uint64) Stamp {
	hi, lo := r.hi.Load(), r.lo.Load()+i
	if i < uint64(len(r.los)) {
		lo = r.los[i].Load()
	}
	if i < uint64(len(r.his)) {
		hi = r.his[i].Load()
	}
	return Stamp{Tick: r.tick.Load(), Hi: hi, Lo: lo, Node: int(r.node.Load())}
}

// takePrecise is take for method 3, whose values depend on the clock. The swap
// comes last, and fails if the run was closed meanwhile.
func (r *run) takePrecise(id uint64, into time.Duration) (Stamp, bool) {
	for {
		cursor := r.cursor.Load()
		i := cursor & (1<<indexBits - 1)
		if cursor>>idShift != id || i >= r.size.Load() {
			return Stamp{}, false
		}
		random := r.los[i].Load()
		position := catchUp(cursor>>indexBits&positionMask, into, random)
		if position >= 1<<(fractionBits+sliceBits) {
			return Stamp{}, false
		}
		tail := r.tailBits & 63
		stamp := Stamp{
			Tick: r.tick.Load(),
			Hi:   position >> (-tail & 63),
			Lo:   position<<tail | random>>(-tail&63),
			Node: int(r.node.Load()),
		}
		if r.cursor.CompareAndSwap(cursor, id<<idShift|(position+1)<<indexBits|(i+1)) {
			return stamp, true
		}
	}
}

// openRun prepares the values that follow the one just issued. The wall clock
// read now at some time from before to after, both since origin.
func (s *Sequencer) openRun(now reading, before, after time.Duration) {
	life := min(s.rules.scale.Tick()-now.into, keyLife)
	if held := s.state.heldUntil; held.tick == now.tick && held.into > now.into {
		life = min(life, held.into-now.into)
	}
	until := min(before+life, s.entropy.keyedAt+keyLife)
	if s.counter.room == 0 || until <= after || after.Abs() > maxElapsed {
		return
	}

	r := &s.run
	s.runID = s.runID%idMask + 1
	cursor := s.runID << idShift
	size := min(minRun<<min(s.calls-busyCalls, 4), int(min(s.counter.room, chunk)))
	ahead := s.counter // closeRun moves the real one, by what was claimed
	switch {
	case s.shape.consecutive:
		var first uint128
		first, size = ahead.reserve(&s.shape, maxReserve)
		r.hi.Store(first.hi)
		r.lo.Store(first.lo)
	case r.precise:
		noise, _ := s.draw(size*8, false) // the default entropy never fails
		for i := range size {
			r.los[i].Store(loadNoise(noise, (i+1)*8).lo)
		}
		cursor |= s.counter.position() << indexBits
		r.into.Store(int64(s.fraction(now)))
	default:
		noise, _ := s.draw(size*s.shape.valueBytes, false)
		ahead.write(&s.shape, s.scratch[:size], noise, 0, 0)
		size = r.store(s.scratch[:size])
	}
	r.from.Store(int64(after))
	r.span.Store(int64(until - after))
	r.size.Store(uint64(size))
	r.tick.Store(s.state.last)
	r.node.Store(int64(s.state.window.node))
	r.cursor.Store(cursor)
	r.id.Store(s.runID)
}

// store copies values into the run, and returns how many it could hold.
func (r *run) store(values []Stamp) int {
	r.hi.Store(values[0].Hi)
	for i := range values {
		if r.his != nil {
			r.his[i].Store(values[i].Hi)
		} else if values[i].Hi != values[0].Hi {
			return i
		}
		r.los[i].Store(values[i].Lo)
	}
	return len(values)
}

// closeRun stops the lock-free path and moves the counter past all it gave out.
func (s *Sequencer) closeRun() {
	r := &s.run
	if r.id.Load() == 0 {
		return
	}
	r.id.Store(0)
	cursor := r.cursor.Swap(0)
	if r.precise {
		s.counter.setPosition(&s.shape, cursor>>indexBits&positionMask)
	} else if taken := min(cursor&(1<<idShift-1), r.size.Load()); taken > 0 {
		s.counter.advance(&s.shape, r.value(taken-1), taken)
	}
}
