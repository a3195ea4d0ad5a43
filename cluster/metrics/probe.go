package metrics

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
)

// A Probe gathers the metrics of one generator. Give [Probe.Observe] to the
// generator as its Observer, and then call it through [Wrap]. It is safe for
// concurrent use.
type Probe struct {
	name string

	rollbacks, exhaustions, reassignments, outages atomic.Uint64
	losses, jumps                                  atomic.Uint64
	unprotected                                    atomic.Bool
	issued                                         atomic.Pointer[atomic.Uint64] // that of the present node

	mu     sync.Mutex
	byNode map[int]*atomic.Uint64
	status func() (monotonic.Status, bool)
}

// Observe counts an event. It is a [monotonic.Options.Observer]. Make it the Observer
// of a counter too, which reports what concerns its store.
func (p *Probe) Observe(e monotonic.Event) {
	switch e.Kind {
	case monotonic.EventRollback:
		p.rollbacks.Add(1)
	case monotonic.EventOverflow:
		p.exhaustions.Add(1)
	case monotonic.EventNoLease:
		p.outages.Add(1)
	case monotonic.EventLostWrites:
		p.losses.Add(1)
	case monotonic.EventCounterRaised:
		p.jumps.Add(1)
	case monotonic.EventUnprotected:
		p.unprotected.Store(true)
	case monotonic.EventNodeChange, monotonic.EventStandby:
		p.reassignments.Add(1)
		p.moveTo(e.Node)
	}
}

// Add counts n IDs that did not pass through [Wrap], such as a reserved range.
func (p *Probe) Add(n int64) {
	if p.issued.Load() == nil {
		p.moveTo(0)
	}
	p.issued.Load().Add(uint64(max(n, 0)))
}

func (p *Probe) moveTo(node int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byNode == nil {
		p.byNode = map[int]*atomic.Uint64{}
	}
	if p.byNode[node] == nil {
		p.byNode[node] = new(atomic.Uint64)
	}
	p.issued.Store(p.byNode[node])
}

// Wrap returns a generator that counts g's IDs on p. If [idkit.StatusOf] reports on
// g, then p's gauges follow it until it is closed, or another is wrapped. IDs made
// while a lease moves may be counted on either node.
func Wrap[T any](p *Probe, g idkit.Generator[T]) idkit.Generator[T] {
	status := func() (monotonic.Status, bool) { return idkit.StatusOf(g) }
	first, _ := status()
	p.moveTo(first.Node)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
	return counted[T]{g, p}
}

type counted[T any] struct {
	idkit.Generator[T]
	probe *Probe
}

func (c counted[T]) Next() (T, error) { return c.count(c.Generator.Next()) }

func (c counted[T]) NextContext(ctx context.Context) (T, error) {
	return c.count(idkit.NextContext(ctx, c.Generator))
}

func (c counted[T]) count(id T, err error) (T, error) {
	if err == nil {
		c.probe.Add(1)
	}
	return id, err
}

func (c counted[T]) Fill(dst []T) (int, error) {
	n, err := c.Generator.Fill(dst)
	c.probe.Add(int64(n))
	return n, err
}

func (p *Probe) collectCounters(c *Collector, metrics chan<- prometheus.Metric) {
	send := func(desc *prometheus.Desc, count *atomic.Uint64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count.Load()), labels...)
	}
	send(c.rollbacks, &p.rollbacks, p.name)
	send(c.exhaustions, &p.exhaustions, p.name)
	send(c.reassignments, &p.reassignments, p.name)
	send(c.outages, &p.outages, p.name)
	send(c.losses, &p.losses, p.name)
	send(c.jumps, &p.jumps, p.name)
	metrics <- prometheus.MustNewConstMetric(c.unprotected, prometheus.GaugeValue, oneIf(p.unprotected.Load()), p.name)

	p.mu.Lock()
	byNode := maps.Clone(p.byNode)
	p.mu.Unlock()
	for node, count := range byNode {
		send(c.issued, count, p.name, strconv.Itoa(node))
	}
}

func (p *Probe) collectGauges(c *Collector, metrics chan<- prometheus.Metric) {
	p.mu.Lock()
	report := p.status
	p.mu.Unlock()
	if report == nil {
		return
	}
	status, ok := report()
	if !ok || errors.Is(status.Err, monotonic.ErrClosed) {
		return // a lease that was released is not lost
	}
	send := func(desc *prometheus.Desc, value float64) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, p.name)
	}
	send(c.ready, oneIf(status.Err == nil))
	if !status.LeaseUntil.IsZero() {
		send(c.leaseLeft, max(time.Until(status.LeaseUntil).Seconds(), 0))
	}
	if !status.End.IsZero() {
		send(c.drift, status.Drift.Seconds())
		send(c.layoutLeft, float64(status.End.Unix()-time.Now().Unix())) // a Duration ends at 292 years
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
