// Package typeid makes and reads TypeIDs, to version 0.3 of their spec.
//
//	user_01h455vb4pex5vsknk084sn02q
//	prefix, "_", a UUID as 26 digits of lower-case Crockford base32
//
// The prefix is at most 63 of a-z and "_", and begins and ends with a letter. An
// empty prefix has no "_" after it. New IDs hold a UUIDv7, with the order and
// policies of package [uuidv7]; one that is read may hold any UUID.
//
// An [ID] carries its prefix as a value. A [Typed] carries it in its type, so that
// a user's ID cannot be passed where an order's belongs.
package typeid

import (
	"bytes"
	"time"

	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/uuidv7"
)

const (
	name     = "typeid"
	uuidSize = len(uuid.ID{})
)

// An ID is a TypeID with any prefix. It works with == and as a map key. The zero
// ID, which has no prefix and the Nil UUID, means "not set".
//
// It is an array so that an encoder which knows nothing of idkit keeps it: the prefix,
// padded with zeros to 63 bytes, the prefix's length, and the UUID.
type ID [uuidAt + uuidSize]byte

const (
	lengthAt = marshal.MaxPrefixSize
	uuidAt   = lengthAt + 1
)

// setPrefix stores a prefix that has been checked. id must have no prefix yet.
func (id *ID) setPrefix(prefix string) { id[lengthAt] = byte(copy(id[:lengthAt], prefix)) }

func (id *ID) prefix() []byte { return id[:min(id[lengthAt], lengthAt)] }

func (id *ID) uuid() *[uuidSize]byte { return (*[uuidSize]byte)(id[uuidAt:]) }

// check refuses an array that a conversion or a decoder has filled with other bytes.
func (id *ID) check() error { return checkPrefix(marshal.String(id.prefix())) }

// FromUUID returns the ID with the given prefix and UUID, which may be of any
// version. It fails only for an invalid prefix.
func FromUUID(prefix string, uuid [16]byte) (id ID, err error) {
	if err = checkPrefix(prefix); err == nil {
		id.setPrefix(prefix)
		*id.uuid() = uuid
	}
	return id, err
}

// FromBytes reads the binary form of [ID.Bytes].
func FromBytes(b []byte) (ID, error) {
	if len(b) < uuidSize {
		return ID{}, marshal.CheckSize(name, b, uuidSize)
	}
	split := len(b) - uuidSize
	return FromUUID(marshal.String(b[:split]), [uuidSize]byte(b[split:]))
}

// MinAt returns the lowest ID of t's millisecond, as a bound for a query. A time
// outside the format's range counts as its first or last tick.
func MinAt(prefix string, t time.Time) (ID, error) { return FromUUID(prefix, uuidv7.MinAt(t)) }

// MaxAt returns the highest ID of t's millisecond, clamped like [MinAt].
func MaxAt(prefix string, t time.Time) (ID, error) { return FromUUID(prefix, uuidv7.MaxAt(t)) }

// Prefix returns the prefix, without the "_" after it.
func (id ID) Prefix() string { return string(id.prefix()) }

// UUID returns the UUID, which is what to store in a uuid column.
func (id ID) UUID() uuid.ID { return *id.uuid() }

// Time returns the UUID's time in UTC, or false if it holds none.
func (id ID) Time() (time.Time, bool) { return id.UUID().Time() }

// Bytes returns the prefix and then the UUID's 16 bytes. The spec has no binary
// form; this one loses nothing. [ID.UUID] gives the 16 bytes alone.
func (id ID) Bytes() []byte {
	b, _ := id.AppendBinary(make([]byte, 0, len(id.prefix())+uuidSize))
	return b
}

// AppendBinary appends the bytes of [ID.Bytes] to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) {
	return append(append(b, id.prefix()...), id.uuid()[:]...), nil
}

// Compare returns -1, 0 or +1 as id sorts before, with or after other: by prefix
// and then by UUID, as their texts do.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether id has no prefix and the Nil UUID.
func (id ID) IsZero() bool { return id == ID{} }
