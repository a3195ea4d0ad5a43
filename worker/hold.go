package worker

import (
	"context"
	"slices"
	"time"
)

// This file decides how long a hold lasts, and whether a holder may keep its node when the
// store has lost writes. The holder may do so if no rival can have claimed the node meanwhile.
// A failover often takes longer than the TTL, so a holder that has stayed up asks for holds of
// a few minutes, which are called long holds.

const (
	// longHold covers an outage of two minutes, the renewal before it, the retries after
	// it, and the difference between two servers' clocks.
	longHold = 3 * time.Minute
	// establishedAfter is the uptime from which holds are long. A process that crashes
	// sooner would otherwise occupy many nodes by restarting.
	establishedAfter = 55 * time.Second
)

// longHolds is what a keeper remembers for its long holds.
type longHolds struct {
	allowed    bool          // by the options
	roomy      bool          // at most half of the range was taken at the last count
	countAgain time.Duration // the uptime at which that count is too old

	// writes are the recent writes that started a long hold and are known to have been made.
	// Sending a write with a short hold empties the list.
	writes []longWrite
}

type longWrite struct {
	token string
	sent  time.Time
}

// wantsLongHold reports whether the next renewal should start a long hold. After a crash a
// long hold keeps the node taken for minutes, so it is used only where free nodes are
// plentiful.
func (k *keeper) wantsLongHold(ctx context.Context, v *view) bool {
	if !k.long.allowed || !v.firmHolds || v.lineage.ID == "" || k.uptime < establishedAfter {
		return false
	}
	if k.uptime < k.long.countAgain {
		return k.long.roomy
	}
	all, err := k.readWithDamage(ctx, "")
	if err != nil {
		return k.long.roomy
	}
	taken, now := 0, k.now()
	for i := range all.slots {
		if s := &all.slots[i]; k.nodes.has(s.node) && (s.held || s.Job != "" || s.Mark.After(now)) {
			taken++
		}
	}
	// Wait a second for each record read, so that a holder reads one record a second on average,
	// however large the fleet.
	k.long.countAgain = k.uptime + time.Duration(len(all.slots))*time.Second
	k.long.roomy = taken <= k.nodes.count()/2
	return k.long.roomy
}

// holdOf returns how long the hold lasts that a write of h starts.
func (k *keeper) holdOf(h holder) time.Duration {
	if h.Long {
		return longHold
	}
	return k.opts.TTL
}

// noteLongWrite remembers a write that is known to have been made.
func (k *keeper) noteLongWrite(c *claim) {
	expired := func(w longWrite) bool { return k.since(w.sent) > longHold }
	k.long.writes = append(slices.DeleteFunc(k.long.writes, expired), longWrite{c.Token, c.sent})
}

// alone reports whether no rival can have claimed the lease's node in the writes that
// the store has lost. survivor is the node's record as the store has it now.
func (k *keeper) alone(survivor slot) bool {
	c := k.held
	elapsed := k.since(c.sent)
	windowLeft := c.Mark.Sub(c.sent.Round(0)) - elapsed
	switch {
	case windowLeft > 3*k.drift()+k.minLead:
		// A rival can claim the node only when its clock is near the mark. The mark is so far
		// ahead of the store's clock that checkClock would refuse such a rival.
		return true
	case elapsed < k.opts.TTL && windowLeft > -grace:
		// The hold keeps out rivals on other hosts. A rival on this host ignores a short hold, but
		// only once the window has been over for longer than grace.
		return true
	}
	return survivor.held && k.longHoldSurvived(survivor.Token)
}

// longHoldSurvived reports whether the write with the given token shows that the node
// has been under a long hold ever since, on every server.
//
// It is not enough that the lease's latest write started a long hold. There may have been two
// failovers, and the server in between may have lacked that write. But each server got its
// data from the one before, so a write that the present server has was on all of them.
func (k *keeper) longHoldSurvived(token string) bool {
	// An unconfirmed write may have reached the store only after the loss, so it proves
	// no more than the record that it replaced.
	if i := slices.IndexFunc(k.pending, func(c claim) bool { return c.Token == token }); i >= 0 {
		token = k.pending[i].replaced
	}
	i := slices.IndexFunc(k.long.writes, func(w longWrite) bool { return w.token == token })
	return i >= 0 && k.since(k.long.writes[i].sent) < longHold-2*k.drift()
}

// since returns the time that has passed by whichever clock shows more. The monotonic
// clock can stop during a suspend, and the wall clock can go back.
func (k *keeper) since(t time.Time) time.Duration {
	now := k.terms.Clock.Now()
	return max(now.Sub(t), now.Round(0).Sub(t.Round(0)))
}
