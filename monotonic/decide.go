package monotonic

import (
	"math"
	"time"

	"github.com/idkit/idkit/internal/format/timescale"
)

// This file decides which tick comes next. It has no lock, clock or I/O.

// rules are a sequencer's policies with the defaults filled in.
type rules struct {
	scale             timescale.Scale
	rollback          Rollback
	waitFirst         bool // try to wait a rollback out before the policy applies
	overflow          Overflow
	maxWait, maxDrift time.Duration
	maxLag            int64 // the most ticks by which an ID may be behind the clock after a call has overslept
	maxBorrow         int64 // the most ticks to borrow
	maxBehind         int64 // the largest rollback, in ticks
	endNear           int64 // the first tick that warns of the end
	unordered         bool
	infallible        bool
}

// A reading is the clock's time in a format's ticks.
type reading struct {
	tick int64
	into time.Duration
}

func (r reading) before(other reading) bool {
	return r.tick < other.tick || r.tick == other.tick && r.into < other.into
}

// never is a tick below every reading.
const never = math.MinInt64 / 2

// state is all that the decision remembers.
type state struct {
	last    int64 // the tick in use; the next one opened is above it
	used    int64 // the tick of the newest ID
	clock   int64 // the previous reading
	highest int64 // the highest reading that was within the window

	// When the tick in use is full, the next may be opened once the clock reads due.
	// That is one tick after the clock's reading when last was opened, so a generator
	// that is ahead of the clock moves at the clock's pace.
	due int64

	// A call that sleeps for the next tick wakes late, and skipping the ticks that it
	// overslept would lose a fifth of the format's highest rate. So it opens last+1
	// though the clock has passed it, and that tick stays in use until it is full or the
	// clock reads keepUntil, one tick's length later.
	keepUntil reading

	barred    bool // no ID may have the tick last or an earlier one
	waitedOut bool // a call has already waited MaxWait for this rollback
	warned    bool // EventEndNear has been sent
	overflown bool // EventOverflow has been sent for last

	window window
}

func newState() state {
	return state{
		last: never, used: never, clock: never, highest: never,
		keepUntil: reading{tick: never},
		window:    window{final: math.MaxInt64},
	}
}

// bar rules out the given tick and all earlier ones.
func (s *state) bar(tick int64) {
	s.last = max(s.last, tick)
	s.due, s.barred = s.last+1, true
}

// A call records how long one caller has slept so far, and for what.
type call struct {
	rollbackSlept time.Duration
	overflowSlept time.Duration
	leaseSlept    time.Duration
	waitingOn     int64 // the full tick whose end the caller is waiting for
	lowest        int64 // the clock's lowest reading during that wait
	stepsBack     int
	leaseErr      error
}

const (
	// retrySleep is the least that a repeated wait sleeps, so that a clock stuck
	// just short of a tick does not take millions of rounds.
	retrySleep = time.Millisecond
	// maxStepsBack bounds the wait on a clock that keeps going back.
	maxStepsBack = 3
)

type action uint8

const (
	countOn    action = iota // issue from the tick in use
	openTick                 // issue from a new tick
	sleep                    // wait, then ask again
	tryAgain                 // callers that were asleep have taken the rest of the tick
	needWindow               // the lease must grant a later window
	tooFarBack               // a rollback past MaxDrift; the call fails unless there is a standby node
	refuseRollback
	refuseOverflow
	refuseRange
)

// An outcome is the answer to one attempt at an ID.
type outcome struct {
	action    action
	afterFull bool // openTick: the tick before it ran out of IDs
	events    eventSet
	tick      int64         // the tick to use, or that is wanted
	wait      time.Duration // sleep: for how long
	behind    int64         // how many ticks the clock is below highest
	stepBack  int64         // EventRollback: how many it is below any earlier reading
}

func (o *outcome) issues() bool { return o.action == countOn || o.action == openTick }

