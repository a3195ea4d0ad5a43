// Package conformance judges a Go ID library from a test: its layout, order,
// overflow, clock handling, randomness and encodings. The command idkit check runs
// the same checks on a library in any language, and judges lists of IDs.
//
// A pass is evidence and not proof: the checks sample behaviour.
// docs/conformance.md lists the checks and the fields of a [Subject].
package conformance

import (
	"io"
	"testing"

	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

type (
	// A Subject is a library under test, as functions over strings and bytes. Only
	// Format is required: the checks that need a missing function are skipped.
	Subject = judge.Subject
	// A Generator is what a subject's NewGenerator returns.
	Generator = judge.Generator
	// Env is the clock, the random bytes and the node that a generator is given.
	Env = judge.Env
	// A Codec is a library's way to write and read one encoding.
	Codec = judge.Codec
	// Claims are guarantees that a library's documentation gives and its format's
	// spec does not. Breaking one that is claimed is a failure, else a warning.
	// Combine them with |.
	Claims = verdicts.Claims
	// A Policy chooses which checks run and which verdicts fail the run.
	Policy = verdicts.Policy
	// A Report is the results for one subject. encoding/json gives its JSON form.
	Report = verdicts.Report
	// A Result is what one check found. Its text may quote the subject's output.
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
	judge.Run(t, s)
}

// Check runs the checks that need no test, and returns their report. Those that
// freeze or rewind time are skipped unless the generator uses the clock in its [Env].
// A function of s that panics or hangs fails the check that called it.
func Check(s Subject) Report { return judge.Check(s) }

// WriteJUnit writes reports as one JUnit XML document, with a test case for each
// check. A case is a failure if it fails the run. An expected failure is skipped.
func WriteJUnit(w io.Writer, reports ...Report) error { return verdicts.WriteJUnit(w, reports...) }
