package worker_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/worker"
)

func marksFarAhead(t *testing.T, store worker.Store) (nodes []int) {
	t.Helper()
	for _, n := range list(t, store) {
		if time.Until(n.Mark) > time.Hour {
			nodes = append(nodes, n.Node)
		}
	}
	return nodes
}

func TestCrashLoopUsesFewNodes(t *testing.T) {
	for _, life := range []time.Duration{0, 100 * time.Millisecond, 300 * time.Millisecond, 2 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			for name, c := range map[string]struct {
				store  worker.Store
				offset time.Duration
			}{
				"right clock":          {newStore(), 0},
				"fast clock":           {newClocklessStore(), year},
				"fast clock, in files": {worker.NewFolderStore(t.TempDir()), year},
			} {
				for range 20 {
					_, err := crashAfter(life, c.store, worker.NewLease(c.store, &worker.Options{Host: "loop"}), clockOffBy(c.offset))
					require.NoError(t, err)
					time.Sleep(time.Millisecond)
				}
				assert.LessOrEqual(t, len(list(t, c.store)), 6, "%s, a life of %v", name, life)
			}
		})
	}
}

// As pods on a faulty machine do, each start has a new host name, and healthy
// holders free their nodes meanwhile.
func TestOutvotedClockGetsOneNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newClocklessStore()
		var healthy []*snowflake.Generator
		for i := range 8 {
			healthy = append(healthy, start(t, worker.NewLease(store, &worker.Options{Host: fmt.Sprint("healthy", i)}), nil))
		}
		for i := range 30 {
			_, err := crashAfter(0, store, worker.NewLease(store, &worker.Options{Host: fmt.Sprint("pod", i)}), clockOffBy(year))
			if err != nil {
				require.ErrorIs(t, err, worker.ErrClockSkew)
			}
			require.NoError(t, healthy[i%7].Close())
			time.Sleep(time.Second)
		}
		assert.Len(t, marksFarAhead(t, store), 1)
	})
}

func TestOneSlowHostKeepsNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newClocklessStore()
		for range 3 {
			start(t, worker.NewLease(store, &worker.Options{Host: "slow"}), &snowflake.Options{Clock: clockOffBy(-year)})
		}
		for i := range 3 {
			start(t, worker.NewLease(store, &worker.Options{Host: fmt.Sprint("right", i)}), nil)
			time.Sleep(2 * time.Second)
		}
	})
}

func TestRepairedNodeSkipsWhatTheWrongClockUsed(t *testing.T) {
	for _, nodes := range []int{1, 2} {
		synctest.Test(t, func(t *testing.T) {
			const fast = 2 * time.Hour
			store, opts := newClocklessStore(), &worker.Options{NodeCount: 1}
			early, err := crashAfter(time.Minute, store, worker.NewLease(store, opts), clockOffBy(fast))
			require.NoError(t, err)
			require.ErrorIs(t, worker.Repair(t.Context(), store, 0, nil), worker.ErrTaken)
			time.Sleep(30 * time.Second)
			assert.ErrorContains(t, refusal(worker.NewLease(store, opts), nil), "repair the mark")
			require.Equal(t, []int{0}, marksFarAhead(t, store))

			require.NoError(t, worker.Repair(t.Context(), store, 0, nil))
			require.NoError(t, worker.Repair(t.Context(), store, 0, nil))
			g := start(t, worker.NewLease(store, &worker.Options{NodeCount: nodes}), nil)
			assert.Equal(t, 0, layout.Node(next(t, g)))

			from, until := layout.Time(early[0]), layout.Time(early[len(early)-1])
			time.Sleep(time.Until(from) - 10*time.Second)
			for ; time.Until(until) > -time.Minute; time.Sleep(50 * time.Millisecond) {
				id, err := g.Next()
				if nodes == 1 && err != nil {
					require.ErrorIs(t, err, monotonic.ErrNoLease)
					continue
				}
				require.NoError(t, err, "a spare node serves meanwhile")
				at := layout.Time(id)
				require.False(t, layout.Node(id) == 0 && !at.Before(from) && !at.After(until), "%v may be a duplicate", id)
			}
			next(t, g)
		})
	}
}

func TestRepairRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newClocklessStore()
		assert.ErrorContains(t, worker.Repair(t.Context(), store, 0, nil), "never been claimed")
		for _, offset := range []time.Duration{0, 5 * time.Minute} {
			_, err := crashAfter(0, store, worker.NewLease(store, nil).TakeLowest(), clockOffBy(offset))
			require.NoError(t, err)
			time.Sleep(time.Minute)
		}
		assert.ErrorContains(t, worker.Repair(t.Context(), store, 0, nil), "its mark must stay")
	})
}

func TestSetAside(t *testing.T) {
	store, opts := worker.NewFolderStore(t.TempDir()), &worker.Options{NodeCount: 4}
	require.NoError(t, start(t, worker.NewFixed(store, 3, nil), nil).Close())

	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			node, err := worker.SetAside(t.Context(), store, layout, "orders", opts)
			assert.NoError(t, err)
			assert.Equal(t, 2, node, "node 3 has been claimed")
		})
	}
	wg.Wait()
	node, err := worker.SetAside(t.Context(), store, layout, "users", opts)
	require.NoError(t, err)
	assert.Equal(t, 1, node)
	assert.Equal(t, "users", list(t, store)[0].Job)

	for _, want := range []int{3, 0} {
		assert.Equal(t, want, start(t, worker.NewLease(store, opts), nil).Status().Node)
	}
	assert.ErrorContains(t, refusal(worker.NewFixed(store, 2, nil), nil), `set aside for the job "orders"`)
	_, err = worker.SetAside(t.Context(), store, layout, "more", opts)
	require.ErrorIs(t, err, worker.ErrTaken)
	_, err = worker.SetAside(t.Context(), store, layout, "orders", &worker.Options{FirstNode: 8})
	assert.ErrorContains(t, err, "has node 2")
	_, err = worker.SetAside(t.Context(), store, snowflake.Twitter(), "orders", nil)
	assert.ErrorContains(t, err, "use another namespace")
	_, err = worker.SetAside(t.Context(), store, layout, "", nil)
	assert.ErrorContains(t, err, "no name")
}

func TestSetAsideAndTSIDsAgreeOnTheLayout(t *testing.T) {
	store := newStore()
	node, err := worker.SetAside(t.Context(), store, tsid.DefaultLayout(), "orders", nil)
	require.NoError(t, err)
	assert.Equal(t, 1023, node)
	g, err := tsid.NewLeased(tsid.DefaultLayout(), worker.NewLease(store, nil), nil)
	require.NoError(t, err)
	require.NoError(t, g.Close())
}
