package monotonic

import "encoding/binary"

// A series is some successive values of one tick, under any method. Value i is
// first + i*unit + (the i'th number in noise & mask). If the series is cumulative, the
// earlier numbers are added too.
type series struct {
	tick        int64
	node        int
	first, unit uint128
	mask        uint128
	width       int // the bytes that each number takes in noise
	noise       []byte
	cumulative  bool
}

// noisePad is the number of unused bytes before the random ones in a buffer. It lets a number
// of any width be read with one load of 16 bytes, which ends where the number does.
const noisePad = 16

// loadNoise returns the big-endian number that ends with random byte end-1.
func loadNoise(noise []byte, end int) uint128 {
	b := (*[noisePad]byte)(noise[end : end+noisePad])
	return uint128{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

func (v *series) at(i int) uint128 {
	value := v.first.add(v.unit.times(uint64(i))).add(loadNoise(v.noise, (i+1)*v.width).and(v.mask))
	if v.cumulative {
		var sum uint64
		for earlier := v.noise[noisePad:][:i*stepBits/8]; len(earlier) >= stepBits/8; earlier = earlier[stepBits/8:] {
			sum += uint64(binary.BigEndian.Uint32(earlier))
		}
		value = value.add(uint128{lo: sum})
	}
	return value
}

// write fills dst with the first values.
func (v *series) write(dst []Stamp) {
	next := v.first
	for i := range dst {
		value := next.add(loadNoise(v.noise, (i+1)*v.width).and(v.mask))
		dst[i] = Stamp{Tick: v.tick, Hi: value.hi, Lo: value.lo, Node: v.node}
		if v.cumulative {
			next = value
		}
		next = next.add(v.unit)
	}
}

// publish fills dst, the values of a run, with the first values of v. A caller that was
// interrupted in the run's previous opening may still be loading a value, and will then
// discard it. The race detector cannot know that, so it is kept from seeing these stores,
// which would cost too much if they were atomic.
//
//go:norace
func (v *series) publish(dst []uint128) {
	// One loop for both kinds would run out of registers, and add over a nanosecond to each ID.
	next, noise, end := v.first, v.noise, 0
	if v.cumulative {
		for i := range dst {
			end += stepBits / 8
			dst[i] = next.add(uint128{lo: uint64(uint32(loadNoise(noise, end).lo))})
			next = dst[i].add(v.unit)
		}
		return
	}
	for i := range dst {
		end += v.width
		dst[i] = next.add(loadNoise(noise, end).and(v.mask))
		next = next.add(v.unit)
	}
}
