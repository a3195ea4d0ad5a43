package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// This file keeps windows apart when the store loses its last writes. A lost claim
// may have been for any node, and its holder may be dead. But a window ends within a
// known time of the write that granted it; that time is the lease's horizon. So the
// first lease to notice a loss records when it did, and no claim starts until the longest
// horizon has passed since then.

// horizonMemory is how long a holder that has gone still counts towards the longest
// horizon. Its program may have started again, with a claim that was lost.
const horizonMemory = 24 * time.Hour

// errNewLineage makes a lease read the store again.
var errNewLineage = fmt.Errorf("%w: its server changed during the call", ErrLostWrites)

// A lineageWatch is what a keeper remembers of its store's lineage.
type lineageWatch struct {
	active   bool // seen has been read
	seen     lineageView
	revision uint64 // the latest that the store gave
	wentBack bool   // a revision or a version fell, and that is yet to be recorded
}

func (w *lineageWatch) noteRevision(l Lineage) {
	w.wentBack = w.wentBack || l.Revision < w.revision
	w.revision = l.Revision
}

// recordWentBack reports whether the lineage record has itself lost writes.
func (w *lineageWatch) recordWentBack(l *lineageView) bool { return l.version < w.seen.version }

// hasSeenChange reports whether the store has ever lost writes or changed its server.
// Resume clears Lost, but raises the record's version.
func (w *lineageWatch) hasSeenChange() bool { return !w.seen.Lost.IsZero() || w.seen.version > 1 }

// differs reports whether l tells of another server or another loss than the one seen.
func (w *lineageWatch) differs(l *lineageView) bool {
	return l.ID != w.seen.ID || !l.Lost.Equal(w.seen.Lost)
}

// drift is how far from the store's clock a holder's may be.
func (k *keeper) drift() time.Duration {
	return min(max(k.terms.MaxDrift, time.Second), longestDuration)
}

// horizon is the furthest beyond the store's clock that this lease puts a mark.
func (k *keeper) horizon() time.Duration {
	return k.drift() + max(k.opts.Window, k.drift()+2*k.minLead)
}

// observe reads one node, or all if key is empty, and deals with any loss of writes
// before the caller acts on what was read.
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
	w := &k.watch
	w.noteRevision(v.lineage)
	if k.held != nil && v.slot(k.held.node).version < k.held.version {
		w.wentBack = true
	}
	// An extension can skip the lineage record, because confirm reads it before any grant.
	if key != "" && !w.wentBack && len(k.pending) == 0 && v.lineage.ID == w.seen.ID && v.lineage.Term == w.seen.Term {
		return v, nil
	}

	l, err := k.recordLineage(ctx, v.lineage.ID)
	for round := 1; errors.Is(err, ErrConflict) && round < maxRounds; round++ {
		l, err = k.recordLineage(ctx, v.lineage.ID) // another lease wrote the record first
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; grant this account the right to read and write the namespace %s, where leases record failovers", err, lineageNamespace)
	}
	if err != nil {
		return view{}, err
	}
	k.adoptLineage(ctx, l)
	return v, nil
}

// recordLineage brings the lineage record up to date with the server, which must
// still have the given ID, and returns the record.
func (k *keeper) recordLineage(ctx context.Context, id string) (lineageView, error) {
	l, err := k.readLineage(ctx)
	if err != nil {
		return l, err
	}
	if l.server.ID != id {
		return l, errNewLineage
	}
	w := &k.watch
	w.noteRevision(l.server)
	now := cmp.Or(l.storeNow, k.now())
	switch {
	case l.changed() && l.hasNewID() && id != w.seen.ID: // Age dates a new ID, and no other kind of loss
		err = k.writeLineage(ctx, &l, now.Add(-l.server.Age), max(k.horizon()-l.server.Age, 0))
	case l.changed(), w.recordWentBack(&l), w.wentBack && !l.Lost.After(w.seen.Lost):
		err = k.writeLineage(ctx, &l, now, k.horizon())
	case l.version == 0 && l.server.tells(), l.server.Term > l.Term && !l.held:
		err = k.writeLineage(ctx, &l, l.Lost, 0)
	}
	return l, err
}

