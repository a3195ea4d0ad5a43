package counter

import (
	"cmp"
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
	// restored, and in [Tickets.NextTx], it acts as RefuseOnLoss. It also refuses if the store
	// may have lost more than four hours, unless the margin is fixed.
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

	// longestAge is the most lost time that a jump covers, unless its margin is fixed. At the
	// default growth, four hours take a ninth of a 32-bit column, and a day would take two thirds.
	longestAge = 4 * time.Hour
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

// obstacle reports whether a jump is refused, and gives a clause that says why unless the policy
// forbids every jump. age is the lost time that the jump must cover.
func (r lossRules) obstacle(from, size int64, age time.Duration) (clause string, refused bool) {
	switch {
	case r.policy != JumpOnLoss:
		return "", true
	case r.margin == 0 && age > longestAge:
		return fmt.Sprintf(", and it may have lost %v of writes in all; "+
			"only a counter with a fixed margin jumps over more than %v", age.Round(time.Second), longestAge), true
	case !r.mayJump(from, size):
		return fmt.Sprintf(", and a jump of %d would use more than half of the IDs up to %d", size, r.max), true
	}
	return "", false
}

// jumpMargin returns the part of a jump that does not depend on the lost time.
func (r lossRules) jumpMargin(measured int64) int64 {
	if r.margin > 0 {
		return max(r.margin, r.minMargin)
	}
	return max(measured, r.leastMargin())
}

// growth returns the rest of a jump. age is the lost time that the store's [pulse] has counted
// since the counter's stamp.
//
// The growth is faster than the counter's recent rate, so it covers the IDs issued since a backup.
// It also lets a second failover clear the first one's jump, if that was lost: both jumps start
// from the same counter, and the second has more lost time by all the time in between. A replica
// that got nothing from its predecessor cannot tell that it is second, so it can add no more than
// that. Its jump can therefore fall short if the first replica lagged further, or had a higher margin.
func (r lossRules) growth(state State, age time.Duration) int64 {
	perMinute := cmp.Or(r.margin, max(int64(state.Stamp.Rate)*60, defaultMargin))
	perMinute = min(perMinute, max(r.max-state.lowest(), 0)/256) // so that a counter with few IDs left can still jump
	return scale(perMinute, max(age, 0), time.Minute)
}
