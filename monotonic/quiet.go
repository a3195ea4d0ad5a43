package monotonic

import (
	"math"
	"math/bits"
	"time"
)

// quietCalls is the most calls in a period that the quiet path serves. From about that many, a
// run repays the cost of preparing it. A higher number would lower the 99th percentile of
// latency at 100 calls a period, but add a third or more to the mean.
const quietCalls = 16

// quiet is the quiet path's own state. It also has copies of the few other fields that the
// path needs, so that a call touches few cache lines.
type quiet struct {
	// The path may serve for span nanoseconds from start, which is the Unix time at which the
	// tick firstTick began. The span ends where the slow path is needed: at the end of the
	// lease's window, at the warning of the format's end or the end itself, or where multiplying
	// by perTick stops being exact.
	start, firstTick int64
	span             uint64
	perTick          uint64 // 2^64 over the length of a tick, rounded up

	tick int64 // the tick in use, which syncState copies to the sequencer's state
	node int

	// These are 0 unless the counter needs no random bits.
	highest     uint64 // the counter's highest value
	spreadMask  uint64 // the bits that a tick's first value may have set
	shortcutEnd uint64 // the first value of this tick that Next leaves to takeQuietly
}

// isQuiet reports whether a value of Sequencer.turn gives the turn to the quiet path.
func isQuiet(turn uint32) bool { return turn&1 != 0 }

// tickAt returns the tick of a time in Unix nanoseconds, or never if that is outside the span.
func (q *quiet) tickAt(now int64) int64 {
	elapsed := uint64(now - q.start) // a time before start wraps round, past the span
	ticks, _ := bits.Mul64(elapsed, q.perTick)
	tick := q.firstTick + int64(ticks)
	if elapsed >= q.span {
		tick = never
	}
	return tick
}

// newQuiet returns a state for the ticks from first to last, of which first began at start.
func newQuiet(start int64, first, last int64, length time.Duration) quiet {
	// Multiplying by perTick is quicker than dividing, but is exact only for times below perTick
	// nanoseconds. For a tick of a millisecond, that limit is five hours. For a tick of over 4
	// s, it is less than one tick.
	perTick := math.MaxUint64/uint64(length) + 1
	ticks := min(uint64(max(last+1-first, 0)), max(perTick/uint64(length), 1))
	if ticks == 1 {
		perTick = 0 // exact for a tick of any length
	}
	return quiet{start: start, firstTick: first, span: ticks * uint64(length), perTick: perTick, tick: first}
}

func (s *Sequencer) hasQuietPath() bool {
	return (s.scheme.method == Counter || s.scheme.method == Random) && s.entropy.custom == nil
}

// allowQuiet lets the quiet path serve the next calls, if the slow path has just issued in the
// ordinary way. at is the clock's reading, and now is the same time in ticks.
func (s *Sequencer) allowQuiet(at time.Time, now reading) {
	lastTick, ok := s.state.settled(&s.rules, now)
	if !ok || !s.hasQuietPath() || len(s.queue.waiting) > 0 {
		return
	}
	s.quiet = newQuiet(at.UnixNano()-int64(now.into), now.tick, lastTick, s.rules.scale.Tick())
	s.quiet.node = s.state.window.node
	if sch := &s.scheme; sch.consecutive && sch.seedBytes == 0 && sch.counterBits < 62 {
		s.quiet.highest, s.quiet.spreadMask = sch.counterMask.lo, sch.seedMask.lo
	}
	s.turn.Add(1)
}

// syncState advances s.state to the tick that the quiet path has reached. Every reading
// of the state's ticks must come after it.
func (s *Sequencer) syncState() {
	if isQuiet(s.turn.Load()) && s.quiet.tick > s.state.last {
		s.state.advance(s.quiet.tick)
	}
}

// stopFastPaths sends all calls to the slow path. Every change to the state or the
// counter, except the quiet path's own, must come after it.
func (s *Sequencer) stopFastPaths() {
	if isQuiet(s.turn.Load()) {
		s.syncState()
		s.turn.Add(1)
	}
	if s.open.Load() != nil {
		s.closeRun()
	}
}
