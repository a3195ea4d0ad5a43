package idkit_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

var (
	_ idkit.Generator[uuidv7.ID]    = (*uuidv7.Generator)(nil)
	_ idkit.Generator[ulid.ID]      = (*ulid.Generator)(nil)
	_ idkit.Generator[ksuid.ID]     = (*ksuid.Generator)(nil)
	_ idkit.Generator[tsid.ID]      = (*tsid.Generator)(nil)
	_ idkit.Generator[snowflake.ID] = (*snowflake.Generator)(nil)
)

type withStatus interface{ Status() monotonic.Status }

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func withClock(clock monotonic.Clock) idkit.Option {
	return idkit.WithOptions(&monotonic.Options{Clock: clock})
}

func newGenerator(t testing.TB, spec string, opts ...idkit.Option) idkit.Generator[idkit.ID] {
	t.Helper()
	g, err := idkit.New(spec, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = g.Close() })
	return g
}

func next(t *testing.T, g idkit.Generator[idkit.ID]) idkit.ID {
	t.Helper()
	id, err := g.Next()
	require.NoError(t, err)
	return id
}

func TestEveryFormatGenerates(t *testing.T) {
	for _, spec := range idkit.Formats() {
		info := spec.Info()
		if info.ReadOnly {
			continue
		}
		t.Run(spec.Name(), func(t *testing.T) {
			var opts []idkit.Option
			at := info.Epoch.Add(1000 * time.Hour)
			if info.Tick > 0 {
				opts = append(opts, withClock(monotonic.NewManualClock(at)))
			}
			if info.Nodes > 0 {
				opts = append(opts, idkit.WithNode(info.Nodes-1))
			}
			g := newGenerator(t, spec.String(), opts...)

			// What dst held before must not show through.
			ids := slices.Repeat([]idkit.ID{parse(t, "ksuid", aKSUID)}, 1000)
			ids[0] = next(t, g)
			n, err := g.Fill(ids[1:])
			require.NoError(t, err)
			require.Equal(t, 999, n)

			seen := map[idkit.ID]bool{}
			for _, id := range ids {
				seen[id] = true
				require.True(t, id == parse(t, spec.String(), id.String()), id)
				require.Equal(t, spec.Name(), id.Spec().Name())
				require.LessOrEqual(t, len(id.String()), info.TextLength)
			}
			assert.Len(t, seen, len(ids))
			if info.Order == idkit.OrderStrict {
				assert.True(t, slices.IsSortedFunc(ids, idkit.ID.Compare))
			}
			got, timed := ids[0].Time()
			if assert.Equal(t, info.Tick > 0, timed); timed {
				assert.WithinDuration(t, at, got, info.Tick)
			}

			assert.NoError(t, g.(withStatus).Status().Err)
			require.NoError(t, g.Close())
			assert.ErrorIs(t, g.(withStatus).Status().Err, monotonic.ErrClosed)
			id, err := g.Next()
			assert.ErrorIs(t, err, monotonic.ErrClosed)
			assert.Zero(t, id)
		})
	}
}

func TestFillKeepsWhatItMadeBeforeAnError(t *testing.T) {
	clock := monotonic.NewManualClock(start)
	g := newGenerator(t, "instagram:shard=5,overflow=fail", withClock(clock))
	clock.Advance(time.Second)
	ids := make([]idkit.ID, 2000)
	n, err := g.Fill(ids)
	assert.ErrorIs(t, err, monotonic.ErrOverflow)
	require.Equal(t, 1024, n)
	assert.True(t, slices.IsSortedFunc(ids[:n], idkit.ID.Compare))
	assert.Zero(t, ids[n])
}

func TestConcurrentFillsShareNoID(t *testing.T) {
	g := newGenerator(t, "ulid")
	batches := make([][]idkit.ID, 8)
	var wg sync.WaitGroup
	for i := range batches {
		batches[i] = make([]idkit.ID, 3000)
		wg.Go(func() {
			_, err := g.Fill(batches[i])
			assert.NoError(t, err)
			assert.True(t, slices.IsSortedFunc(batches[i], idkit.ID.Compare))
		})
	}
	wg.Wait()
	all := slices.Concat(batches...)
	slices.SortFunc(all, idkit.ID.Compare)
	assert.Len(t, slices.Compact(all), 8*3000)
}

