package idkit_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/typed"
	"github.com/idkit/idkit/worker"
)

// A server is a store that needs a table, and that can fail over or go down.
type server struct {
	worker.Store
	created, promoted, down atomic.Bool
}

func newServer(t *testing.T) *server { return &server{Store: worker.NewFolderStore(t.TempDir())} }

func (s *server) CreateTable(ctx context.Context) error {
	s.created.Store(ctx.Err() == nil)
	return ctx.Err()
}

func (s *server) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	if !s.created.Load() || s.down.Load() {
		return worker.Snapshot{}, errors.New("no such table")
	}
	snapshot, err := s.Store.Read(ctx, q)
	if snapshot.Lineage.ID = "primary"; s.promoted.Load() {
		snapshot.Lineage.ID = "replica"
	}
	return snapshot, err
}

func (s *server) Write(ctx context.Context, c worker.Change) error {
	if s.down.Load() {
		return errors.New("the server is down")
	}
	return s.Store.Write(ctx, c)
}

func open(ctx context.Context, t *testing.T, spec string, store worker.Store, opts ...idkit.Option) (idkit.Generator[idkit.ID], int) {
	t.Helper()
	g, err := idkit.Open(ctx, spec, store, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	next(t, g)
	status, _ := idkit.StatusOf(g)
	return g, status.Node
}

func TestOpenGivesEachGeneratorItsOwnNode(t *testing.T) {
	for _, spec := range []string{"snowflake", "tsid:nodebits=3", "snowflake:datacenter=3"} {
		store, nodes := newServer(t), map[int]bool{}
		for range 4 {
			_, node := open(t.Context(), t, spec, store)
			nodes[node] = true
			if strings.Contains(spec, "datacenter") {
				assert.Equal(t, 3, node>>5)
			}
		}
		assert.Len(t, nodes, 4, spec)
	}
}

func TestOpenClaimsANamedNode(t *testing.T) {
	store := newServer(t)
	_, node := open(t.Context(), t, "snowflake:node=7", store)
	assert.Equal(t, 7, node)
	_, err := idkit.Open(t.Context(), "snowflake:node=7", store)
	require.ErrorIs(t, err, worker.ErrTaken)
	_, err = idkit.Open(t.Context(), "snowflake", store, idkit.WithNode(7))
	require.ErrorIs(t, err, worker.ErrTaken)
}

func TestOpenIgnoresTheStoreOfAFormatWithoutNodes(t *testing.T) {
	store := newServer(t)
	open(t.Context(), t, "uuidv7", nil)
	open(t.Context(), t, "ulid", store, idkit.WithLease(worker.NewLease(store, nil)))
	assert.False(t, store.created.Load())
}

func TestOpenRefusesBadSettingsBeforeItTouchesTheStore(t *testing.T) {
	store := newServer(t)
	for want, err := range map[string]error{
		"the store is nil": second(idkit.Open(t.Context(), "snowflake:node=7", nil)),
		"WithNode sets 8":  second(idkit.Open(t.Context(), "snowflake:node=7", store, idkit.WithNode(8))),
		"not both":         second(idkit.Open(t.Context(), "tsid:node=7", store, idkit.WithLease(worker.NewLease(store, nil)))),
		"has no node":      second(idkit.Open(t.Context(), "ulid", store, idkit.WithNode(8))),
		"only reads":       second(idkit.Open(t.Context(), "uuid", store)),
		"snowfake":         second(idkit.Open(t.Context(), "snowfake", store)),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.False(t, store.created.Load())
}

func second(_ idkit.Generator[idkit.ID], err error) error { return err }

func TestOpenRefusesASecondLayoutUnlessItHasANamespace(t *testing.T) {
	store := newServer(t)
	open(t.Context(), t, "snowflake", store)
	const moved = "snowflake:epoch=2025-01-01"
	require.ErrorContains(t, second(idkit.Open(t.Context(), moved, store)), "2025-01-01")
	open(t.Context(), t, moved, store, idkit.WithLease(worker.NewLease(store, &worker.Options{Namespace: "events"})))
}

func TestTheContextBoundsAFailoversWaitAndOneObserverHearsOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const spec = "snowflake:epoch=1999-01-01" // a bubble starts in 2000
		store := newServer(t)
		first, _ := open(t.Context(), t, spec, store)
		require.NoError(t, first.Close())
		store.promoted.Store(true)

		var log strings.Builder
		logger := slog.New(slog.NewJSONHandler(&log, nil))
		observer := idkit.WithOptions(&monotonic.Options{Observer: func(e monotonic.Event) { logger.Info("idkit", "event", e) }})
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		began := time.Now()
		err := second(idkit.Open(ctx, spec, store, observer))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorIs(t, err, worker.ErrLostWrites)
		assert.WithinDuration(t, began.Add(3*time.Second), time.Now(), 100*time.Millisecond)
		assert.Contains(t, log.String(), `"Kind":"lost_writes"`)

		open(t.Context(), t, spec, store, observer)
	})
}

type orderKind struct{}

func (orderKind) Prefix() string { return "order" }

func TestTheGeneratorOutlivesOpensContextAndNextHasItsOwn(t *testing.T) {
	for _, spec := range []string{"snowflake:epoch=1999-01-01,maxwait=5s", "tsid:epoch=1999-01-01,maxwait=5s"} {
		synctest.Test(t, func(t *testing.T) {
			store := newServer(t)
			ctx, cancel := context.WithCancel(t.Context())
			g, _ := open(ctx, t, spec, store)
			cancel()
			time.Sleep(time.Minute) // past the first window
			last, err := idkit.NextContext(ctx, g)
			require.NoError(t, err, "the lease has gone on, so the call need not wait")

			store.down.Store(true)
			time.Sleep(10 * time.Minute)
			orders := typed.NewInt64Generator[orderKind](g)
			ctx, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			began := time.Now()
			_, err = idkit.NextContext(ctx, orders)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.ErrorIs(t, err, monotonic.ErrNoLease)
			assert.WithinDuration(t, began.Add(20*time.Millisecond), time.Now(), 2*time.Millisecond)

			store.down.Store(false)
			time.Sleep(time.Minute)
			assert.Positive(t, next(t, g).Compare(last))
		})
	}
}
