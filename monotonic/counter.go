package monotonic

import (
	"cmp"
	"crypto/aes"
	"time"
)

// This file turns random bytes into the values of one tick, by RFC 9562's three methods. A
// value is the part of an ID that orders it within its tick: a counter, and then any fresh
// random bits, which are called the tail. Noise is the random bytes from which values are
// made. The file has no lock, clock or I/O.

const (
	fractionBits = 12 // method 3: the fraction of the millisecond
	sliceBits    = 14 // method 3: the counter within one fraction
	positions    = 1 << (fractionBits + sliceBits)
	stepBits     = 32      // method 2
	plenty       = 1 << 62 // the number of values left in a counter that cannot fill
	skipShift    = 16      // a skip takes at most 2^-16 of the values that are left

	// One reading of the clock serves at most maxBatch values with random bits, or
	// maxConsecutive without, so that timestamps stay fresh through a large Fill.
	maxBatch       = 512
	maxConsecutive = 1 << 16

	// A run holds more values with random bits than a batch, because callers on other
	// cores wait while the next is prepared.
	maxRun = 2048
)

// A scheme says how a value divides into a counter and fresh random bits.
type scheme struct {
	method      Method
	start       Start
	scarce      bool // the format has nodes, so its counter is short
	consecutive bool // each value is the last plus one, and has no random bits
	skips       bool // there are too few fresh random bits to keep copies of a snapshot apart; see skip
	headroom    uint // a random start leaves the top 2^-headroom of the counter's low word free
	counterBits uint
	tailBits    uint
	stepBits    uint    // under Random, the width of the number that is added to each value
	counterMask uint128 // before the shift by tailBits
	valueMask   uint128
	seedMask    uint128
	tailMask    uint128
	noiseMask   uint128 // of each value's random bits: the tail's or the step's
	highest     uint128 // of the counter, less the largest random step
	unit        uint128 // the counter's lowest bit, in place
	seedBytes   int     // the random bytes that start a tick
	valueBytes  int     // the random bytes that each value takes
}

func newScheme(f *Format, o *Options) scheme {
	sch := scheme{method: f.method(o), start: StartGuarded, scarce: f.Nodes > 0, headroom: 64}
	switch sch.method {
	case Counter:
		sch.counterBits, sch.start = uint(cmp.Or(o.CounterBits, f.CounterBits, f.Bits)), cmp.Or(f.Start, StartGuarded)
		// Spreading gives up as much as half of a tick's values, which under OverflowFail would
		// make calls fail.
		if sch.start == StartSpread && (o.NoSpread || cmp.Or(o.Overflow, f.Overflow) == OverflowFail) {
			sch.start = StartZero
		}
	case Random:
		sch.counterBits, sch.stepBits = uint(f.Bits), stepBits
		if f.Start == StartRandom {
			sch.start, sch.headroom = StartRandom, 8
		}
	case Precision:
		sch.counterBits = fractionBits + sliceBits
	case None:
		sch.start = StartZero
	}
	seedBits := sch.counterBits
	switch {
	case sch.method == Precision:
		seedBits = sliceBits - 1
	case sch.start == StartGuarded, sch.start == StartSpread:
		seedBits--
	case sch.start == StartZero:
		seedBits = 0
	case sch.start == StartRandom && sch.scarce:
		sch.headroom = 3 // or even a modest rate would often fill the tick
	}
	sch.tailBits = uint(f.Bits) - sch.counterBits
	sch.consecutive = sch.method == Counter && sch.tailBits == 0
	sch.valueMask = ones(uint(f.Bits))
	sch.counterMask, sch.seedMask, sch.tailMask = ones(sch.counterBits), ones(seedBits), ones(sch.tailBits)
	sch.noiseMask, sch.highest = ones(sch.tailBits+sch.stepBits), sch.counterMask.sub(ones(sch.stepBits))
	sch.valueBytes = int(sch.tailBits+sch.stepBits+7) / 8
	if sch.start != StartSpread {
		sch.seedBytes = int(seedBits+7) / 8
	}
	sch.skips = (sch.consecutive || sch.method == Random) && !sch.scarce && sch.start != StartCarried && 8*sch.seedBytes > skipShift
	if sch.method != None {
		sch.unit = uint128{lo: 1}.shiftLeft(sch.tailBits)
	}
	return sch
}

// startFrom turns random bits into the counter's first value in a tick.
func (sch *scheme) startFrom(random uint128) uint128 {
	seed := random.and(sch.seedMask)
	if seed.hi == sch.seedMask.hi {
		seed.lo -= seed.lo >> sch.headroom
	}
	return seed
}

