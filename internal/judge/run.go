package judge

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/driver/goserve"
	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/monotonic"
)

// A test judges its subject's generator as idkit check --lang go judges an expression, and so
// gets the same verdicts: the test binary is the driver, and is built again with the patched
// standard library and with the race detector. Conversions are called in the test's own process.

// packageDir is where go test starts the test binary. A test may go elsewhere before it calls Run.
var packageDir, _ = os.Getwd()

// Run runs each check on s as a subtest of t.
func Run(t *testing.T, s Subject) {
	t.Helper()
	suite := suiteOfTest(t, s)
	if suite == nil {
		return
	}
	for _, fact := range verdicts.Facts(suite.origin()) {
		t.Logf("%s: %s", fact[0], fact[1])
	}
	var listed []Result
	for _, c := range suite.checks {
		listed = append(listed, Result{Name: c.name})
		t.Run(c.name, func(t *testing.T) {
			if suite.bubble != nil {
				suite.bubble = bubbleOf(t)
			}
			verdicts.EndTest(t, suite.run(c), s.Policy.Strict)
		})
	}
	for _, result := range verdicts.Unmet(s.Policy, listed) {
		t.Run(result.Name, func(t *testing.T) { verdicts.EndTest(t, result, false) })
	}
}

// CheckInTest is like [Run], but returns a report and leaves t to pass.
func CheckInTest(t *testing.T, s Subject) Report {
	t.Helper()
	if suite := suiteOfTest(t, s); suite != nil {
		return suite.report()
	}
	return Report{}
}

// suiteOfTest returns nil in a child process that was started for a later call.
func suiteOfTest(t *testing.T, s Subject) *suite {
	t.Helper()
	suite, err := newSuite(s)
	if err != nil {
		t.Fatal(err)
	}
	if suite.rerun = newRerun(t, &s, nil); suite.rerun.serve(t, suite) {
		return nil
	}
	if s.Next == nil && s.NewGenerator == nil || !slices.ContainsFunc(suite.checks, func(c subjectCheck) bool { return !c.converts() }) {
		return suite
	}
	if suite.rebuilt, err = suite.rebuild(t); err != nil {
		t.Logf("The generator is judged in synctest bubbles, which show less, as the test binary was not built again: %v", err)
		suite.bubble = bubbleOf(t)
		return suite
	}
	// This process keeps what the driver does not call.
	if s.Next == nil {
		suite.NewGenerator = nil
	}
	suite.Next = nil
	return suite
}

// rebuild returns the suite for a driver that is made from the test binary.
func (s *suite) rebuild(t *testing.T) (*suite, error) {
	if testing.Short() {
		return nil, errors.New("-short is set")
	}
	// t's context would kill the processes before they have run the test's cleanups.
	d, err := newDriven(context.Background(), &DriverOptions{Timeout: s.Timeout, Format: s.Format, Claims: s.Claims, Serial: s.Serial, Policy: s.Policy})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		if d.close(); d.failure != nil {
			t.Errorf("the test did not reach its call of the suite each time that it was started again: %v", d.failure)
		}
	})
	d.libfaketime, d.noLibfaketime = "", nil // it has no effect on a Go program
	task, _ := json.Marshal(errand{Call: s.rerun.call, Drive: true})
	env := []string{errandVariable + "=" + string(task), "GORACE=atexit_sleep_ms=0"}
	if d.Driver, err = driver.PrepareTest(d.ctx, packageDir, d.dir, s.rerun.args, env); err != nil {
		return nil, err
	}
	d.start = func(args, env []string) (*driver.Child, error) {
		return driver.Command{Args: args, Dir: packageDir, Env: d.Env}.Start(d.ctx, env)
	}
	rebuilt, _, err := d.greet()
	return rebuilt, err
}

// drive answers the parent's requests with the subject's Next, or else a new generator.
func drive(s Subject) {
	generator := Generator{Next: s.Next}
	env := Env{Clock: monotonic.SystemClock(), node: new(goserve.IdkitNode[int]()), askedForNode: new(atomic.Bool)}
	if os.Getenv(driver.SeededVariable)+os.Getenv(driver.ShortReadsVariable) != "" {
		env.Entropy = rand.Reader
	}
	if s.Next == nil {
		var err error
		if generator, err = s.NewGenerator(env); err != nil {
			panic(err) // the parent quotes it as the driver's last words
		}
	}
	goserve.IdkitServe(goserve.IdkitLibrary{Next: func() (any, error) { return generator.Next() }, TakesNode: env.askedForNode.Load()})
	if generator.Close != nil {
		_ = generator.Close() // no check concerns it
	}
}

// converts reports whether the check concerns only the subject's conversions.
func (c subjectCheck) converts() bool {
	return strings.HasPrefix(c.name, "encoding/") || c.name == "layout/vectors"
}

// weightier returns the finding that says more against the subject, or a if they are equal.
func weightier(a, b finding) finding {
	if rising := []Verdict{Skip, Pass, Warn, Fail}; slices.Index(rising, b.Verdict) > slices.Index(rising, a.Verdict) {
		return b
	}
	return a
}
