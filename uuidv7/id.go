// Package uuidv7 makes and reads version 7 UUIDs (RFC 9562).
//
//	| unix_ts_ms 48 | version 4 | rand_a 12 | variant 2 | rand_b 62 |
//
// The tick is a millisecond, and the range is 1970 to the year 10889. By default the 74 free
// bits are a 26-bit counter, which starts each tick at a random value with its top bit clear,
// and 48 fresh random bits: the RFC's method 1. A full counter borrows the next tick. If the
// clock goes back by up to 10 s, the generator keeps counting in the last tick that it used.
// [Options] offers the other methods and policies, and package [monotonic] states the promise
// of order.
//
// A UUIDv7 shows when it was made and is not a secret.
package uuidv7

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/onestore"
	"github.com/idkit/idkit/internal/format/timescale"
)

const (
	name      = "uuidv7"
	version   = 7
	valueBits = 74
	randBMask = 1<<62 - 1
)

var scale = timescale.Must(time.Unix(0, 0), time.Millisecond, 48)

// An ID is a version 7 UUID. It works with == and as a map key, and a plain
// conversion turns it into any other [16]byte type. The zero ID is the Nil UUID.
type ID [16]byte

// pack spreads a 74-bit value around the version and variant.
func (id *ID) pack(tick int64, hi, lo uint64) {
	onestore.Put((*[16]byte)(id), uint64(tick)<<16|version<<12|hi<<2|lo>>62, 1<<63|lo&randBMask)
}

// FromBytes returns the ID with the given 16 bytes. Like [Parse], it takes only
// version 7, Nil and Max.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	id := ID(b)
	if !marshal.HasUUIDVersion((*[16]byte)(&id), version) {
		return ID{}, marshal.UUIDVersionError(name, id.String(), id, version)
	}
	return id, nil
}

// MinAt returns the lowest ID of t's tick, as a bound for a query. A time outside
// the format's range counts as its first or last tick.
func MinAt(t time.Time) (id ID) {
	id.pack(scale.Clamp(t), 0, 0)
	return id
}

// MaxAt returns the highest ID of t's tick, clamped like [MinAt].
func MaxAt(t time.Time) (id ID) {
	id.pack(scale.Clamp(t), 1<<(valueBits-64)-1, math.MaxUint64)
	return id
}

// Time returns the ID's millisecond, in UTC.
func (id ID) Time() time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id[:]) >> 16)).UTC()
}

// RandA returns the 12 bits between the version and the variant. Only the maker
// of an ID knows whether they are a counter, a fraction of time or random.
func (id ID) RandA() uint16 { return binary.BigEndian.Uint16(id[6:]) & 0xfff }

// RandB returns the 62 bits after the variant.
func (id ID) RandB() uint64 { return binary.BigEndian.Uint64(id[8:]) & randBMask }

// Bytes returns the ID's 16 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 16 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