func TestTheSpecOverridesOptions(t *testing.T) {
	clock := monotonic.NewManualClock(start)
	opts := idkit.WithOptions(&monotonic.Options{Clock: clock, Rollback: monotonic.RollbackRefuse})
	refusing, continuing := newGenerator(t, "ulid", opts), newGenerator(t, "ulid:rollback=continue", opts)
	next(t, refusing)
	next(t, continuing)
	clock.Advance(-time.Second)
	_, err := refusing.Next()
	assert.ErrorIs(t, err, monotonic.ErrClockRollback)
	next(t, continuing)
}

// endlessLease grants node 9 for a day.
type endlessLease struct{ released bool }

func (l *endlessLease) Acquire(monotonic.Terms) (monotonic.Window, error) {
	return l.Window(monotonic.Need{})
}

func (*endlessLease) Window(monotonic.Need) (monotonic.Window, error) {
	return monotonic.Window{Claim: 1, Node: 9, After: start.Add(-time.Second), Until: start.Add(24 * time.Hour)}, nil
}

func (l *endlessLease) Release(monotonic.Usage) error {
	l.released = true
	return nil
}

func TestNodes(t *testing.T) {
	node := func(spec string, opts ...idkit.Option) int {
		g := newGenerator(t, spec, append(opts, withClock(monotonic.NewManualClock(start)))...)
		n, _ := next(t, g).Uint64()
		require.NoError(t, g.Close())
		return int(n >> 12 & 1023)
	}
	assert.Equal(t, 7, node("snowflake:node=7"))
	assert.Equal(t, 7, node("snowflake:node=7", idkit.WithNode(7)))
	assert.Equal(t, 3<<5|17, node("snowflake:worker=17,datacenter=3"))
	for _, spec := range []string{"snowflake", "tsid"} {
		var lease endlessLease
		assert.Equal(t, 9, node(spec, idkit.WithLease(&lease)))
		assert.True(t, lease.released)
	}
}

func TestTSIDFromTheEnvironment(t *testing.T) {
	t.Setenv("TSIDCREATOR_NODE", "5")
	t.Setenv("TSIDCREATOR_NODE_COUNT", "256")
	g := newGenerator(t, "tsid")
	assert.Equal(t, 5, g.(withStatus).Status().Node)
	assert.Equal(t, "tsid:nodebits=8", next(t, g).Spec().String())
	_, err := idkit.New("tsid:nodebits=12")
	assert.ErrorContains(t, err, "12 node bits were asked for")
	_, err = idkit.New("tsid:NodeBits=10")
	assert.ErrorContains(t, err, "10 node bits were asked for")
	assert.Equal(t, "tsid:nodebits=8", next(t, newGenerator(t, "tsid:nodebits=8")).Spec().String())
}

func TestATSIDsNodeBitsMustBeGivenIfTheEnvironmentHasOthers(t *testing.T) {
	t.Setenv("TSIDCREATOR_NODE_COUNT", "256")
	for text, refused := range map[string]bool{
		"tsid": true, "tsid:epoch=2024-01-01": true, "tsid:nodebits=10": false, "tsid:nodebits=8": false, "tsid:nodebits=12": false,
	} {
		spec := idkit.MustParseSpec(text)
		for _, node := range []idkit.Option{idkit.WithNode(4), idkit.WithLease(&endlessLease{})} {
			_, fromText := idkit.New(text, node)
			_, fromSpec := spec.New(node)
			_, respelt := idkit.New(spec.String(), node)
			for _, err := range []error{fromText, fromSpec, respelt} {
				if refused {
					require.ErrorContains(t, err, "nodebits=8 or nodebits=10", text)
				} else {
					require.NoError(t, err, text)
				}
			}
		}
	}
}

func TestGeneratorsMadeInARequestHandlerNeverRepeat(t *testing.T) {
	const goroutines, requests = 8, 100
	fromSpec := func(spec string) func() (uint64, error) {
		return func() (uint64, error) {
			g, err := idkit.New(spec)
			if err != nil {
				return 0, err
			}
			id, err := g.Next()
			n, _ := id.Uint64()
			return n, errors.Join(err, g.Close())
		}
	}
	neverClosed := func() (uint64, error) {
		g, err := snowflake.NewGenerator(snowflake.Twitter(), 7, nil)
		if err != nil {
			return 0, err
		}
		id, err := g.Next()
		return uint64(id), err
	}
	for _, handlers := range [][]func() (uint64, error){
		{fromSpec("snowflake:node=7"), fromSpec("twitter:datacenter=0,worker=7,spread=false"), neverClosed},
		{fromSpec("tsid:nodebits=16,node=7")},
	} {
		ids := make([]uint64, goroutines*requests)
		var wg sync.WaitGroup
		for part := range slices.Chunk(ids, requests) {
			wg.Go(func() {
				for i := range part {
					var err error
					part[i], err = handlers[i%len(handlers)]()
					assert.NoError(t, err)
				}
			})
		}
		wg.Wait()
		slices.Sort(ids)
		assert.Len(t, slices.Compact(ids), goroutines*requests)
	}
}

