package judge

import (
	"cmp"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

const defaultTimeout = 10 * time.Second

// Check runs the checks on s. A function of s that panics, hangs or ends its
// goroutine fails the check that called it, and the run goes on. One that ends
// the process cannot be caught here: use [CheckDriver].
//
// The checks that freeze or rewind time need a generator that uses [Env.Clock].
// [Run] and [CheckInBubbles] can do without.
func Check(s Subject) Report { return check(s, nil) }

// CheckInBubbles is like [Run], but returns a report and leaves t to pass.
func CheckInBubbles(t *testing.T, s Subject) Report { return check(s, bubbleOf(t)) }

// Run runs each check on s as a subtest of t. A check that fails under s.Policy
// fails its subtest, and any other finding is logged.
//
// For a library that takes no clock, Run freezes and rewinds time in
// testing/synctest bubbles, so do not call it inside one, nor beside other tests
// that use the same generator. If a library spins until a frozen clock moves, the
// check is skipped after s.Timeout, and the library spins until the process ends.
func Run(t *testing.T, s Subject) {
	t.Helper()
	suite, err := newSuite(s)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range suite.checks {
		t.Run(c.name, func(t *testing.T) {
			suite.bubble = bubbleOf(t)
			verdicts.EndTest(t, suite.run(c), s.Policy.Strict)
		})
	}
}

func bubbleOf(t *testing.T) func(func()) {
	return func(f func()) { synctest.Test(t, func(*testing.T) { f() }) }
}

func check(s Subject, bubble func(func())) Report {
	suite, err := newSuite(s)
	if err != nil {
		return Report{Subject: s.Name, Format: s.Format, Method: oracle.MethodUnknown, Checks: []Result{{
			Name: "subject/format", Verdict: Fail, Detail: err.Error(), Source: "conformance.Subject",
			Rule: "A subject names its format with a spec, and its policy names checks that exist.",
		}}}
	}
	suite.bubble = bubble
	return suite.report()
}

type subjectCheck struct {
	name string
	run  func(*trial) finding
}

// checks puts last those that can spoil a package-level generator: one that spins
// stays stuck in its bubble, and one that is given a far time may keep it.
func checks() []subjectCheck {
	return []subjectCheck{
		{"layout/valid", checkValid},
		{"layout/timestamp", checkTimestamp},
		{"layout/vectors", checkVectors},
		{"encoding/text", checkText},
		{"encoding/binary", checkBinary},
		{"encoding/json", checkJSON},
		{"encoding/sql", checkSQL},
		{"encoding/uuid", checkUUID},
		{"encoding/invalid", checkInvalid},
		{"encoding/no-panic", checkNoPanic},
		{"random/bits", checkRandomBits},
		{"random/steps", checkSteps},
		{"order/unique", checkUnique},
		{"order/rising", checkRising},
		{"order/text", checkTextOrder},
		{"order/across-ticks", checkAcrossTicks},
		{"order/goroutines", checkGoroutines},
		{"order/within-tick", checkWithinTick},
		{"order/processes", checkProcesses},
		{"clock/restart", checkRestart},
		{"clock/fork", checkFork},
		{"clock/rollback-1ms", checkRollback(time.Millisecond)},
		{"clock/rollback-1s", checkRollback(time.Second)},
		{"clock/rollback-10s", checkRollback(10 * time.Second)},
		{"overflow/counter", checkCounter},
		{"overflow/drift", checkDrift},
		{"overflow/range-start", checkRangeStart},
		{"overflow/range-end", checkRangeEnd},
	}
}

// A suite is one run of the checks, with what they have learnt so far.
type suite struct {
	Subject
	format *oracle.Format
	checks []subjectCheck
	bubble func(func()) // runs its argument in a synctest bubble; nil outside a test
	driver *driven      // nil for a Go library

	hangs      hangs
	invalid    atomic.Bool // a check has failed for an invalid ID
	takesClock *bool       // nil until known
	burst      []id        // see trial.sample
	crowd      []id        // see trial.crowded
	waitsLive  atomic.Bool // a full counter made the generator wait for the system clock
	method     string
}

func newSuite(s Subject) (*suite, error) {
	format, err := oracle.Lookup(s.Format)
	if err != nil {
		return nil, err
	}
	if err := s.Policy.Validate(); err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(checks(), func(c subjectCheck) bool {
		// Where the layout is known, the checks by tick say more than this one.
		return !verdicts.Runs(s.Policy, c.name) || c.name == "order/rising" && format.HasLayout()
	})
	if len(chosen) == 0 {
		return nil, verdicts.NoChecksError(s.Policy)
	}
	if s.Timeout <= 0 {
		s.Timeout = defaultTimeout
	}
	return &suite{Subject: s, format: format, checks: chosen, hangs: hangs{counts: map[string]int{}}}, nil
}

func (s *suite) report() Report {
	report := Report{Subject: s.Name, Format: s.Format, Strict: s.Policy.Strict}
	for _, c := range s.checks {
		if s.driver == nil || s.driver.err() == nil {
			report.Checks = append(report.Checks, s.run(c))
		}
	}
	report.Method = cmp.Or(s.method, oracle.MethodUnknown)
	return report
}

func (s *suite) run(c subjectCheck) Result {
	if s.Progress != nil {
		s.Progress(c.name)
	}
	outcome := s.attempt(c.run)
	if s.driver != nil && s.driver.hungOnOwnClock.Swap(false) && s.switchToOutsideClock() {
		outcome = s.attempt(c.run)
	}
	return verdicts.Mark(s.Policy, verdicts.RuleOf(c.name).Result(s.format, outcome))
}

// broken returns the verdict for breaking a rule that claim would make binding.
func (s *suite) broken(claim Claims, format string, args ...any) finding {
	f := found(Warn, format, args...)
	if s.Claims&claim != 0 {
		f.Verdict, f.Claim = Fail, claim
	}
	return f
}

// repeatedWhileFrozen returns the verdict for duplicates under a clock that the
// suite had stopped. A UUID of version 1 or 6 may rely on a clock that moves every
// 100 ns, so for those it shows only a hazard of coarse clocks.
func (s *suite) repeatedWhileFrozen(format string, args ...any) finding {
	if s.format.Gregorian() {
		return found(Warn, format+", if the clock stands still", args...)
	}
	return found(Fail, format, args...)
}
