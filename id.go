package idkit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"
	"time"
	"unique"

	"github.com/idkit/idkit/internal/marshal"
)

// An ID is an ID of any format. It works as a map key and with ==, which also
// compares the format and its layout; [ID.Compare] does not.
//
// To get a typed ID, pass [ID.Bytes] to its package's FromBytes. [Spec.FromBytes]
// goes the other way.
//
// The zero ID means "not set". It is the number 0, of unknown layout.
type ID struct {
	raw  [20]byte             // big-endian, with zeros after the format's size
	kind unique.Handle[codec] // zero for a number of unknown layout
	text string               // a TypeID's prefix, or all of a NanoID
}

func numberID(n uint64) (id ID) {
	binary.BigEndian.PutUint64(id.raw[:], n)
	return id
}

func (id *ID) number() uint64 { return binary.BigEndian.Uint64(id.raw[:]) }

func (id *ID) codec() codec { return Spec{kind: id.kind}.codec() }

// Spec returns the ID's format and layout, with no generator settings. For a
// number of unknown layout it is the zero Spec.
func (id ID) Spec() Spec { return Spec{kind: id.kind} }

// String returns the format's usual text. Write text that is to be read back
// without a spec with [ID.MarshalText].
func (id ID) String() string {
	c := id.codec()
	return marshal.String(c.appendText(make([]byte, 0, c.textLength()), id))
}

// Bytes returns the ID's big-endian bytes. Those of a TypeID are its UUID's, and
// those of a NanoID are its text.
func (id ID) Bytes() []byte { return id.appendBytes(nil) }

func (id *ID) appendBytes(b []byte) []byte {
	if size := id.codec().size(); size > 0 {
		return append(b, id.raw[:size]...)
	}
	return append(b, id.text...)
}

// Uint64 returns the value of a 64-bit ID, and false for any other.
func (id ID) Uint64() (uint64, bool) {
	if id.codec().size() != numberSize {
		return 0, false
	}
	return id.number(), true
}

// Time returns the start of the ID's tick, in UTC. It returns false where the
// format holds no time or the layout is unknown.
func (id ID) Time() (time.Time, bool) { return id.codec().time(id) }

// Compare returns -1, 0 or +1 as id's bytes sort before, with or after other's.
// TypeIDs sort by prefix first. IDs of different formats have an order, but it
// says nothing about their times.
func (id ID) Compare(other ID) int {
	if order := cmp.Or(strings.Compare(id.text, other.text), bytes.Compare(id.raw[:], other.raw[:])); order != 0 {
		return order
	}
	return cmp.Compare(id.codec().size(), other.codec().size())
}

// IsZero reports whether all bits are zero, whatever the format.
func (id ID) IsZero() bool {
	return id.raw == ID{}.raw && (id.text == "" || id.codec().size() > 0)
}
