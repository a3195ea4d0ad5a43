// Package oracle describes the ID formats to the conformance suite: where the
// fields are and what each spec demands. It learns that from the vector files
// and not from the formats' packages, because the suite judges those too.
package oracle

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"time"
	"unicode/utf8"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/timescale"
)

// A Format is the layout and the rules of one kind of ID. IDs are big-endian bytes.
type Format struct {
	Name    string // as a spec writes it
	Source  string // the document that defines it
	Vectors string // its file in vectors/v1

	Size     int    // in bytes
	Bits     int    // how many of the low bits are used
	Version  byte   // of a UUID, else 0
	Alphabet string // of the canonical text's digits
	Prefix   string // of a TypeID's text
	Prefixed bool   // the text may start with a prefix
	AnyCase  bool   // readers must take either letter case
	Decimal  bool   // the text has no fixed width
	IsText   bool   // there is no binary form, so each byte is a character's place in Alphabet

	Scale timescale.Scale // the zero Scale if there is no time

	// Sequence masks the counter within the last 8 bytes, where the format fixes it.
	Sequence uint64
	// HasNode means that a node, not chance, keeps generators apart.
	HasNode bool
	// Wraps means that the spec makes the counter wrap within a tick.
	Wraps bool
	// MustNotWrap means that the spec forbids a counter to wrap.
	MustNotWrap bool
	// AddsOne means that the spec makes the random bits rise by one within a tick.
	AddsOne bool
	// RandomBits is how many of the lowest bits are random under every method.
	RandomBits int

	codec codec
}

// Parse writes the bytes that text spells to dst, which has Size bytes. It does
// not look at a UUID's version.
func (f *Format) Parse(dst []byte, text string) error {
	return invalid.Rename(f.Name, f.codec.parse(dst, text))
}

// Read is Parse for a generator's output, so it also demands the UUID's version.
func (f *Format) Read(dst []byte, text string) error {
	if err := f.codec.parse(dst, text); err != nil {
		return invalid.Rename(f.Name, err)
	}
	switch {
	case f.Version == 0:
	case dst[8]>>6 != 0b10:
		return invalid.Text(f.Name, text, fmt.Sprintf("the variant bits are %02b, want 10", dst[8]>>6))
	case dst[6]>>4 != f.Version:
		return invalid.Text(f.Name, text, fmt.Sprintf("the version is %d, want %d", dst[6]>>4, f.Version))
	}
	return nil
}

// Text returns the canonical text of id.
func (f *Format) Text(id []byte) string { return f.codec.text(id) }

// Binary returns id as libraries hold it, which for a NanoID is its text.
func (f *Format) Binary(id []byte) []byte {
	if f.IsText {
		return []byte(f.Text(id))
	}
	return id
}

// Timed reports whether the IDs hold a time.
func (f *Format) Timed() bool { return f.Scale.Bits() > 0 }

// Tick returns id's tick, which is 0 if the format holds no time.
func (f *Format) Tick(id []byte) int64 {
	width := f.Scale.Bits()
	if width == 0 {
		return 0
	}
	if f.Gregorian() {
		return f.gregorianTick(id)
	}
	return int64(binary.BigEndian.Uint64(id) >> (uint(64-(8*f.Size-f.Bits)-width) % 64))
}

// Time returns the start of id's tick.
func (f *Format) Time(id []byte) time.Time { return f.Scale.Time(f.Tick(id)) }

// TickAt returns the tick that holds t, which may be outside the format's range.
func (f *Format) TickAt(t time.Time) int64 {
	tick, _ := f.Scale.Locate(t)
	return tick
}

// Random returns a valid ID with all its free bits drawn from rng.
func (f *Format) Random(rng *rand.Rand) []byte {
	id := make([]byte, f.Size)
	for i := range id {
		if id[i] = byte(rng.Uint32()); f.IsText {
			id[i] = byte(rng.IntN(utf8.RuneCountInString(f.Alphabet)))
		}
	}
	version := f.Version
	if f.isAnyUUID() {
		version = 1 + id[6]>>5 // a library may refuse a version that the RFC does not define
	}
	if version != 0 {
		id[6], id[8] = version<<4|id[6]&0x0f, 0x80|id[8]&0x3f
	}
	if f.HasNode || f.Decimal {
		// Many libraries stop at a signed 64-bit integer.
		binary.BigEndian.PutUint64(id, binary.BigEndian.Uint64(id)>>(64-min(f.Bits, 63)))
	}
	// The fields, or the text, may hold less than the bytes do.
	for f.Parse(make([]byte, f.Size), f.Text(id)) != nil && id[0] != 0 {
		id[0] /= 2
	}
	_ = f.Parse(id, f.Text(id)) // a text in pieces drops what its digits cannot hold
	return id
}

// Full reports whether id has the last value of a counter that the format fixes.
func (f *Format) Full(id []byte) bool {
	return f.Sequence != 0 && low64(id)&f.Sequence == f.Sequence
}

// Wrapped reports whether b, made just after a in the same tick, shows a counter
// going from its highest value to its lowest.
func (f *Format) Wrapped(a, b []byte) bool {
	if f.Sequence != 0 {
		return f.Full(a) && low64(b) == low64(a)&^f.Sequence
	}
	if f.Gregorian() || f.Unknown() {
		return false
	}
	// Wherever the counter is, ones turn to zeros from the first bit that differs.
	const leastCounter = 12
	x, y := f.Payload(a), f.Payload(b)
	same := x.xor(y).leadingZeros()
	if same > f.PayloadBits()-leastCounter {
		return false
	}
	return x.shiftLeft(same).top(leastCounter) == 1<<leastCounter-1 && y.shiftLeft(same).top(leastCounter) == 0
}

// Excuses reports whether the spec's wrapping counter explains why b, made some
// time after a in the same tick, is lower.
func (f *Format) Excuses(a, b []byte) bool {
	return f.Wraps && f.Tick(a) == f.Tick(b) && low64(a)&f.Sequence > low64(b)&f.Sequence+f.Sequence/2
}

func low64(id []byte) uint64 { return binary.BigEndian.Uint64(id[len(id)-8:]) }

// Collisions returns how many duplicates chance alone gives among n IDs. Only a
// short NanoID has any to speak of.
func (f *Format) Collisions(n int) float64 {
	if !f.IsText {
		return 0
	}
	return float64(n) * float64(n) / 2 / math.Pow(float64(utf8.RuneCountInString(f.Alphabet)), float64(f.Size))
}

// nodeBits returns the width of the node, and how many of its bits are below the sequence.
func (f *Format) nodeBits() (width, below int) {
	return f.Bits - f.Scale.Bits() - bits.OnesCount64(f.Sequence), bits.TrailingZeros64(f.Sequence)
}

// Nodes returns how many nodes the layout has, or 0 if it has none.
func (f *Format) Nodes() int64 {
	if width, _ := f.nodeBits(); f.HasNode && width > 0 {
		return 1 << width
	}
	return 0
}

// Node returns the bits of id that are neither time nor sequence. The layout must have nodes.
func (f *Format) Node(id []byte) int64 {
	_, below := f.nodeBits()
	low := low64(id) & (1<<(f.Bits-f.Scale.Bits()) - 1)
	return int64(low>>(below+bits.OnesCount64(f.Sequence))<<below | low&(1<<below-1))
}
