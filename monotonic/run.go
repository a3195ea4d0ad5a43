package monotonic

import (
	"sync/atomic"
	"time"
	"unsafe"
)

// A run is the lock-free path of Next: values that were decided under the lock
// and that callers claim with an atomic add, until they are used up or the clock
// could change the decision.
//
// Closing swaps the cursor, so the sequencer learns of every claim, and all that
// it issues later is greater. A claim also pins the plain fields: a run is opened
// again only when every caller that claimed has left it.
//
// A caller that checked the clock against one opening may claim from the next.
// That is sound, because the next was decided during its call.
type run struct {
	from atomic.Int64 // the run is good for span, from this time since origin
	span atomic.Int64 // 0 while closed

	values  series
	size    uint64
	precise bool
	start   time.Duration // method 3: when the tick began, since origin
	claims  uint64        // what the cursor has counted, over all openings

	// Callers write only these, so each has a cache line of its own.
	_      [64]byte
	cursor atomic.Uint64 // closed, or the count of claims under method 3's position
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
	exitBits      = 4

	// busyCalls calls within one key's life open a run. Fewer are served faster
	// without one.
	busyCalls = 3
	// Runs double from minRun to maxBatch values, so that few are made in vain.
	minRun = 16

	// maxElapsed keeps clear of where time.Since saturates and stops moving.
	maxElapsed = 1 << 62
)

func newRun(sh *shape) *run {
	r := &run{precise: sh.method == Precision}
	r.values.noise = sh.newNoise()
	r.cursor.Store(closed)
	return r
}

// leave ends a claim. Any exit would do; a hash of the caller's stack address
// keeps each goroutine to one that other cores seldom want.
func (r *run) leave() {
	const golden = 0x9e3779b97f4a7c15
	var onStack byte
	stack := uint64(uintptr(unsafe.Pointer(&onStack)) >> 11)
	r.exits[stack*golden>>(64-exitBits)].count.Add(1)
}

// pinned reports whether a caller is still inside the run, which must be closed.
func (r *run) pinned() bool {
	var left uint64
	for i := range r.exits {
		left += r.exits[i].count.Load()
	}
	return left != r.claims
}

// covers reports whether the run is open at now, a time since origin.
func (r *run) covers(now time.Duration) bool {
	return uint64(int64(now)-r.from.Load()) < uint64(r.span.Load())
}

// serves reports whether a call at now would find a value. It needs the lock.
func (r *run) serves(now time.Duration) bool {
	cursor := r.cursor.Load()
	return r.covers(now) && cursor&claimsMask < r.size
}

// takePrecise claims a value under method 3, where it depends on the clock.
func (r *run) takePrecise(sh *shape, now time.Duration) (stamp Stamp, ok bool) {
	cursor := r.cursor.Add(1)
	if cursor&closed != 0 {
		return Stamp{}, false
	}
	if i := (cursor - 1) & claimsMask; i < r.size {
		random := loadNoise(r.values.noise, int(i+1)*r.values.width)
		for ; !ok && cursor&closed == 0; cursor = r.cursor.Load() {
			position := catchUp(cursor>>positionShift, now-r.start, random.shiftRight(sh.tailBits).lo)
			if position >= positions {
				break
			}
			value := uint128{lo: position}.shiftLeft(sh.tailBits).add(random.and(sh.tailMask))
			stamp = Stamp{Tick: r.values.tick, Hi: value.hi, Lo: value.lo, Node: r.values.node}
			ok = r.cursor.CompareAndSwap(cursor, (position+1)<<positionShift|cursor&claimsMask)
		}
	}
	r.leave()
	return stamp, ok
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
	r := s.run.Load()
	if r.pinned() {
		// A caller was suspended inside the last run. Leave that one to it.
		r = newRun(&s.shape)
		s.run.Store(r)
	}

	size := maxReserve
	if !s.shape.consecutive {
		size = min(minRun<<min(s.calls-busyCalls, 8), maxBatch)
	}
	size = s.counter.fit(&s.shape, size)
	var cursor uint64
	width := s.shape.valueBytes
	if r.precise {
		// Any value may start a fraction, so each brings a seed.
		width += s.shape.seedBytes
		cursor = s.counter.position() << positionShift
		if r.start = after - now.into; now.tick != s.state.last {
			r.start = after + keyLife // the clock is in another tick and gives no fraction
		}
	}
	_ = s.entropy.read(r.values.noise[noisePad:][:size*width]) // only a custom source fails
	s.counter.describe(&r.values, &s.shape, size, r.values.noise)
	r.values.width = max(r.values.width, width)
	r.values.tick, r.values.node, r.size = s.state.last, s.state.window.node, uint64(size)

	r.cursor.Store(cursor)
	r.from.Store(int64(after))
	r.span.Store(int64(until - after))
}

// closeRun stops the lock-free path and moves the counter past all it gave out.
func (s *Sequencer) closeRun() {
	r := s.run.Load()
	if r.span.Load() == 0 {
		return
	}
	r.span.Store(0)
	cursor := r.cursor.Swap(closed)
	claims := cursor & claimsMask
	r.claims += claims
	if r.precise {
		s.counter.setPosition(&s.shape, cursor>>positionShift)
	} else if n := int(min(claims, r.size)); n > 0 {
		s.counter.advance(&s.shape, r.values.at(n-1), n)
	}
}