// step decides how to answer a call that finds the clock at now. full says that
// the tick in use has no ID left.
func (s *state) step(r *rules, now reading, full bool, c *call, out *outcome) {
	if r.infallible && (now.tick < 0 || now.tick > r.scale.Last()) {
		now = reading{tick: min(max(now.tick, 0), r.scale.Last())}
	}
	switch {
	case now.tick > r.scale.Last(), now.tick < 0 && (s.highest == never || r.unordered):
		out.action = refuseRange
		return
	case r.unordered:
		if now.tick != s.last {
			s.open(r, now, now.tick, out)
		}
		return
	}

	if !s.follow(r, now, c, out) {
		return
	}
	if now.tick < s.last {
		s.due = min(s.due, now.tick+1)
	} else {
		s.due = s.last + 1 // the clock has caught up, so do not get ahead of it again
	}
	kept := now.before(s.keepUntil)
	switch {
	case s.barred:
		s.leaveBarredTick(r, now, c, out)
	case s.last == never:
		s.open(r, now, now.tick, out)
	case full:
		s.leaveFullTick(r, now, kept, c, out)
	case now.tick > s.last && !kept:
		s.open(r, now, now.tick, out)
	}
}

// settled is called just after an ID was issued at now. It reports whether nothing unusual is
// going on, such as a rollback, an overflow or a wait for a lease. If so, the quiet path may
// move to any later tick up to lastTick with advance in place of step, as long as the tick in
// use is not full.
func (s *state) settled(r *rules, now reading) (lastTick int64, ok bool) {
	lastTick = min(r.scale.Last(), s.window.final)
	if !s.warned {
		lastTick = min(lastTick, r.endNear-1)
	}
	inStep := now.tick == s.last && s.last == s.highest && !now.before(s.keepUntil)
	return lastTick, inStep && !s.overflown && !s.window.outage && !s.window.noStandby
}

// advance moves a settled state to a later tick, which the clock has reached.
func (s *state) advance(tick int64) {
	s.last, s.used, s.clock, s.highest, s.due = tick, tick, tick, tick, tick+1
	s.keepUntil.tick = never
}

// follow notes the reading and applies the rollback policy. It reports whether
// the call may go on.
func (s *state) follow(r *rules, now reading, c *call, out *outcome) bool {
	if now.tick < s.clock {
		out.events.add(EventRollback)
		out.stepBack = max(s.clock, s.highest) - now.tick
	}
	s.clock = now.tick
	if now.tick >= s.highest {
		// A reading past the end of the window does not count as the highest. No ID has
		// been made at that time, so it is no rollback if the clock comes back from it.
		if now.tick <= s.window.final {
			s.highest = now.tick
		}
		s.waitedOut = false
		return true
	}

	out.behind = s.highest - now.tick
	if out.behind > r.maxBehind {
		if r.infallible {
			s.highest, s.last = now.tick, never
			return true
		}
		out.action = tooFarBack
		return false
	}
	if r.waitFirst && !s.waitedOut {
		gap := r.scale.Duration(out.behind) - now.into
		if left := r.maxWait - c.rollbackSlept; gap <= left {
			out.action, out.wait = sleep, spend(&c.rollbackSlept, gap, left)
			return false
		}
		// Later calls skip the wait, unless this one is about to be refused without having
		// slept. In that case a later call may find the gap small enough to wait for.
		s.waitedOut = c.rollbackSlept > 0 || r.rollback == RollbackContinue
	}
	if r.rollback != RollbackContinue {
		out.action = refuseRollback
		return false
	}
	return true
}

// leaveBarredTick opens the first tick that the generator may use on its node. That tick comes
// after the one in which the generator was made, and after the start of its window. No
// overflow policy applies.
func (s *state) leaveBarredTick(r *rules, now reading, c *call, out *outcome) {
	if gap := s.window.first - 1 - now.tick; gap > r.maxBehind {
		out.action, out.behind = refuseRollback, gap
		return
	}
	if s.awaitDue(r, now, c, out) {
		s.open(r, now, max(s.last+1, now.tick), out)
	}
}

