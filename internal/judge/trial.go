package judge

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
)

// mostHangs is how often a function may hang before the checks stop calling it.
const mostHangs = 2

// A trial is one check in progress. It runs in a goroutine of its own, under a
// watchdog. Like a testing.T it can end from any depth: by panicking with a finding.
type trial struct {
	*suite

	began     time.Time // for the budget
	calling   atomic.Pointer[call]
	returns   atomic.Int64 // from the subject's functions
	abandoned atomic.Bool
	ifStuck   atomic.Pointer[finding] // what a hang under a frozen clock would mean just now
	frozen    atomic.Bool             // the subject is running in a bubble
	cleanups  []func()
}

// stuck ends a trial whose driver has hung. The verdict is Skip if its clock stood still.
type stuck struct{ finding }

// A call names the subject's function that is running.
type call struct {
	function string
	input    any // nil, a string or bytes
}

func (c *call) String() string {
	switch input := c.input.(type) {
	case nil:
		return c.function + "()"
	case string:
		return fmt.Sprintf("%s(%.80q)", c.function, input)
	case []byte:
		return fmt.Sprintf("%s(bytes %.40x)", c.function, input)
	default:
		return fmt.Sprintf("%s(%v)", c.function, input)
	}
}

// attempt runs check as a trial.
func (s *suite) attempt(check func(*trial) finding) finding {
	t := &trial{suite: s, began: time.Now()}
	t.calling.Store(&call{function: "the check"})
	done := make(chan finding, 1)
	go t.guard(done, func() finding {
		defer func() {
			for _, cleanup := range slices.Backward(t.cleanups) {
				if !t.abandoned.Load() {
					cleanup()
				}
			}
		}()
		return check(t)
	})
	defer t.abandoned.Store(true) // ends any goroutine that the check has left behind
	return t.watch(done)
}

// guard sends what f returns, or else how it ended.
func (t *trial) guard(done chan<- finding, f func() finding) {
	var outcome finding
	defer func() {
		switch cause := recover().(type) {
		case finding:
			outcome = cause
		case stuck:
			outcome = t.hung(cause.finding)
		case nil:
			if outcome.Verdict == "" {
				outcome = t.crashed("ended its goroutine")
			}
		default:
			outcome = t.crashed(fmt.Sprintf("panicked: %.200v", fmt.Sprint(cause)))
		}
		done <- outcome
	}()
	outcome = f()
}

func (t *trial) crashed(how string) finding {
	calling := t.calling.Load()
	return found(Fail, "%s %s", calling.function, how).ShownBy(calling.String())
}

// watch waits for the outcome for as long as the subject's calls return. It
// counts its own wake-ups, so that a stall of the whole process is not a hang.
func (t *trial) watch(done <-chan finding) finding {
	const rounds = 20
	ticker := time.NewTicker(max(t.Timeout/rounds, 1))
	defer ticker.Stop()
	for idle, seen := 0, int64(0); idle < rounds; idle++ {
		select {
		case outcome := <-done:
			return outcome
		case <-ticker.C:
		}
		if returns := t.returns.Load(); returns != seen {
			idle, seen = -1, returns
		}
	}
	t.abandoned.Store(true)
	return t.hung(t.crashed(fmt.Sprintf("did not return within %v", t.Timeout)))
}

// hung returns failure, unless the subject may be waiting for a clock that the
// check has stopped and cannot move.
func (t *trial) hung(failure finding) finding {
	function := t.calling.Load().function
	if !t.frozen.Load() && failure.Verdict != Skip {
		t.hangs.add(function, 1)
		return failure
	}
	if t.Next != nil && t.bubble != nil {
		t.hangs.add(function, mostHangs) // it may hold the package's lock for good
	}
	if meaning := t.ifStuck.Load(); meaning != nil {
		return *meaning
	}
	return found(Skip, skippedForSilence)
}

// hangs counts by the name of the subject's function.
type hangs struct {
	mu     sync.Mutex
	counts map[string]int
}

// add returns the new count.
func (h *hangs) add(function string, n int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts[function] += n
	return h.counts[function]
}

// enter notes that the subject's function is about to be called.
func (t *trial) enter(function string, input any) {
	if t.hangs.add(function, 0) >= mostHangs {
		panic(found(Skip, "%s is stuck in an earlier check", function))
	}
	t.calling.Store(&call{function, input})
}

// leave notes that it has returned. If that took too long, the suite has moved on.
func (t *trial) leave() {
	t.returns.Add(1)
	if t.abandoned.Load() {
		runtime.Goexit()
	}
}

// ask calls one of the subject's functions. Bytes are copied both ways.
func ask[In, Out any](t *trial, name string, f func(In) (Out, error), in In) (Out, error) {
	t.enter(name, in)
	out, err := f(cloneBytes(in))
	t.leave()
	return cloneBytes(out), err
}

func cloneBytes[T any](value T) T {
	if data, ok := any(value).([]byte); ok {
		return any(slices.Clone(data)).(T)
	}
	return value
}

// together runs f in n goroutines, and ends the trial if one of them would have.
func (t *trial) together(n int, f func()) {
	done := make(chan finding, n)
	for range n {
		go t.guard(done, func() finding { f(); return finding{Verdict: Pass} })
	}
	for range n {
		outcome := <-done
		if t.leave(); outcome.Verdict != Pass {
			panic(outcome)
		}
	}
}

// sleep waits on the system clock without alarming the watchdog.
func (t *trial) sleep(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); t.leave() {
		time.Sleep(min(time.Until(end), t.Timeout/4))
	}
}

// await runs f, which has a time limit of its own, without alarming the watchdog.
func (t *trial) await(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	for driver.SilentFor(done, t.Timeout/4) {
		t.leave()
	}
}

// refusing runs f, which calls the subject, and returns a deliberate panic as an error:
// a Go library may refuse in that way, as those of other languages throw.
func refusing(f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case finding, stuck, runtime.Error:
			panic(cause)
		default:
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f()
}

// need skips the check unless the subject or its format has what it needs.
func need(has bool, reason string) {
	if !has {
		panic(found(Skip, "%s", reason))
	}
}

func (t *trial) needLayout() { need(t.format.HasLayout(), "the layout is not known") }

func (t *trial) needGrammar() { need(!t.format.Unknown(), "the layout is not known") }

func (t *trial) needTime() {
	t.needLayout()
	need(t.format.Timed(), "the format holds no time")
}

func (t *trial) needOrder() {
	t.needTime()
	need(t.format.Sorts(), "version 1 does not sort by time")
}

// unlessSkipped runs f, and reports whether it ended without skipping the check.
func unlessSkipped(f func()) (ran bool) {
	defer func() {
		cause := recover()
		if outcome, ok := cause.(finding); cause != nil && (!ok || outcome.Verdict != Skip) {
			panic(cause)
		}
	}()
	f()
	return true
}
