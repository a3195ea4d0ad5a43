package counter_test

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

// A pulseCounter counts the reads of a store's pulse.
type pulseCounter struct {
	counter.Store
	reads *atomic.Int64
}

func (s pulseCounter) Load(ctx context.Context, tag string) (counter.State, error) {
	if tag == pulseTag {
		s.reads.Add(1)
	}
	return s.Store.Load(ctx, tag)
}

func (s pulseCounter) readsInAMinute() int64 {
	s.reads.Store(0)
	time.Sleep(time.Minute)
	synctest.Wait()
	return s.reads.Load()
}

func TestGeneratorsOfOneStoreShareABeatUntilTheLastIsClosed(t *testing.T) {
	for policy, want := range map[counter.LossPolicy]int64{counter.JumpOnLoss: 6, counter.RefuseOnLoss: 0, counter.IgnoreLoss: 0} {
		synctest.Test(t, func(t *testing.T) {
			store, opts := pulseCounter{memcounter.New(), new(atomic.Int64)}, &counter.SegmentOptions{Create: true, OnLoss: policy}
			require.NoError(t, counter.Create(t.Context(), store, "t", opts))
			_, err := counter.NewStoreTickets(t.Context(), store, "missing", nil)
			require.ErrorIs(t, err, counter.ErrUnknownTag)
			tickets, err := counter.NewStoreTickets(t.Context(), store, "t", opts)
			require.NoError(t, err)
			first, second := open(t, store, opts), open(t, store, opts)
			assert.Equal(t, want, store.readsInAMinute())
			first.Close()
			first.Close()
			tickets.Close()
			assert.Equal(t, want, store.readsInAMinute())
			second.Close()
			assert.Zero(t, store.readsInAMinute())
		})
	}
}

func TestTagsShareABeatOnAStoreThatCannotBeCompared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := struct {
			pulseCounter
			_ []int
		}{pulseCounter: pulseCounter{memcounter.New(), new(atomic.Int64)}}
		tags, err := counter.NewTags(store, new(journal).options())
		require.NoError(t, err)
		assert.Positive(t, store.readsInAMinute(), "before any tag is asked for")
		for i := range 10 {
			_, err = tags.Get(t.Context(), strconv.Itoa(i))
			require.NoError(t, err)
		}
		assert.EqualValues(t, 6, store.readsInAMinute())
		tags.Close()
		assert.Zero(t, store.readsInAMinute())
	})
}

func TestBeatLeavesAnEmptiedStoreEmptyUntilACounterIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		g := open(t, store, new(journal).options())
		hasPulse := func() bool {
			state, err := store.Load(t.Context(), pulseTag)
			require.NoError(t, err)
			return state.Stamp != counter.Stamp{} || state.Checkpoint != counter.Checkpoint{}
		}
		store.Restore(memcounter.New().Backup())
		time.Sleep(time.Minute)
		assert.False(t, hasPulse())
		require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 101, Step: 100}))
		draw(t, g, 101)
		assert.True(t, hasPulse())
	})
}

// A mute store has no history and no evidence, like SQLite.
type mute struct{ counter.Store }

func (s mute) Load(ctx context.Context, tag string) (counter.State, error) {
	state, err := nameless(s).Load(ctx, tag)
	state.Evidence, state.Restore = "", counter.NotRestored
	return state, err
}

func TestStoreThatShowsNoLossIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := pulseCounter{mute{memcounter.New()}, new(atomic.Int64)}
		open(t, store, new(journal).options())
		assert.Zero(t, store.readsInAMinute())
	})
}

func TestBeatEndsWithAGeneratorThatWasNeverClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := pulseCounter{memcounter.New(), new(atomic.Int64)}
		_, err := counter.NewStoreTickets(t.Context(), store, "t", new(journal).options())
		require.NoError(t, err)
		runtime.GC()
		assert.Zero(t, store.readsInAMinute())
	})
}

// A distant store takes 20 ms over a read.
type distant struct{ counter.Store }

func (s distant) Load(ctx context.Context, tag string) (counter.State, error) {
	time.Sleep(20 * time.Millisecond)
	return s.Store.Load(ctx, tag)
}

func TestTagsThatJumpAtOnceShareAReadOfThePulse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := memcounter.New()
		store := pulseCounter{distant{memory}, new(atomic.Int64)}
		for i := range 200 {
			require.NoError(t, counter.Create(t.Context(), memory, strconv.Itoa(i), nil))
		}
		memory.FailOver(memory.Backup())
		tags, err := counter.NewTags(store, new(journal).options())
		require.NoError(t, err)
		defer tags.Close()
		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() {
				_, err := tags.Get(t.Context(), strconv.Itoa(i))
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.Less(t, store.reads.Load(), int64(20))
	})
}

// A vanishing store leaves its next read unanswered, as a primary that has gone does.
type vanishing struct {
	counter.Store
	gone atomic.Bool
}

func (s *vanishing) Load(ctx context.Context, tag string) (counter.State, error) {
	if s.gone.Swap(false) {
		<-ctx.Done()
	}
	return s.Store.Load(ctx, tag)
}

func TestBeatThatHangsDoesNotDelayAJump(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := memcounter.New()
		store := &vanishing{Store: memory}
		g := open(t, store, new(journal).options())
		store.gone.Store(true)
		time.Sleep(11 * time.Second)
		memory.FailOver(memory.Backup())
		assert.Greater(t, draw(t, g, 101), int64(million))
	})
}

// ZooKeeper has no history until its first tag is created.
type muteAtFirst struct {
	counter.Store
	filled atomic.Bool
}

func (s *muteAtFirst) Load(ctx context.Context, tag string) (counter.State, error) {
	if s.filled.Load() {
		return s.Store.Load(ctx, tag)
	}
	return mute{s.Store}.Load(ctx, tag)
}

func TestBeatsStartOnceAnEmptyStoreHasACounter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		empty := &muteAtFirst{Store: memcounter.New()}
		store := pulseCounter{empty, new(atomic.Int64)}
		tags, err := counter.NewTags(store, nil)
		require.NoError(t, err)
		defer tags.Close()
		time.Sleep(time.Minute)
		empty.filled.Store(true)
		take(t, empty, new(journal).options(), 1)
		_, err = tags.Get(t.Context(), "t")
		require.NoError(t, err)
		assert.InDelta(t, 6, store.readsInAMinute(), 1)
	})
}
