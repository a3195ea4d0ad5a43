package worker_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/internal/memstore"
)

var (
	schedules     = flag.Int("schedules", 50, "how many schedules TestSimulation runs")
	firstSchedule = flag.Int("first-schedule", 1, "the seed of the first; multiples of 200 have 1,000 workers")
)

// TestSimulation runs the shipped generators and leases. Only the store, the clocks
// and the goroutine that calls the lease's steps are simulated.
func TestSimulation(t *testing.T) {
	total := tally{}
	for seed := *firstSchedule; seed < *firstSchedule+*schedules; seed++ {
		w := simulate(seed)
		assert.NoError(t, w.failure, "schedule %d", seed)
		for what, n := range w.tally {
			total[what] += n
		}
	}
	t.Log(total)
	if *schedules >= 400 {
		for _, what := range []string{
			"IDs", "clean exits", "crashes", "pauses", "lost acknowledgements", "late writes", "repairs",
			"node changes", "standby moves", "no lease", "all taken", "clock skew", "recoveries",
		} {
			assert.Positive(t, total[what], "the schedules never reach %s", what)
		}
	}
}

func TestSimulationIsDeterministic(t *testing.T) {
	for seed := 1; seed <= 3; seed++ {
		first, second := simulate(seed), simulate(seed)
		assert.Equal(t, first.issued, second.issued)
		assert.Equal(t, first.tally, second.tally)
	}
}

const (
	regions    = 3
	simTimeout = 300 * time.Millisecond
)

var simStart = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

type tally map[string]int

// A world is one schedule.
type world struct {
	*scheduler
	layout    snowflake.Layout
	ttl       time.Duration
	perRegion int // nodes
	machines  []*machine
	store     *memstore.Store
	cutUntil  [regions]time.Duration
	flakiness float64 // the chance of each fault in a call to the store
	calm      bool    // faults have ended

	issued  map[snowflake.ID]int // by which machine
	tally   tally
	failure error
}

// A machine runs one process after another. It is their clock and their way to the store.
type machine struct {
	*world
	index, region int
	offset        time.Duration
	leaps         bool // its clock has stepped in the life of this process
	process       *process
	steady        bool // its process could serve in the calm
	served        int
	keeper        *task
	wake          <-chan struct{}
	keeperIdle    bool
}