// leaveFullTick applies the overflow policy. kept says that the clock is before keepUntil.
func (s *state) leaveFullTick(r *rules, now reading, kept bool, c *call, out *outcome) {
	if now.tick <= s.last && !s.overflown {
		s.overflown = true
		out.events.add(EventOverflow)
	}
	// During a rollback, borrowing would widen the gap until it passed MaxDrift.
	borrow := r.overflow == OverflowBorrow && (out.behind == 0 || r.infallible)
	// Demand counts as high only if the tick filled just now, not before a pause.
	out.afterFull = kept || c.overflowSlept > 0 || now.tick <= s.last+1
	switch {
	case now.tick >= s.due && (r.overflow == OverflowFail || now.tick > s.last && borrow):
		s.open(r, now, max(s.last+1, now.tick), out)
	case r.overflow == OverflowFail:
		out.action = refuseOverflow
	case borrow && s.last+1-now.tick <= r.maxBorrow && s.last < r.scale.Last():
		s.open(r, now, s.last+1, out)
	case r.infallible:
		s.open(r, now, now.tick, out)
	case s.last == r.scale.Last():
		out.action = refuseRange
	case borrow:
		out.action = refuseOverflow
	case !s.awaitDue(r, now, c, out):
	case (kept || c.overflowSlept > 0) && now.tick-s.due <= r.maxLag:
		due := s.due
		if s.open(r, now, s.last+1, out); out.action == openTick {
			s.due, s.keepUntil = due+1, reading{now.tick + 1, now.into}
		}
	default:
		s.open(r, now, max(s.last+1, now.tick), out)
	}
}

// awaitDue reports whether the clock has reached due. If not, it makes the call sleep, or fail
// if the call has already slept for a tick, coarsestStep and MaxWait together. Only a clock
// that stands still should fail a call. So the time slept counts from zero again when another
// caller opens a tick, and when the clock catches up or steps back.
func (s *state) awaitDue(r *rules, now reading, c *call, out *outcome) bool {
	if now.tick >= s.due {
		return true
	}
	switch {
	case c.overflowSlept == 0 || c.waitingOn != s.last || c.lowest < s.last && now.tick == s.last:
		c.overflowSlept, c.waitingOn, c.lowest = 0, s.last, now.tick
	case now.tick < c.lowest && c.stepsBack < maxStepsBack:
		c.overflowSlept, c.lowest = 0, now.tick
		c.stepsBack++
	}
	tick := r.scale.Tick()
	// While the clock is behind last, it only sets the pace of new ticks. A call that has
	// slept for a whole tick has kept that pace, and may go on whatever the clock reads.
	paced := now.tick < s.last && s.last-s.highest < r.maxBorrow
	left := tick - c.overflowSlept
	if !paced {
		left += coarsestStep + min(r.maxWait, math.MaxInt64-tick-coarsestStep)
	}
	switch {
	case left > 0:
		out.action, out.wait = sleep, spend(&c.overflowSlept, tick-now.into, left)
	case !paced:
		out.action = refuseOverflow
	}
	return paced && left <= 0
}

// spend returns how long to sleep for an event that is gap away, and adds that time to slept.
// The result is at most left.
func spend(slept *time.Duration, gap, left time.Duration) time.Duration {
	if *slept > 0 {
		gap = max(gap, retrySleep)
	}
	gap = min(gap, left)
	*slept += gap
	return gap
}

// open moves to a new tick, if the format and the lease have it.
func (s *state) open(r *rules, now reading, tick int64, out *outcome) {
	out.tick = tick
	switch {
	case tick > r.scale.Last():
		out.action = refuseRange
	case tick > s.window.final:
		out.action = needWindow
	default:
		out.action = openTick
		s.last, s.used = tick, tick
		s.due, s.keepUntil = now.tick+1, reading{tick: never}
		s.barred, s.overflown, s.window.outage, s.window.noStandby = false, false, false, false
		if tick >= r.endNear && !s.warned {
			s.warned = true
			out.events.add(EventEndNear)
		}
	}
}
