package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// What leases last saw of the [Lineage] concerns the whole store, so it has a namespace
// of its own. It is replicated and backed up with the nodes. So a promoted replica or a
// restored dump holds a description of its predecessor, until a lease notices.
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

// A copyRecord is the entry under copyKey. It stands apart so that a program which
// rewrites the lineageRecord without knowing of [Lineage.Copy] does not erase it.
type copyRecord struct {
	Format int    `json:"format"`
	Copy   string `json:"copy"`
}

// A lineageView is both records, and what the server that gave them says of itself.
type lineageView struct {
	lineageRecord
	entry, copyEntry Entry  // with version 0 if there is none
	damaged          bool   // the lineageRecord cannot be read
	copy             string // what Lineage.Copy gives now
	replaced         bool   // and whether it shows a restore

	server   Lineage
	storeNow time.Time
	locks    bool
}

// tells reports whether the store gives any sign of lost writes.
func (l Lineage) tells() bool { return l.ID != "" || l.Copy != nil || l.Revision != 0 || l.Term != 0 }

// changed reports whether the server is not the one that the records describe. A server
// that does not tell this client its ID shows no change by that.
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
		l.copy, l.replaced = present, l.replaced || replaced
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

// writeCopy records what the server's Copy gives, if that is the first or shows a restore.
// It erases the sign of the restore, so the loss must have been recorded first.
func (n namespace) writeCopy(ctx context.Context, l *lineageView) error {
	if !l.replaced && (l.copy == "" || l.copyEntry.Version > 0) {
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