func simulate(seed int) *world {
	s := &scheduler{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	defer s.close()
	w := &world{
		scheduler: s, issued: map[snowflake.ID]int{}, tally: tally{},
		ttl: oneOf(s, time.Second, 2*time.Second, 4*time.Second), flakiness: oneOf(s, 0, 0.02, 0.1),
	}
	workers, length := 4+s.IntN(oneOf(s, 6, 6, 12, 40)), 25*time.Second
	if seed%200 == 0 {
		workers, length = 1000, 12*time.Second
	}
	w.perRegion = min(max(workers*oneOf(s, 60, 95)/100/regions, 1), 32)
	// Long ticks and a short sequence make two holders of a node collide at once.
	tick := oneOf(s, 50*time.Millisecond, 100*time.Millisecond, 250*time.Millisecond)
	w.layout, w.failure = snowflake.NewLayout(simStart.AddDate(-2, 0, 0), tick, "time41+datacenter2+worker5+sequence2")
	w.store = memstore.New(w.trueTime)
	w.store.HideClock = s.chance(0.6)
	for i := range workers {
		m := &machine{world: w, index: i, region: i % regions, offset: w.skew()}
		w.machines = append(w.machines, m)
		s.after(s.upTo(3*time.Second), m.boot)
	}
	w.disturb()
	s.runFor(length)
	w.checkRecovery()
	return w
}

func (w *world) trueTime() time.Time { return simStart.Add(w.elapsed) }

func (w *world) fail(format string, args ...any) {
	if w.failure == nil {
		w.failure = fmt.Errorf("after %v: %s", w.elapsed, fmt.Sprintf(format, args...))
	}
}

// skew returns a clock's error. Those that are far out fall close together, so
// that they meet the times granted to each other.
func (w *world) skew() time.Duration {
	if w.chance(0.1) {
		return oneOf(w.scheduler, -11*time.Minute, 11*time.Minute, 11*time.Minute, 365*24*time.Hour) + w.upTo(10*time.Second)
	}
	size := oneOf(w.scheduler, 10*time.Millisecond, 10*time.Millisecond, time.Second, 5*time.Second, 15*time.Second)
	return w.upTo(2*size) - size
}

// disturb deals out one fault, and schedules the next.
func (w *world) disturb() {
	if w.calm {
		return
	}
	w.after(w.upTo(12*time.Second/time.Duration(len(w.machines))), w.disturb)
	m := oneOf(w.scheduler, w.machines...)
	switch kind := w.IntN(10); {
	case kind < 3 && m.process != nil:
		w.tally["pauses"]++
		m.process.pausedUntil = w.elapsed + w.upTo(3*w.ttl)
	case kind < 5 && m.process != nil:
		w.tally["crashes"]++
		m.exit()
	case kind < 7:
		m.offset, m.leaps = w.skew(), true
	case kind == 7 && w.chance(6/float64(len(w.machines))):
		until := w.elapsed + w.upTo(2*w.ttl)
		if w.cutUntil[m.region] = until; w.chance(0.3) {
			w.cutUntil = [regions]time.Duration{until, until, until}
		}
	case kind > 7: // the operator's clock may be wrong too
		node := m.region*32 + w.IntN(w.perRegion)
		w.spawn(&process{}, func() {
			_ = worker.RepairAt(operator{m}, node, m.Now()) // most need none
		})
	}
}

// An operator counts the repairs that it makes.
type operator struct{ *machine }

func (o operator) Write(ctx context.Context, c worker.Change) error {
	err := o.machine.Write(ctx, c)
	if err == nil {
		o.tally["repairs"]++
	}
	return err
}

// checkRecovery ends the faults and all but one sound process, repairs the marks,
// and expects that process to serve without a restart.
func (w *world) checkRecovery() {
	w.calm, w.flakiness = true, 0
	var survivor *machine
	for _, m := range w.machines {
		if survivor == nil && m.process != nil && m.steady && !m.leaps && m.offset.Abs() < time.Second {
			survivor = m
		} else if m.process != nil {
			m.exit()
		}
	}
	if survivor == nil {
		return
	}
	for range 40 {
		w.runFor(2 * w.ttl)
		for node := range w.perRegion {
			_ = worker.RepairAt(w.store, survivor.region*32+node, w.trueTime()) // most need none
		}
		served := survivor.served
		if w.runFor(time.Second); survivor.served > served {
			w.tally["recoveries"]++
			return
		}
	}
	w.fail("machine %d has not recovered", survivor.index)
}

func (m *machine) Now() time.Time { return m.trueTime().Add(m.offset) }

// Sleep is where the generator polls its lease, and so where the lease may be woken.
func (m *machine) Sleep(d time.Duration) {
	if m.keeperIdle && len(m.wake) > 0 {
		m.alarm(m.keeper, 0)
	}
	m.sleep(d)
}

func (m *machine) Read(_ context.Context, q worker.Query) (worker.Snapshot, error) {
	var answer worker.Snapshot
	err := m.call(false, func() (err error) {
		answer, err = m.store.Read(context.Background(), q)
		return err
	})
	return answer, err
}

func (m *machine) Write(_ context.Context, c worker.Change) error {
	return m.call(true, func() error { return m.store.Write(context.Background(), c) })
}

// call sends op to the store. The request and its answer may each be lost or late,
// and a request outlives its sender's patience, and its sender.
func (m *machine) call(write bool, op func() error) error {
	caller, err, waiting := m.running, context.DeadlineExceeded, true
	if caller.cancelled {
		return context.Canceled
	}
	travel := func(arrive func()) bool {
		delay := m.upTo(time.Duration(2+20*m.region) * time.Millisecond)
		if m.chance(m.flakiness) {
			delay = m.upTo(oneOf(m.scheduler, simTimeout, 3*m.ttl))
		}
		lost := m.chance(m.flakiness) || m.cutUntil[m.region] > m.elapsed
		if !lost {
			m.after(delay, arrive)
		}
		return !lost
	}
	travel(func() {
		result := op()
		applied := write && result == nil
		if applied && !waiting {
			m.tally["late writes"]++
		}
		if !travel(func() {
			if waiting {
				err = result
				m.alarm(caller, 0)
			}
		}) && applied {
			m.tally["lost acknowledgements"]++
		}
	})
	m.sleep(simTimeout)
	waiting = false
	return err
}

func (m *machine) boot() {
	if !m.calm {
		m.process, m.leaps, m.steady, m.keeperIdle = &process{}, false, false, false
		m.spawn(m.process, m.serve)
	}
}

func (m *machine) exit() {
	m.process.dead, m.process = true, nil
	m.after(m.upTo(oneOf(m.scheduler, 100*time.Millisecond, 2*time.Second, time.Duration(len(m.machines))*20*time.Millisecond)), m.boot)
}

// drive does what the lease's goroutine would.
func (m *machine) drive(s worker.Stepper) (stop func()) {
	m.wake = s.Wake
	m.keeper = m.spawn(m.process, func() {
		for wait := 80 * time.Millisecond; ; wait = s.Step(context.Background()) {
			if m.keeperIdle = true; len(s.Wake) == 0 && !m.running.cancelled {
				m.sleep(wait)
			}
			if m.keeperIdle = false; m.running.cancelled {
				return
			}
			if len(s.Wake) > 0 {
				<-s.Wake
			}
		}
	})
	return func() {
		m.keeper.cancelled = true
		for m.alarm(m.keeper, 0); !m.keeper.done; {
			m.sleep(time.Millisecond)
		}
	}
}

// serve is the life of one process.
func (m *machine) serve() {
	opts := &worker.Options{
		FirstNode: m.region * 32, NodeCount: m.perRegion, Host: "host" + strconv.Itoa(m.index),
		TTL: m.ttl, Window: oneOf(m.scheduler, 0, 0, m.ttl/2, 3*m.ttl), Timeout: simTimeout,
	}
	fixed := m.chance(0.15)
	opts.Standby = !fixed && m.chance(0.5)
	lease := worker.NewLease(m, opts)
	if fixed {
		lease = worker.NewFixed(m, opts.FirstNode+m.IntN(m.perRegion), opts)
	}
	lease.Simulate(m.IntN, m.drive)

	var newest snowflake.ID // of the calls that have returned
	order := 0              // a move to a standby node starts a new one
	g, err := snowflake.NewLeased(m.layout, lease, &snowflake.Options{
		Clock:    m,
		MaxDrift: oneOf(m.scheduler, 0, 0, 2*time.Second),
		Overflow: oneOf(m.scheduler, 0, 0, monotonic.OverflowBorrow),
		Observer: func(e monotonic.Event) {
			switch e.Kind {
			case monotonic.EventStandby:
				m.tally["standby moves"]++
				newest, order = 0, order+1
			case monotonic.EventNodeChange:
				m.tally["node changes"]++
			}
		},
	})
	if err != nil {
		m.note(err)
		m.exit()
		return
	}
	m.steady = !fixed

	// A second caller has calls in flight while the first closes the generator.
	draw := func(until time.Duration) {
		for m.elapsed < until || m.calm {
			for range oneOf(m.scheduler, 1, 1, 1, 1, 6) {
				floor, orderBefore := newest, order // calls that overlap are not ordered
				id, err := g.Next()
				if m.note(err); errors.Is(err, monotonic.ErrClosed) {
					return
				} else if err == nil && order != orderBefore {
					m.record(id, 0)
				} else if err == nil {
					m.record(id, floor)
					newest = max(newest, id)
				}
			}
			m.Sleep(m.upTo(3 * m.layout.Tick()))
		}
	}
	if m.chance(0.3) {
		m.spawn(m.process, func() { draw(time.Hour) })
	}
	draw(m.elapsed + m.upTo(oneOf(m.scheduler, time.Second, 8*time.Second, time.Minute)))
	if m.steady = false; g.Close() == nil {
		m.tally["clean exits"]++
	}
	m.exit()
}

func (m *machine) record(id, floor snowflake.ID) {
	switch other, duplicate := m.issued[id]; {
	case duplicate:
		m.fail("duplicate: machines %d and %d both issued %v on node %d", other, m.index, id, m.layout.Node(id))
	case id <= floor:
		m.fail("machine %d issued %v after %v", m.index, id, floor)
	case m.layout.Node(id)/32 != m.region:
		m.fail("machine %d left its range for node %d", m.index, m.layout.Node(id))
	}
	m.issued[id] = m.index
	m.served++
	m.tally["IDs"]++
}

func (m *machine) note(err error) {
	switch {
	case errors.Is(err, worker.ErrClockSkew):
		m.tally["clock skew"]++
	case errors.Is(err, monotonic.ErrNoLease):
		m.tally["no lease"]++
	case errors.Is(err, worker.ErrTaken):
		m.tally["all taken"]++
	case err == nil, errors.Is(err, monotonic.ErrClockRollback), errors.Is(err, monotonic.ErrOverflow),
		errors.Is(err, monotonic.ErrClosed), errors.Is(err, context.DeadlineExceeded):
	default:
		m.fail("machine %d: %v", m.index, err)
	}
}
