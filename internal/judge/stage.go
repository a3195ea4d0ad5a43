package judge

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

// A testClock stands still until the suite moves it or the subject waits for it.
type testClock struct {
	tick time.Duration
	// pace, if not 0, makes each reading move the clock on and yield the processor,
	// so that a reading taken outside a lock goes stale even on one core.
	pace time.Duration

	mu    sync.Mutex
	now   time.Time
	used  bool
	reads int           // in this call of the subject
	spun  time.Duration // in this call
}

// spinReads readings in one call are a busy-wait.
const spinReads = 100

func (c *testClock) Now() time.Time {
	if c.pace > 0 {
		defer yield()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used = true
	step := c.pace
	if c.reads++; c.reads > spinReads && step == 0 {
		step = max(c.tick/4, min(c.spun/8, time.Hour))
		c.spun += step
	}
	c.now = c.now.Add(step)
	return c.now
}

// yield gives way an uneven number of times, or goroutines would keep their order.
func yield() {
	for range rand.IntN(4) {
		runtime.Gosched()
	}
}

func (c *testClock) Sleep(d time.Duration) { c.advance(max(d, 0)) }

func (c *testClock) advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}

func (c *testClock) set(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = now
}

func (c *testClock) newCall() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads, c.spun = 0, 0
}

// lend reads the clock on behalf of a driver's process.
func (c *testClock) lend() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used = true
	return c.now
}

// peek reads the clock on the suite's behalf, and says whether the subject has.
func (c *testClock) peek() (now time.Time, used bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now, c.used
}

// clockAt returns a clock at the start of a tick.
func (t *trial) clockAt(tick int64) *testClock {
	return &testClock{tick: t.format.Scale.Tick(), now: t.format.Scale.Time(tick)}
}

// today returns the system clock's tick.
func (t *trial) today() int64 { return t.format.Scale.Clamp(time.Now()) }

// hasClock reports whether the subject's generator follows Env.Clock.
func (t *trial) hasClock() bool {
	if t.NewGenerator == nil || !t.format.Timed() || t.driver != nil && !t.driver.setsClock() {
		return false
	}
	if t.takesClock == nil {
		if t.driver != nil {
			t.takesClock = new(false) // which stands if the driver hangs
			t.takesClock = new(t.followsClock())
			return *t.takesClock
		}
		clock := t.clockAt(t.today())
		t.firstText(Env{Clock: clock}) // other checks judge the result
		_, used := clock.peek()
		t.takesClock = &used
	}
	return *t.takesClock
}

// followsClock moves a driver's clock on by an hour and looks for that hour in the
// IDs. A driver can accept the time and yet set a clock that its library never reads.
func (t *trial) followsClock() bool {
	const step = time.Hour
	clock := t.clockAt(t.today())
	s := t.mustStart(Env{Clock: clock})
	defer s.close()
	before := s.mustTake(1)[0]
	clock.advance(step)
	after := s.mustTake(1)[0]
	moved := t.format.Time(after.bytes).Sub(t.format.Time(before.bytes))
	follows := (moved - step).Abs() < step/10
	if now, _ := clock.peek(); !follows && t.format.Time(before.bytes).Sub(now.Add(-step)).Abs() > absurd {
		t.wrongClock.Store(true) // as when it counts seconds for milliseconds
	}
	return follows
}

// switchToOutsideClock replaces a driver's own clock with libfaketime, which can
// be moved while the driver is silent. It reports whether the library follows it.
func (s *suite) switchToOutsideClock() bool {
	if !s.driver.canSwitchClock() {
		return false
	}
	before := s.takesClock
	s.takesClock = nil
	s.driver.ownClock.Store(false)
	if s.attempt(func(t *trial) finding { need(!t.format.Timed() || t.hasClock(), ""); return finding{Verdict: Pass} }).Verdict == Pass {
		return true
	}
	s.takesClock = before
	s.driver.ownClock.Store(true)
	return false
}

// noClock says why the suite cannot stop the subject's clock.
func (s *suite) noClock() string {
	switch {
	case s.driver == nil:
		return "the generator takes no clock"
	case !s.driver.setsClock() && s.driver.isGo():
		return "this release of Go could not be given a clock"
	case !s.driver.setsClock():
		return skippedForLibfaketime
	case s.wrongClock.Load():
		return "the timestamps do not show the clock's time: see layout/timestamp"
	case s.driver.isGo():
		return "the library caches the time, or does not read it from package time"
	case s.driver.usesOutsideClock():
		return "libfaketime has no effect on the library's clock"
	}
	return skippedForIdleClock
}

