package monotonic

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"time"
)

// This file turns random bytes into the values of one tick: RFC 9562's three
// methods. It has no lock, clock or I/O.

const (
	fractionBits = 12 // method 3: the fraction of the millisecond
	sliceBits    = 14 // method 3: the counter within one fraction
	stepBits     = 32 // method 2
	plenty       = 1 << 62
	// maxReserve keeps a timestamp fresh through a large Fill.
	maxReserve = 1 << 16
)

type uint128 struct{ hi, lo uint64 }

// ones returns a value with its low n bits set.
func ones(n uint) uint128 { return uint128{lo: 1}.shiftLeft(n).sub(uint128{lo: 1}) }

func (a uint128) and(b uint128) uint128 { return uint128{a.hi & b.hi, a.lo & b.lo} }

func (a uint128) add(b uint128) uint128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, _ := bits.Add64(a.hi, b.hi, carry)
	return uint128{hi, lo}
}

func (a uint128) sub(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	hi, _ := bits.Sub64(a.hi, b.hi, borrow)
	return uint128{hi, lo}
}

func (a uint128) shiftLeft(n uint) uint128 {
	return uint128{a.hi<<n | a.lo>>(64-n) | a.lo<<(n-64), a.lo << n}
}

// A shape says how a value divides into a counter and fresh random bits.
type shape struct {
	method      Method
	start       Start
	resetsFull  bool // a tick after a full one starts at 0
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
	sh := shape{method: cmp.Or(o.Method, Counter), start: StartGuarded, resetsFull: f.Nodes > 0}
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
		sh.valueBytes = stepBits / 8
	}
	if sh.method != None {
		sh.unit = uint128{lo: 1}.shiftLeft(sh.tailBits)
	}
	return sh
}

// noisePad bytes stand before the random ones, so that a number of any width
// can be loaded as the 16 bytes that it ends.
const noisePad = 16

// loadNoise returns the big-endian number that ends with random byte end-1.
func loadNoise(noise []byte, end int) uint128 {
	b := noise[end : end+noisePad]
	return uint128{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])}
}

// A counter is the position within the tick in use.
type counter struct {
	last   uint128 // the last value, without its random tail
	room   uint64  // how many values are left
	seeded bool    // no value has been taken since the tick began
	begun  bool    // some tick has begun
}

// begin starts a new tick.
func (c *counter) begin(sh *shape, random uint128, afterFull bool) {
	seed := random.and(sh.seedMask)
	switch {
	case sh.start == StartCarried && c.begun:
		seed = c.last.add(sh.unit).and(sh.counterMask)
	case afterFull && sh.resetsFull, sh.method == Precision:
		seed = uint128{}
	}
	c.last, c.seeded, c.begun = seed.shiftLeft(sh.tailBits).sub(sh.unit), true, true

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
func (c *counter) position() uint64 { return 1<<(fractionBits+sliceBits) - c.room }

func (c *counter) setPosition(sh *shape, position uint64) {
	c.last = uint128{lo: position}.shiftLeft(sh.tailBits).sub(sh.unit)
	c.room = 1<<(fractionBits+sliceBits) - position
}

// catchUp returns method 3's next position: a random start in the clock's
// fraction, unless next is there already. into is negative for no fraction.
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

// reserve takes up to n consecutive values that differ only in their low word.
func (c *counter) reserve(sh *shape, n int) (first uint128, taken int) {
	first = c.last.add(sh.unit).and(sh.counterMask)
	more := min(uint64(n)-1, c.room-1, maxReserve-1, sh.counterMask.lo-first.lo)
	c.last = uint128{first.hi, first.lo + more}
	c.room -= more + 1
	return first, int(more + 1)
}

// write fills dst, for which there must be room, taking valueBytes of noise for
// each stamp.
func (c *counter) write(sh *shape, dst []Stamp, noise []byte, tick int64, node int) {
	value, unit, mask, width := c.last, sh.unit, sh.tailMask, sh.valueBytes
	switch {
	case sh.method == Random:
		if c.seeded {
			clear(noise[noisePad:][:width]) // the least step, so that the seed comes first
		}
		for i := range dst {
			step := uint64(binary.BigEndian.Uint32(noise[noisePad+i*width:])) + 1
			value = value.add(uint128{lo: step})
			dst[i] = Stamp{Tick: tick, Hi: value.hi, Lo: value.lo, Node: node}
		}
	case mask.hi == 0:
		end := width + 8
		for i := range dst {
			value = value.add(unit)
			tail := binary.BigEndian.Uint64(noise[end:end+8]) & mask.lo
			dst[i] = Stamp{Tick: tick, Hi: value.hi, Lo: value.lo | tail, Node: node}
			end += width
		}
	default:
		for i := range dst {
			value = value.add(unit)
			tail := loadNoise(noise, (i+1)*width).and(mask)
			dst[i] = Stamp{Tick: tick, Hi: value.hi | tail.hi, Lo: value.lo | tail.lo, Node: node}
		}
	}
	c.last, c.seeded = value, false
	c.room -= uint64(len(dst))
}

// advance moves on by taken values, the last of which a copy of c made.
func (c *counter) advance(sh *shape, to Stamp, taken uint64) {
	c.last = uint128{to.Hi &^ sh.tailMask.hi, to.Lo &^ sh.tailMask.lo}
	c.room -= taken
}
