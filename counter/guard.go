package counter

import (
	"context"
	"time"
)

// reviewPeriod is how often a store's [pulse] beats, and the longest that a client of a ticket
// server goes on drawing without reading the checkpoint and the stamp.
const reviewPeriod = 10 * time.Second

// A counter that has no checkpoint on a promoted server may simply have been served by Leaf,
// which keeps none. So if such a counter may not jump, it gets only a warning. Refusing it
// would stop a program that is correct.
const (
	foundOnPromoted = "the counter had no checkpoint, and the server may have been promoted from a replica"
	unconfirmed     = foundOnPromoted + "; raise the counter above every ID in use to confirm that it is safe"
)

// A ledger is what a guard needs of a [Store]. A table of tickets is one too.
type ledger interface {
	Load(ctx context.Context, tag string) (State, error)
	Advance(ctx context.Context, from State, next int64) (bool, error)
	SwapCheckpoint(ctx context.Context, from State, next Checkpoint) (bool, error)
	SwapStamp(ctx context.Context, from State, next Stamp) (bool, error)
}

// A clock dates stamps, in milliseconds. A counter's clock is its store's [pulse], whose time is the
// total lost so far, and so stands still unless the store loses writes.
type clock interface {
	// known returns the time as of a recent read, or 0 if a later time is no sign of a loss.
	known(ctx context.Context, state State) (int64, error)

	// read returns the present time, and how much a jump must cover for a stamp of the time since.
	read(ctx context.Context, state State, since int64) (now int64, age time.Duration, err error)
}

// A guard protects one counter on one store against lost writes. These always hold:
//
//   - No ID is taken while [State.doubt] gives a reason.
//   - A doubt ends only with [Raise] or with a jump. A jump raises the checkpoint's floor, and
//     whoever next uses the counter raises it to that floor, so a client may die at any point.
//   - The stamp's time and evidence are replaced only when there is no doubt, or once the doubt
//     has been written to the checkpoint.
//   - A counter that has certainly been restored never jumps, but waits for [Raise].
//   - A missing stamp is no evidence of a loss, unless the pulse has counted one.
//
// Only one goroutine at a time may call open, review and recordUse.
type guard struct {
	*reporter
	store ledger
	clock clock
	rules lossRules
	meter meter

	history  string // as of the last review that passed
	floor    int64  // the highest floor seen in a checkpoint
	metering bool
	renewed  time.Time // when this guard last renewed the stamp
}

// review checks for lost writes, and returns nil if the IDs from state.lowest on are safe to
// issue. seen is as in [State.doubt]. If review has changed the checkpoint or the stamp, or
// lost a race to do so, it returns errStale.
func (g *guard) review(ctx context.Context, state State, seen int64) (err error) {
	g.warn(state.Risk)
	if g.rules.policy == IgnoreLoss {
		if state.lowest() < seen {
			return lostWrites(wentBack(seen, state.lowest()))
		}
		return nil
	}
	if state.now, err = g.clock.known(ctx, state); err != nil {
		return err
	}
	g.follow(state)
	seen = max(seen, g.floor)
	switch reason := state.doubt(g.history, seen); {
	case state.lowest() > g.rules.max: // Nothing can be issued, so nothing can be repeated.
	case state.restore() == Restored:
		err = g.refuseRestored(ctx, state)
	case reason != "":
		err = g.mend(ctx, state, seen, reason)
	case state.Checkpoint == Checkpoint{} || state.Stamp == Stamp{}:
		err = stale(true, g.adopt(ctx, state))
	case state.Checkpoint.Floor != floorUnknown:
	case g.rules.mayJump(state.lowest(), g.rules.jumpMargin(g.measuredMargin(state))):
		err = g.mend(ctx, state, seen, foundOnPromoted)
	default:
		g.warn(unconfirmed)
	}
	if err == nil {
		g.history = state.History
		g.lossIsMended()
	}
	return err
}