// A stage is a generator whose time the check decides: through Env.Clock if the
// subject reads it, else in synctest bubbles.
type stage struct {
	*source
	now time.Time // for the next IDs; it moves on if the subject waits
}

// newStage returns a stage at the start of a tick, with the first ID of that tick.
func (t *trial) newStage(env Env) (*stage, []id) {
	t.needTime()
	scale := t.format.Scale
	if t.hasClock() {
		// A generator with a node may skip the tick that it was made in.
		tick := t.today()
		env.Clock = t.clockAt(tick)
		s := &stage{t.mustStart(env), scale.Time(tick + 1)}
		return s, s.first()
	}

	need(t.Next != nil || t.NewGenerator != nil, "the subject has no generator")
	need(t.bubble != nil, t.noClock())
	// A bubble starts in 2000. It is moved just past the present, so that a library
	// that remembers its last time sees no rollback and is not left far ahead.
	const lead = 5 * time.Millisecond
	s := &stage{source: t.live()}
	tick := scale.Clamp(time.Now().Add(lead)) + 1
	s.now = scale.Time(tick)
	t.cleanups = append(t.cleanups, s.settle)
	first := s.first()
	if next := scale.Time(first[0].tick + 1); first[0].tick > tick && next.Sub(s.now) < absurd {
		s.now = next // an earlier burst has left it ahead
		first = s.first()
	}
	need(first[0].tick <= t.format.TickAt(s.now), "the generator is ahead of the clock, so a synctest bubble cannot decide its time")
	need(first[0].tick == t.format.TickAt(s.now), "the generator does not follow a synctest bubble's clock")
	return s, first
}

func (s *stage) first() []id {
	ids, _, err := s.take(1)
	if err != nil {
		panic(found(Fail, "Next failed: %v", err))
	}
	return ids
}

func (s *stage) inBubble() bool { return s.clock == nil }

// ticksToSpare returns n, or 1 where n ticks would leave a package-level generator
// far ahead of the system clock.
func (s *stage) ticksToSpare(n int) int {
	if s.inBubble() && s.t.format.Scale.Tick() > 10*time.Millisecond {
		return 1
	}
	return n
}

// take makes up to n IDs while the clock stands still, unless the subject waits.
func (s *stage) take(n int) (ids []id, waited time.Duration, err error) {
	start := s.now
	if s.inBubble() {
		s.t.enclose(func() {
			time.Sleep(time.Until(start))
			ids, err = s.source.take(n)
			s.now = time.Now()
		})
	} else {
		s.clock.set(start)
		ids, err = s.source.take(n)
		s.now, _ = s.clock.peek()
	}
	return ids, s.now.Sub(start), err
}

// enclose runs f in a new bubble. A bubble's clock cannot go back, but the next
// bubble's can start earlier.
func (t *trial) enclose(f func()) {
	var outcome finding
	t.frozen.Store(true)
	defer func() {
		t.frozen.Store(false)
		if cause := recover(); cause != nil {
			outcome = found(Skip, "the generator cannot run in a synctest bubble: %v", fmt.Sprint(cause))
		}
		if outcome.Verdict != Pass && outcome.Verdict != "" {
			panic(outcome)
		}
	}()
	t.bubble(func() {
		done := make(chan finding, 1)
		go t.guard(done, func() finding { f(); return finding{Verdict: Pass} })
		outcome = <-done
	})
	if t.abandoned.Load() {
		runtime.Goexit()
	}
}

// settle waits until a package-level generator is back on the system clock, so
// that later checks and tests do not meet the drift that this one caused.
func (s *source) settle() {
	t := s.t
	if t.Next == nil || t.invalid.Load() || !t.format.Timed() {
		return
	}
	for start := time.Now(); time.Since(start) < 3*time.Second; t.sleep(time.Millisecond) {
		t.restartBudget()
		if ids, _ := s.take(1); len(ids) == 1 && ids[0].tick <= t.today() {
			return
		}
	}
}
