package monotonic

import (
	"cmp"
	"encoding/binary"
	"time"
)

// This file turns random bytes into the values of one tick: RFC 9562's three
// methods. It has no lock, clock or I/O.

const (
	fractionBits = 12 // method 3: the fraction of the millisecond
	sliceBits    = 14 // method 3: the counter within one fraction
	positions    = 1 << (fractionBits + sliceBits)
	stepBits     = 32 // method 2
	plenty       = 1 << 62

	// One reading of the clock serves at most maxBatch values with random bits, or
	// maxReserve without, so that timestamps stay fresh through a large Fill.
	maxBatch   = 512
	maxReserve = 1 << 16
)

// A shape says how a value divides into a counter and fresh random bits.
type shape struct {
	method      Method
	start       Start
	scarce      bool // the counter is a node's short sequence
	consecutive bool // each value is the last plus one, and has no random bits
	counterBits uint
	tailBits    uint
	counterMask uint128 // before the shift by tailBits
	seedMask    uint128
	tailMask    uint128
	unit        uint128 // the counter's lowest bit, in place
	seedBytes   int     // the random bytes that start a tick
	valueBytes  int     // the random bytes that each value takes
}

func newShape(f *Format, o *Options) shape {
	sh := shape{method: cmp.Or(o.Method, Counter), start: StartGuarded, scarce: f.Nodes > 0}
	switch sh.method {
	case Counter:
		sh.counterBits = uint(cmp.Or(o.CounterBits, f.CounterBits, f.Bits))
		if !o.Spread {
			sh.start = cmp.Or(f.Start, StartGuarded)
		}
	case Random:
		sh.counterBits = uint(f.Bits)
	case Precision:
		sh.counterBits = fractionBits + sliceBits
	case None:
		sh.start = StartZero
	}
	seedBits := sh.counterBits
	switch {
	case sh.method == Precision:
		seedBits = sliceBits - 1
	case sh.start == StartGuarded:
		seedBits--
	case sh.start == StartZero:
		seedBits = 0
	}
	sh.tailBits = uint(f.Bits) - sh.counterBits
	sh.consecutive = sh.method == Counter && sh.tailBits == 0
	sh.counterMask, sh.seedMask, sh.tailMask = ones(sh.counterBits), ones(seedBits), ones(sh.tailBits)
	sh.seedBytes, sh.valueBytes = int(seedBits+7)/8, int(sh.tailBits+7)/8
	if sh.method == Random {
		sh.valueBytes = 8 // a step, which a running sum replaces
	}
	if sh.method != None {
		sh.unit = uint128{lo: 1}.shiftLeft(sh.tailBits)
	}
	return sh
}

// newNoise returns a buffer for the random bytes of the largest batch.
func (sh *shape) newNoise() []byte {
	width := sh.valueBytes
	if sh.method == Precision {
		width += sh.seedBytes
	}
	return make([]byte, noisePad+sh.seedBytes+maxBatch*width)
}

// A counter is the position within the tick in use.
type counter struct {
	last      uint128 // the last value, without its random tail
	room      uint64  // how many values are left
	unseeded  bool    // the tick is new, and last belongs to the one before
	afterFull bool    // the tick before ran out of values
	atSeed    bool    // no value has been taken since the seed
	begun     bool    // some tick has been seeded
}

// restart begins a new tick. Seeding is a step of its own, as it may fail.
func (c *counter) restart(afterFull bool) {
	c.unseeded, c.afterFull, c.room = true, afterFull, 1
}

// seed chooses where the new tick starts.
func (c *counter) seed(sh *shape, random uint128) {
	seed := random.and(sh.seedMask)
	switch {
	case sh.start == StartCarried && c.begun:
		seed = c.last.add(sh.unit).and(sh.counterMask)
	case c.afterFull && sh.scarce, sh.method == Precision:
		seed = uint128{}
	case sh.start == StartRandom && sh.scarce:
		seed.lo -= seed.lo >> 3 // or even a modest rate would often wait for a tick
	}
	c.last = seed.shiftLeft(sh.tailBits).sub(sh.unit)
	c.unseeded, c.atSeed, c.begun = false, true, true

	switch left := sh.counterMask.sub(seed); {
	case sh.method == Random:
		// Even the largest steps use up only the half that the guard bit leaves.
		c.room = 1 << min(sh.counterBits-1-stepBits, 62)
	case sh.start == StartCarried:
		c.room = sh.counterMask.lo + 1
	case sh.method == None, left.hi != 0, left.lo >= plenty:
		c.room = plenty
	default:
		c.room = left.lo + 1
	}
}

// position returns method 3's fraction and counter for the next value.
func (c *counter) position() uint64 { return positions - c.room }

func (c *counter) setPosition(sh *shape, position uint64) {
	c.last = uint128{lo: position}.shiftLeft(sh.tailBits).sub(sh.unit)
	c.room = positions - position
}

// catchUp returns method 3's next position: a random start in the clock's
// fraction, unless next is there already. into is how far the clock is into the
// tick, or negative if it is in another.
func catchUp(next uint64, into time.Duration, random uint64) uint64 {
	if into < 0 {
		return next
	}
	floor := uint64(into) << fractionBits / uint64(time.Millisecond) << sliceBits
	if next > floor {
		return next
	}
	return floor | random&(1<<(sliceBits-1)-1)
}

// fit returns how many of n values one series can hold. Consecutive ones differ
// only in their low word, and do not wrap.
func (c *counter) fit(sh *shape, n int) int {
	more := min(uint64(n)-1, c.room-1)
	if sh.consecutive {
		return int(min(more, maxReserve-1, sh.counterMask.lo-(c.last.lo+1)&sh.counterMask.lo) + 1)
	}
	return int(min(more, maxBatch-1) + 1)
}

// describe sets v to the next n values, which take valueBytes of noise each. It
// does not move the counter.
func (c *counter) describe(v *series, sh *shape, n int, noise []byte) {
	v.first, v.unit, v.mask = c.last.add(sh.unit), sh.unit, sh.tailMask
	v.width, v.noise = sh.valueBytes, noise
	switch {
	case sh.consecutive:
		v.first = v.first.and(sh.counterMask)
	case sh.method == Random:
		// Each step is the unit and up to 2^32-1 more, but the seed itself comes first.
		v.mask = ones(64)
		var sum uint64
		for i := range n {
			word := noise[noisePad+8*i:][:8]
			if i > 0 || !c.atSeed {
				sum += uint64(binary.BigEndian.Uint32(word))
			}
			binary.BigEndian.PutUint64(word, sum)
		}
	}
}

// advance moves the counter past n values, up to last.
func (c *counter) advance(sh *shape, last uint128, n int) {
	c.last, c.atSeed = uint128{last.hi &^ sh.tailMask.hi, last.lo &^ sh.tailMask.lo}, false
	c.room -= uint64(n)
}
