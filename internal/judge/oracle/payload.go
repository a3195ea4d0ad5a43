package oracle

import (
	"encoding/binary"
	"math/bits"
)

// A Payload is an ID's bits without its time, version and variant, moved to the
// top of 128 bits. It reads as a fraction of its range.
type Payload struct{ hi, lo uint64 }

// PayloadBits returns the width of a payload.
func (f *Format) PayloadBits() int {
	if f.Version != 0 {
		return f.Bits - f.Scale.Bits() - 6
	}
	return f.Bits - f.Scale.Bits()
}

// Payload returns id's payload. The format must have a binary form.
func (f *Format) Payload(id []byte) Payload {
	var last [16]byte
	copy(last[max(16-len(id), 0):], id[max(len(id)-16, 0):])
	p := Payload{binary.BigEndian.Uint64(last[:]), binary.BigEndian.Uint64(last[8:])}
	if f.Version != 0 {
		hi := p.hi>>16<<12 | p.hi&0xfff
		p = Payload{hi >> 2, hi<<62 | p.lo&(1<<62-1)}
	}
	return p.shiftLeft(128 - f.PayloadBits())
}

// Bit returns the bit at index i from the top.
func (p Payload) Bit(i int) int { return int(p.shiftLeft(i).top(1)) }

// Sub returns p - q, modulo the range.
func (p Payload) Sub(q Payload) Payload {
	lo, borrow := bits.Sub64(p.lo, q.lo, 0)
	return Payload{p.hi - q.hi - borrow, lo}
}

// Fraction returns p as a share of the range.
func (p Payload) Fraction() float64 { return float64(p.hi)*0x1p-64 + float64(p.lo)*0x1p-128 }

func (p Payload) less(q Payload) bool { return p.hi < q.hi || p.hi == q.hi && p.lo < q.lo }

// top returns the highest n bits, for n up to 64.
func (p Payload) top(n int) uint64 { return p.hi >> (64 - n) }

func (p Payload) xor(q Payload) Payload { return Payload{p.hi ^ q.hi, p.lo ^ q.lo} }

func (p Payload) shiftLeft(n int) Payload {
	if n >= 64 {
		return Payload{p.lo << (n - 64), 0}
	}
	return Payload{p.hi<<n | p.lo>>(64-n), p.lo << n}
}

func (p Payload) leadingZeros() int {
	if p.hi == 0 {
		return 64 + bits.LeadingZeros64(p.lo)
	}
	return bits.LeadingZeros64(p.hi)
}

// SharedBits returns how many bits at the top are the same in p and q.
func (p Payload) SharedBits(q Payload) int { return p.xor(q).leadingZeros() }

// After returns p without its top n bits.
func (p Payload) After(n int) Payload { return p.shiftLeft(n) }
