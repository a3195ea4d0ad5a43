package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// This file keeps windows apart when the store loses its last writes. A lost claim may have
// been for any node, and its holder may be dead. But every window ends within a known time
// after the write that granted it. That time is called the lease's horizon. These must always
// hold:
//
//  1. A lease that finds a sign of a loss first records the present time in the store, and
//     only then acts on what it has read.
//  2. No claim starts until the longest horizon of any holder has passed since that time.
//  3. A holder keeps its node through a loss only if no lost write can be a rival's claim on
//     that node. Otherwise it claims anew. File hold.go decides that.
//  4. A write grants a window only if the store lost nothing between the preceding read and
//     that write.

// horizonMemory is how long the horizon of a holder that has gone still counts in the wait
// after a loss. That holder's program may have started again, with a claim that was lost.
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
func (w *lineageWatch) recordWentBack(l *lineageView) bool {
	return l.entry.Version < w.seen.entry.Version
}

// hasSeenChange reports whether the store has ever lost writes or changed its server. [Resume]
// clears the time of the loss, so a rewritten lineage record counts too.
func (w *lineageWatch) hasSeenChange() bool { return !w.seen.Lost.IsZero() || w.seen.entry.Version > 1 }

// differs reports whether l tells of another server or another loss than the one seen.
func (w *lineageWatch) differs(l *lineageView) bool {
	return l.ID != w.seen.ID || !l.Lost.Equal(w.seen.Lost)
}

// drift is how far a holder's clock may be from the store's.
func (k *keeper) drift() time.Duration {
	return min(max(k.terms.MaxDrift, time.Second), longestDuration)
}

// horizon is the furthest beyond the store's clock that this lease puts a mark.
func (k *keeper) horizon() time.Duration {
	return k.drift() + max(k.opts.Window, k.drift()+2*k.minLead)
}

// noticeLoss checks for lost writes, and deals with them, before the caller acts on v. If the
// lease has a node, v must include that node's record. A lease that is only extending its
// window does not read the lineage record here while the server seems the same, because
// confirm reads that record before any window is granted.
func (k *keeper) noticeLoss(ctx context.Context, v *view, extending bool) error {
	w := &k.watch
	w.noteRevision(v.lineage)
	if k.held != nil && v.slot(k.held.node).version < k.held.version {
		w.wentBack = true
	}
	if extending && !w.wentBack && len(k.pending) == 0 && v.lineage.ID == w.seen.ID && v.lineage.Term == w.seen.Term {
		return nil
	}

	l, err := k.recordLineage(ctx, v.lineage.ID)
	for round := 1; errors.Is(err, ErrConflict) && round < maxRounds; round++ {
		l, err = k.recordLineage(ctx, v.lineage.ID) // another lease wrote the record first
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; grant this account the right to read and write the namespace %s, where leases record failovers", err, lineageNamespace)
	}
	if err == nil {
		k.adoptLineage(ctx, l, v)
	}
	return err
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
	case l.changed() && l.entry.Version == 0 && !w.active:
		// The store has no lineage record and this lease is new, so nothing shows that clients
		// ever used another server. The loss is therefore dated to when this server got its ID.
		// Any other loss is dated to the present, because clients can be switched to a server long
		// after it was set up.
		err = k.writeLineage(ctx, &l, now.Add(-l.server.Age), max(k.horizon()-l.server.Age, 0))
	case l.changed(), w.recordWentBack(&l), w.wentBack && !l.Lost.After(w.seen.Lost):
		err = k.writeLineage(ctx, &l, now, k.horizon())
	case l.entry.Version == 0 && l.server.tells(), l.server.Term > l.Term && !l.entry.Held:
		err = k.writeLineage(ctx, &l, l.Lost, 0)
	}
	if err == nil {
		err = k.writeCopy(ctx, &l)
	}
	return l, err
}

// adoptLineage remembers l as the lineage last seen. If l shows a new server or a new loss, a
// running lease gives up its node, unless no rival can have claimed that node.
func (k *keeper) adoptLineage(ctx context.Context, l lineageView, v *view) {
	w := &k.watch
	running, isNew := w.active, w.differs(&l)
	w.active, w.seen, w.wentBack = true, l, false
	if !isNew {
		return
	}
	if running {
		// The window already granted stays valid, whether or not the lease keeps its node.
		if k.held != nil && !k.alone(v.slot(k.held.node)) {
			k.held = nil
		}
		k.pending = slices.DeleteFunc(k.pending, func(c claim) bool { return k.held == nil || c.number != k.held.number })
	}
	if l.Lost.IsZero() {
		return
	}
	if !v.whole {
		// The wait depends on the other holders. If they cannot be read, the event only understates it.
		all, _ := k.read(ctx, "")
		v = &all
	}
	if _, wait := k.reopening(v); wait > 0 || running {
		k.tell(monotonic.EventLostWrites, wait, fmt.Sprintf("the store may have lost writes, as in a failover, "+
			"so the namespace %q grants no node for %v", k.name, wait.Round(time.Millisecond)))
	}
}

// confirm is called after a write. It fails if the server has changed or lost writes since the
// read that preceded the write.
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

// reopening returns the time by which every window whose write may have been lost has ended,
// and how long a claim must wait for that time.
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
	if !l.storeNow.IsZero() {
		return at, wait
	}
	// This store has no clock, so Lost was read from the clock of the lease that noticed the
	// loss, and may be wrong. That lease also put a hold of one horizon on the lineage record,
	// which the store times by itself.
	switch farAhead := l.Lost.Sub(now) > leap; {
	case farAhead && l.entry.Held: // Lost is useless, so wait for the hold alone
		return at, horizon
	case farAhead:
		return time.Time{}, 0
	case l.entry.Held: // Lost may be too early, so wait for the hold as well
		wait = max(wait, time.Second)
	}
	return at, wait
}

// A waitError refuses a claim until lost windows have ended.
type waitError struct{ wait time.Duration }

func (e waitError) Error() string {
	return fmt.Sprintf("%v, as in a failover, and grants no node for another %v; if none was lost, "+
		"\"idkit-nodes resume\" ends the wait", ErrLostWrites, e.wait.Round(time.Millisecond))
}

func (waitError) Unwrap() error { return ErrLostWrites }
