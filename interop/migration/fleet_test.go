package migration

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	bwmarrin "github.com/bwmarrin/snowflake"
	"github.com/sony/sonyflake"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/worker"
)

// A replica makes IDs with either library.
type replica func() (uint64, error)

type library struct {
	spec, wrongSpec string
	start           func(t *testing.T, node int) replica
}

func startSonyflake(epoch time.Time) func(*testing.T, int) replica {
	return func(t *testing.T, node int) replica {
		s, err := sonyflake.New(sonyflake.Settings{StartTime: epoch, MachineID: func() (uint16, error) { return uint16(node), nil }})
		require.NoError(t, err)
		return s.NextID
	}
}

var libraries = map[string]library{
	"bwmarrin": {"snowflake", "snowflake:epoch=2020-01-01", func(t *testing.T, node int) replica {
		n, err := bwmarrin.NewNode(int64(node))
		require.NoError(t, err)
		return func() (uint64, error) { return uint64(n.Generate()), nil }
	}},
	"sonyflake": {"sonyflake", "sonyflake2", startSonyflake(time.Time{})},
	"sonyflake with a start time": {
		"sonyflake:epoch=2019-03-04T05:06:07.08Z", "sonyflake:epoch=2019-03-05", startSonyflake(time.Date(2019, 3, 4, 5, 6, 7, 89e6, time.UTC)),
	},
}

// A fleet's replicas all write to one table.
type fleet struct {
	t          *testing.T
	store      worker.Store
	replicas   map[string]replica
	table      map[uint64]bool
	duplicates int
}

// onEachLibrary starts three old replicas, on nodes 0 to 2.
func onEachLibrary(t *testing.T, test func(*testing.T, library, *fleet)) {
	for name, old := range libraries {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Until(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))) // a bubble starts before the epochs
				f := &fleet{t: t, store: worker.NewFolderStore(t.TempDir()), replicas: map[string]replica{}, table: map[uint64]bool{}}
				for node := range 3 {
					f.replicas[fmt.Sprint("old", node)] = old.start(t, node)
				}
				f.runASecond()
				test(t, old, f)
			})
		})
	}
}

// runASecond has every replica insert rows at the same instants, so that any two that
// share a node collide.
func (f *fleet) runASecond() {
	for end := time.Now().Add(time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		for _, next := range f.replicas {
			for range 5 {
				id, err := next()
				require.NoError(f.t, err)
				if f.table[id] {
					f.duplicates++
				}
				f.table[id] = true
			}
		}
	}
}

// join starts an idkit replica, and returns its node.
func (f *fleet) join(name, spec string) (int, error) { return f.joinOn(name, spec, nil) }

func (f *fleet) joinOn(name, spec string, opts *worker.Options) (int, error) {
	highest := slices.Max(slices.Collect(maps.Keys(f.table)))
	// The old libraries start each tick's sequence at 0. With NoSpread, a shared node always collides.
	g, err := idkit.New(spec, idkit.WithLease(worker.NewLease(f.store, opts)), idkit.WithOptions(&monotonic.Options{Above: highest, NoSpread: true}))
	if err != nil {
		return 0, err
	}
	f.t.Cleanup(func() { g.Close() })
	f.replicas[name] = func() (uint64, error) {
		id, err := g.Next()
		n, _ := id.Uint64()
		assert.Greater(f.t, n, highest)
		return n, err
	}
	status, _ := idkit.StatusOf(g)
	return status.Node, nil
}

func TestARollingMove(t *testing.T) {
	onEachLibrary(t, func(t *testing.T, old library, f *fleet) {
		layout, _ := idkit.MustParseSpec(old.spec).SnowflakeLayout()
		newest, err := idkit.Parse(old.spec, fmt.Sprint(slices.Max(slices.Collect(maps.Keys(f.table)))))
		require.NoError(t, err)
		made, _ := newest.Time()
		require.Equal(t, 10*time.Millisecond, time.Since(made), "the spec reads the old IDs' time")

		require.NoError(t, worker.Reserve(t.Context(), f.store, layout, "old-fleet", []int{0, 1, 2}, nil))
		_, err = f.join("misconfigured", old.wrongSpec)
		require.ErrorIs(t, err, monotonic.ErrTimeRange)
		for i := range 3 {
			node, err := f.join(fmt.Sprint("new", i), old.spec)
			require.NoError(t, err)
			assert.Greater(t, node, 2)
			f.runASecond()
			delete(f.replicas, fmt.Sprint("old", i))
		}

		require.NoError(t, worker.Unreserve(t.Context(), f.store, []int{0, 1, 2}, nil))
		time.Sleep(10 * time.Second)
		node, err := f.joinOn("later", old.spec, &worker.Options{NodeCount: 1})
		require.NoError(t, err)
		assert.Zero(t, node)
		f.runASecond()
		assert.Zero(t, f.duplicates)
	})
}

func TestWithoutAReservationIDsRepeat(t *testing.T) {
	onEachLibrary(t, func(t *testing.T, old library, f *fleet) {
		_, err := f.joinOn("new", old.spec, &worker.Options{NodeCount: 3}) // as may happen by chance
		require.NoError(t, err)
		f.runASecond()
		assert.Greater(t, f.duplicates, 400)
	})
}
