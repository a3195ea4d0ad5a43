package counter

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// pulseTag is a stored format. No counter's tag starts with a space.
const pulseTag = " idkit pulse"

// addedByALoss is what each loss adds to the lost time beyond its gap. It lets a counter that has
// lain unused through several failovers clear a jump that was made, and lost, in between.
const addedByALoss = time.Minute

// A pulse measures how much time a store may have lost. A counter's own records cannot tell,
// since those of an idle counter look just like those from an old backup.
//
// Running clients write the time to the store every 10 s, and each such write is a beat. The first
// client to find a loss adds the gap since the store's last beat to a total, the lost time. A
// counter's stamp holds that total as of its last jump. So a higher total puts the counter in
// doubt, and its jump grows with the difference.
//
// Each loss must raise the total once, whichever clients die, which is what a [guard] does for a
// counter. So the total is kept, in milliseconds, as the floor of a checkpoint under pulseTag. The
// stamp beside it has the Unix time of the last beat, and the number of beats in place of a rate.
type pulse struct {
	lost     atomic.Int64              // the total, as of the last beat
	beaten   atomic.Pointer[time.Time] // when that beat was made; nil unless it found the pulse in the store
	needless atomic.Bool               // the store, like SQLite, gives no sign of a loss, so beats would be of no use
	calls    atomic.Uint64             // how often count has been called

	interrupt atomic.Pointer[context.CancelFunc] // cancels the beat that renew is making

	turn     turn // held to use the fields below
	guard    *guard
	answered uint64 // the calls that were made before the last beat began
	beats    uint32
}

func newPulse(store ledger) *pulse {
	return &pulse{turn: make(turn, 1), guard: &guard{
		reporter: &reporter{observer: func(monotonic.Event) {}}, // Each counter reports a loss for itself.
		store:    store, clock: wallClock{},
		rules: lossRules{margin: addedByALoss.Milliseconds(), max: math.MaxInt64},
	}}
}

// wallClock is the [clock] of the pulse's own stamp. It is the server's if the store tells it,
// since one client's clock is far more often wrong.
type wallClock struct{}

func (wallClock) known(context.Context, State) (int64, error) { return 0, nil }

func (wallClock) read(_ context.Context, state State, since int64) (int64, time.Duration, error) {
	now := cmp.Or(state.serverTime, time.Now().UnixMilli())
	return now, between(cmp.Or(since, now), now), nil
}

// between subtracts two times in milliseconds. Unlike a multiplication, it cannot overflow.
func between(fromMillis, toMillis int64) time.Duration {
	return time.UnixMilli(toMillis).Sub(time.UnixMilli(fromMillis))
}

// stampTime returns what a stamp holds for a total of lost time. It is never 0, so no stamp is zero.
func stampTime(lost int64) int64 { return lost + 1 }

// known implements [clock]. If the last beat is old or missing, it makes one first: a short program
// ends before its timer fires, and some policies have no timer.
func (p *pulse) known(ctx context.Context, counter State) (now int64, err error) {
	p.needless.Store(counter.showsNoLoss())
	if last := p.beaten.Load(); !counter.showsNoLoss() && (last == nil || time.Since(*last) > 2*reviewPeriod) {
		err = p.count(ctx)
	}
	return max(counter.now, stampTime(p.lost.Load())), err
}

// read implements [clock]. It subtracts addedByALoss once from the age, since the jump's margin
// already covers one loss.
func (p *pulse) read(ctx context.Context, _ State, since int64) (int64, time.Duration, error) {
	err := p.count(ctx)
	now := stampTime(p.lost.Load())
	if since < 1 || since > now { // The counter has no stamp, or the pulse was deleted and has begun again.
		since = stampTime(0)
	}
	return now, between(since, now) - addedByALoss, err
}

// count brings the lost time up to date with every loss before the call. Calls that wait for the
// same beat share it, since after a failover every tag asks at once.
func (p *pulse) count(ctx context.Context) error {
	call := p.calls.Add(1)
	if interrupt := p.interrupt.Load(); interrupt != nil {
		(*interrupt)() // A background beat may hold the turn while it waits for a server that has gone.
	}
	if err := p.turn.take(ctx); err != nil {
		return err
	}
	defer p.turn.release()
	if p.answered >= call {
		return nil
	}
	waiting := p.calls.Load()
	err := untilFresh(ctx, func() error { return p.beat(ctx, true) })
	if err == nil {
		p.answered = waiting
	}
	return err
}

// renew makes a beat, but only if the store has a pulse. An empty table may be waiting for a dump,
// whose rows would collide with new ones.
func (p *pulse) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reviewPeriod)
	defer cancel()
	p.interrupt.Store(&cancel)
	if err := p.turn.take(ctx); err != nil {
		return err
	}
	defer p.turn.release()
	return untilFresh(ctx, func() error { return p.beat(ctx, false) })
}

// beat counts any loss, and then writes the time unless another client has just done so.
func (p *pulse) beat(ctx context.Context, create bool) error {
	state, err := p.guard.store.Load(ctx, pulseTag)
	if err != nil {
		return err
	}
	if p.needless.Store(state.showsNoLoss()); state.showsNoLoss() || !create && state.Stamp == (Stamp{}) {
		p.beaten.Store(nil)
		return nil
	}
	state.Restore = min(state.Restore, MaybeRestored) // Only counters are refused after a restore. The pulse counts it like any loss.
	var seen int64
	if state.Stamp.Rate < p.beats {
		// Beats have been lost, as with a disk image. Their number gives the gap, even if a new
		// client has already written the present time.
		seen = p.lost.Load() + int64(p.beats-state.Stamp.Rate)*reviewPeriod.Milliseconds()
	}
	if err := p.guard.review(ctx, state, seen); err != nil {
		return err
	}
	p.lost.Store(state.lowest())
	p.beats = state.Stamp.Rate

	if now, gap, _ := p.guard.clock.read(ctx, state, state.Stamp.Time); gap.Abs() >= reviewPeriod {
		stamp := state.newStamp()
		stamp.Time, stamp.Rate = now, stamp.Rate+1
		switch won, err := p.guard.store.SwapStamp(ctx, state, stamp); {
		case err != nil:
			return err
		case won:
			p.beats = stamp.Rate
		}
	}
	p.beaten.Store(new(time.Now()))
	return nil
}