func TestOneIDDoesNotGiveAwayTheNext(t *testing.T) {
	steps := func(spec string) map[uint64]bool {
		g, seen := newGenerator(t, spec, withClock(monotonic.NewManualClock(start))), map[uint64]bool{}
		low := func(id idkit.ID) uint64 { return binary.BigEndian.Uint64(id.Bytes()[len(id.Bytes())-8:]) }
		last := next(t, g)
		for range 100 {
			id := next(t, g)
			require.Positive(t, id.Compare(last))
			seen[low(id)-low(last)], last = true, id
		}
		return seen
	}
	for _, format := range []string{"ulid", "pushid"} {
		assert.GreaterOrEqual(t, len(steps(format)), 99, format)
		assert.Equal(t, map[uint64]bool{1: true}, steps(format+":method=counter"), format)
	}
}

func TestNewRefuses(t *testing.T) {
	lease, node := idkit.WithLease(&endlessLease{}), idkit.WithNode(1)
	for _, test := range []struct {
		spec, want string
		opts       []idkit.Option
	}{
		{"snowflake", "never defaulted", nil},
		{"tsid", "never defaulted", nil},
		{"sonyflake:node=1,spread=true", "spread is only", nil},
		{"snowflake:node=1,spread=true,overflow=fail", "spread is only", nil},
		{"tsid:node=1,spread=true", "spread is only", nil},
		{"snowflake:node=2", "the spec sets node 2", []idkit.Option{node}},
		{"snowflake:node=2", "not both", []idkit.Option{lease}},
		{"snowflake", "1024", []idkit.Option{idkit.WithNode(1024)}},
		{"tsid", "lease is nil", []idkit.Option{idkit.WithLease(nil)}},
		{"ulid", "has no node", []idkit.Option{node}},
		{"ulid", "has no node", []idkit.Option{lease}},
		{"ulid:method=3", "precision", nil},
		{"uuid", "only reads", nil},
		{"snowflake:epoch=9000-01-01,node=1", "outside the format's range", nil},
	} {
		g, err := idkit.New(test.spec, test.opts...)
		assert.ErrorContains(t, err, test.want, test.spec)
		assert.Nil(t, g, test.spec)
	}
	_, err := idkit.Spec{}.New()
	assert.ErrorContains(t, err, "only reads")
}

func TestNextDoesNotAllocate(t *testing.T) {
	for _, spec := range []string{"uuidv7", "ulid", "ksuid", "tsid:node=1", "snowflake:node=1", "xid", "typeid:prefix=user"} {
		g := newGenerator(t, spec)
		assert.Zero(t, testing.AllocsPerRun(1000, func() { _, _ = g.Next() }), spec)
	}
}

func benchmarkGenerator[T any](b *testing.B, name string, g idkit.Generator[T], next func(*testing.B)) {
	b.Run("op=Next/via="+name, next)
	b.Run("op=Fill/via="+name, func(b *testing.B) {
		batch := make([]T, 1024)
		for b.Loop() {
			_, _ = g.Fill(batch)
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batch)), "ns/ID")
	})
}

// BenchmarkAdapter shows what New costs over a typed generator.
func BenchmarkAdapter(b *testing.B) {
	const roomy = "snowflake:layout=time41+sequence22"
	layout, _ := idkit.MustParseSpec(roomy).SnowflakeLayout()
	uuids, _ := uuidv7.NewGenerator(nil)
	numbers, _ := snowflake.NewGenerator(layout, 0, nil)
	benchmarkGenerator(b, "uuidv7", uuids, func(b *testing.B) {
		for b.Loop() {
			_, _ = uuids.Next()
		}
	})
	benchmarkGenerator(b, "snowflake", numbers, func(b *testing.B) {
		for b.Loop() {
			_, _ = numbers.Next()
		}
	})
	for name, spec := range map[string]string{"New(uuidv7)": "uuidv7", "New(snowflake)": roomy + ",node=0"} {
		g := newGenerator(b, spec)
		benchmarkGenerator(b, name, g, func(b *testing.B) {
			for b.Loop() {
				_, _ = g.Next()
			}
		})
	}
}
