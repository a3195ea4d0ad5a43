package monotonic

import (
	"github.com/idkit/idkit/internal/format/packer"
	"github.com/idkit/idkit/internal/machine"
)

// This file is the busy and the quiet path. Calls that are far apart find little in the
// processor's caches, so their cost depends on how much code they run and on how many pages of
// memory that code is spread over. That is why Next is long, and why the functions that it
// calls are in this file.

// NextPacked is Next for idkit's own 64-bit formats, and is of no use to other programs. After
// an error it returns 0. It is here and not in the formats' packages because code on another
// page of memory would add a quarter to the cost of calls that are far apart.
func (s *Sequencer) NextPacked(p packer.Packer) (uint64, error) {
	stamp, err := s.Next()
	return p.Pack(stamp.Tick, stamp.Node, stamp.Lo), err
}

// Next returns the next stamp.
func (s *Sequencer) Next() (Stamp, error) {
	// The busy path.
	if r := s.open.Load(); r != nil {
		var now int64
		if r.watch.IsCycles { // a direct call is quicker
			now = machine.Cycles()
		} else {
			now = r.watch.Read()
		}
		if opening := r.opening.Load(); r.covers(now) {
			if r.precise {
				return s.nextPrecise(opening, now)
			}
			if i := r.cursor.Add(1) - 1; i < r.size.Load() { // a closed cursor is above every size
				value := r.value(i)
				stamp := Stamp{Tick: r.tick.Load(), Hi: value.hi, Lo: value.lo, Node: int(r.node.Load())}
				if r.opening.Load() == opening {
					return stamp, nil
				}
			}
		}
		return s.nextSlow()
	}

	// The quiet path. It is quicker to read the clock before taking the lock. The reading
	// counts only if the call did not have to wait, the slow path has not run in between,
	// and no other call has started a later tick.
	q, turn := &s.quiet, s.turn.Load()
	if !isQuiet(turn) {
		return s.nextSlow()
	}
	var now int64
	if s.clocks == fastClocks {
		var wall machine.WallTime
		wall.Read()
		now = wall.UnixNano()
	} else {
		now = s.unixNano()
	}
	if !s.mu.TryLock() {
		return s.nextSlow()
	}
	if tick := q.tickAt(now); s.turn.Load() == turn && tick >= q.tick {
		// A counter that needs no random bits has a shortcut for the first few calls of a tick.
		// They are not added to s.calls.
		next, end := s.counter.last.lo+1, q.shortcutEnd
		if tick > q.tick {
			next = scatter(tick, q.node) & q.spreadMask
			end = min(next+quietCalls, q.highest)
		}
		if next < end && s.counter.room > 0 {
			q.tick, q.shortcutEnd, s.counter.last.lo, s.counter.room = tick, end, next, q.highest-next
			stamp := Stamp{Tick: tick, Lo: next, Node: q.node}
			s.mu.Unlock()
			return stamp, nil
		}
		if stamp, ok := s.takeQuietly(tick, now); ok {
			s.mu.Unlock()
			return stamp, nil
		}
	}
	s.mu.Unlock()
	return s.nextSlow()
}

// takeQuietly is the rest of the quiet path. now is the clock's reading in Unix nanoseconds,
// and tick is the tick of that time. It reports false if this period has had too many calls
// for the quiet path, or if the counter is full.
func (s *Sequencer) takeQuietly(tick, now int64) (_ Stamp, ok bool) {
	q, c, sch, e := &s.quiet, &s.counter, &s.scheme, &s.entropy
	if s.calls.enter(periodAt(now)); s.calls.now >= quietCalls || c.room == 0 {
		return Stamp{}, false
	}
	isNewTick := tick > q.tick
	q.tick = tick
	s.calls.now++

	n := sch.valueBytes
	if isNewTick {
		n += sch.seedBytes
	}
	var seed, tail uint128
	if n > 0 {
		e.enter(s.calls.period)
		if e.spareBytes < n {
			// Draw enough to bring this period up to the bytes that the last one used. Once it has
			// used more, draw as much again as it has used.
			ahead := e.used.before - e.used.now
			if ahead <= 0 {
				ahead = e.used.now
			}
			e.spareBytes = min(max(n, int(ahead)), len(e.spare)-noisePad)
			machine.ReadRandom(e.spare[noisePad:][:e.spareBytes])
		}
		e.used.add(n)
		seed, tail = loadNoise(e.spare[:], e.spareBytes-sch.valueBytes), loadNoise(e.spare[:], e.spareBytes)
		e.spareBytes -= n
	}
	if isNewTick {
		if sch.start == StartSpread {
			seed = uint128{lo: scatter(tick, q.node)}
		}
		c.begin(sch, seed)
	} else {
		c.next(sch)
	}
	value := c.last.add(tail.and(sch.noiseMask))
	if sch.stepBits != 0 {
		c.last = value
	}
	return Stamp{Tick: tick, Hi: value.hi, Lo: value.lo, Node: q.node}, true
}

// begin starts a new tick and takes its first value. The tick before must not have been
// full. Calls that are far apart each start a tick, so the usual starts have a shortcut.
func (c *counter) begin(sch *scheme, random uint128) {
	if sch.start == StartCarried {
		c.restart(false)
		c.seed(sch, random)
		c.next(sch)
		return
	}
	seed := sch.startFrom(random)
	// A seed has a high word only if the counter is the whole value. The unit is then 1, so that
	// word needs no shift.
	c.last = sch.unit.times(seed.lo).add(uint128{hi: seed.hi})
	c.room = sch.roomFrom(seed) - 1
}

// roomFrom returns how many values are sure to fit if the counter goes on from next.
func (sch *scheme) roomFrom(next uint128) uint64 {
	gap := sch.highest.sub(next)
	if sch.stepBits != 0 {
		gap = gap.shiftRight(stepBits)
	}
	if gap.hi != 0 || gap.lo >= plenty {
		return plenty
	}
	return gap.lo + 1
}

// unixNano is not inlined, so that its code does not lie in the way of the fast clock's.
//
//go:noinline
func (s *Sequencer) unixNano() int64 { return s.clock.Now().UnixNano() }