// confirm is called after a write that took IDs, and returns errStale if the store may have been
// restored since before was read. A restore can keep the history, and so let that write succeed.
func (g *guard) confirm(ctx context.Context, tag string, before State) error {
	if g.rules.policy == IgnoreLoss || before.Evidence == "" {
		return nil
	}
	after, err := g.store.Load(ctx, tag)
	return staleUnless(after.restore() == NotRestored && after.Stamp.Time == before.Stamp.Time, err)
}

// follow notes the checkpoint's floor. A higher floor means a jump or a raise, which
// the meter must not count as demand.
func (g *guard) follow(state State) {
	if floor := state.Checkpoint.Floor; !g.metering || floor > g.floor {
		g.floor, g.metering = max(g.floor, floor), true
		g.meter.restart(state.lowest())
	}
}

// open reports the store's risks and writes a first checkpoint and stamp, but never makes the
// counter jump or refuses it. Call it before creating a tag. Otherwise, on a promoted server,
// another client could find the new tag without a checkpoint and make it jump.
func (g *guard) open(ctx context.Context, state State) (err error) {
	g.warn(state.Risk)
	if g.rules.policy == IgnoreLoss || !state.Found && state.showsNoLoss() { // An empty store may get its history with its first tag.
		return nil
	}
	if state.now, err = g.clock.known(ctx, state); err != nil {
		return err
	}
	if state.Found && state.doubt(g.history, 0) != "" { // A first stamp would hide how long ago the counter was last known safe.
		return nil
	}
	if state.Promoted && !state.Found && state.Checkpoint == (Checkpoint{}) {
		g.warn("it is being created on a server that may have been promoted from a replica; if it was in use before that, raise it")
	}
	return g.adopt(ctx, state)
}

// adopt writes the checkpoint and the stamp if they are missing. If another client writes
// them first, that is just as good.
func (g *guard) adopt(ctx context.Context, state State) (err error) {
	if state.Checkpoint == (Checkpoint{}) {
		first := Checkpoint{History: digest(state.History), Margin: g.rules.leastMargin()}
		if state.Promoted && state.Found && g.history == "" {
			first.Floor = floorUnknown
		}
		_, err = g.store.SwapCheckpoint(ctx, state, first)
	}
	if err != nil || state.Stamp != (Stamp{}) {
		return err
	}
	first := state.newStamp()
	if first.Time = state.now; !state.Found { // No loss so far concerns a tag that has yet to be created.
		first.Time, _, err = g.clock.read(ctx, state, 0)
	}
	if err == nil {
		_, err = g.store.SwapStamp(ctx, state, first)
	}
	return err
}

// margin returns the margin that the checkpoint should have.
func (g *guard) margin(state State) int64 {
	return max(g.meter.margin(state.Checkpoint.Margin), g.rules.leastMargin())
}

// recordUse tells the meter that the counter is moving to value, and brings the checkpoint's
// margin and the stamp up to date. It returns that margin. state has passed review. A write
// that loses a race is left to the next call.
func (g *guard) recordUse(ctx context.Context, state State, value int64) (margin int64, err error) {
	if g.rules.policy == IgnoreLoss || state.lowest() > g.rules.max {
		return mostMargin, nil
	}
	g.meter.observe(value)
	checkpoint := state.Checkpoint
	if checkpoint.Margin = g.margin(state); checkpoint != state.Checkpoint {
		_, err = g.store.SwapCheckpoint(ctx, state, checkpoint)
	}
	if err == nil {
		err = g.renewStamp(ctx, state)
	}
	return checkpoint.Margin, err
}

// renewStamp writes a new stamp, unless the stored one says the same. Some stores' evidence
// changes with each write, so for that alone it waits a period.
func (g *guard) renewStamp(ctx context.Context, state State) (err error) {
	old, stamp := state.Stamp, state.newStamp()
	if stamp.Rate = g.meter.rate(old.Rate); stamp.Rate != old.Rate || stamp != old && time.Since(g.renewed) >= reviewPeriod {
		g.renewed = time.Now()
		_, err = g.store.SwapStamp(ctx, state, stamp)
	}
	return err
}
