package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// maxPending bounds the unacknowledged writes that a keeper remembers. If the store
// applies one that the keeper has forgotten, the keeper takes it for a rival's and
// gives up the node, which is safe.
const maxPending = 8

// A keeper runs the protocol for one lease. It has no goroutine, timer or lock:
// one caller at a time drives it, through acquire, then step, then release.
type keeper struct {
	namespace
	opts    Options
	terms   monotonic.Terms
	nodes   nodeRange
	fixed   bool
	pid     int
	minLead time.Duration // the least by which a mark is put ahead of the time needed
	board   *board
	costly  bool // the store asks for few writes
	watch   lineageWatch
	long    longHolds

	held    *claim  // nil while the lease has no node
	pending []claim // writes that may or may not have been made
	left    []claim // nodes that the lease has moved away from, and has yet to free

	uptime   time.Duration
	lastStep time.Time
	failures int // in a row
}

// A claim is a node's slot as this lease wrote it.
type claim struct {
	slot
	number   uint64    // counts the lease's claims from 1
	after    time.Time // where its window starts
	prior    grants    // what the node had been granted before the claim
	sent     time.Time // when its latest write began
	replaced string    // the token of the record that its latest write replaced
	standby  bool
}

// now returns the wall time without a monotonic reading, for comparing with marks.
func (k *keeper) now() time.Time { return k.terms.Clock.Now().Round(0).UTC() }

// step extends the window, or finds a node if there is need. It returns how long
// to wait before the next step.
func (k *keeper) step(ctx context.Context) time.Duration {
	now := k.terms.Clock.Now()
	k.uptime = min(k.uptime+min(max(now.Sub(k.lastStep), 0), k.opts.TTL), longestDuration)
	k.lastStep = now

	var err, standbyErr error
	if k.held != nil {
		err = k.extend(ctx)
	}
	switch {
	case k.board.wantsStandby():
		if standbyErr = err; err == nil {
			standbyErr = k.claim(ctx, true)
		}
	case err == nil && (k.held == nil || k.mustMove()):
		err = k.claim(ctx, false)
	}
	if err == nil && k.held == nil {
		err = standbyErr
	}
	k.board.report(k.wrap(err), k.wrap(standbyErr))
	k.freeLeft(ctx)

	if err != nil || standbyErr != nil {
		k.failures = min(k.failures+1, 5)
		backoff := min(25*time.Millisecond<<k.failures, k.opts.TTL/3)
		return backoff + time.Duration(k.random(int(backoff/2)))
	}
	k.failures = 0
	return k.untilRenewal()
}

// untilRenewal returns how long a holder waits before it extends its window.
func (k *keeper) untilRenewal() time.Duration {
	now := k.now()
	remaining := k.held.Mark.Sub(k.reach(now))
	if now.Sub(k.held.Mark) > leap {
		remaining = k.opts.TTL // the clock has jumped ahead, and only the hold is being renewed
	}
	if least := k.costlyLead(); remaining > least/2 {
		// On a store that asks for few writes, do not subtract the time that the last write took,
		// or writes would come a little more often than the store allows.
		remaining = max(remaining, least)
	}
	wait := min(max(remaining, k.minLead), k.opts.TTL) / 3
	if k.long.allowed && !k.costly && k.uptime < establishedAfter {
		wait = min(wait, establishedAfter-k.uptime) // so that the first long hold is not late
	}
	return wait
}

// reach returns the latest time that the generator needs, which is ahead of now if it
// has borrowed ticks or the clock has gone back. Times more than MaxDrift ahead are
// left out: the generator cannot issue them, and a mark there would only idle the node.
func (k *keeper) reach(now time.Time) time.Time {
	reach := now
	needs := [...]time.Time{k.terms.Usage().Last, k.board.lastAsked(), {}}
	if k.held != nil {
		needs[2] = k.held.after
	}
	for _, t := range needs {
		if t.After(reach) && t.Sub(now)-k.minLead <= k.terms.MaxDrift {
			reach = t.UTC()
		}
	}
	return reach
}

