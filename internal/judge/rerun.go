package judge

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A Subject gets a fresh process by starting this program again. The child runs as
// far as the same call of the suite, and there does one errand in place of the checks.

const errandVariable = "IDKIT_CONFORMANCE_ERRAND"

// A suiteCall identifies one call of the suite in a program. Calls are counted for each subject,
// since a loop over a map reaches its subjects in another order in each process.
type suiteCall struct {
	Test, Name, Format string
	Number             int64
}

// An errand is what a child is to do.
type errand struct {
	Call suiteCall // which does it
	File string    // for the answer
	// Drive makes the child a driver, and the other fields needless.
	Drive bool

	Count int
	// At, unless zero, is the time of the first ID. Each further one is made Tick later.
	At   time.Time
	Tick time.Duration
	// Early is how long before At the generator is started.
	Early      time.Duration
	ShortReads bool
	Seed       []byte // the first random bytes
}

// An answer is what came of an errand.
type answer struct {
	IDs           []string
	Before, After time.Time
	ReadEntropy   bool
	Refusal       string // the first
}

// A rerun is how to start this program so that it reaches one call of the suite.
type rerun struct {
	call   suiteCall
	args   []string
	isTest bool
}

// callCounts maps a suiteCall without its Number to how many of them the running test has made.
var callCounts sync.Map

// newRerun is called once for each call of the suite. args start a program that is no test.
func newRerun(t *testing.T, s *Subject, args []string) *rerun {
	key := suiteCall{Test: t.Name(), Name: s.Name, Format: s.Format}
	count, _ := callCounts.LoadOrStore(key, new(atomic.Int64))
	t.Cleanup(func() { callCounts.Delete(key) })
	r := &rerun{call: key, args: args, isTest: args == nil}
	r.call.Number = count.(*atomic.Int64).Add(1)
	if r.isTest {
		r.args = []string{"-test.run=" + r.pattern()}
		// The test's own flags may decide whether it reaches this call.
		flag.Visit(func(f *flag.Flag) {
			if !strings.HasPrefix(f.Name, "test.") {
				r.args = append(r.args, "-"+f.Name+"="+f.Value.String())
			}
		})
	}
	return r
}

func (r *rerun) pattern() string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(r.call.Test), "/", "$/^") + "$"
}

// serve reports whether this process is a child. If its errand is for this call, serve
// does it and ends the test or the program.
func (r *rerun) serve(t *testing.T, s *suite) bool {
	var e errand
	if json.Unmarshal([]byte(os.Getenv(errandVariable)), &e) != nil {
		return false
	}
	if e.Call == r.call {
		if e.Drive {
			drive(s.Subject)
		} else {
			text, _ := json.Marshal(e.do(t, s))   // the times are near the present
			_ = os.WriteFile(e.File, text, 0o600) // the parent reports a missing answer
		}
		if !r.isTest {
			os.Exit(0)
		}
		t.SkipNow() // which runs the test's cleanups
	}
	return true
}

// A watchedReader notes that it was read.
type watchedReader struct {
	io.Reader
	read atomic.Bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.read.Store(true)
	return w.Reader.Read(p)
}

func (e errand) do(t *testing.T, s *suite) (a answer) {
	env := Env{Clock: monotonic.SystemClock(), node: new(usualNode(s.Format))}
	entropy := &watchedReader{Reader: seeded(e.Seed)}
	if e.ShortReads {
		entropy.Reader = iotest.OneByteReader(rand.Reader)
	}
	if e.ShortReads || e.Seed != nil {
		env.Entropy, rand.Reader = entropy, entropy
	}
	makeIDs := func() {
		generator := Generator{Next: s.Next}
		time.Sleep(time.Until(e.At.Add(-e.Early)))
		if s.Next == nil || env.Entropy != nil && s.NewGenerator != nil {
			var err error
			if generator, err = s.NewGenerator(env); err != nil {
				return
			}
		}
		a.Before = time.Now()
		for i := range e.Count {
			time.Sleep(time.Until(e.At.Add(time.Duration(i) * e.Tick)))
			var text string
			if err := refusing(func() (err error) { text, err = generator.Next(); return err }); err != nil {
				a.Refusal = cmp.Or(a.Refusal, err.Error())
			} else {
				a.IDs = append(a.IDs, text)
			}
		}
		a.After, a.ReadEntropy = time.Now(), entropy.read.Load()
		if generator.Close != nil {
			_ = generator.Close() // no check concerns it
		}
	}
	if e.At.IsZero() {
		makeIDs()
	} else {
		synctest.Test(t, func(*testing.T) { makeIDs() })
	}
	return a
}

// send has a fresh process, with the variables in env added, do the errand.
func (t *trial) send(e errand, env ...string) answer {
	need(t.Next != nil || t.NewGenerator != nil, "the subject has no generator")
	need(t.rerun != nil, "it needs fresh processes, which only Run and idkit check can start")
	var a answer
	var err error
	t.await(func() { a, err = t.rerun.send(e, env, 3*t.Timeout) })
	if err != nil {
		panic(found(Skip, "this program, when started again, made no ID: %.300v", err.Error()))
	}
	return a
}

func (r *rerun) send(e errand, env []string, timeout time.Duration) (a answer, err error) {
	self, err := os.Executable()
	if err != nil {
		return a, err
	}
	dir, err := os.MkdirTemp("", "idkit-check")
	if err != nil {
		return a, err
	}
	defer os.RemoveAll(dir)
	e.Call, e.File = r.call, filepath.Join(dir, "answer")
	text, _ := json.Marshal(e) // its time is near the present

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, r.args...)
	cmd.Env = append(append(os.Environ(), env...), errandVariable+"="+string(text), "GORACE=atexit_sleep_ms=0")
	cmd.WaitDelay = time.Second
	output, ending := cmd.CombinedOutput()
	if text, err = os.ReadFile(e.File); err != nil || json.Unmarshal(text, &a) != nil || len(a.IDs) == 0 {
		return a, fmt.Errorf("%v: %s", ending, strings.Join(strings.Fields(string(output)), " ")) //nolint:errorlint // it may be nil
	}
	return a, nil
}