// scatter returns the bits from which a tick's counter starts under StartSpread. They need
// only be evenly spread, not unpredictable, so they are a hash of the tick and the node.
func scatter(tick int64, node int) uint64 {
	const golden = 0x9e3779b97f4a7c15
	x := (uint64(tick) + uint64(node)<<32) * golden
	return (x ^ x>>32) * golden >> 32
}

// newNoise returns a buffer for the random bytes of n values.
func (sch *scheme) newNoise(n int) []byte {
	width := sch.valueBytes
	if sch.method == Precision {
		width += sch.seedBytes
	}
	return make([]byte, noisePad+sch.seedBytes+n*width+aes.BlockSize)
}

// A counter is the position within the tick in use.
type counter struct {
	last      uint128 // the last value, without its random tail
	room      uint64  // how many values are left
	unseeded  bool    // the tick is new, and last belongs to the one before
	afterFull bool    // the tick before ran out of values
	outdated  bool    // the clock has moved to another tick since the last value
	begun     bool    // some tick has been seeded
}

// restart begins a new tick. Seeding is a separate step, because reading its random
// bytes may fail.
func (c *counter) restart(afterFull bool) {
	c.unseeded, c.afterFull, c.room = true, afterFull, 1
}

// seed chooses where the new tick starts.
func (c *counter) seed(sch *scheme, random uint128) {
	seed := sch.startFrom(random)
	switch {
	case sch.start == StartCarried && c.begun:
		seed = c.last.add(sch.unit).and(sch.counterMask)
	case c.afterFull && sch.scarce, sch.method == Precision:
		seed = uint128{}
	}
	c.last = seed.shiftLeft(sch.tailBits).sub(sch.unit)
	c.unseeded, c.begun = false, true

	switch {
	case sch.start == StartCarried:
		c.room = sch.counterMask.lo + 1
	case sch.method == None:
		c.room = plenty
	default:
		c.room = sch.roomFrom(seed)
	}
}

// skip moves a counter that has no tail ahead by a random amount. It is for a tick that
// stays in use while the clock passes through others, as after a rollback. Without
// it, two copies of a snapshotted machine would count through the same values until
// their clocks had caught up.
func (c *counter) skip(sch *scheme, random uint128) {
	next := c.last.add(sch.unit)
	jump := random.and(ones(uint(max(sch.highest.sub(next).bitLen()-1-skipShift, 0))))
	c.last, c.room = c.last.add(jump), sch.roomFrom(next.add(jump))
}

// next adds one to the counter. There must be room.
func (c *counter) next(sch *scheme) {
	c.last = c.last.add(sch.unit).and(sch.valueMask)
	c.room--
}

// position returns method 3's fraction and counter for the next value, as one number.
func (c *counter) position() uint64 { return positions - c.room }

func (c *counter) setPosition(sch *scheme, position uint64) {
	c.last = uint128{lo: position}.shiftLeft(sch.tailBits).sub(sch.unit)
	c.room = positions - position
}

// catchUp returns method 3's next position. That is next itself if next has reached the
// clock's fraction of the millisecond, and otherwise a random start in that fraction. into is
// how far the clock is into the tick, or negative if the clock is in another tick.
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

// fit returns how many of n values one series can hold, given random bytes for capacity
// values. Consecutive values need no random bytes, but those of one series must differ only in
// their low word, and must not wrap.
func (c *counter) fit(sch *scheme, n, capacity int) int {
	more := min(uint64(n)-1, c.room-1)
	if sch.consecutive {
		return int(min(more, maxConsecutive-1, sch.counterMask.lo-(c.last.lo+1)&sch.counterMask.lo) + 1)
	}
	return int(min(more, uint64(capacity-1)) + 1)
}

// describe sets v to the next values, which take valueBytes of noise each. It
// does not move the counter.
func (c *counter) describe(v *series, sch *scheme, noise []byte) {
	v.first, v.unit, v.mask = c.last.add(sch.unit), sch.unit, sch.noiseMask
	v.width, v.noise, v.cumulative = sch.valueBytes, noise, sch.method == Random
	if sch.consecutive {
		v.first = v.first.and(sch.counterMask)
	}
}

// advance moves the counter past n values, up to last.
func (c *counter) advance(sch *scheme, last uint128, n int) {
	c.last = uint128{last.hi &^ sch.tailMask.hi, last.lo &^ sch.tailMask.lo}
	c.room -= uint64(n)
}
