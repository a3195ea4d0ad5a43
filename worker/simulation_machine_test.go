package worker_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// A machine runs one process after another. It is their clock and their way to the store.
type machine struct {
	*world
	index, region int
	offset        time.Duration
	aloneUntil    time.Duration // it cannot reach the store, though others can
	leaps         bool          // its clock has stepped in the life of this process
	process       *process
	steady        bool // its process could serve in the calm
	served        int
	lease         *watchedLease
	keeper        *task
	wake          <-chan struct{}
	keeperIdle    bool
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
	if c.Hold == 3*time.Minute {
		m.tally["long holds"]++
	}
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
		lost := m.chance(m.flakiness) || max(m.cutUntil[m.region], m.aloneUntil) > m.elapsed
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
			m.lease.note(s.Granted())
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
	opts.Observer = func(e monotonic.Event) {
		if e.Kind == monotonic.EventLostWrites {
			m.tally["lost-writes events"]++
			m.lease.noteLoss(e)
		}
	}
	maxDrift := oneOf(m.scheduler, 0, 0, 2*time.Second)
	if m.theme == lostWrites {
		opts.Window = m.window
	}
	if m.theme == lostWrites || m.theme == standbyMoves {
		maxDrift = 2 * time.Second
	}
	life := oneOf(m.scheduler, time.Second, 8*time.Second, time.Minute)
	if m.theme == slowFailovers {
		// The machines of a region share a host name, so they take over each other's nodes when they may.
		opts.TTL, opts.Window, opts.Host, maxDrift, life = 0, 0, "host"+strconv.Itoa(m.region), 0, 20*time.Minute
	}
	fixed := m.chance(0.15)
	opts.Standby = !fixed && (m.theme == standbyMoves || m.chance(0.5))
	lease := worker.NewLease(m, opts)
	if fixed {
		lease = worker.NewFixed(m, opts.FirstNode+m.IntN(m.perRegion), opts)
	}
	lease.Simulate(m.IntN, m.drive)
	m.lease = &watchedLease{Lease: lease, machine: m}

	var newest snowflake.ID // of the calls that have returned
	order := 0              // a move to a standby node starts a new one
	g, err := snowflake.NewLeased(m.layout, m.lease, &snowflake.Options{
		Clock:    m,
		MaxDrift: maxDrift,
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
	draw(m.elapsed + m.upTo(life))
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
		errors.Is(err, monotonic.ErrClosed), errors.Is(err, context.DeadlineExceeded), errors.Is(err, worker.ErrLostWrites):
	default:
		m.fail("machine %d: %v", m.index, err)
	}
}

// A grant is the window of one claim, as far as it has been extended.
type grant struct {
	monotonic.Window
	lease *watchedLease
}

// A watchedLease fails the schedule if one of its windows overlaps another of the same
// node. That is far likelier than a duplicate, which also needs both holders to use one tick.
type watchedLease struct {
	*worker.Lease
	machine  *machine
	grants   []*grant
	released bool
	// lapsed is the claim whose window was over when the lease last heard of a loss.
	lapsed uint64
}

func (l *watchedLease) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	w, err := l.Lease.Acquire(terms)
	l.note(w)
	return w, err
}

func (l *watchedLease) Window(need monotonic.Need) (monotonic.Window, error) {
	w, err := l.Lease.Window(need)
	l.note(w)
	return w, err
}

// Release gives up all that the generator has not used.
func (l *watchedLease) Release(u monotonic.Usage) error {
	l.released = true
	for _, g := range l.grants {
		switch {
		case g.Claim > u.Claim:
			g.Until = g.After
		case g.Claim == u.Claim && u.Last.Before(g.Until):
			g.Until = u.Last
		}
	}
	return l.Lease.Release(u)
}

func (l *watchedLease) noteLoss(e monotonic.Event) {
	if n := len(l.grants); n > 0 && e.Time.Sub(l.grants[n-1].Until) > 10*time.Second {
		l.lapsed = l.grants[n-1].Claim
	}
}

func (l *watchedLease) note(w monotonic.Window) {
	if w.Claim == 0 || l.released {
		return
	}
	m := l.machine
	i := slices.IndexFunc(l.grants, func(g *grant) bool { return g.Claim == w.Claim })
	if i < 0 {
		i, l.grants = len(l.grants), append(l.grants, &grant{lease: l})
		m.windows[w.Node] = append(m.windows[w.Node], l.grants[i])
	}
	own := l.grants[i]
	if !w.Until.After(own.Until) {
		return
	}
	if own.Window = w; l.lapsed == w.Claim && m.theme == slowFailovers {
		m.tally["slow failovers survived"]++
		l.lapsed = 0
	}
	for _, g := range m.windows[w.Node] {
		if g != own && g.After.Before(g.Until) && w.After.Before(w.Until) && g.After.Before(w.Until) && w.After.Before(g.Until) {
			m.fail("overlap on node %d: machine %d has %v to %v, and machine %d has %v to %v", w.Node,
				m.index, w.After.Sub(simStart), w.Until.Sub(simStart), g.lease.machine.index, g.After.Sub(simStart), g.Until.Sub(simStart))
		}
	}
}
