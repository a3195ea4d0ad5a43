package counter

import (
	"context"
	"errors"
	"sync/atomic"
)

// StoreTickets issues IDs with one write to a [Store] for each call. It holds none, so
// its IDs rise across all of a tag's StoreTickets. It is for stores such as etcd; in
// SQL, [Tickets] are faster. It is safe for concurrent use.
type StoreTickets struct {
	turn   turn // Calls go one at a time, or their conditional writes would only conflict.
	source *source
	leave  func() // leaves the heartbeat
	closed atomic.Bool
}

// NewStoreTickets returns a generator for the tag. ctx bounds only this call. nil
// options mean the defaults; Period and MaxStep have no effect.
func NewStoreTickets(ctx context.Context, store Store, tag string, opts *SegmentOptions) (*StoreTickets, error) {
	resolved, err := opts.resolve(store)
	if err != nil {
		return nil, err
	}
	if err := checkTag(tag); err != nil {
		return nil, failure(tag, err)
	}
	clock, leave := joinHeartbeat(keyOf(store), store, resolved.OnLoss)
	t := &StoreTickets{turn: make(turn, 1), source: newSource(store, tag, resolved, clock), leave: leave}
	t.source.exact = true
	if err := t.source.open(ctx); err != nil {
		leave()
		return nil, failure(tag, err)
	}
	return t, nil
}

// Next returns the next ID.
func (t *StoreTickets) Next() (int64, error) { return t.NextContext(context.Background()) }

// NextContext is like [StoreTickets.Next], but gives up when ctx is done.
func (t *StoreTickets) NextContext(ctx context.Context) (int64, error) {
	var id [1]int64
	_, err := t.FillContext(ctx, id[:])
	return id[0], err
}

// Fill writes consecutive IDs to dst. n is len(dst), or 0 if there is an error.
func (t *StoreTickets) Fill(dst []int64) (n int, err error) {
	return t.FillContext(context.Background(), dst)
}

// FillContext is like [StoreTickets.Fill], but gives up when ctx is done.
func (t *StoreTickets) FillContext(ctx context.Context, dst []int64) (n int, err error) {
	if t.closed.Load() {
		return 0, closed(t.source.tag)
	}
	if len(dst) == 0 {
		return 0, nil
	}
	var got span
	err = persist(ctx, t.source.opts.Timeout, func(ctx context.Context) error {
		if err := t.turn.take(ctx); err != nil {
			return err
		}
		defer t.turn.release()
		var err error
		if got, err = t.source.fetch(ctx, int64(len(dst))); errors.Is(err, ErrLostWrites) {
			return refusal{unavailable(err, nil)}
		}
		return err
	})
	if err != nil {
		return 0, failure(t.source.tag, err)
	}
	for i := range dst {
		dst[i] = got.first + int64(i)
	}
	return len(dst), nil
}

// Close makes later calls fail with [monotonic.ErrClosed], and ends t's use of the store,
// which it leaves open. It never fails.
func (t *StoreTickets) Close() error {
	t.closed.Store(true)
	t.leave()
	return nil
}
