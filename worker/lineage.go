package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// The lineage record has a namespace of its own, since it concerns the whole store.
const (
	lineageNamespace = "_lineage"
	lineageKey       = "store"
)

// A lineageRecord is the [Lineage] that leases last saw. It is replicated with the
// nodes, so a promoted replica holds its predecessor's ID until a lease notices.
type lineageRecord struct {
	Format int    `json:"format"`
	ID     string `json:"id,omitempty"`
	Term   uint64 `json:"term,omitempty"`

	// Lost is a time after every write that the store may have lost.
	Lost time.Time `json:"lost,omitzero"`
}

// A lineageView is the lineage record, and what the server that gave it says of itself.
type lineageView struct {
	lineageRecord
	version uint64 // 0 if there is no record
	data    string
	held    bool
	damaged bool
	// unreadable says that the store could not even give the record's text.
	unreadable bool

	server   Lineage
	storeNow time.Time
	locks    bool
}

// tells reports whether the store gives any sign of lost writes.
func (l Lineage) tells() bool { return l.ID != "" || l.Revision != 0 || l.Term != 0 }

// changed reports whether the server is not the one that the record describes.
func (l *lineageView) changed() bool {
	if l.version == 0 {
		return l.server.Inherited
	}
	return l.damaged || l.hasNewID() || l.server.Term < l.Term
}

// hasNewID is false for a client to which the server does not tell its ID.
func (l *lineageView) hasNewID() bool { return l.server.ID != "" && l.server.ID != l.ID }

func (n namespace) readLineage(ctx context.Context) (lineageView, error) {
	n.name = lineageNamespace
	snapshot, err := n.snapshot(ctx, lineageKey)
	if err == nil {
		err = snapshot.ReadOnly
	}
	if err != nil {
		return lineageView{}, err
	}
	l := lineageView{server: snapshot.Lineage, storeNow: snapshot.Now.UTC(), locks: snapshot.Locks}
	for _, e := range snapshot.Entries {
		l.version, l.data, l.held, l.unreadable = e.Version, e.Data, e.Held, e.Damage != nil
		err := json.Unmarshal([]byte(e.Data), &l.lineageRecord)
		err = checkFormat(l.Format, err)
		// A damaged record is replaced, and counts as a change.
		if l.damaged = errors.Is(err, ErrDamaged); err != nil && !l.damaged {
			return lineageView{}, fmt.Errorf("the namespace %s: %w", lineageNamespace, err)
		}
	}
	return l, nil
}

// writeLineage records the server that l shows, and updates l.
func (n namespace) writeLineage(ctx context.Context, l *lineageView, lost time.Time, hold time.Duration) error {
	l.lineageRecord = lineageRecord{Format: storedFormat, ID: cmp.Or(l.server.ID, l.ID), Term: l.server.Term, Lost: lost}
	data, err := json.Marshal(l.lineageRecord)
	if err != nil {
		return err
	}
	if l.locks { // such a hold would never lapse
		hold = 0
	}
	change := Change{Key: lineageKey, Version: l.version, Previous: l.data, Data: string(data), Hold: hold, OverDamage: l.unreadable}
	n.name, l.version, l.held = lineageNamespace, l.version+1, hold > 0
	return n.put(ctx, change)
}

// Resume ends the wait that follows a change of the store's server, for every
// namespace. Call it only if no write was lost, as after a planned switchover or a
// failover to a synchronous replica. Otherwise two generators may get the same node.
func Resume(ctx context.Context, store Store, opts *Options) error {
	ns, _, err := open(store, opts)
	if err == nil {
		err = untilSettled(ctx, func() error {
			l, err := ns.readLineage(ctx)
			if err != nil || l.version == 0 && !l.server.tells() {
				return err
			}
			return ns.writeLineage(ctx, &l, time.Time{}, 0)
		})
	}
	if err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return nil
}
