package counter

import (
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
// Running clients write the time to the store every few seconds. Each such write is a beat. The
// first client to find a loss adds the gap since the store's last beat to a total, the lost time.
// A counter's stamp holds that total as of its last jump, and its next jump grows with the rest.
//
// The total needs what a counter needs: each loss must raise it once, whichever clients die. So
// it is the floor of a checkpoint under pulseTag, in milliseconds, and has a guard of its own. The
// stamp beside it has the time of the last beat, and the number of beats in place of a rate.
type pulse struct {
	calls    atomic.Uint64 // of read
	alive    atomic.Bool   // the last beat found the pulse in the store
	needless atomic.Bool   // the store shows no loss of any kind, as SQLite does not

	turn     turn // held to use the fields below
	guard    *guard
	answered uint64 // the calls that were made before the last beat began
	lost     int64
	beats    uint32
}

func newPulse(store ledger) *pulse {
	return &pulse{turn: make(turn, 1), guard: &guard{
		reporter: &reporter{observer: func(monotonic.Event) {}}, // Each counter reports a loss for itself.
		store:    store, clock: wallClock,
		rules: lossRules{margin: addedByALoss.Milliseconds(), max: math.MaxInt64},
	}}
}

// wallClock is the [clock] of the pulse's own stamp.
func wallClock(_ context.Context, old Stamp) (int64, time.Duration, error) {
	now := time.Now()
	if old == (Stamp{}) {
		return now.UnixMilli(), 0, nil
	}
	return now.UnixMilli(), now.Sub(time.UnixMilli(old.Time)), nil
}

// clock is the [clock] of the counters' stamps. It runs only through lost time. The age leaves
// out what one loss adds, since a jump's margin covers that.
func (p *pulse) clock(ctx context.Context, old Stamp) (int64, time.Duration, error) {
	lost, err := p.read(ctx)
	now := lost + 1     // so that no stamp is zero
	if old.Time > now { // The pulse has been deleted, and has begun again.
		old.Time = 0
	}
	return now, time.UnixMilli(now).Sub(time.UnixMilli(max(old.Time, 1))) - addedByALoss, err
}

// read returns the lost time, with every loss up to the call counted. Calls that wait for the
// same beat share it, since after a failover every tag asks at once.
func (p *pulse) read(ctx context.Context) (lost int64, err error) {
	call := p.calls.Add(1)
	if err := p.turn.take(ctx); err != nil {
		return 0, err
	}
	defer p.turn.release()
	if p.answered < call {
		waiting := p.calls.Load()
		if err := untilFresh(ctx, func() error { return p.beat(ctx, true) }); err != nil {
			return 0, err
		}
		p.answered = waiting
	}
	return p.lost, nil
}

// renew makes a beat if the store has a pulse. An empty table may be waiting for a dump, whose
// rows would collide with new ones.
func (p *pulse) renew(ctx context.Context) error {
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
	needless := state.History == "" && state.Evidence == ""
	if p.needless.Store(needless); needless || !create && state.Stamp == (Stamp{}) {
		p.alive.Store(false)
		return nil
	}
	state.Restore = min(state.Restore, MaybeRestored) // The gap is known even then, so there is nothing to refuse.
	var seen int64
	if state.Stamp.Rate < p.beats { // Beats have been lost, as with a disk image, so the total must rise.
		seen = p.lost + 1
	}
	if err := p.guard.review(ctx, state, seen); err != nil {
		return err
	}
	p.lost, p.beats = state.lowest(), state.Stamp.Rate

	stamp := state.newStamp()
	if now, gap, _ := wallClock(ctx, state.Stamp); gap.Abs() >= reviewPeriod || stamp.History != state.Stamp.History {
		stamp.Time, stamp.Rate = now, stamp.Rate+1
		switch won, err := p.guard.store.SwapStamp(ctx, state, stamp); {
		case err != nil:
			return err
		case won:
			p.beats = stamp.Rate
		}
	}
	p.alive.Store(true)
	return nil
}
