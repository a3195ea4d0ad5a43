package counter_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
	"github.com/idkit/idkit/monotonic"
)

func inDoubt(t *testing.T, store counter.Store) bool {
	infos, err := counter.List(t.Context(), store)
	require.NoError(t, err)
	return infos[slices.IndexFunc(infos, func(i counter.Info) bool { return i.Tag == "t" })].InDoubt
}

func TestRestoredCounterIsRefusedUntilRaised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		store, dead, backup := lagging(t, j.options())
		dead.Close()
		store.LoadDump(backup)
		assert.True(t, inDoubt(t, store))
		for range 2 {
			_, err := counter.NewSegments(t.Context(), store, "t", j.options())
			require.ErrorIs(t, err, counter.ErrLostWrites)
			require.ErrorContains(t, err, "restored from a backup")
			store.FailOver(store.Backup()) // which must not turn the refusal into a jump
		}
		require.NoError(t, counter.Raise(t.Context(), store, "t", 500))
		assert.False(t, inDoubt(t, store))
		assert.EqualValues(t, 500, draw(t, open(t, store, j.options()), 1))
		assert.Empty(t, j.details(monotonic.EventCounterRaised))
	})
}

func TestRebuiltCounterJumpsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		store, dead, backup := lagging(t, j.options())
		dead.Close()
		time.Sleep(5 * time.Minute)
		store.Rebuild(backup)
		var wg sync.WaitGroup
		firsts := make([]int64, 8)
		for i := range firsts {
			wg.Go(func() { firsts[i] = draw(t, open(t, store, j.options()), 1) })
		}
		wg.Wait()
		assert.InDelta(t, 6*million, slices.Min(firsts), 1000, "the margin, and as much for each minute of the backup's age")
		assert.Equal(t, slices.Min(firsts)+700, slices.Max(firsts))
		assert.Len(t, j.details(monotonic.EventCounterRaised), 1)
	})
}

// A stampless store stands for a client that keeps checkpoints and knows nothing of stamps or the pulse.
type stampless struct{ counter.Store }

func (s stampless) Load(ctx context.Context, tag string) (counter.State, error) {
	if tag == pulseTag {
		return counter.State{}, nil
	}
	state, err := s.Store.Load(ctx, tag)
	state.Stamp, state.Restore = counter.Stamp{Time: time.Now().UnixMilli()}, counter.NotRestored
	state.Stamp.History = uint32(state.Checkpoint.History)
	return state, err
}

func (stampless) SwapStamp(context.Context, counter.State, counter.Stamp) (bool, error) {
	return true, nil
}

func TestClientsWithAndWithoutStampsAgree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		store := memcounter.New()
		open(t, stampless{store}, j.options())
		store.LoadDump(store.Backup())
		assert.EqualValues(t, 101, draw(t, open(t, store, j.options()), 1), "the first stamp is no loss")
		assert.Empty(t, j.events)

		// The new server has another table. The first jump there has no growth, so another follows.
		store.FailOver(store.Backup())
		store.LoadDump(store.Backup())
		first := draw(t, open(t, stampless{store}, j.options()), 1)
		time.Sleep(11 * time.Second)
		second := draw(t, open(t, store, j.options()), 1)
		assert.InDelta(t, first+million, second, 200_000)
		assert.Equal(t, second+100, draw(t, open(t, store, j.options()), 1))
		assert.Len(t, j.details(monotonic.EventCounterRaised), 2)

		store.LoadDump(store.Backup())
		assert.True(t, inDoubt(t, store), "the stamp is now the new server's")
	})
}

// A nameless store has no history.
type nameless struct{ counter.Store }

func (s nameless) Load(ctx context.Context, tag string) (counter.State, error) {
	state, err := s.Store.Load(ctx, tag)
	state.History, state.Promoted = "", false
	return state, err
}

func TestStoreWithNoHistoryJumpsForWhatMayBeAMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		open(t, store, opts)
		assert.InDelta(t, million, draw(t, open(t, nameless{store}, opts), 1), 1000, "from a server that has one")
		assert.InDelta(t, million, draw(t, open(t, nameless{store}, opts), 1), 1000)
		store.LoadDump(store.Backup())
		assert.InDelta(t, 2*million, draw(t, open(t, nameless{store}, opts), 1), 1000)
		assert.InDelta(t, 3*million, draw(t, open(t, store, opts), 1), 2000, "and back")
	})
}

func TestJumpOfAnIdleCounterLeavesMostOfItsIDs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		opts.Max = 10 * million
		take(t, store, opts, 1)
		time.Sleep(29 * time.Minute)
		store.FailOver(store.Backup())
		assert.Less(t, draw(t, open(t, store, opts), 1), int64(2_300_000))
	})
}

func TestOneBurstIsNotARate(t *testing.T) {
	for _, before := range []time.Duration{0, time.Second, 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			store, opts := memcounter.New(), &counter.SegmentOptions{Create: true, Observer: func(monotonic.Event) {}}
			g := open(t, store, opts)
			time.Sleep(before)
			_, err := g.Reserve(t.Context(), 15*million)
			require.NoError(t, err)
			for range 3 {
				draw(t, g, 2000)
				time.Sleep(2 * time.Second)
			}
			time.Sleep(time.Hour)
			store.FailOver(store.Backup())
			first := draw(t, open(t, store, opts), 1)
			assert.Greater(t, first, int64(45*million), "it still covers two more like it")
			assert.Less(t, first, int64(math.MaxInt32/16))
		})
	}
}

func TestMinMarginCoversALostReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		opts.MinMargin = 10 * million
		g := open(t, store, opts)
		replica := store.Backup()
		first, err := g.Reserve(t.Context(), 5*million)
		require.NoError(t, err)
		g.Close()
		store.FailOver(replica)
		assert.Greater(t, draw(t, open(t, store, new(journal).options()), 1), first+5*million, "even for a client without the option")
	})
}

// A dying store fails every write from the nth on, as if its client had been killed there.
type dying struct {
	counter.Store
	left int
}

func (s *dying) write(op func() (bool, error)) (bool, error) {
	if s.left--; s.left < 0 {
		return false, errDown
	}
	return op()
}

func (s *dying) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	return s.write(func() (bool, error) { return s.Store.Advance(ctx, from, next) })
}

func (s *dying) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (bool, error) {
	return s.write(func() (bool, error) { return s.Store.SwapCheckpoint(ctx, from, next) })
}

func (s *dying) SwapStamp(ctx context.Context, from counter.State, next counter.Stamp) (bool, error) {
	return s.write(func() (bool, error) { return s.Store.SwapStamp(ctx, from, next) })
}

// A model is a fleet that takes tickets at a steady rate, and every ID that it has had.
type model struct {
	t       *testing.T
	random  *rand.Rand
	store   *memcounter.Store
	fleet   []*counter.StoreTickets
	batch   []int64
	mishaps []int
	runs    [][2]int64 // the first and last IDs of each call
}

func (m *model) call(g *counter.StoreTickets) error {
	_, err := g.Fill(m.batch)
	if err == nil {
		m.runs = append(m.runs, [2]int64{m.batch[0], m.batch[len(m.batch)-1]})
	}
	return err
}

func (m *model) start(store counter.Store) (*counter.StoreTickets, error) {
	return counter.NewStoreTickets(m.t.Context(), store, "t", &counter.SegmentOptions{Timeout: time.Second, Observer: func(monotonic.Event) {}})
}

func (m *model) work(seconds int) {
	for range seconds {
		for i := range m.fleet {
			if m.fleet[i] == nil {
				var err error
				m.fleet[i], err = m.start(&elsewhere{m.store})
				require.NoError(m.t, err)
			}
			require.NoError(m.t, m.call(m.fleet[i]))
		}
		time.Sleep(time.Second)
	}
}

// kill ends every client, and then a few more that each get only part of the way. One in
// two times, a client that knows the lost values is first to find the loss.
func (m *model) kill() {
	if m.random.IntN(2) == 0 {
		_ = m.call(m.fleet[0])
	}
	m.stop()
	for range m.random.IntN(3) {
		if g, err := m.start(&dying{m.store, m.random.IntN(10)}); err == nil {
			_ = m.call(g)
			g.Close()
		}
	}
}

func (m *model) stop() {
	for _, g := range m.fleet {
		if g != nil {
			g.Close()
		}
	}
	clear(m.fleet)
}

// raise checks that the counter is refused, and then raises it as an operator would.
func (m *model) raise() {
	g, err := m.start(m.store)
	require.NoError(m.t, err)
	defer g.Close()
	require.ErrorIs(m.t, m.call(g), counter.ErrLostWrites, "mishaps %v", m.mishaps)
	require.NoError(m.t, counter.Raise(m.t.Context(), m.store, "t", m.runs[len(m.runs)-1][1]+1))
}

// Each mishap loses writes in a way that the package promises to survive with no client left.
func TestRestoresAndRepeatedFailoversInAModelFleet(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 26))
			m := &model{t: t, random: random, store: memcounter.New()}
			m.fleet, m.batch = make([]*counter.StoreTickets, 1+random.IntN(3)), make([]int64, 1<<random.IntN(17))
			require.NoError(t, counter.Create(t.Context(), m.store, "t", nil))
			for range 4 {
				m.work(4 + random.IntN(100))
				if random.IntN(2) == 0 { // The counter lies idle, while another keeps the store's pulse going.
					m.stop()
					runOther(t, m.store, time.Duration(random.IntN(300))*time.Minute)
				}
				backup := m.store.Backup()
				mishap := random.IntN(6)
				m.mishaps = append(m.mishaps, mishap)
				switch mishap {
				case 0: // One or two failovers, each to a replica that has had nothing since the backup.
					for range 1 + random.IntN(2) {
						m.work(1 + random.IntN(40))
						m.store.FailOver(backup)
						m.kill()
					}
				case 1: // The first replica to be promoted is further on than the second.
					m.work(1 + random.IntN(40))
					m.store.FailOver(m.store.Backup())
					m.kill()
					m.work(5 + random.IntN(10))
					m.store.FailOver(backup)
					m.kill()
				case 2: // A restore to a point in time.
					m.work(1 + random.IntN(400))
					m.store.FailOver(backup)
					m.kill()
				case 3:
					m.work(1 + random.IntN(400))
					m.store.Rebuild(backup)
					m.kill()
				case 4: // Too old a backup to jump over.
					m.stop()
					time.Sleep(time.Duration(5+random.IntN(1000)) * time.Hour)
					m.work(1)
					[]func(memcounter.Backup){m.store.FailOver, m.store.Rebuild}[random.IntN(2)](backup)
					m.kill()
					m.raise()
				default:
					m.work(1 + random.IntN(100))
					m.store.LoadDump(backup)
					m.kill()
					m.raise()
				}
			}
			m.work(5)
			m.stop()
			for i := 1; i < len(m.runs); i++ {
				if m.runs[i][0] <= m.runs[i-1][1] {
					t.Fatalf("seed %d, mishaps %v: %v follows %v", seed, m.mishaps, m.runs[i], m.runs[i-1])
				}
			}
		})
	}
}