// target returns where the mark should be. The window grows with uptime, so that a
// crash idles the node for little longer than its holder lived. If the generator is
// ahead of the clock, only minLead is added to its time. A whole window would put the
// mark further ahead at each restart.
func (k *keeper) target(now, reach time.Time) time.Time {
	lead := max(k.minLead, min(k.minLead+k.uptime, k.opts.Window), k.costlyLead())
	return latest(now.Add(lead), reach.Add(k.minLead))
}

// costlyLead is the shortest window on a store that asks for few writes, and otherwise 0.
func (k *keeper) costlyLead() time.Duration {
	if !k.costly {
		return 0
	}
	return min(k.opts.Window, k.opts.TTL)
}

// observe reads one key, or all if it is empty, and deals with any loss of writes.
func (k *keeper) observe(ctx context.Context, key string) (view, error) {
	v, err := k.read(ctx, key)
	if err = cmp.Or(err, v.readOnly); err != nil {
		return view{}, err
	}
	k.costly = v.costly
	if k.opts.Window == 0 { // the default depends on the store
		if k.opts.Window = k.opts.TTL; v.locks {
			k.opts.Window = defaultFileWindow
		}
	}
	return v, k.noticeLoss(ctx, &v, k.held != nil && !v.whole)
}

// extend moves the mark ahead and renews the hold. It clears k.held if the node
// is lost.
func (k *keeper) extend(ctx context.Context) error {
	before := k.now()
	v, err := k.observe(ctx, strconv.Itoa(k.held.node))
	if err != nil {
		return err
	}
	if k.reconcile(&v); k.held == nil {
		return nil
	}
	if k.held.version == 0 { // the store has lost the record, and perhaps the layout too
		if err := k.bindLayout(ctx, &view{}); err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}

	c := *k.held
	c.Holder.Long = k.wantsLongHold(ctx, &v)
	now, skew := k.checkClock(&v, before, false)
	// If the clock has jumped far past the mark, only a new claim may follow it, because a
	// claim records that the times in between were never granted.
	if skew == nil && now.Sub(c.Mark) <= leap {
		c.Mark = latest(c.Mark, c.limit(k.target(now, k.reach(now))))
	}
	c.Holder.Renewed, c.Holder.Expires = now, now.Add(k.holdOf(c.Holder))
	return cmp.Or(k.commit(ctx, c), skew)
}

// reconcile compares the lease's claim with the store's record, and clears k.held if
// the node has gone to a rival. It reports whether it found that an unacknowledged
// write was made after all. Such a write grants no window until it has been repeated,
// because a write that can be read need not be durable.
func (k *keeper) reconcile(v *view) (adopted bool) {
	for _, c := range k.pending {
		if s := v.slot(c.node); s.version == c.version && s.Token == c.Token {
			c.data = s.data
			k.take(c)
			return true
		}
	}
	if k.held == nil {
		return false
	}
	switch c, s := k.held, v.slot(k.held.node); {
	case s.version == c.version && s.Token == c.Token:
		c.data = s.data // the next write must name the text as the store has it
	case s.version < c.version && s.Job == "" && !s.Holder.Since.After(c.Holder.Since) && !s.Mark.After(c.Mark):
		// The store has lost this holder's writes. A new claim would start from the older
		// mark, so the next extension writes this claim's record over it instead.
		c.version, c.data, c.Token = s.version, s.data, s.Token
	default:
		k.held = nil
	}
	return false
}

// commit writes c and, once the store has acknowledged it, grants its window.
func (k *keeper) commit(ctx context.Context, c claim) error {
	if !c.Holder.Long {
		k.long.writes = nil // this write ends any long hold early, even if it seems to fail
	}
	c.sent, c.replaced = k.terms.Clock.Now(), c.Token
	err := k.write(ctx, &c.slot, k.holdOf(c.Holder))
	if err == nil {
		err = k.confirm(ctx)
	}
	switch {
	case err == nil:
		k.take(c)
		k.board.grant(monotonic.Window{Claim: c.number, Node: c.node, After: c.after, Until: c.Mark, Standby: c.standby})
	case !errors.Is(err, ErrConflict):
		k.pending = append(k.pending[max(0, len(k.pending)+1-maxPending):], c)
	}
	return err
}

