// Package ksuid makes and reads KSUIDs.
//
//	| time 32 | payload 128 |
//
// The tick is a second, and the range is 2014-05-13 to 2150-06-19. The original library orders
// the IDs of a second at random. Here the payload is a 32-bit counter, which starts each tick
// at a random value with its top bit clear, and 96 fresh random bits, so the IDs keep the
// promise of order in package [monotonic]. A full counter borrows the next tick. If the clock
// goes back by up to 10 s, the generator keeps counting in the last tick that it used.
package ksuid

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/timescale"
)

const (
	name      = "ksuid"
	valueBits = 128
)

var scale = timescale.Must(time.Unix(1_400_000_000, 0), time.Second, 32)

// An ID is a KSUID. It works with == and as a map key, and a plain conversion
// turns it into any other [20]byte type. The zero ID means "not set".
type ID [20]byte

func (id *ID) pack(tick int64, hi, lo uint64) {
	binary.BigEndian.PutUint32(id[:4], uint32(tick))
	binary.BigEndian.PutUint64(id[4:12], hi)
	binary.BigEndian.PutUint64(id[12:], lo)
}

// FromBytes returns the ID with the given 20 bytes.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	return ID(b), nil
}

// MinAt returns the lowest ID of t's tick, as a bound for a query. A time outside
// the format's range counts as its first or last tick.
// It never returns the zero ID, which cannot be passed to a database.
func MinAt(t time.Time) (id ID) {
	id.pack(scale.Clamp(t), 0, 0)
	marshal.AvoidZero(id[:])
	return id
}

// MaxAt returns the highest ID of t's tick, clamped like [MinAt].
func MaxAt(t time.Time) (id ID) {
	id.pack(scale.Clamp(t), math.MaxUint64, math.MaxUint64)
	return id
}

// Time returns the ID's second, in UTC.
func (id ID) Time() time.Time { return scale.Time(int64(id.Timestamp())) }

// Timestamp returns the seconds since the KSUID epoch, Unix time 1400000000.
func (id ID) Timestamp() uint32 { return binary.BigEndian.Uint32(id[:]) }

// Payload returns the 128 bits after the time.
func (id ID) Payload() [16]byte { return [16]byte(id[4:]) }

// Next returns the ID just above id, as a bound for a query. It carries into the
// time, and the highest ID wraps to zero as in the original library.
func (id ID) Next() ID {
	for i := range slices.Backward(id[:]) {
		if id[i]++; id[i] != 0 {
			break
		}
	}
	return id
}

// Prev returns the ID just below id. The zero ID wraps to the highest.
func (id ID) Prev() ID {
	for i := range slices.Backward(id[:]) {
		if id[i]--; id[i] != math.MaxUint8 {
			break
		}
	}
	return id
}

// Bytes returns the ID's 20 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 20 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
