// Package ulid makes and reads ULIDs.
//
//	| time 48 | random 80 |
//
// The tick is a millisecond, and the range is 1970 to the year 10889. Each ID of a tick is
// above the last by a random step of up to 2^32. That departs from the ULID spec, whose step
// of one lets an ID give away the next; the method [monotonic.Counter] follows the spec. If
// the clock goes back by up to 10 s, the generator keeps counting in the last tick that it
// used. Package [monotonic] states the promise of order.
package ulid

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/onestore"
	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/uuidv7"
)

const (
	name      = "ulid"
	valueBits = 80
)

var scale = timescale.Must(time.Unix(0, 0), time.Millisecond, 48)

// An ID is a ULID. It works with == and as a map key, and a plain conversion
// turns it into any other [16]byte type. The zero ID means "not set".
type ID [16]byte

func (id *ID) pack(tick int64, hi, lo uint64) {
	onestore.Put((*[16]byte)(id), uint64(tick)<<16|hi, lo)
}

// FromBytes returns the ID with the given 16 bytes.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	return ID(b), nil
}

// FromUUID returns the ULID with the same bits as a UUID. Its time is right only
// if the UUID is of version 7.
func FromUUID(uuid [16]byte) ID { return uuid }

// UUID returns the same bits as a UUID, and [FromUUID] undoes it. Only one ULID in
// 64 happens to be a valid UUIDv7. database/sql takes no array, so write to a uuid
// column through idkit.UUID.
func (id ID) UUID() [16]byte { return id }

// LossyUUIDv7 returns a valid UUIDv7 with the same time, by overwriting 6 random
// bits with the version and variant. It cannot be undone, and two ULIDs of one
// tick may change places or, if they differ only in those bits, become equal.
func (id ID) LossyUUIDv7() uuidv7.ID {
	id[6] = id[6]&0x0f | 0x70
	id[8] = id[8]&0x3f | 0x80
	return uuidv7.ID(id)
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

// Random returns the 80 bits after the time.
func (id ID) Random() [10]byte { return [10]byte(id[6:]) }

// Bytes returns the ID's 16 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 16 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
