// Package conformance judges a Go ID library from a test: its layout, order,
// overflow, clock handling, randomness and encodings. The command idkit check runs
// the same checks on a library in any language, and judges lists of IDs.
//
// A pass is evidence and not proof: the checks sample behaviour.
// docs/conformance.md lists the checks.
package conformance

import (
	sqldriver "database/sql/driver"
	"io"
	"testing"
	"time"

	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// A Subject is a library under test. Only Format is required: the checks that
// need a missing function are skipped.
//
// An ID crosses as its text or as its big-endian bytes: 8 for a 64-bit ID, the
// UUID's 16 for a TypeID, and the text itself for a NanoID.
type Subject struct {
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
	// uses Env.Clock, even [Check] can freeze and rewind time. With both this and Next,
	// [Run] judges both, and Check uses Next for the checks on the system clock.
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

type (
	// A Generator is what a subject's NewGenerator returns:
	//
	//	Next  func() (string, error)
	//	Close func() error // may be nil
	Generator = judge.Generator
	// Env is what a generator may use in place of the system's:
	//
	//	Clock   monotonic.Clock // never nil
	//	Entropy io.Reader       // nil for the library's own source
	//	Node() int              // a subject that calls it is tried with several nodes
	Env = judge.Env
	// A Codec is a library's way to write and read one encoding:
	//
	//	Marshal   func(id []byte) ([]byte, error)
	//	Unmarshal func(data []byte) (id []byte, err error)
	Codec = judge.Codec
	// Claims are guarantees that a library's documentation gives and its format's
	// spec does not. Breaking one that is claimed is a failure, else a warning.
	// Combine them with |.
	Claims = verdicts.Claims
	// A Policy chooses which checks run and which verdicts fail the run. A name is
	// a check's, such as "clock/fork", or a group's, such as "clock":
	//
	//	Only    []string // the checks to run; empty means all
	//	Expect  []string // known failures, which do not fail the run
	//	Require []string // checks that fail the run if they are skipped
	//	Strict  bool     // a warning fails the run
	Policy = verdicts.Policy
	// A Report is the results for one subject: its Checks, and the methods Failed and
	// Result(name). encoding/json gives its JSON form.
	Report = verdicts.Report
	// A Result is what one check found: its Name, Verdict, Detail, Rule, Source and
	// Evidence. Its text may quote the subject's output.
	Result = verdicts.Result
	// A Verdict is the outcome of one check.
	Verdict = verdicts.Verdict
)

// The verdicts.
const (
	Pass = verdicts.Pass
	Warn = verdicts.Warn // a SHOULD is broken, or there is a hazard
	Fail = verdicts.Fail // a MUST or a claim is broken
	Skip = verdicts.Skip // nothing is known
)

// The claims.
const (
	Ordered                 = verdicts.Ordered                 // each ID is above the one before, within a tick too
	OrderedAcrossGoroutines = verdicts.OrderedAcrossGoroutines // also among calls from any goroutines that do not overlap
	OrderedThroughRollback  = verdicts.OrderedThroughRollback  // also when the clock steps back by up to 10 s
	UniqueAcrossRestart     = verdicts.UniqueAcrossRestart     // a node that is started again at once repeats no ID
)

// Run runs each check on s as a subtest of t. A check that fails under s.Policy
// fails its subtest, and any other finding is logged.
//
// Run judges the generator as idkit check --lang go does. It builds the test binary again,
// with a clock that can be set and with the race detector, and starts it many times. Each time,
// t's test runs as far as this call.
//
// With go test -short, or if that build fails, Run uses testing/synctest bubbles and sees
// less. Then no parallel test may use the same generator.
func Run(t *testing.T, s Subject) {
	t.Helper()
	judge.Run(t, judge.Subject(s))
}

// Check runs the checks that need no test, and returns their report. Those that
// freeze or rewind time are skipped unless the generator uses the clock in its [Env].
// A function of s that panics or hangs fails the check that called it.
func Check(s Subject) Report { return judge.Check(judge.Subject(s)) }

// WriteJUnit writes reports as one JUnit XML document, with a test case for each
// check. A case is a failure if it fails the run. An expected failure is skipped.
func WriteJUnit(w io.Writer, reports ...Report) error { return verdicts.WriteJUnit(w, reports...) }
