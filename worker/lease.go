package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/monotonic"
)

// A Lease holds a node for one generator, and extends its window in the
// background. Pass it to a constructor such as snowflake.NewLeased, which claims
// the node and reports any fault in the options. Closing the generator releases
// it. The methods implement [monotonic.Lease], for the generator alone to call.
type Lease struct {
	store Store
	opts  Options
	fixed bool
	start context.Context // bounds Acquire
	// prepare completes or refuses the settings once the terms are known.
	prepare func(*Lease, monotonic.Terms) error

	// The simulation replaces these two, to make a lease deterministic.
	drive  func(*keeper) (stop func())
	random func(n int) int

	used, released atomic.Bool
	keeper         atomic.Pointer[keeper]
	stop           func()
}

// NewLease returns a lease on a node that nobody holds and whose mark has passed. The
// first node of a namespace is random, and later ones are near those used before. If
// the node is ever lost, the lease finds another.
func NewLease(store Store, opts *Options) *Lease {
	l := &Lease{store: store, start: context.Background(), drive: inBackground, random: rand.IntN}
	if opts != nil {
		l.opts = *opts
	}
	return l
}

// NewFixed returns a lease on the given node. Claiming it fails with [ErrTaken],
// and names the holder, if there is another.
//
// If the node's mark is ahead of the clock, as after a crash, the claim waits for
// it for up to 250 ms (or two ticks) and continues above it. If it is further
// ahead than MaxDrift, the claim fails with [monotonic.ErrClockRollback].
func NewFixed(store Store, node int, opts *Options) *Lease {
	l := NewLease(store, opts)
	l.fixed = true
	l.prepare = func(l *Lease, terms monotonic.Terms) error {
		nodes, err := l.opts.rangeIn(terms)
		switch err = cmp.Or(err, checkNode(int64(node), terms.Nodes)); {
		case err != nil:
			return err
		case !nodes.has(node):
			return fmt.Errorf("node %d is not among %v", node, nodes)
		case l.opts.Standby:
			return errors.New("a fixed node has no standby")
		}
		l.opts.FirstNode, l.opts.NodeCount = node, 1
		return nil
	}
	return l
}

// StartWithin makes ctx bound the first claim, with any wait after a failover, and
// returns l. Call it before the generator's constructor. Once that has returned, the
// end of ctx has no effect.
func (l *Lease) StartWithin(ctx context.Context) *Lease {
	l.start = ctx
	return l
}

// Acquire claims a node and starts to extend its window.
func (l *Lease) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	if l.used.Swap(true) {
		return monotonic.Window{}, errors.New("worker: the lease has been used; each generator needs its own")
	}
	k, err := l.newKeeper(terms)
	if err != nil {
		return monotonic.Window{}, fmt.Errorf("worker: %w", err)
	}
	if err := k.acquire(l.start); err != nil {
		if k.held != nil {
			_ = k.release(l.start, monotonic.Usage{}) // if this fails, the hold expires
		}
		return monotonic.Window{}, k.wrap(err)
	}
	first := k.board.window
	l.stop = l.drive(k)
	l.keeper.Store(k)
	return first, nil
}

func (l *Lease) newKeeper(terms monotonic.Terms) (*keeper, error) {
	if terms.Layout == "" || terms.Tick <= 0 || terms.Tick > longestDuration || terms.Clock == nil || terms.Usage == nil {
		return nil, errors.New("the terms need a layout, a tick of up to a year, a clock and a usage")
	}
	if l.prepare != nil {
		if err := l.prepare(l, terms); err != nil {
			return nil, err
		}
	}
	ns, opts, err := open(l.store, &l.opts)
	if err != nil {
		return nil, err
	}
	nodes, err := opts.rangeIn(terms)
	if err != nil {
		return nil, err
	}
	if ns.random = l.random; ns.name == defaultNamespace {
		ns.name = nodespace.Of(terms.Layout)
	}
	if opts.Observer == nil {
		opts.Observer = terms.Observer
	}
	minLead := max(shortestLead, 2*terms.Tick)
	return &keeper{
		namespace: ns, opts: opts, terms: terms, nodes: nodes, fixed: l.fixed,
		long: longHolds{allowed: !l.fixed && l.opts.TTL == 0}, pid: os.Getpid(), minLead: minLead,
		board: &board{terms: terms, patience: opts.Timeout, minLead: minLead, standby: opts.Standby, wake: make(chan struct{}, 1)},
	}, nil
}

func open(store Store, o *Options) (namespace, Options, error) {
	opts, err := o.resolved()
	if store == nil {
		err = errors.New("the store is nil")
	}
	return namespace{store: store, name: opts.Namespace, timeout: opts.Timeout, random: rand.IntN}, opts, err
}

// inBackground steps k until stop is called.
func inBackground(k *keeper) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	first := min(k.minLead, k.opts.TTL) / 3
	if k.costly {
		first = k.untilRenewal()
	}
	go func() {
		defer close(done)
		timer := time.NewTimer(first)
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			case <-k.board.wake:
			}
			timer.Reset(k.step(ctx))
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// Window returns the newest window, without I/O.
func (l *Lease) Window(need monotonic.Need) (monotonic.Window, error) {
	k := l.keeper.Load()
	if k == nil {
		return monotonic.Window{}, errors.New("worker: the lease has not been acquired")
	}
	return k.board.answer(need)
}

// Release frees the node, which can then be claimed at once, unless the last tick
// used is ahead of the clock. If it fails, the node is free when its hold has lapsed
// and its mark has passed.
func (l *Lease) Release(usage monotonic.Usage) error {
	k := l.keeper.Load()
	if k == nil || l.released.Swap(true) {
		return nil
	}
	l.stop()
	k.board.report(errReleased, errReleased)
	return k.wrap(k.release(context.Background(), usage))
}
