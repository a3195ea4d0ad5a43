package worker_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

func TestReserveAndGiveBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, three := newStore(), &worker.Options{NodeCount: 3}
		for range 2 {
			require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", []int{2, 0, 0}, nil))
		}
		assert.Equal(t, 1, layout.Node(next(t, start(t, worker.NewLease(store, three), nil))))
		require.ErrorIs(t, refusal(worker.NewLease(store, three), nil), worker.ErrTaken)
		require.ErrorContains(t, refusal(worker.NewFixed(store, 0, nil), nil), `node 0 is reserved for "old"`)
		assert.Equal(t, worker.Node{Layout: layout.String(), Job: "old", Reserved: true}, list(t, store)[0])

		// The old generator's clock is 9 s fast.
		old, err := snowflake.NewGenerator(layout, 0, &snowflake.Options{Clock: clockOffBy(9 * time.Second)})
		require.NoError(t, err)
		last := next(t, old)
		for range 2 {
			require.NoError(t, worker.Unreserve(t.Context(), store, []int{0}, nil))
		}
		require.ErrorIs(t, refusal(worker.NewLease(store, three), nil), worker.ErrTaken)
		require.Error(t, worker.Repair(t.Context(), store, 0, nil))
		time.Sleep(10 * time.Second)
		first := next(t, start(t, worker.NewLease(store, three), nil))
		assert.Equal(t, 0, layout.Node(first))
		assert.Greater(t, first, last)
	})
}

// A program that knows of no reservations keeps off any node that has a job.
func TestAReservationIsStoredAsAJob(t *testing.T) {
	store := newStore()
	require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", []int{0}, nil))
	snapshot, err := store.Read(t.Context(), worker.Query{Namespace: layoutNamespace, Key: "0"})
	require.NoError(t, err)
	assert.Regexp(t, `^\{"format":1,"token":"\w+","mark":"0001-01-01T00:00:00Z","job":"reserved\\told"\}$`, snapshot.Entries[0].Data)
}

func TestANodeGivenBackByMistakeCanBeReservedAtOnce(t *testing.T) {
	store := worker.NewFolderStore(t.TempDir())
	require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", []int{0}, nil))
	require.NoError(t, worker.Unreserve(t.Context(), store, []int{0}, nil))
	require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", []int{0}, nil))
}

func TestReserveRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, ctx := newStore(), t.Context()
		start(t, worker.NewFixed(store, 1, nil), nil)
		_, err := crashAfter(10*time.Second, store, worker.NewFixed(store, 2, &worker.Options{TTL: time.Second, Window: time.Minute}), clockOffBy(0))
		require.NoError(t, err)
		time.Sleep(2 * time.Second)
		require.NoError(t, worker.Reserve(ctx, store, layout, "other", []int{3}, nil))
		_, err = worker.SetAside(ctx, store, layout, "job", nil)
		require.NoError(t, err)

		before := len(list(t, store))
		for node, want := range map[int]string{
			1: "stop that first", 2: "try again after that", 3: `reserved for "other"`, 1023: `set aside for the job "job"`,
			1024: "does not fit", -1: "does not fit",
		} {
			require.ErrorContains(t, worker.Reserve(ctx, store, layout, "old", []int{0, node}, nil), want)
		}
		require.ErrorContains(t, worker.Reserve(ctx, store, layout, "", []int{0}, nil), "no name")
		require.ErrorContains(t, worker.Reserve(ctx, store, layout, "old", nil, nil), "want 1 to 1024")
		require.ErrorContains(t, worker.Reserve(ctx, store, regional, "old", []int{0}, nil), "it has the layout")
		assert.Len(t, list(t, store), before, "a refusal reserves none of the nodes")

		require.ErrorContains(t, worker.Unreserve(ctx, store, []int{3, 1023}, nil), "for good")
		require.ErrorContains(t, worker.Unreserve(ctx, store, []int{3, 4}, nil), "never been reserved")
		require.NoError(t, worker.Unreserve(ctx, store, []int{1}, nil))
		nodes := list(t, store)
		assert.True(t, nodes[0].Held && nodes[2].Reserved)
	})
}

// A swappedStore can be replaced while it is in use.
type swappedStore struct{ atomic.Value }

func (s *swappedStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	return s.Load().(worker.Store).Read(ctx, q)
}

func (s *swappedStore) Write(ctx context.Context, c worker.Change) error {
	return s.Load().(worker.Store).Write(ctx, c)
}

func TestAHolderDoesNotRestoreItsLostRecordOverAReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var store swappedStore
		store.Store(newStore())
		g := start(t, worker.NewLease(&store, &worker.Options{Observer: func(monotonic.Event) {}}), nil)
		time.Sleep(time.Minute)
		emptied := newStore()
		require.NoError(t, worker.Reserve(t.Context(), emptied, layout, "old", []int{0}, nil))
		store.Store(emptied)
		time.Sleep(2 * time.Minute)
		assert.NotEqual(t, 0, layout.Node(next(t, g)))
		assert.True(t, list(t, emptied)[0].Reserved)
	})
}

type volatileStore struct{ worker.Store }

func (s volatileStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	snapshot, err := s.Store.Read(ctx, q)
	snapshot.Volatile = "give it a disk"
	return snapshot, err
}

func TestAVolatileStoreKeepsNothingForGood(t *testing.T) {
	store := volatileStore{newStore()}
	require.ErrorContains(t, worker.Reserve(t.Context(), store, layout, "old", []int{0}, nil), "give it a disk")
	_, err := worker.SetAside(t.Context(), store, layout, "job", nil)
	require.ErrorContains(t, err, "give it a disk")
}

func TestNamespaces(t *testing.T) {
	dir := t.TempDir()
	for _, store := range []worker.Store{worker.NewFolderStore(filepath.Join(dir, "folder")), worker.NewFileStore(filepath.Join(dir, "file"))} {
		names, err := worker.Namespaces(t.Context(), store, nil)
		require.NoError(t, err)
		assert.Empty(t, names)
		for _, name := range []string{"orders", ""} {
			require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", []int{0, 1}, &worker.Options{Namespace: name}))
		}
		names, err = worker.Namespaces(t.Context(), store, nil)
		require.NoError(t, err)
		assert.Equal(t, []string{layoutNamespace, "orders"}, names)
		assert.Equal(t, layout.String(), list(t, store)[0].Layout)
	}
	_, err := worker.Namespaces(t.Context(), newStore(), nil)
	require.ErrorIs(t, err, errors.ErrUnsupported)
}
