package idtest

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
)

type timeCounterID[T comparable] interface {
	ID[T]
	~[12]byte
	Time() time.Time
}

type timeCounter[T timeCounterID[T]] struct {
	Functions[T]
	newGenerator func(*monotonic.Options) (Generator[T], error)
	epoch, end   time.Time
}

// TimeCounter checks a format that has a second, an identity and a counter that wraps,
// as ObjectId and xid do.
func TimeCounter[T timeCounterID[T], G Generator[T]](t *testing.T, fn Functions[T], newGenerator func(*monotonic.Options) (G, error)) {
	f := timeCounter[T]{
		Functions:    fn,
		newGenerator: func(opts *monotonic.Options) (Generator[T], error) { return newGenerator(opts) },
		epoch:        time.Unix(0, 0).UTC(), end: time.Date(2106, 2, 7, 6, 28, 15, 0, time.UTC),
	}
	t.Run("the counter wraps and carries over", f.wraps)
	t.Run("a full second borrows", f.fullSecond)
	t.Run("order holds until the wrap", f.order)
	t.Run("rollback", f.rollback)
	t.Run("generators differ", f.generatorsDiffer)
	t.Run("refusals", f.refusals)
	t.Run("New never repeats", f.newNeverRepeats)
	t.Run("New follows a clock that leaps and returns", f.newFollowsTheClock)
	t.Run("NewAt", f.newAt)
	t.Run("bounds", func(t *testing.T) {
		Bounds(t, Format[T]{Time: T.Time, Epoch: f.epoch, End: f.end, Tick: time.Second}, f.MinAt, f.MaxAt)
	})
}

func tail[T timeCounterID[T]](id T) uint64     { return binary.BigEndian.Uint64(id[4:]) }
func identity[T timeCounterID[T]](id T) uint64 { return tail(id) >> 24 }

// startingAt returns a generator whose first ID has the given identity and counter.
func (f timeCounter[T]) startingAt(t *testing.T, tail uint64) (Generator[T], *monotonic.ManualClock) {
	clock := monotonic.NewManualClock(Start())
	entropy := io.MultiReader(bytes.NewReader(binary.BigEndian.AppendUint64(nil, tail)), Constant(0x77))
	g, err := f.newGenerator(&monotonic.Options{Clock: clock, Entropy: entropy})
	require.NoError(t, err)
	return g, clock
}

func mustNext[T timeCounterID[T]](t *testing.T, g Generator[T]) T {
	t.Helper()
	id, err := g.Next()
	require.NoError(t, err)
	return id
}

func (f timeCounter[T]) wraps(t *testing.T) {
	g, clock := f.startingAt(t, 0x0102030405_fffffe)
	ids := make([]T, 4)
	_, err := g.Fill(ids)
	require.NoError(t, err)
	for i, counter := range []uint64{0xfffffe, 0xffffff, 0, 1} {
		assert.Equal(t, 0x0102030405_000000|counter, tail(ids[i]))
		assert.Equal(t, Start(), ids[i].Time())
	}
	clock.Advance(time.Second)
	later := mustNext(t, g)
	assert.Equal(t, uint64(0x7777777777_000002), tail(later), "a new identity, and the same counter")
	assert.Positive(t, later.Compare(ids[1]), "seconds stay in order")
}

func (f timeCounter[T]) fullSecond(t *testing.T) {
	g, clock := f.startingAt(t, 0x0102030405_abcdef)
	batch := make([]T, 1<<12)
	for range 1 << 12 {
		if _, err := g.Fill(batch); err != nil {
			require.NoError(t, err)
		}
	}
	last, borrowed := batch[len(batch)-1], mustNext(t, g)
	assert.Equal(t, Start(), last.Time())
	assert.Equal(t, uint64(0x0102030405_abcdee), tail(last))
	assert.Equal(t, Start().Add(time.Second), borrowed.Time())
	assert.Equal(t, uint64(0x7777777777_abcdef), tail(borrowed))
	assert.Zero(t, clock.Slept())
}

func (f timeCounter[T]) order(t *testing.T) {
	g, err := f.newGenerator(&monotonic.Options{Entropy: Constant(1)})
	require.NoError(t, err)
	RealTimeOrder(t, g.Next, g.Fill)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { _, _ = g.Next() }))
}

