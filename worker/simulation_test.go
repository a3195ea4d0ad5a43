package worker_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
			"failovers", "lost-writes events", "long holds", "slow failovers survived",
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

// A theme is the kind of fault that a schedule favours.
type theme int

const (
	anyFault      theme = iota
	lostWrites          // the store fails over to a replica that lags
	repairs             // clocks are often far ahead, and operators often repair marks
	standbyMoves        // clocks often go back, and there are spare nodes
	slowFailovers       // as lostWrites, but on default settings, with outages and lags of minutes
	themes
)

// A world is one schedule.
type world struct {
	*scheduler
	theme     theme
	layout    snowflake.Layout
	ttl       time.Duration
	perRegion int // nodes
	machines  []*machine
	store     *memstore.Store
	cutUntil  [regions]time.Duration
	flakiness float64 // the chance of each fault in a call to the store
	calm      bool    // faults have ended

	// With lost writes all leases have this Window, since one may leave no record of its own.
	window time.Duration

	issued  map[snowflake.ID]int // by which machine
	windows map[int][]*grant     // by node
	tally   tally
	failure error
}

func simulate(seed int) *world {
	s := &scheduler{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	defer s.close()
	w := &world{
		scheduler: s, issued: map[snowflake.ID]int{}, windows: map[int][]*grant{}, tally: tally{},
		theme: theme(seed) % themes,
		ttl:   oneOf(s, time.Second, 2*time.Second, 4*time.Second), flakiness: oneOf(s, 0, 0.02, 0.1),
	}
	workers, length := 4+s.IntN(oneOf(s, 6, 6, 12, 40)), 25*time.Second
	if seed%200 == 0 {
		workers, length = 1000, 12*time.Second
	}
	if w.theme == slowFailovers {
		workers, length, w.ttl, w.flakiness = 3+s.IntN(4), 15*time.Minute, 30*time.Second, w.flakiness/10
	}
	w.perRegion = min(max(workers*oneOf(s, 60, 95)/100/regions, 1), 32)
	if w.theme == standbyMoves {
		w.perRegion = 32
	}
	if w.theme == slowFailovers {
		w.perRegion = oneOf(s, 2, 4)
	}
	// Long ticks and a short sequence make two holders of a node collide at once.
	tick := oneOf(s, 50*time.Millisecond, 100*time.Millisecond, 250*time.Millisecond)
	if w.theme == slowFailovers {
		tick = 500 * time.Millisecond
	}
	w.layout, w.failure = snowflake.NewLayout(simStart.AddDate(-2, 0, 0), tick, "time41+datacenter2+worker5+sequence2")
	w.store = memstore.New(w.trueTime)
	w.store.HideClock = s.chance(0.6) || w.theme == repairs || w.theme == standbyMoves // a store's clock would refuse the wrong ones
	if w.theme == lostWrites {
		w.store.Lineage.ID, w.window = "first", oneOf(s, 0, w.ttl/2, 3*w.ttl)
		s.after(s.upTo(8*time.Second), w.failOver)
	}
	if w.theme == slowFailovers {
		w.store.Lineage.ID, w.store.HideClock = "first", false
		s.after(s.upTo(time.Minute), w.failOver)
	}
	for i := range workers {
		m := &machine{world: w, index: i, region: i % regions, offset: w.skew()}
		w.machines = append(w.machines, m)
		s.after(s.upTo(3*time.Second), m.boot)
	}
	if w.theme == slowFailovers {
		w.disturbSlowly()
	} else {
		w.disturb()
	}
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
	switch {
	case w.theme == lostWrites && w.store.HideClock:
		return w.upTo(2*time.Second) - time.Second // nothing else bounds a lost window
	case w.theme == slowFailovers:
		return w.upTo(10*time.Second) - 5*time.Second
	case w.theme == repairs && w.chance(0.4):
		return 11*time.Minute + w.upTo(3*time.Second)
	case w.chance(0.1):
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
	kind := w.IntN(10)
	if w.theme == repairs && w.chance(0.6) {
		kind = 9
		w.after(w.upTo(3*time.Second/time.Duration(len(w.machines))), w.repairAll)
	}
	if w.theme == standbyMoves && w.chance(0.6) {
		kind = 6
	}
	switch {
	case kind < 3 && m.process != nil:
		w.tally["pauses"]++
		m.process.pausedUntil = w.elapsed + w.upTo(3*w.ttl)
	case kind < 5 && m.process != nil:
		w.tally["crashes"]++
		m.exit()
	case kind < 7:
		m.offset, m.leaps = w.skew(), true
		if w.theme == standbyMoves {
			m.offset = -w.upTo(20 * time.Second)
		}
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

// disturbSlowly deals out faults that last for minutes, to processes that live as long.
func (w *world) disturbSlowly() {
	if w.calm {
		return
	}
	w.after(w.upTo(40*time.Second), w.disturbSlowly)
	switch m := oneOf(w.scheduler, w.machines...); {
	case m.process == nil:
	case w.chance(0.4):
		w.tally["crashes"]++
		m.exit()
	case w.chance(0.3):
		w.tally["pauses"]++
		m.process.pausedUntil = w.elapsed + w.upTo(4*time.Minute)
	default:
		m.aloneUntil = w.elapsed + w.upTo(4*time.Minute)
	}
}

// repairAll is an operator with the right time who repairs every node of one region.
func (w *world) repairAll() {
	m := oneOf(w.scheduler, w.machines...)
	w.spawn(&process{}, func() {
		for node := range w.perRegion {
			_ = worker.RepairAt(operator{m}, m.region*32+node, w.trueTime()) // most need none
		}
	})
}

// failOver copies the store, and after a lag puts the copy in its place.
func (w *world) failOver() {
	replica := w.store.Clone()
	if w.chance(0.15) { // a server that comes back empty
		replica = memstore.New(w.trueTime)
		replica.HideClock = w.store.HideClock
	}
	lag, next := w.upTo(oneOf(w.scheduler, 300*time.Millisecond, 3*time.Second, 10*time.Second)), w.upTo(15*time.Second)
	var outage time.Duration
	if w.theme == slowFailovers {
		lag, outage = w.upTo(oneOf(w.scheduler, time.Second, 20*time.Second, 2*time.Minute)), w.upTo(oneOf(w.scheduler, time.Second, 2*time.Minute))
		next = outage + w.upTo(oneOf(w.scheduler, time.Minute, 3*time.Minute))
	}
	w.after(lag, func() {
		if w.calm {
			return
		}
		w.tally["failovers"]++
		name := strconv.Itoa(w.tally["failovers"])
		if lineage := w.store.Lineage; lineage.Copy != nil && w.chance(0.3) { // a dump restored on the same server
			replica.Lineage = worker.Lineage{ID: lineage.ID, Copy: copyNamed(name), Inherited: true}
		} else {
			replica.Lineage = worker.Lineage{ID: name, Copy: copyNamed(name), Inherited: true}
		}
		if recorded, _ := replica.Read(context.Background(), worker.Query{Namespace: "_lineage", Key: "store"}); len(recorded.Entries) > 0 {
			replica.Lineage.Age = w.upTo(time.Hour) // the server was set up long before the switch
		}
		w.store = replica
		if until := w.elapsed + outage; outage > 0 {
			w.cutUntil = [regions]time.Duration{until, until, until}
		}
		w.after(next, w.failOver)
	})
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
