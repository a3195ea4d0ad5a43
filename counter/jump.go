package counter

import (
	"context"
	"fmt"

	"github.com/idkit/idkit/monotonic"
)

// mend answers a possible loss with a refusal, or with a jump and errStale.
//
// A jump has to change both the checkpoint and the stamp, and must happen once however many
// clients try it and wherever one dies. So it takes three writes, which any client can continue:
//
//  1. The checkpoint's floor rises by the growth. Its history is replaced by a mark, which keeps
//     the counter in doubt and holds the time up to which the floor has grown.
//  2. The stamp gets that time and the present evidence.
//  3. The floor rises by the margin, and the checkpoint gets the present history.
func (g *guard) mend(ctx context.Context, state State, seen int64, reason string) error {
	stamp := state.newStamp()
	grownTo, begun := state.Checkpoint.grownTo()
	if begun {
		stamp.Time = grownTo
	}
	now, age, err := g.clock.read(ctx, state, stamp.Time)
	if err != nil {
		return err
	}
	measured := g.measuredMargin(state)
	margin, growth := g.rules.jumpMargin(measured), g.rules.growth(state, age)
	// The growth estimates all that was issued in the lost time, so it includes what this client
	// has seen. Adding the two could put this jump above a later one by a client that saw nothing.
	from, grown := max(state.lowest(), seen), max(plus(state.lowest(), growth), seen)
	if obstacle, refused := g.rules.obstacle(from, plus(grown-from, margin), age); refused {
		g.recordDoubt(ctx, state, seen)
		return g.refuse(reason + obstacle)
	}
	g.reportLoss(reason)

	if !begun {
		mark := Checkpoint{History: historyGrownTo(now), Floor: grown, Margin: measured}
		if err := staleUnless(g.store.SwapCheckpoint(ctx, state, mark)); err != nil {
			return err
		}
		state.Checkpoint, stamp.Time = mark, now
	}
	if stamp != state.Stamp {
		if err := staleUnless(g.store.SwapStamp(ctx, state, stamp)); err != nil {
			return err
		}
	}
	won, err := g.store.SwapCheckpoint(ctx, state, Checkpoint{History: digest(state.History), Floor: grown + margin, Margin: g.margin(state)})
	if won {
		g.emit(monotonic.EventCounterRaised, fmt.Sprintf("the counter jumps from %d to %d, past the IDs that may have been lost", state.Record.Next, grown+margin))
	}
	return stale(won, err)
}

func (g *guard) measuredMargin(state State) int64 {
	return max(g.meter.margin(state.Checkpoint.Margin), state.Checkpoint.Margin)
}

// recordDoubt marks the checkpoint if other clients might not find the doubt: they may not have
// seen the higher value, and evidence can fade. The caller refuses even if the write fails.
func (g *guard) recordDoubt(ctx context.Context, state State, seen int64) {
	mark := state.Checkpoint
	switch {
	case seen > state.lowest():
		mark.Floor = seen
	case mark.History < 0, state.restore() == NotRestored:
		return
	}
	mark.History = historyInDoubt
	_, _ = g.store.SwapCheckpoint(ctx, state, mark)
}

func (g *guard) refuseRestored(ctx context.Context, state State) error {
	if mark := state.Stamp; mark.Time != timeOfRestored {
		mark.Time = timeOfRestored
		_, _ = g.store.SwapStamp(ctx, state, mark) // If this fails, the next review tries again.
	}
	return g.refuse(wasRestored)
}