func (f timeCounter[T]) rollback(t *testing.T) {
	g, clock := f.startingAt(t, 0)
	first := mustNext(t, g)
	clock.Advance(-10 * time.Second)
	assert.Equal(t, first.Time(), mustNext(t, g).Time())

	clock.Advance(-8 * time.Hour)
	refused, err := g.Next()
	require.ErrorIs(t, err, monotonic.ErrClockRollback)
	require.ErrorIs(t, g.Status().Err, monotonic.ErrClockRollback)
	assert.True(t, refused.IsZero())
	assert.Zero(t, clock.Slept())

	clock.Set(Start())
	assert.Equal(t, uint64(2), tail(mustNext(t, g)), "a refusal changes nothing")
}

func (f timeCounter[T]) generatorsDiffer(t *testing.T) {
	seen := map[uint64]bool{identity(f.New()): true}
	counters := map[uint64]bool{}
	for range 1000 {
		g, err := f.newGenerator(nil)
		require.NoError(t, err)
		id := mustNext(t, g)
		require.False(t, seen[identity(id)], "%v shares an identity", id)
		next := mustNext(t, g)
		require.Equal(t, id.Time().Equal(next.Time()), identity(id) == identity(next))
		seen[identity(id)], counters[tail(id)&0xffffff] = true, true
	}
	assert.Greater(t, len(counters), 990, "counters start at random")
}

func (f timeCounter[T]) refusals(t *testing.T) {
	for _, opts := range []monotonic.Options{
		{Method: monotonic.None}, {Method: monotonic.Random}, {CounterBits: 20}, {NoSpread: true},
		{Entropy: iotest.ErrReader(io.ErrClosedPipe)},
	} {
		_, err := f.newGenerator(&opts)
		require.Error(t, err, "%+v", opts)
	}
	g, clock := f.startingAt(t, 0)
	clock.Set(f.end)
	assert.Equal(t, f.end, mustNext(t, g).Time())
	clock.Advance(time.Second)
	_, err := g.Next()
	require.ErrorIs(t, err, monotonic.ErrTimeRange)

	require.NoError(t, g.Close())
	_, err = g.Fill(make([]T, 1))
	require.ErrorIs(t, err, monotonic.ErrClosed)
}

func (f timeCounter[T]) newNeverRepeats(t *testing.T) {
	const goroutines, each = 8, 2500
	all := make([]T, goroutines*each)
	var wg sync.WaitGroup
	for ids := range slices.Chunk(all, each) {
		wg.Go(func() {
			for i := range ids {
				ids[i] = f.New()
			}
		})
	}
	wg.Wait()
	slices.SortFunc(all, T.Compare)
	assert.Len(t, slices.Compact(all), goroutines*each)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { f.New() }))
}

func (f timeCounter[T]) newFollowsTheClock(t *testing.T) {
	var future T
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(100 * 365 * 24 * time.Hour)
		future = f.New()
		assert.Equal(t, time.Now().UTC(), future.Time())
	})
	before := time.Now()
	present := f.New()
	assert.WithinRange(t, present.Time(), before.Add(-time.Second), time.Now())
	assert.NotEqual(t, identity(future), identity(present))
}

func (f timeCounter[T]) newAt(t *testing.T) {
	before := f.New()
	for _, at := range []time.Time{f.epoch, time.Unix(1<<31, 0).UTC(), f.end} {
		first, err := f.NewAt(at.Add(time.Second - 1))
		require.NoError(t, err)
		second, err := f.NewAt(at)
		require.NoError(t, err)
		assert.Equal(t, at, first.Time())
		assert.NotEqual(t, first, second)
		assert.Positive(t, first.Compare(f.MinAt(at)))
		assert.Negative(t, first.Compare(f.MaxAt(at)))
	}
	assert.Equal(t, (tail(before)+1)&0xffffff, tail(f.New())&0xffffff, "a backfill leaves live IDs alone")
	for _, at := range []time.Time{{}, f.epoch.Add(-1), f.end.Add(time.Second)} {
		_, err := f.NewAt(at)
		require.ErrorIs(t, err, monotonic.ErrTimeRange, at)
	}
}
