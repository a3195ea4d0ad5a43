package idtest

import (
	"crypto/rand"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
)

type pureRandom[T comparable] struct {
	newGenerator func(*monotonic.Options) (Generator[T], error)
	newID        func() T
}

// PureRandom checks a format that is only random bits. newID is its package-level New,
// or nil if it has none. allocations is how many one ID may cost.
func PureRandom[T comparable, G Generator[T]](t *testing.T, newGenerator func(*monotonic.Options) (G, error), newID func() T, allocations float64) {
	f := pureRandom[T]{func(opts *monotonic.Options) (Generator[T], error) { return newGenerator(opts) }, newID}
	t.Run("no duplicates", f.unique)
	t.Run("no bits are kept for later", f.unbuffered)
	t.Run("entropy failure", f.entropyFailure)
	t.Run("options", f.options)
	t.Run("close", f.closing)
	t.Run("allocations", func(t *testing.T) {
		if raceEnabled {
			t.Skip("crypto/rand allocates under the race detector")
		}
		g := f.generator(t, nil)
		assert.Equal(t, allocations, testing.AllocsPerRun(100, func() { _, _ = g.Next() }))
	})
}

func (f pureRandom[T]) generator(t *testing.T, opts *monotonic.Options) Generator[T] {
	g, err := f.newGenerator(opts)
	require.NoError(t, err)
	return g
}

// switchable passes reads on, and is not safe for concurrent use.
type switchable struct {
	io.Reader
	reads int
}

func (s *switchable) Read(p []byte) (int, error) {
	s.reads++
	return s.Reader.Read(p)
}

func (f pureRandom[T]) unique(t *testing.T) {
	for _, opts := range []*monotonic.Options{nil, {Entropy: &switchable{Reader: rand.Reader}}} {
		g, all := f.generator(t, opts), make([]T, 8*301)
		var wg sync.WaitGroup
		for ids := range slices.Chunk(all, 301) {
			wg.Go(func() {
				n, err := g.Fill(ids[1:])
				assert.NoError(t, err)
				assert.Equal(t, 300, n)
				ids[0], err = g.Next()
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		var zero T
		seen := map[T]bool{zero: true}
		for _, id := range all {
			require.False(t, seen[id], "%v", id)
			seen[id] = true
		}
	}
}

// Each ID must depend only on what crypto/rand gives during its own call.
func (f pureRandom[T]) unbuffered(t *testing.T) {
	system := rand.Reader
	t.Cleanup(func() { rand.Reader = system })
	g := f.generator(t, nil)
	for b := range Constant(4) {
		want, err := f.generator(t, &monotonic.Options{Entropy: b}).Next()
		require.NoError(t, err)
		rand.Reader = b
		got := make([]T, 2)
		got[0], _ = g.Next()
		_, _ = g.Fill(got[1:])
		assert.Equal(t, []T{want, want}, got)
		if f.newID != nil {
			assert.Equal(t, want, f.newID())
		}
	}
}

func (f pureRandom[T]) entropyFailure(t *testing.T) {
	source := &switchable{Reader: io.MultiReader(io.LimitReader(rand.Reader, 1030), iotest.ErrReader(io.ErrClosedPipe))}
	g, ids := f.generator(t, &monotonic.Options{Entropy: source}), make([]T, 200)
	n, err := g.Fill(ids)
	require.ErrorIs(t, err, io.ErrClosedPipe)
	assert.NotZero(t, ids[n-1])
	assert.Zero(t, ids[n])
	id, err := g.Next()
	require.ErrorIs(t, err, io.ErrClosedPipe)
	assert.Zero(t, id)

	source.Reader = rand.Reader
	_, err = g.Next()
	require.NoError(t, err)
}

func (f pureRandom[T]) options(t *testing.T) {
	f.generator(t, &monotonic.Options{Clock: monotonic.SystemClock(), Observer: func(monotonic.Event) {}, Method: monotonic.None})
	for _, opts := range []monotonic.Options{
		{Method: monotonic.Counter}, {CounterBits: 12}, {Overflow: monotonic.OverflowWait}, {NoSpread: true}, {Above: 1},
		{Rollback: monotonic.RollbackRefuse}, {MaxWait: time.Second}, {MaxDrift: -1},
	} {
		_, err := f.newGenerator(&opts)
		assert.ErrorContains(t, err, "has no time or order", "%+v", opts)
	}
}

func (f pureRandom[T]) closing(t *testing.T) {
	g := f.generator(t, nil)
	require.NoError(t, g.Status().Err)
	require.NoError(t, g.Close())
	require.NoError(t, g.Close())
	_, err := g.Next()
	require.ErrorIs(t, err, monotonic.ErrClosed)
	n, err := g.Fill(make([]T, 3))
	require.ErrorIs(t, err, monotonic.ErrClosed)
	assert.Zero(t, n)
	require.ErrorIs(t, g.Status().Err, monotonic.ErrClosed)
}
