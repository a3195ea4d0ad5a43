package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/idkit/idkit/monotonic"
)

const (
	// maxRounds bounds how often one claim reads the store. A claim needs another round
	// only if a rival wrote first, so some lease always makes progress.
	maxRounds = 200
	// maxTries bounds how many nodes are tried on one reading of the store.
	maxTries = 32
	// maxWriteFailures lets a first claim survive a few lost acknowledgements.
	maxWriteFailures = 3
	pollInterval     = 50 * time.Millisecond
)

// acquire makes the lease's first claim. After a failover it waits for up to FailoverWait.
func (k *keeper) acquire(ctx context.Context) error {
	patience := k.opts.FailoverWait
	for failures := 1; ; {
		err := k.claim(ctx, false)
		var refusal waitError
		switch waits := errors.As(err, &refusal); {
		case waits && refusal.wait <= patience:
			if patience -= k.awaitReopening(ctx, refusal.wait); ctx.Err() != nil {
				return fmt.Errorf("%w: %w", context.Cause(ctx), err)
			}
		case !waits && err != nil && (len(k.pending) > 0 || errors.Is(err, errNewLineage)) && failures < maxWriteFailures:
			failures++
		default:
			if risk := k.watch.seen.server.Risk; err == nil && risk != "" {
				k.tell(monotonic.EventUnprotected, 0, "nodes are not protected from lost writes: "+risk)
			}
			k.lastStep = k.terms.Clock.Now()
			return err
		}
	}
}

// awaitReopening sleeps through the wait after a failover, and returns how long it slept.
// It stops early if the lineage record changes, as when an operator ends the wait.
func (k *keeper) awaitReopening(ctx context.Context, wait time.Duration) (slept time.Duration) {
	for slept < wait {
		pause := min(wait-slept, time.Second)
		k.sleep(ctx, pause)
		slept += pause
		l, err := k.readLineage(ctx)
		if seen := k.watch.seen.entry; err != nil || l.entry.Version != seen.Version || l.entry.Held != seen.Held {
			break
		}
	}
	return slept
}

// sleep waits by the generator's clock, or until ctx ends. A clock's sleep cannot be
// interrupted, so it is taken in short parts.
func (k *keeper) sleep(ctx context.Context, d time.Duration) {
	for ; d > 0 && ctx.Err() == nil; d -= pollInterval {
		k.terms.Clock.Sleep(min(d, pollInterval))
	}
}

