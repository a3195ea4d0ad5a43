// Package scru128 makes and reads SCRU128 IDs.
//
//	| time 48 | counter_hi 24 | counter_lo 24 | entropy 32 |
//
// The tick is a millisecond, and the range is 1970 to the year 10889. The two
// counters act as one of 48 bits, which starts at random and adds one for each ID of
// a tick. The entropy is new in every ID. Package [monotonic] states the promise of
// order.
//
// A generator departs from the spec by drawing counter_hi in every tick, so that two copies of
// a snapshotted machine have all 80 random bits to keep them apart. The spec keeps counter_hi
// for a second, since fewer draws make a collision between busy generators rarer.
//
// The spec reserves the first and the last tick for dummy values. They are not
// refused, but only a clock or a backfill set to exactly those times gives them.
package scru128

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/timescale"
)

const (
	name        = "scru128"
	counterBits = 48
	valueBits   = counterBits + 32
)

var scale = timescale.Must(time.Unix(0, 0), time.Millisecond, 48)

// An ID is a SCRU128 ID as a big-endian number. It works with == and as a map key.
// The zero ID means "not set".
type ID [16]byte

func compose(tick int64, hi, lo uint64) (id ID) {
	binary.BigEndian.PutUint64(id[:8], uint64(tick)<<16|hi)
	binary.BigEndian.PutUint64(id[8:], lo)
	return id
}

// FromBytes returns the ID with the given 16 bytes.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	return ID(b), nil
}

// MinAt returns the lowest ID of t's tick, as a bound for a query. A time outside
// the format's range counts as its first or last tick.
// It never returns the zero ID, which cannot be passed to a database.
func MinAt(t time.Time) ID {
	id := compose(scale.Clamp(t), 0, 0)
	marshal.AvoidZero(id[:])
	return id
}

// MaxAt returns the highest ID of t's tick, clamped like [MinAt].
func MaxAt(t time.Time) ID { return compose(scale.Clamp(t), math.MaxUint16, math.MaxUint64) }

// Time returns the ID's millisecond, in UTC.
func (id ID) Time() time.Time { return scale.Time(int64(binary.BigEndian.Uint64(id[:]) >> 16)) }

// Bytes returns the ID's 16 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 16 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
