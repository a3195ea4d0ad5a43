package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idkit/idkit/monotonic"
)

const (
	// maxRounds bounds how often one claim reads the store. A claim needs another round
	// only if a rival wrote first, so some lease always makes progress.
	maxRounds = 200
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
			pause := min(refusal.wait, time.Second) // an operator may end the wait
			patience -= pause
			if k.sleep(ctx, pause); ctx.Err() != nil {
				return fmt.Errorf("%w: %w", context.Cause(ctx), err)
			}
		case !waits && err != nil && (len(k.pending) > 0 || errors.Is(err, errNewLineage)) && failures < maxWriteFailures:
			failures++
		default:
			if err == nil && k.watch.seen.server.Risk != "" {
				k.tell(monotonic.EventUnprotected, 0, "nodes are not protected from lost writes: "+k.watch.seen.server.Risk)
			}
			k.lastStep = k.terms.Clock.Now()
			return err
		}
	}
}

// sleep waits by the generator's clock, or until ctx ends. A clock's sleep cannot be
// interrupted, so it is taken in short parts.
func (k *keeper) sleep(ctx context.Context, d time.Duration) {
	for ; d > 0 && ctx.Err() == nil; d -= pollInterval {
		k.terms.Clock.Sleep(min(d, pollInterval))
	}
}

// claim takes a node and grants its first window.
func (k *keeper) claim(ctx context.Context, standby bool) error {
	var settling time.Duration
	delayed := false
	for round := range maxRounds {
		before := k.now()
		v, err := k.observe(ctx, "")
		if err != nil {
			return err
		}
		if k.reconcile(&v) {
			if err := k.extend(ctx); k.held != nil && !errors.Is(err, ErrConflict) {
				return err
			}
			continue
		}
		r := k.request(standby)
		if err := k.checkClock(&v, before, r.now, r.first); err != nil {
			return err
		}
		var wait time.Duration
		if r.floor, wait = k.reopening(&v); wait > 0 {
			return waitError{wait}
		}

		if err = k.bindLayout(ctx, &v); err == nil {
			var c choice
			switch c, err = r.choose(&v); {
			case c.unsettled && settling < shortestLead+grace+pollInterval:
				settling += pollInterval
				k.sleep(ctx, pollInterval)
				continue
			case c.delay > 0 && !delayed:
				// Wait for the mark before claiming. Otherwise each process that is killed while
				// it waits would leave the mark further ahead.
				delayed = true
				k.sleep(ctx, c.delay)
				continue
			case err == nil:
				err = k.race(ctx, c.candidates, &r, standby)
			}
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
		k.sleep(ctx, time.Duration(1+k.random(min(2+2*round, 40)))*time.Millisecond)
	}
	return fmt.Errorf("%w: other processes keep %v busy", ErrTaken, k.nodes)
}

// bindLayout records or checks the layout in the namespace that the options name, and
// then in the one that has the nodes. The two differ for the default namespace.
func (k *keeper) bindLayout(ctx context.Context, v *view) error {
	asked := namespace{k.store, k.opts.Namespace, k.timeout}
	if err := asked.resolve(ctx, k.terms.Layout); err != nil {
		return err
	}
	if v.layout == "" && k.watch.hasSeenChange() {
		// A claim that was sent before a failover can reach a server that lost the layout.
		return k.putLayout(ctx, k.terms.Layout)
	}
	return k.bind(ctx, v, k.terms.Layout)
}

func (k *keeper) request(standby bool) request {
	r := request{
		nodes: k.nodes, fixed: k.fixed, first: k.board.claims() == 0, own: -1, host: k.opts.Host,
		now: k.now(), lead: k.minLead, maxDrift: k.terms.MaxDrift,
	}
	if r.reach = r.now; !standby {
		r.reach = k.reach(r.now)
	}
	if k.held != nil {
		r.own = k.held.node
	}
	return r
}

// race tries to claim the candidates in turn. After each conflict it skips a random and
// growing number of them, so that leases which start together spread out.
func (k *keeper) race(ctx context.Context, candidates []slot, r *request, standby bool) error {
	for i, stride := 0, 1; i < len(candidates); i, stride = i+1+k.random(stride), 2*stride {
		c := claim{slot: candidates[i], number: k.board.claims() + 1, prior: candidates[i].grants, standby: standby}
		c.after = latest(c.opening(r.now, r.reach, r.lead), r.floor)
		c.grants = c.movedTo(c.after)
		c.Mark = c.limit(k.target(r.now, latest(r.reach, c.after)))
		c.Released = false
		c.Holder = holder{
			Host: k.opts.Host, PID: k.pid, Label: k.opts.Label,
			Since: r.now, Expires: r.now.Add(k.opts.TTL), HorizonMillis: (k.horizon() + time.Millisecond - 1).Milliseconds(),
		}
		if err := k.commit(ctx, c); !errors.Is(err, ErrConflict) || stride >= maxCandidates {
			return err
		}
	}
	return ErrConflict
}
