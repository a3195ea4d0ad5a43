// Package memcounter is a store of counters in memory that can lose its last writes.
// It serves the tests that need a manual clock or thousands of failovers.
package memcounter

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/idkit/idkit/counter"
)

// A Store is a [counter.Store] and a [counter.Lister].
type Store struct {
	mu              sync.Mutex
	data            Backup
	failovers       int
	loads, rebuilds int // which are the evidence of a restore
}

// A Backup is a copy of a store's data, such as a replica holds.
type Backup struct {
	records     map[string]counter.Record
	checkpoints map[string]counter.Checkpoint
	stamps      map[string]counter.Stamp
}

func (b Backup) clone() Backup {
	return Backup{maps.Clone(b.records), maps.Clone(b.checkpoints), maps.Clone(b.stamps)}
}

// New returns an empty store.
func New() *Store {
	return &Store{data: Backup{map[string]counter.Record{}, map[string]counter.Checkpoint{}, map[string]counter.Stamp{}}}
}

// do runs op under the lock, unless ctx has ended.
func (s *Store) do(ctx context.Context, op func()) error {
	if ctx.Err() == nil {
		s.locked(op)
		return nil
	}
	return ctx.Err()
}

func (s *Store) locked(op func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	op()
}

// Backup returns a copy of the data.
func (s *Store) Backup() (b Backup) {
	s.locked(func() { b = s.data.clone() })
	return b
}

// Restore goes back to a backup as a disk image does, so only the values show the loss.
func (s *Store) Restore(b Backup) { s.locked(func() { s.data = b.clone() }) }

// LoadDump goes back to a backup and keeps the history, but leaves certain evidence.
func (s *Store) LoadDump(b Backup) { s.locked(func() { s.data, s.loads = b.clone(), s.loads+1 }) }

// Rebuild is like LoadDump, but maintenance could have left the same evidence.
func (s *Store) Rebuild(b Backup) { s.locked(func() { s.data, s.rebuilds = b.clone(), s.rebuilds+1 }) }

// FailOver goes back to a backup and changes the history.
func (s *Store) FailOver(b Backup) {
	s.locked(func() { s.data, s.failovers = b.clone(), s.failovers+1 })
}

// Delete removes a tag, and leaves its checkpoint and stamp.
func (s *Store) Delete(tag string) { s.locked(func() { delete(s.data.records, tag) }) }

func (s *Store) history() string { return "history " + strconv.Itoa(s.failovers) }

func (s *Store) isIn(history string) bool { return history == "" || history == s.history() }

// Load returns the tag's state.
func (s *Store) Load(ctx context.Context, tag string) (state counter.State, err error) {
	err = s.do(ctx, func() {
		state = counter.State{
			Tag: tag, Checkpoint: s.data.checkpoints[tag], Stamp: s.data.stamps[tag], History: s.history(), Promoted: s.failovers > 0,
		}
		state.Record, state.Found = s.data.records[tag]
		table := strconv.Itoa(s.loads) + ":"
		if state.Evidence = table + strconv.Itoa(s.rebuilds); !strings.HasPrefix(state.Stamp.Evidence, table) {
			state.Restore = counter.Restored
		} else if state.Stamp.Evidence != state.Evidence {
			state.Restore = counter.MaybeRestored
		}
	})
	return state, err
}

// Create adds the tag unless it is there.
func (s *Store) Create(ctx context.Context, tag string, record counter.Record) error {
	return s.do(ctx, func() {
		if _, found := s.data.records[tag]; !found {
			s.data.records[tag] = record
		}
	})
}

// Advance moves the tag up to next.
func (s *Store) Advance(ctx context.Context, from counter.State, next int64) (won bool, err error) {
	err = s.do(ctx, func() {
		record, found := s.data.records[from.Tag]
		if won = found && record.Next == from.Record.Next && s.isIn(from.History); won {
			s.data.records[from.Tag] = counter.Record{Next: next, Step: record.Step}
		}
	})
	return won, err
}

// SwapCheckpoint replaces the tag's checkpoint.
func (s *Store) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (won bool, err error) {
	err = s.do(ctx, func() { won = s.isIn(from.History) && swap(s.data.checkpoints, from.Tag, from.Checkpoint, next) })
	return won, err
}

// SwapStamp replaces the tag's stamp.
func (s *Store) SwapStamp(ctx context.Context, from counter.State, next counter.Stamp) (won bool, err error) {
	err = s.do(ctx, func() { won = s.isIn(from.History) && swap(s.data.stamps, from.Tag, from.Stamp, next) })
	return won, err
}

func swap[V comparable](values map[string]V, tag string, old, next V) bool {
	if values[tag] != old {
		return false
	}
	values[tag] = next
	return true
}

// Tags returns every tag.
func (s *Store) Tags(ctx context.Context) (tags []string, err error) {
	err = s.do(ctx, func() { tags = slices.Collect(maps.Keys(s.data.records)) })
	return tags, err
}