// take makes c the lease's claim, and notes any earlier node for freeing.
func (k *keeper) take(c claim) {
	k.left = slices.DeleteFunc(k.left, func(old claim) bool { return old.node == c.node })
	if k.held != nil && k.held.node != c.node {
		k.left = append(k.left, *k.held)
	}
	if c.Holder.Long {
		k.noteLongWrite(&c)
	}
	k.held, k.pending = &c, nil
}

// checkClock compares this host's clock with the store's. before is the host's time when the
// read of v began. A host that is too far ahead is always refused. One that is too far behind
// cannot put a mark in the future, so it is refused only for a first claim.
//
// checkClock returns the time from which to compute a mark. That time is never further ahead
// of the store's clock than is allowed, even if the host's clock has jumped since the read
// began.
func (k *keeper) checkClock(v *view, before time.Time, first bool) (now time.Time, err error) {
	if now = k.now(); v.storeNow.IsZero() {
		return now, nil
	}
	allowed := k.drift()
	if ahead := min(before.Sub(v.storeNow), now.Sub(v.storeNow)); ahead > allowed {
		return now, fmt.Errorf("%w: it is %v ahead of the store's, and MaxDrift allows %v", ErrClockSkew, ahead.Round(time.Millisecond), allowed)
	}
	if behind := v.storeNow.Sub(latest(before, now)); first && behind > allowed {
		return now, fmt.Errorf("%w: it is %v behind the store's, and MaxDrift allows %v", ErrClockSkew, behind.Round(time.Millisecond), allowed)
	}
	if limit := v.storeNow.Add(allowed); now.After(limit) {
		return limit, nil
	}
	return now, nil
}

// mustMove reports whether the generator needs a time that only a new claim can grant.
func (k *keeper) mustMove() bool {
	c, now := k.held, k.now()
	wanted := k.reach(now).Add(k.minLead)
	switch {
	case now.Sub(c.Mark) > leap:
		// The clock has jumped far ahead. Claim that time only if a caller needs an ID,
		// since the jump may be undone first.
		return k.board.lastAsked().After(c.Mark)
	case c.limit(wanted).Before(wanted): // the window has come to times that a wrong clock used
		return true
	}
	// Give up a claim that was made while the clock was far ahead, unless the generator has used it.
	return c.after.Sub(now)-k.minLead > k.terms.MaxDrift && k.terms.Usage().Claim < c.number
}

// freeLeft ends the holds on earlier nodes. Their marks stay, because the
// generator may still be using their windows. If a write fails, the hold expires.
func (k *keeper) freeLeft(ctx context.Context) {
	for _, c := range k.left {
		c.Released = true
		_ = k.write(ctx, &c.slot, 0)
	}
	k.left = nil
}

// release frees the node and gives back the part of its window that is unused.
func (k *keeper) release(ctx context.Context, u monotonic.Usage) error {
	defer k.freeLeft(ctx)
	if k.held != nil {
		// A conflict means that the node is a rival's, or that an unacknowledged write was made.
		if err := k.giveBack(ctx, *k.held, u); !errors.Is(err, ErrConflict) {
			return err
		}
		k.held = nil
	}
	if len(k.pending) == 0 {
		return nil
	}
	v, err := k.read(ctx, "")
	if err != nil || !k.reconcile(&v) {
		return err
	}
	if err := k.giveBack(ctx, *k.held, u); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

// giveBack ends the hold, and lowers the mark to the last time used. If the claim was never
// used, it restores the grants that the claim found.
func (k *keeper) giveBack(ctx context.Context, c claim, u monotonic.Usage) error {
	switch {
	case u.Claim != c.number || !u.Last.After(c.after):
		c.grants = c.prior
	case u.Last.Before(c.Mark):
		c.Mark = u.Last.UTC()
	}
	c.Released, c.Holder.Expires = true, k.now()
	return k.write(ctx, &c.slot, 0)
}

func (k *keeper) tell(kind monotonic.EventKind, gap time.Duration, detail string) {
	event := monotonic.Event{Kind: kind, Time: k.now(), Gap: gap, Detail: detail}
	if k.held != nil {
		event.Node = k.held.node
	}
	if k.opts.Observer == nil {
		slog.Warn("idkit: worker: "+kind.String(), "detail", detail)
		return
	}
	k.opts.Observer(event)
}
