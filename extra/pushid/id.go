// Package pushid makes and reads Firebase push IDs.
//
//	| time 48 | random 72 |
//
// The tick is a millisecond, and the range is 1970 to the year 10889. Each ID of a tick is
// above the last by a random step of up to 2^32. Firebase's clients add one, which lets an ID
// give away the next; the method [monotonic.Counter] does as they do. Those clients also let
// the random field wrap, and follow a clock that goes back. A generator here borrows the next
// tick in the first case, and keeps counting in its last tick in the second. Package
// [monotonic] states the promise of order.
//
// The text begins with "-" until 2109, and sorts by time only under a case-sensitive
// comparison.
package pushid

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/timescale"
)

const (
	name      = "pushid"
	valueBits = 72
)

var scale = timescale.Must(time.Unix(0, 0), time.Millisecond, 48)

// An ID is a push ID's 120 bits; Firebase itself defines only the text. It works
// with == and as a map key. The zero ID means "not set".
type ID [15]byte

func (id *ID) pack(tick int64, hi, lo uint64) {
	binary.BigEndian.PutUint64(id[:8], uint64(tick)<<16|hi<<8)
	binary.BigEndian.PutUint64(id[7:], lo)
}

// FromBytes returns the ID with the given 15 bytes.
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
	id.pack(scale.Clamp(t), 1<<(valueBits-64)-1, math.MaxUint64)
	return id
}

// Time returns the ID's millisecond, in UTC.
func (id ID) Time() time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id[:]) >> 16)).UTC()
}

// Random returns the 72 bits after the time.
func (id ID) Random() [9]byte { return [9]byte(id[6:]) }

// Bytes returns the ID's 15 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 15 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
