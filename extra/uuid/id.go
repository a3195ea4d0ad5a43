// Package uuid has a UUID of any version (RFC 9562), and can replace google/uuid or the
// standard library's package. It makes versions 4 and 7, and those that are the hash of
// a name. It reads the version, the variant and, in versions 1, 6 and 7, the time.
package uuid

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/uuidv7"
)

const name = "uuid"

// An ID is any UUID. It works with == and as a map key, and a plain conversion
// turns it into any other [16]byte type. The zero ID is the Nil UUID.
type ID [16]byte

// New returns a UUID for a program that needs no particular version. It is [NewV4].
func New() ID { return NewV4() }

// NewV4 returns the random UUID of [uuidv4.New].
func NewV4() ID { return ID(uuidv4.New()) }

// NewV7 returns the time-ordered UUID of [uuidv7.New].
func NewV7() ID { return ID(uuidv7.New()) }

// Nil returns the UUID with no bit set. Unlike other types' zero IDs, it can be stored.
func Nil() ID { return ID{} }

// Max returns the UUID with every bit set.
func Max() ID { return ID(bytes.Repeat([]byte{0xff}, len(ID{}))) }

// FromBytes returns the ID with the given 16 bytes.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	return ID(b), nil
}

// Variant returns the family of layouts that the ID belongs to.
func (id ID) Variant() Variant {
	switch {
	case id[8] < 0b1000_0000:
		return VariantNCS
	case id[8] < 0b1100_0000:
		return VariantRFC9562
	case id[8] < 0b1110_0000:
		return VariantMicrosoft
	}
	return VariantFuture
}

// Version returns the version, from 0 to 15. Only [VariantRFC9562] has versions,
// so for any other UUID, Nil and Max included, it returns 0.
func (id ID) Version() int {
	if id.Variant() != VariantRFC9562 {
		return 0
	}
	return int(id[6] >> 4)
}

// Time returns, in UTC, the time of a version 1 or 6 UUID to 100 ns, or of a
// version 7 UUID to the millisecond. Any other holds no time, and gives false.
func (id ID) Time() (time.Time, bool) {
	hi := binary.BigEndian.Uint64(id[:])
	switch id.Version() {
	case 1:
		return gregorian(hi&0xfff<<48 | hi>>16&0xffff<<32 | hi>>32), true
	case 6:
		return gregorian(hi>>16<<12 | hi&0xfff), true
	case 7:
		return time.UnixMilli(int64(hi >> 16)).UTC(), true
	}
	return time.Time{}, false
}

// gregorian converts a count of 100 ns since 1582-10-15.
func gregorian(ticks uint64) time.Time {
	const perSecond, secondsTo1970 = 10_000_000, 12_219_292_800
	return time.Unix(int64(ticks/perSecond)-secondsTo1970, int64(ticks%perSecond)*100).UTC()
}

// Bytes returns the ID's 16 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 16 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
