package monotonic

import "encoding/binary"

// A series is some successive values of one tick, under any method. Value i is
// first + i*unit + (the i'th number in noise & mask).
type series struct {
	tick        int64
	node        int
	first, unit uint128
	mask        uint128
	width       int // the bytes that each number takes in noise
	noise       []byte
}

// noisePad bytes stand before the random ones, so that a number of any width
// can be loaded as the 16 bytes that it ends.
const noisePad = 16

// loadNoise returns the big-endian number that ends with random byte end-1.
func loadNoise(noise []byte, end int) uint128 {
	b := (*[noisePad]byte)(noise[end:])
	return uint128{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

func (v *series) at(i int) uint128 {
	return v.first.add(v.unit.times(uint64(i))).add(loadNoise(v.noise, (i+1)*v.width).and(v.mask))
}

// write fills dst with the first values.
func (v *series) write(dst []Stamp) {
	for i := range dst {
		value := v.at(i)
		dst[i] = Stamp{Tick: v.tick, Hi: value.hi, Lo: value.lo, Node: v.node}
	}
}