// claim takes a node and grants its first window.
//
// Reading every node is what makes a claim costly in a large fleet, so claim tries many nodes
// before it reads them all again. A stale record does no harm: a write over it conflicts.
func (k *keeper) claim(ctx context.Context, standby bool) error {
	var v view
	var keepNodes, watched, delayed bool
	for round := range maxRounds {
		before := k.now()
		if err := k.survey(ctx, &v, keepNodes); err != nil {
			return err
		}
		keepNodes = false
		if k.reconcile(&v) {
			if err := k.extend(ctx); k.held != nil && !errors.Is(err, ErrConflict) {
				return err
			}
			continue
		}
		now, err := k.checkClock(&v, before, k.board.claims() == 0)
		if err != nil {
			return err
		}
		r := k.request(now, standby)
		var wait time.Duration
		if r.floor, wait = k.reopening(&v); wait > 0 {
			return waitError{wait}
		}
		if err := k.bindLayout(ctx, &v); errors.Is(err, ErrConflict) || err == nil && v.layout == "" {
			keepNodes = true // the next round reads the layout's record, whoever has just written it
			continue
		} else if err != nil {
			return err
		}

		c, err := r.choose(&v)
		switch {
		case len(c.doubtful) > 0 && !watched:
			watched, keepNodes = true, true
			k.watchDoubtful(ctx, &v, &c)
			continue
		case c.delay > 0 && !delayed:
			// Wait for the mark before claiming. Otherwise each process that is killed while
			// it waits would leave the mark further ahead.
			delayed = true
			k.sleep(ctx, c.delay)
			continue
		case err == nil:
			err = k.race(ctx, &v, c, &r, standby)
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
		k.sleep(ctx, time.Duration(1+k.random(min(2+2*round, 40)))*time.Millisecond)
	}
	return fmt.Errorf("%w: other processes keep %v busy", ErrTaken, k.nodes)
}

// survey reads the namespace into v. With keepNodes it keeps the nodes' records that v has,
// and reads only the layout, the clock and the lineage. It reads everything regardless if the
// lease has a node or an unacknowledged write, or if the lineage has changed.
func (k *keeper) survey(ctx context.Context, v *view, keepNodes bool) (err error) {
	if keepNodes && k.held == nil && len(k.pending) == 0 {
		slots, seen := v.slots, k.watch.seen
		if *v, err = k.observe(ctx, layoutKey); err != nil || !k.watch.differs(&seen) {
			v.slots = slots
			return err
		}
	}
	*v, err = k.observe(ctx, "")
	return err
}

// watchDoubtful waits until a doubtful node has become free, or its holder has shown
// that it is alive. It keeps those nodes' records in v up to date.
func (k *keeper) watchDoubtful(ctx context.Context, v *view, c *choice) {
	for waited := time.Duration(0); waited <= shortestLead+grace && c.worthWaiting(); waited += pollInterval {
		k.sleep(ctx, pollInterval)
		r := k.request(k.now(), false)
		for _, node := range c.doubtful {
			one, err := k.read(ctx, strconv.Itoa(node))
			if err != nil {
				return // the next reading reports it
			}
			s := one.slot(node)
			if v.update(s); r.obstacle(v, &s) == noObstacle {
				return
			}
		}
		c.doubtful = slices.DeleteFunc(c.doubtful, func(node int) bool { return !r.mayHaveCrashed(v, v.slot(node)) })
	}
}

// bindLayout records or checks the layout in the namespace that the options name, and
// then in the one that has the nodes. The two differ for the default namespace.
func (k *keeper) bindLayout(ctx context.Context, v *view) error {
	asked := k.namespace
	asked.name = k.opts.Namespace
	if err := asked.resolve(ctx, k.terms.Layout); err != nil {
		return err
	}
	if v.layout == "" && k.watch.hasSeenChange() {
		// A claim that was sent before a failover can reach a server that has lost the layout.
		// That leaves a node without a layout, which bind would take for damage.
		return k.putLayout(ctx, k.terms.Layout)
	}
	return k.bind(ctx, v, k.terms.Layout)
}

func (k *keeper) request(now time.Time, standby bool) request {
	r := request{
		nodes: k.nodes, fixed: k.fixed, first: k.board.claims() == 0, own: -1, host: k.opts.Host,
		now: now, lead: k.minLead, maxDrift: k.terms.MaxDrift, random: k.random,
	}
	if r.reach = r.now; !standby {
		r.reach = k.reach(r.now)
	}
	if k.held != nil {
		r.own = k.held.node
	}
	return r
}

// race claims one of the best candidates, at random. After each conflict it picks among
// twice as many, so that leases which start together spread out.
func (k *keeper) race(ctx context.Context, v *view, from choice, r *request, standby bool) error {
	nodes, among := from.candidates, from.best
	for range min(len(nodes), maxTries) {
		i := k.random(min(among, len(nodes)))
		s := v.slot(nodes[i])
		nodes, among = slices.Delete(nodes, i, i+1), min(2*among, maxCandidates)

		c := claim{slot: s, number: k.board.claims() + 1, prior: s.grants, standby: standby}
		c.after = latest(c.opening(r.now, r.reach, r.lead), r.floor)
		c.grants = c.movedTo(c.after)
		c.Mark = c.limit(k.target(r.now, latest(r.reach, c.after)))
		c.Released = false
		c.Holder = holder{
			Host: k.opts.Host, PID: k.pid, Label: k.opts.Label,
			Since: r.now, Expires: r.now.Add(k.opts.TTL), HorizonMillis: (k.horizon() + time.Millisecond - 1).Milliseconds(),
		}
		if err := k.commit(ctx, c); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return ErrConflict
}
