// Package memstore is a worker.Store in memory, for tests.
package memstore

import (
	"context"
	"sync"
	"time"

	"github.com/idkit/idkit/worker"
)

// A Store lists its entries in the order of their creation.
type Store struct {
	// HideClock makes it a store with no clock of its own to show, as etcd is.
	HideClock bool
	// Lineage is given with each snapshot.
	Lineage worker.Lineage

	now        func() time.Time
	mu         sync.Mutex
	namespaces map[string][]*entry
	entries    map[[2]string]*entry
}

type entry struct {
	worker.Entry
	heldUntil time.Time
}

// New returns an empty store whose holds lapse by now.
func New(now func() time.Time) *Store {
	return &Store{now: now, namespaces: map[string][]*entry{}, entries: map[[2]string]*entry{}}
}

// Clone returns a copy that later writes do not reach, like a replica that lags.
func (s *Store) Clone() *Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	clone := New(s.now)
	clone.HideClock, clone.Lineage = s.HideClock, s.Lineage
	for name, entries := range s.namespaces {
		for _, e := range entries {
			copied := *e
			clone.entries[[2]string{name, e.Key}], clone.namespaces[name] = &copied, append(clone.namespaces[name], &copied)
		}
	}
	return clone
}

// Read implements worker.Store.
func (s *Store) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot := worker.Snapshot{Lineage: s.Lineage, FirmHolds: true}
	now, found := s.now(), s.namespaces[q.Namespace]
	if !s.HideClock {
		snapshot.Now = now
	}
	if e, ok := s.entries[[2]string{q.Namespace, q.Key}]; ok {
		found = []*entry{e}
	} else if q.Key != "" {
		found = nil
	}
	for _, e := range found {
		e.Held = e.heldUntil.After(now)
		snapshot.Entries = append(snapshot.Entries, e.Entry)
	}
	return snapshot, ctx.Err()
}

// Write implements worker.Store.
func (s *Store) Write(ctx context.Context, c worker.Change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	address := [2]string{c.Namespace, c.Key}
	e, ok := s.entries[address]
	if !ok {
		e = &entry{Entry: worker.Entry{Key: c.Key}}
	}
	if e.Version != c.Version || c.Previous != "" && e.Data != c.Previous {
		return worker.ErrConflict
	}
	if !ok {
		s.entries[address], s.namespaces[c.Namespace] = e, append(s.namespaces[c.Namespace], e)
	}
	e.Version, e.Data, e.heldUntil = e.Version+1, c.Data, s.now().Add(c.Hold)
	return nil
}