// adoptLineage acts on a record that shows a loss which this lease has not yet seen.
func (k *keeper) adoptLineage(ctx context.Context, l lineageView) {
	w := &k.watch
	running, isNew := w.active, w.differs(&l)
	w.active, w.seen, w.wentBack = true, l, false
	if !isNew {
		return
	}
	if running {
		k.keepNodeIfAlone()
	}
	if l.Lost.IsZero() {
		return
	}
	// The wait depends on the other holders. If they cannot be read, the event only understates it.
	all, _ := k.read(ctx, "")
	if _, wait := k.reopening(&all); wait > 0 || running {
		k.tell(monotonic.EventLostWrites, wait, fmt.Sprintf("the store may have lost writes, as in a failover, "+
			"so the namespace %q grants no node for %v", k.name, wait.Round(time.Millisecond)))
	}
}

// keepNodeIfAlone gives up the lease's node if one of the lost writes could be a rival's
// claim on it. The window already granted stays valid either way.
func (k *keeper) keepNodeIfAlone() {
	if k.held != nil && !k.alone() {
		k.held = nil
	}
	k.pending = slices.DeleteFunc(k.pending, func(c claim) bool { return k.held == nil || c.number != k.held.number })
}

// alone reports whether no rival can have claimed the node since the lease's last write.
// That is so while its hold lasts and it does not count as abandoned, or while its mark is
// too far ahead for any clock that the store accepts.
func (k *keeper) alone() bool {
	c, now := k.held, k.terms.Clock.Now()
	// The monotonic clock can stop during a suspend, and the wall clock can go back.
	elapsed := max(now.Sub(c.sent), now.Round(0).Sub(c.sent.Round(0)))
	left := c.Mark.Sub(c.sent.Round(0)) - elapsed
	return elapsed < k.opts.TTL && left > -grace || left > 3*k.drift()+k.minLead
}

// confirm makes sure that a write went to the server that was read before it.
func (k *keeper) confirm(ctx context.Context) error {
	w := &k.watch
	if !w.seen.server.tells() {
		return nil
	}
	l, err := k.readLineage(ctx)
	if err != nil {
		return err
	}
	w.noteRevision(l.server)
	if w.wentBack || l.changed() || w.recordWentBack(&l) || w.differs(&l) {
		return errNewLineage
	}
	return nil
}

// reopening returns the time by which every lost window has ended, and how long a
// claim must wait for it.
func (k *keeper) reopening(v *view) (at time.Time, wait time.Duration) {
	l := &k.watch.seen
	if l.Lost.IsZero() {
		return time.Time{}, 0
	}
	horizon := k.horizon()
	for i := range v.slots {
		if s := &v.slots[i]; l.Lost.Sub(latest(s.Holder.Expires, s.Mark)) < horizonMemory {
			horizon = max(horizon, s.horizon())
		}
	}
	at, now := l.Lost.Add(horizon), k.now()
	wait = max(at.Sub(now), 0)
	// If the store has no clock, the time of the loss comes from the lease that noticed it,
	// whose clock may be wrong. That lease also put a hold of one horizon on the record. The
	// hold lengthens the wait if its clock was slow, and replaces the wait if it was far ahead.
	switch {
	case !l.storeNow.IsZero():
	case l.Lost.Sub(now) > leap && l.held:
		return at, horizon
	case l.Lost.Sub(now) > leap:
		return time.Time{}, 0
	case l.held:
		wait = max(wait, time.Second)
	}
	return at, wait
}

// horizon returns the horizon of the record's holder, cut so that it cannot overflow.
func (r *record) horizon() time.Duration {
	return time.Duration(min(r.Holder.HorizonMillis, 4*longestDuration.Milliseconds())) * time.Millisecond
}

// A waitError refuses a claim until lost windows have ended.
type waitError struct{ wait time.Duration }

func (e waitError) Error() string {
	return fmt.Sprintf("%v, as in a failover, and grants no node for another %v; if none was lost, "+
		"\"idkit-nodes resume\" ends the wait", ErrLostWrites, e.wait.Round(time.Millisecond))
}

func (waitError) Unwrap() error { return ErrLostWrites }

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
