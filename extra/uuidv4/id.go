// Package uuidv4 makes and reads version 4 UUIDs (RFC 9562).
//
//	| random 48 | version 4 | random 12 | variant 2 | random 62 |
//
// A UUIDv4 holds no time and has no order. Its 122 random bits come straight from
// crypto/rand, and none are kept for later.
package uuidv4

import (
	"bytes"
	"encoding/binary"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/onestore"
)

const (
	name    = "uuidv4"
	version = 4
)

// An ID is a version 4 UUID. It works with == and as a map key, and a plain
// conversion turns it into any other [16]byte type. The zero ID is the Nil UUID.
type ID [16]byte

// mark overwrites six random bits with the version and variant.
func (id *ID) mark() {
	onestore.Put((*[16]byte)(id),
		binary.BigEndian.Uint64(id[:])&^(0xf<<12)|version<<12,
		binary.BigEndian.Uint64(id[8:])&^(3<<62)|1<<63)
}

// FromBytes returns the ID with the given 16 bytes. Like [Parse], it takes only
// version 4, Nil and Max.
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

// Bytes returns the ID's 16 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 16 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
