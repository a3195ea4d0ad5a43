package judge

import (
	"cmp"
	sqldriver "database/sql/driver"
	"io"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A Subject is a library under test. conformance.Subject converts to it, and documents the fields.
type Subject struct {
	Name             string
	Format           string
	Claims           Claims
	Policy           Policy
	Progress         func(check string)
	Next             func() (string, error)
	Burst            func(n int)
	NewGenerator     func(Env) (Generator, error)
	NewAt            func(time.Time) (string, error)
	Parse            func(text string) ([]byte, error)
	Text             func(id []byte) (string, error)
	Time             func(id []byte) (time.Time, error)
	Binary, JSON     Codec
	Value            func(id []byte) (sqldriver.Value, error)
	Scan             func(src any) ([]byte, error)
	ToUUID, FromUUID func(text string) (string, error)
	LaxDecoders      bool
	Serial           bool
	MonotonicClock   bool
	Timeout          time.Duration
}

// A Generator makes IDs.
type Generator struct {
	_ struct{}

	Next  func() (string, error)
	Close func() error // may be nil

	process *process // a driver's, which stands in for Next
}

// Env is what a generator may use in place of the system's.
type Env struct {
	_ struct{}

	// Clock is never nil. A generator that waits may sleep on it or spin on it.
	Clock monotonic.Clock
	// Entropy is nil for the library's own source. The suite sets it to start a
	// counter near a carry, and to give short reads.
	Entropy io.Reader

	node         *int // nil for the usual one
	askedForNode *atomic.Bool

	// These are for a driver's process.
	seed       []byte // its first random bytes
	twin       bool   // see driver.Driver.TwinEnv
	shortReads bool
	mayRefuse  bool // if it does not start, that is the library's answer
}

// Node returns the node that the generator is to have: usually the spec's, or else 1.
// A subject that calls it is also tried with other nodes.
func (e Env) Node() int {
	if e.askedForNode != nil {
		e.askedForNode.Store(true)
	}
	return *cmp.Or(e.node, new(1))
}

// A Codec is a library's way to write and read one encoding.
type Codec struct {
	_ struct{}

	Marshal   func(id []byte) ([]byte, error)
	Unmarshal func(data []byte) (id []byte, err error)
}
