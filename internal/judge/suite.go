package judge

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

const defaultTimeout = 10 * time.Second

// Check runs the checks that need no test. A function of s that panics, hangs or ends
// its goroutine fails the check that called it, and the run goes on.
func Check(s Subject) Report {
	suite, err := newSuite(s)
	if err != nil {
		return unusable(s, err)
	}
	return suite.report()
}

// CheckInBubbles is [Check] with synctest bubbles, which freeze and rewind time if s takes no
// clock, and with fresh processes of this program. It is what [Run] does without the go command.
// A program that is no test gives the arguments that lead it to this call again.
func CheckInBubbles(t *testing.T, s Subject, args ...string) Report {
	suite, err := newSuite(s)
	if err != nil {
		return unusable(s, err)
	}
	if suite.bubble, suite.rerun = bubbleOf(t), newRerun(t, &s, args); suite.rerun.serve(t, suite) {
		return Report{}
	}
	return suite.report()
}

func bubbleOf(t *testing.T) func(func()) {
	return func(f func()) { synctest.Test(t, func(*testing.T) { f() }) }
}

func unusable(s Subject, err error) Report {
	return Report{Subject: s.Name, Format: s.Format, Method: oracle.MethodUnknown, Checks: []Result{{
		Name: "subject/format", Verdict: Fail, Detail: err.Error(), Source: "conformance.Subject",
		Rule: "A subject names its format with a spec, and its policy names checks that exist.",
	}}}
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
		{"layout/node", checkNode},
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
		{"random/source", checkSource},
		{"random/short-reads", checkShortReads},
		{"order/unique", checkUnique},
		{"order/rising", checkRising},
		{"order/text", checkTextOrder},
		{"order/across-ticks", checkAcrossTicks},
		{verdicts.Goroutines, checkGoroutines},
		{"order/within-tick", checkWithinTick},
		{"order/processes", checkProcesses},
		{"order/nodes", checkNodes},
		{"clock/restart", checkRestart},
		{"clock/fork", checkFork},
		{"clock/rollback-1ms", checkRollback(time.Millisecond)},
		{"clock/rollback-1s", checkRollback(time.Second)},
		{"clock/rollback-10s", checkRollback(10 * time.Second)},
		{"overflow/counter", checkCounter},
		{"overflow/drift", checkDrift},
		{"overflow/node", checkNodeRange},
		{"overflow/range-start", atMostWarning(checkRangeStart)},
		{"overflow/range-end", atMostWarning(checkRangeEnd)},
	}
}

// A suite is one run of the checks, with what they have learnt so far.
type suite struct {
	Subject
	format *oracle.Format
	checks []subjectCheck
	bubble func(func()) // runs its argument in a synctest bubble; nil outside a test
	rerun  *rerun       // nil outside a test
	driver *driven      // nil for a generator in this process
	// rebuilt, if not nil, judges the subject's generator in builds of the test binary.
	rebuilt *suite

	guessedFormat bool // it was detected from the IDs

	batch        int // the most IDs to ask for at once; see trial.measure
	brisk        bool
	askedForNode atomic.Bool
	nodeRuns     []nodeRun   // see trial.runNodes
	wrongClock   atomic.Bool // the timestamps do not show the clock's time
	hangs        hangs
	invalid      atomic.Bool // a check has failed for an invalid ID
	takesClock   *bool       // nil until known
	burst        []id        // see trial.sample
	crowd        []id        // see trial.crowded
	waitsLive    atomic.Bool // a full counter made the generator wait for the system clock
	method       string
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
		return !verdicts.Runs(s.Policy, c.name) || c.name == "order/rising" && format.HasLayout() ||
			// Only some formats have nodes.
			strings.Contains(c.name, "/node") && format.HasLayout() && format.Nodes() == 0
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
	report := Report{Subject: s.Name, Format: s.Format, Strict: s.Policy.Strict, Origin: s.origin()}
	for _, c := range s.checks {
		if s.driver == nil || s.driver.err() == nil {
			report.Checks = append(report.Checks, s.run(c))
		}
	}
	report.Checks = append(report.Checks, verdicts.Unmet(s.Policy, report.Checks)...)
	if s.rebuilt != nil {
		s.method = cmp.Or(s.rebuilt.method, s.method)
	}
	report.Method = cmp.Or(s.method, oracle.MethodUnknown)
	return report
}

func (s *suite) run(c subjectCheck) Result {
	if c.name == verdicts.Goroutines && s.driver != nil && !s.driver.isGo() {
		c.name = verdicts.Threads
	}
	if s.Progress != nil {
		s.Progress(c.name)
	}
	outcome := s.judge(c)
	if s.rebuilt != nil && !c.converts() {
		outcome = weightier(s.rebuilt.judge(c), outcome)
	}
	return verdicts.Mark(s.Policy, verdicts.RuleOf(c.name).Result(s.format, outcome))
}

func (s *suite) judge(c subjectCheck) finding {
	outcome := s.attempt(c.run)
	if s.driver != nil && s.driver.hungOnOwnClock.Swap(false) && s.switchToOutsideClock() {
		outcome = s.attempt(c.run)
	}
	return outcome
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
