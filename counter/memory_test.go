package counter_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

var errDown = errors.New("connection refused")

type fault int

const (
	healthy fault = iota
	refusing
	hanging
	losingReplies
)

// A memoryStore stands in for a database where a test needs a fake clock. The
// cluster module runs the same generators against real servers.
type memoryStore struct {
	counter.Store               // keeps the checkpoints and stamps
	delay         time.Duration // of each request for a counter

	mu       sync.Mutex
	records  map[string]counter.Record
	fault    fault
	requests int
	sizes    []int64 // of the segments given out
}

func newMemoryStore(tag string, next, step int64) *memoryStore {
	return &memoryStore{Store: memcounter.New(), records: map[string]counter.Record{tag: {Next: next, Step: step}}}
}

func (m *memoryStore) edit(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *memoryStore) set(f fault) { m.edit(func() { m.fault = f }) }

func (m *memoryStore) given() (sizes []int64) {
	m.edit(func() { sizes = append(sizes, m.sizes...) })
	return sizes
}

func (m *memoryStore) request(ctx context.Context, act func() error) (err error) {
	time.Sleep(m.delay)
	var f fault
	m.edit(func() {
		m.requests++
		if f = m.fault; f == healthy || f == losingReplies {
			err = act()
		}
	})
	switch f {
	case refusing:
		return errDown
	case hanging:
		<-ctx.Done()
		return ctx.Err()
	}
	return err
}

func (m *memoryStore) Load(ctx context.Context, tag string) (state counter.State, err error) {
	err = m.request(ctx, func() (err error) {
		state, err = m.Store.Load(ctx, tag)
		state.Record, state.Found = m.records[tag]
		return err
	})
	return state, err
}

func (m *memoryStore) Advance(ctx context.Context, from counter.State, next int64) (won bool, err error) {
	err = m.request(ctx, func() error {
		if record, found := m.records[from.Tag]; found && record.Next == from.Record.Next {
			m.records[from.Tag] = counter.Record{Next: next, Step: record.Step}
			m.sizes = append(m.sizes, next-record.Next)
			won = m.fault != losingReplies
		}
		if m.fault == losingReplies {
			return errDown
		}
		return nil
	})
	return won, err
}

func (m *memoryStore) Create(ctx context.Context, tag string, record counter.Record) error {
	return m.request(ctx, func() error {
		if _, found := m.records[tag]; !found {
			m.records[tag] = record
		}
		return nil
	})
}

// open returns a generator for the tag "t".
func open(t testing.TB, store counter.Store, opts *counter.SegmentOptions) *counter.Segments {
	t.Helper()
	g, err := counter.NewSegments(t.Context(), store, "t", opts)
	require.NoError(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

// draw calls Next n times and returns the last ID.
func draw(t testing.TB, g *counter.Segments, n int) (id int64) {
	t.Helper()
	for range n {
		var err error
		if id, err = g.Next(); err != nil {
			require.NoError(t, err)
		}
	}
	return id
}
