package judge

import (
	"cmp"
	sqldriver "database/sql/driver"
	"io"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A Subject is a library under test. Only Format is required: the checks that
// need a missing function are skipped.
//
// An ID crosses as its text or as its big-endian bytes: 8 for a 64-bit ID, the
// UUID's 16 for a TypeID, and the text itself for a NanoID.
type Subject struct {
	_ struct{}

	Name string
	// Format is a spec, such as "uuidv7" or "tsid:nodebits=8", or else "uuidv1",
	// "uuidv6", or "unknown" for the checks that need no layout.
	Format string
	Claims Claims
	Policy Policy
	// Progress, if not nil, is told each check's name as the check starts.
	Progress func(check string)

	// Next is the library's package-level generator, which reads the system clock.
	Next func() (string, error)
	// Burst has Next's generator make n IDs and drop them. Writing an ID's text can
	// take as long as making it, which hides drift on the system clock.
	Burst func(n int)
	// NewGenerator starts a generator afresh, with the node that Env.Node gives. If it
	// uses Env.Clock, the suite can freeze and rewind time. With both this and Next,
	// Next is used for the checks on the system clock.
	NewGenerator func(Env) (Generator, error)
	// NewAt makes an ID for the given time.
	NewAt func(time.Time) (string, error)

	Parse func(text string) ([]byte, error)
	Text  func(id []byte) (string, error)
	Time  func(id []byte) (time.Time, error)

	Binary, JSON Codec
	Value        func(id []byte) (sqldriver.Value, error)
	Scan         func(src any) ([]byte, error)

	// ToUUID and FromUUID convert the text of a ULID or TypeID to and from a UUID's.
	ToUUID, FromUUID func(text string) (string, error)

	// LaxDecoders means that the library documents JSON.Unmarshal and Scan as not
	// validating text. A misreading there is then a warning and not a failure.
	LaxDecoders bool
	// Serial means that a generator must not be called from several goroutines.
	Serial bool
	// MonotonicClock means that the library counts time with Go's monotonic clock,
	// so a step of the wall clock does not reach it. A synctest bubble has no such
	// clock and would show rollbacks that cannot happen, so those are skipped.
	// Without it, a duplicate after a rollback is a failure.
	MonotonicClock bool
	// Timeout is how long a call may take before it has hung. 0 means 10 s.
	Timeout time.Duration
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
