package monotonic

import (
	"time"

	"github.com/idkit/idkit/internal/format/fastclock"
	"github.com/idkit/idkit/internal/format/osrandom"
)

// This file is the busy and the quiet path. Calls that are far apart find little in the
// processor's caches, so they cost by how much code they run and on how many pages it
// lies. That is why both paths are written out in one function, with the functions
// that they need beside it.

// Next returns the next stamp.
func (s *Sequencer) Next() (Stamp, error) {
	// The busy path.
	if r := s.open.Load(); r != nil {
		switch now := r.watch.Read(); {
		case !r.covers(now):
		case r.precise:
			if stamp, ok := r.takePrecise(&s.scheme, now); ok {
				return stamp, nil
			}
		default:
			i := r.cursor.Add(1) - 1
			if i&closed != 0 {
				break
			}
			if v := &r.values; i < r.size {
				value := uint128{v.first.hi, v.first.lo + i}
				if v.width > 0 {
					value = v.at(int(i))
				}
				stamp := Stamp{Tick: v.tick, Hi: value.hi, Lo: value.lo, Node: v.node}
				r.leave()
				return stamp, nil
			}
			r.leave()
		}
		return s.nextSlow()
	}

	// The quiet path. It is quicker to read the clock before taking the lock. The reading
	// counts only if the slow path has not run in between.
	q, turn := &s.quiet, s.turn.Load()
	if !isQuiet(turn) {
		return s.nextSlow()
	}
	var now int64
	if s.clocks == fastClocks {
		var wall fastclock.WallTime
		wall.Read()
		now = wall.UnixNano()
	} else {
		now = time.Now().UnixNano()
	}
	s.mu.Lock()
	calls := s.calls.withOneMore(periodAt(now))
	if tick, ok := q.tickAt(now); ok && s.turn.Load() == turn && s.counter.room != 0 && calls.now <= quietCalls {
		previous := q.tick
		q.tick, s.calls = tick, calls
		var value uint128
		if q.lastFromZero != 0 {
			value.lo = s.counter.countFromZero(tick > previous, q.lastFromZero)
		} else {
			value = s.countWithNoise(tick > previous)
		}
		stamp := Stamp{Tick: tick, Hi: value.hi, Lo: value.lo, Node: q.node}
		s.mu.Unlock()
		return stamp, nil
	}
	s.mu.Unlock()
	return s.nextSlow()
}

// NextUint64 is meant for authors of formats that fit in 64 bits. It is Next with the
// stamp packed into one number: the tick shifted left by tickShift, the value by
// valueShift, and the node in the other bits below the tick. After an error it returns 0.
func (s *Sequencer) NextUint64(tickShift, valueShift uint8) (uint64, error) {
	stamp, err := s.Next()
	node := uint64(stamp.Node)
	belowValue := node & (1<<(valueShift&63) - 1)
	return uint64(stamp.Tick)<<(tickShift&63) | (node-belowValue)<<(s.valueBits&63) | stamp.Lo<<(valueShift&63) | belowValue, err
}

// countWithNoise returns the quiet path's next value, in a format that needs random bits.
func (s *Sequencer) countWithNoise(isNewTick bool) uint128 {
	c, sch, e := &s.counter, &s.scheme, &s.entropy
	n := sch.valueBytes
	if isNewTick {
		n += sch.seedBytes
	}
	var seed, tail uint128
	if n > 0 {
		e.enter(s.calls.period)
		if e.used.add(n); e.used.expected() <= directBytes {
			osrandom.Read(e.spare[noisePad:][:n])
			e.spareBytes = n
		} else if e.spareBytes < n {
			e.expand(e.spare[noisePad:])
			e.spareBytes = len(e.spare) - noisePad
		}
		seed, tail = loadNoise(e.spare[:], e.spareBytes-sch.valueBytes), loadNoise(e.spare[:], e.spareBytes)
		e.spareBytes -= n
	}
	if isNewTick {
		c.begin(sch, seed)
	} else {
		c.next(sch)
	}
	return c.last.add(tail.and(sch.tailMask))
}

// begin does restart, seed and next, for a tick that does not follow a full one. It
// has a shortcut for the usual starts, since a quiet generator calls it for every ID.
func (c *counter) begin(sch *scheme, random uint128) {
	if !sch.plainStart {
		c.restart(false)
		c.seed(sch, random)
		c.next(sch)
		return
	}
	// A seed that has a high word fills the value, so its unit is 1.
	seed := random.and(sch.seedMask)
	c.last = sch.unit.times(seed.lo).add(uint128{hi: seed.hi})
	c.room = roomFor(sch.counterMask.sub(seed)) - 1
}
