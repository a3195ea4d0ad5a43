package counter

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// A LossPolicy says what a generator does when its store may have lost writes, as
// in a failover to an asynchronous replica.
type LossPolicy int

const (
	// JumpOnLoss moves the counter ahead by a margin, once for all its clients. Where
	// that would use more than half of the IDs left, where a backup has certainly been
	// restored, and in [Tickets.NextTx], it acts as RefuseOnLoss.
	JumpOnLoss LossPolicy = iota

	// RefuseOnLoss fails with [ErrLostWrites] until an operator raises the counter.
	RefuseOnLoss

	// IgnoreLoss is for a store that cannot lose a write. The generator keeps no
	// checkpoint, and refuses only a counter that is below a value that it has seen.
	IgnoreLoss
)

// String returns "jump", "refuse" or "ignore".
func (p LossPolicy) String() string {
	switch p {
	case JumpOnLoss:
		return "jump"
	case RefuseOnLoss:
		return "refuse"
	case IgnoreLoss:
		return "ignore"
	}
	return "LossPolicy(" + strconv.Itoa(int(p)) + ")"
}

// lossRules are a generator's options that concern lost writes.
type lossRules struct {
	policy    LossPolicy
	margin    int64 // 0 to follow the rate
	minMargin int64
	max       int64 // the highest ID
}

const (
	defaultMargin = 1_000_000

	// longestAge is the highest age of a stamp that counts towards the size of a jump.
	longestAge = 30 * time.Minute

	// mostSkipped bounds the jump of a counter that has lain unused through many failovers.
	mostSkipped = 3
)

func (r lossRules) check() error {
	switch {
	case r.policy < JumpOnLoss || r.policy > IgnoreLoss:
		return fmt.Errorf("OnLoss is %d, want JumpOnLoss, RefuseOnLoss or IgnoreLoss", int(r.policy))
	case min(r.margin, r.minMargin) < 0:
		return errors.New("the margin is negative; to turn the jump off, set OnLoss")
	}
	return nil
}

// leastMargin is the least margin to keep in a checkpoint.
func (r lossRules) leastMargin() int64 { return max(defaultMargin, r.minMargin) }

func (r lossRules) mayJump(from, size int64) bool {
	return r.policy == JumpOnLoss && size <= (r.max-from)/2
}

// jump returns the two parts of a jump: the margin, and a growth with the age of the stamp.
//
// A second failover can lose the first one's jump. Both jumps then start from the same counter
// and the same stamp, and the second clears the first because it is made later. The growth is
// faster than the counter's recent rate, so it also clears the IDs issued in between.
//
// That growth is all that the second jump has over the first, since a replica that got nothing
// from its predecessor cannot tell that it is second. So no jump of bounded size clears every
// lost one: the first may have seen an older stamp or a higher margin, or have been followed by
// a burst. A store that lists its earlier histories, as PostgreSQL does its timelines, often
// can tell, and then the margin covers the largest possible jump in each skipped history.
func (r lossRules) jump(measured int64, state State) (margin, growth int64) {
	margin, perMinute := max(measured, r.leastMargin()), max(int64(state.Stamp.Rate)*60, defaultMargin)
	if r.margin > 0 {
		margin, perMinute = max(r.margin, r.minMargin), r.margin
	}
	perMinute = min(perMinute, max(r.max-state.lowest(), 0)/256) // so that the growth takes under an eighth of the IDs left

	largestJump := min(plus(margin, scale(perMinute, longestAge, time.Minute)), mostMargin)
	margin = plus(margin, min(state.skippedHistories(), mostSkipped)*largestJump)

	age := max(state.Stamp.age(), 0)
	if age > longestAge {
		// An idle counter has an old stamp too, and its jump must stay bounded. Capping the age
		// would make two successive jumps equal, so the age cycles between half of longestAge and
		// all of it.
		age = longestAge/2 + age%(longestAge/2)
	}
	return margin, scale(perMinute, age, time.Minute)
}

// age is 0 for a missing stamp, and negative if its writer's clock was ahead of this one.
func (s Stamp) age() time.Duration {
	if s.Time <= 0 {
		return 0
	}
	return time.Since(time.UnixMilli(s.Time))
}
