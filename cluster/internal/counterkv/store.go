package counterkv

import (
	"cmp"
	"context"
	"net/url"

	"github.com/idkit/idkit/counter"
)

// A Backend is a store of keys with a conditional write.
type Backend interface {
	// Read returns a key, its checkpoint and its stamp. Unless fresh is set, they may be
	// from a member that is behind.
	Read(ctx context.Context, key string, fresh bool) (Snapshot, error)

	// Write sets a key if it has not changed since old was read, and reports whether it did.
	Write(ctx context.Context, key string, old Entry, value []byte) (bool, error)

	// Keys returns every key.
	Keys(ctx context.Context) ([]string, error)
}

// An Entry is a key as it was read.
type Entry struct {
	Found   bool
	Value   []byte
	Version int64
}

// A Snapshot is a counter's three keys, and the like-named fields of [counter.State].
type Snapshot struct {
	Counter, Checkpoint, Stamp Entry
	History, Risk              string

	// Examine sets the state's Evidence and Restore from its stamp. It is nil if nothing in
	// the backend shows a restore.
	Examine func(context.Context, *counter.State) error
}

// A Store is a [counter.Store] and a [counter.Lister] in a Backend.
type Store struct{ backend Backend }

// New returns a store in the backend.
func New(backend Backend) *Store { return &Store{backend} }

// Load returns the tag's state.
func (s *Store) Load(ctx context.Context, tag string) (counter.State, error) {
	found, err := s.backend.Read(ctx, Key(tag), true)
	if err != nil {
		return counter.State{}, err
	}
	state := counter.State{Tag: tag, Found: found.Counter.Found, History: found.History, Risk: found.Risk}
	var errs [3]error
	state.Checkpoint, errs[0] = decodeCheckpoint(found.Checkpoint)
	state.Stamp, errs[1] = decodeStamp(found.Stamp)
	if state.Found {
		state.Record, errs[2] = Decode(found.Counter.Value)
	}
	if err = cmp.Or(errs[:]...); err == nil && found.Examine != nil {
		err = found.Examine(ctx, &state)
	}
	return state, err
}

// reread reads the tag's keys again, for the versions that a write needs. ok is false if the
// store's history is not the one in from.
func (s *Store) reread(ctx context.Context, from counter.State) (_ Snapshot, ok bool, _ error) {
	found, err := s.backend.Read(ctx, Key(from.Tag), false)
	return found, err == nil && (from.History == "" || from.History == found.History), err
}

// Advance moves the tag up to next.
func (s *Store) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	found, ok, err := s.reread(ctx, from)
	if !ok || !found.Counter.Found {
		return false, err
	}
	value, err := Advance(found.Counter.Value, from.Record.Next, next)
	if value == nil {
		return false, err
	}
	return s.backend.Write(ctx, Key(from.Tag), found.Counter, value)
}

// SwapCheckpoint replaces the tag's checkpoint.
func (s *Store) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (bool, error) {
	found, ok, err := s.reread(ctx, from)
	if !ok {
		return false, err
	}
	if stored, err := decodeCheckpoint(found.Checkpoint); err != nil || stored != from.Checkpoint {
		return false, err
	}
	return s.backend.Write(ctx, Key(from.Tag)+CheckpointSuffix, found.Checkpoint, encodeCheckpoint(next))
}

// SwapStamp replaces the tag's stamp.
func (s *Store) SwapStamp(ctx context.Context, from counter.State, next counter.Stamp) (bool, error) {
	found, ok, err := s.reread(ctx, from)
	if !ok {
		return false, err
	}
	if stored, err := decodeStamp(found.Stamp); err != nil || stored != from.Stamp {
		return false, err
	}
	value, err := encodeStamp(next)
	if err != nil {
		return false, err
	}
	return s.backend.Write(ctx, Key(from.Tag)+StampSuffix, found.Stamp, value)
}

// Create adds the tag unless it is there.
func (s *Store) Create(ctx context.Context, tag string, record counter.Record) error {
	_, err := s.backend.Write(ctx, Key(tag), Entry{}, Encode(record))
	return err
}

// Tags returns every tag.
func (s *Store) Tags(ctx context.Context) ([]string, error) {
	keys, err := s.backend.Keys(ctx)
	var tags []string
	for _, key := range keys {
		if tag, err := url.PathUnescape(key); err == nil && Key(tag) == key {
			tags = append(tags, tag)
		}
	}
	return tags, err
}
