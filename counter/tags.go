package counter

import (
	"context"
	"sync"
)

// Tags holds one [Segments] for each tag of a store that has been asked for. A tag
// that is added to the store can be used at once. While the store is down, the tags that get
// no calls take turns at trying it. It is safe for concurrent use.
type Tags struct {
	store          Store
	opts           SegmentOptions
	siblings       siblings
	leaveHeartbeat func()

	mu      sync.Mutex
	entries map[string]*entry // nil once closed
}

type entry struct {
	segments *Segments
	ready    bool // it has had a segment
	waiting  int  // calls that wait for its first
}

// NewTags returns an empty set, and does not wait for the store. The options apply
// to every tag; nil means the defaults.
func NewTags(store Store, opts *SegmentOptions) (*Tags, error) {
	resolved, err := opts.resolve(store)
	if err != nil {
		return nil, err
	}
	shared, leave := newSiblings(store, resolved.OnLoss)
	return &Tags{store: store, opts: resolved, siblings: shared, leaveHeartbeat: leave, entries: map[string]*entry{}}, nil
}

// Get returns the tag's generator, which all callers share; leave closing it to
// [Tags.Close]. The first call for a tag waits for its first segment. Nothing is
// kept of a tag for which that fails, so each call for an unknown tag asks the store.
func (t *Tags) Get(ctx context.Context, tag string) (*Segments, error) {
	t.mu.Lock()
	e, err := t.entry(tag)
	if err != nil {
		t.mu.Unlock()
		return nil, err
	}
	if e.ready {
		t.mu.Unlock()
		return e.segments, nil
	}
	e.waiting++
	t.mu.Unlock()

	err = e.segments.warm(ctx)
	if t.leave(tag, e, err == nil) {
		e.segments.Close()
	}
	if err != nil {
		return nil, err
	}
	return e.segments, nil
}

// entry finds or adds the tag's entry. t.mu is held.
func (t *Tags) entry(tag string) (*entry, error) {
	if t.entries == nil {
		return nil, closed(tag)
	}
	e := t.entries[tag]
	if e == nil || e.segments.life.Err() != nil {
		if err := checkTag(tag); err != nil {
			return nil, failure(tag, err)
		}
		e = &entry{segments: newSegments(t.store, tag, t.opts, t.siblings)}
		t.entries[tag] = e
	}
	return e, nil
}

// leave ends a call's wait for e's first segment. If none came and no other call is
// waiting, it removes e, so that unknown tags take no memory.
func (t *Tags) leave(tag string, e *entry, ready bool) (dropped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.waiting--
	e.ready = e.ready || ready
	if e.ready || e.waiting > 0 || t.entries[tag] != e {
		return false
	}
	delete(t.entries, tag)
	return true
}

// Status reports on each tag in use.
func (t *Tags) Status() map[string]Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make(map[string]Status, len(t.entries))
	for tag, e := range t.entries {
		if e.ready {
			all[tag] = e.segments.Status()
		}
	}
	return all
}

// Close closes every generator, and makes Get fail with [monotonic.ErrClosed].
// It never fails.
func (t *Tags) Close() error {
	t.mu.Lock()
	entries := t.entries
	t.entries = nil
	t.mu.Unlock()
	for _, e := range entries {
		e.segments.Close()
	}
	t.leaveHeartbeat()
	return nil
}
