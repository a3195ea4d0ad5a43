package worker_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/worker"
)

// A costlyStore notes when node 0 is written.
type costlyStore struct {
	worker.Store
	mu     sync.Mutex
	writes []time.Time
}

func (s *costlyStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	snapshot, err := s.Store.Read(ctx, q)
	snapshot.CostlyWrites = true
	return snapshot, err
}

func (s *costlyStore) Write(ctx context.Context, c worker.Change) error {
	s.mu.Lock()
	if c.Key == "0" {
		s.writes = append(s.writes, time.Now())
	}
	s.mu.Unlock()
	time.Sleep(3 * time.Millisecond)
	return s.Store.Write(ctx, c)
}

func TestCostlyStoreGivesAYoungHolderNoLongWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := start(t, worker.NewLease(&costlyStore{Store: newStore()}, &worker.Options{Window: 10 * time.Minute}), nil)
		assert.InDelta(t, 30, time.Until(g.Status().LeaseUntil).Seconds(), 1)
		time.Sleep(11 * time.Minute)
		assert.Greater(t, time.Until(g.Status().LeaseUntil), 9*time.Minute)
	})
}

func TestCostlyWritesAreTenSecondsApartFromTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &costlyStore{Store: newStore()}
		g := start(t, worker.NewLease(store, nil), nil)
		for range 650 {
			next(t, g)
			require.Greater(t, time.Until(g.Status().LeaseUntil), 19*time.Second)
			time.Sleep(100 * time.Millisecond)
		}
		store.mu.Lock()
		defer store.mu.Unlock()
		require.Len(t, store.writes, 7)
		for i, at := range store.writes[1:] {
			assert.GreaterOrEqual(t, at.Sub(store.writes[i]), 10*time.Second)
		}
	})
}
