// Package xid makes and reads xids.
//
//	| seconds 32 | machine 24 | pid 16 | counter 24 |
//
// The range is 1970 to 2106. Each generator draws its own machine and pid at random, anew for
// each second. The real ones would not keep apart two generators in one process, or containers
// that share a machine ID and a pid.
//
// The counter starts at random, adds one per ID and wraps to 0. So the order is
// weaker than package [monotonic] promises: once in 2^24 IDs, the rest of that
// second's IDs sort before its earlier ones. None repeats: a second that has had
// 2^24 IDs borrows the next.
//
// One ID gives away the next in its second. Copies of a snapshotted process differ
// from the next second on.
package xid

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/timecounter"
)

//go:generate go run ../../internal/format/twin ../objectid/generator.go

const name = "xid"

// An ID is an xid. It works with == and as a map key, and a plain conversion turns
// it into any other [12]byte type. The zero ID means "not set".
type ID [12]byte

// FromBytes returns the ID with the given 12 bytes.
func FromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(name, b, len(ID{})); err != nil {
		return ID{}, err
	}
	return ID(b), nil
}

// MinAt returns the lowest ID of t's second, as a bound for a query. A time outside
// the format's range counts as its first or last second.
// It never returns the zero ID, which cannot be passed to a database.
func MinAt(t time.Time) ID {
	id := timecounter.Bound(t, 0)
	marshal.AvoidZero(id[:])
	return id
}

// MaxAt returns the highest ID of t's second, clamped like [MinAt].
func MaxAt(t time.Time) ID { return timecounter.Bound(t, math.MaxUint64) }

// Time returns the ID's second, in UTC.
func (id ID) Time() time.Time { return timecounter.Time((*[12]byte)(&id)) }

// Machine returns the machine field, which is random in this package's IDs.
func (id ID) Machine() [3]byte { return [3]byte(id[4:]) }

// PID returns the process field, which is random in this package's IDs.
func (id ID) PID() int { return int(binary.BigEndian.Uint16(id[7:])) }

// Sequence returns the 24-bit counter.
func (id ID) Sequence() int { return int(binary.BigEndian.Uint32(id[8:]) & 0xffffff) }

// Bytes returns the ID's 12 bytes.
func (id ID) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 12 bytes to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id ID) IsZero() bool { return id == ID{} }
