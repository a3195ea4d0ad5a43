// Package tsid makes and reads Time-Sorted IDs, as the Java libraries tsid-creator
// and hypersistence-tsid do.
//
//	| time 42 | node n | sequence 22-n |
//
// The tick is a millisecond. By default the epoch is 2020-01-01 and n is 10, and IDs fit a
// BIGINT until 2089-09-06. The sequence starts each tick at a random value below its top
// eighth. When the sequence is full, the generator waits for the next tick and starts that one
// at 0. If the clock goes back and will catch up within 10 ms, the generator waits for it.
// After a larger step, of up to 10 s, it keeps counting in the last tick that it used. Package
// [monotonic] states the promise of order.
//
// A TSID is only as unique as its node: no two processes may use one node at the
// same time. The node is never defaulted. Package worker leases nodes.
package tsid

import (
	"cmp"
	"encoding/binary"

	"github.com/idkit/idkit/internal/format/marshal"
)

const name = "tsid"

// An ID is a TSID. It does not show its epoch or node bits, so its time and fields are
// read through a [Layout]. The zero ID means "not set".
type ID uint64

// FromBytes returns the ID with the given 8 big-endian bytes.
func FromBytes(b []byte) (ID, error) { return marshal.Uint64[ID](name, b) }

// Bytes returns the ID's 8 big-endian bytes.
func (id ID) Bytes() []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(id)) }

// AppendBinary appends the ID's 8 big-endian bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) {
	return binary.BigEndian.AppendUint64(b, uint64(id)), nil
}

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return cmp.Compare(id, other) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == 0 }
