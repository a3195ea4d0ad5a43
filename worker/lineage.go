package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Leases record the [Lineage] that they last saw. It concerns the whole store, so it has a
// namespace of its own, which is replicated and backed up with the nodes. A promoted replica
// or a restored dump therefore holds a record that describes the previous server, and that
// mismatch is how a lease notices the change.
const (
	lineageNamespace = "_lineage"
	lineageKey       = "store"
	copyKey          = "copy"
)

// A lineageRecord is the entry under lineageKey.
type lineageRecord struct {
	Format int    `json:"format"`
	ID     string `json:"id,omitempty"`
	Term   uint64 `json:"term,omitempty"`

	// Lost is a time after every write that the store may have lost.
	Lost time.Time `json:"lost,omitzero"`
}

// A copyRecord is the entry under copyKey, and holds what [Lineage.Copy] last gave. It is not
// a field of lineageRecord, because a program that does not know of that field would erase it
// when it rewrote the record.
type copyRecord struct {
	Format int    `json:"format"`
	Copy   string `json:"copy"`
}

// A lineageView is the lineageRecord and the copyRecord, and what the server that gave them
// says of itself.
type lineageView struct {
	lineageRecord
	entry, copyEntry Entry  // with version 0 if there is none
	damaged          bool   // the lineageRecord cannot be read
	copy             string // what Lineage.Copy says of the present data
	copyIsNew        bool   // that is not what is recorded
	replaced         bool   // whether it shows a restore

	server   Lineage
	storeNow time.Time
	locks    bool
}

// tells reports whether the store gives any sign of lost writes.
func (l Lineage) tells() bool { return l.ID != "" || l.Copy != nil || l.Revision != 0 || l.Term != 0 }

// changed reports whether the server is not the one that the records describe. If the server
// does not tell this client its ID, the missing ID is no sign of a change.
func (l *lineageView) changed() bool {
	if l.replaced {
		return true
	}
	if l.entry.Version == 0 {
		return l.server.Inherited
	}
	return l.damaged || l.server.ID != "" && l.server.ID != l.ID || l.server.Term < l.Term
}

// readLineage does not fail for a damaged record, which counts as a change and is replaced.
func (n namespace) readLineage(ctx context.Context) (lineageView, error) {
	n.name = lineageNamespace
	snapshot, err := n.snapshot(ctx, "")
	if err = cmp.Or(err, snapshot.ReadOnly); err != nil {
		return lineageView{}, err
	}
	l := lineageView{server: snapshot.Lineage, storeNow: snapshot.Now.UTC(), locks: snapshot.Locks}
	var recorded copyRecord
	for _, e := range snapshot.Entries {
		switch e.Key {
		case lineageKey:
			l.entry, err = e, json.Unmarshal([]byte(e.Data), &l.lineageRecord)
			err = checkFormat(l.Format, err)
			l.damaged = err != nil
		case copyKey:
			l.copyEntry, err = e, json.Unmarshal([]byte(e.Data), &recorded)
			err = checkFormat(recorded.Format, err)
			l.replaced = err != nil && l.server.Copy != nil
		}
		if err != nil && !errors.Is(err, ErrDamaged) {
			return lineageView{}, fmt.Errorf("the namespace %s: %w", lineageNamespace, err)
		}
	}
	if l.server.Copy != nil {
		present, replaced := l.server.Copy(recorded.Copy)
		l.copy, l.copyIsNew, l.replaced = present, present != "" && present != recorded.Copy, l.replaced || replaced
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
	return n.replaceLineageEntry(ctx, lineageKey, &l.entry, data, hold)
}

// writeCopy records what [Lineage.Copy] gives, if that is new or the data has been
// restored. The write erases the sign of a restore, so the caller must have recorded the loss
// first.
func (n namespace) writeCopy(ctx context.Context, l *lineageView) error {
	if !l.replaced && !l.copyIsNew {
		return nil
	}
	data, err := json.Marshal(copyRecord{Format: storedFormat, Copy: l.copy})
	if err != nil {
		return err
	}
	return n.replaceLineageEntry(ctx, copyKey, &l.copyEntry, data, 0)
}

func (n namespace) replaceLineageEntry(ctx context.Context, key string, e *Entry, data []byte, hold time.Duration) error {
	change := Change{Key: key, Version: e.Version, Previous: e.Data, Data: string(data), Hold: hold, OverDamage: e.Damage != nil}
	n.name, *e = lineageNamespace, Entry{Key: key, Version: e.Version + 1, Data: change.Data, Held: hold > 0}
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
			if err != nil || l.entry.Version == 0 && !l.server.tells() {
				return err
			}
			if err := ns.writeCopy(ctx, &l); err != nil {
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
