package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/monotonic"
)

const (
	// reservedPrefix starts the Job of a reserved node, since a lease skips every node that
	// has a Job. No real job's name can hold a tab.
	reservedPrefix = "reserved\t"
	// maxReserved bounds one call, since every later claim reads each of the records.
	maxReserved = 1024
	// reservedDrift is the most that the clock of a generator on a reserved node is assumed to
	// be ahead.
	reservedDrift = 10 * time.Second
)

// reservation returns the name under which the node is reserved, if it is.
func (r *record) reservation() (name string, ok bool) {
	return strings.CutPrefix(r.Job, reservedPrefix)
}

// purpose says why a node with a Job cannot be claimed.
func (r *record) purpose() string {
	if name, ok := r.reservation(); ok {
		return fmt.Sprintf("reserved for %q", name)
	}
	return fmt.Sprintf("set aside for the job %q", r.Job)
}

// Reserve keeps leases off up to 1,024 given nodes, for generators that use them
// without a lease, such as another library's. The name tells operators which
// generators those are. It applies to the options' namespace, and lasts until
// [Unreserve]. Calling it again changes nothing.
//
// It fails with [ErrTaken] if a lease may still be using one of the nodes, or if one
// is set aside or reserved under another name. Some of the others may be reserved
// by then. A store that would forget the reservation in a restart refuses it.
//
// Soon after a failover it reserves the nodes and yet returns [ErrLostWrites], because
// a lease whose claim was lost may still be using one. Call it again until it succeeds.
func Reserve(ctx context.Context, store Store, layout Layout, name string, nodes []int, opts *Options) error {
	if err := checkLayout(layout); err != nil {
		return err
	}
	ns, resolved, err := open(store, opts)
	err = cmp.Or(err, checkLabel("name", name), checkCount(nodes))
	if name == "" {
		err = errors.New("the reservation has no name")
	}
	for _, node := range nodes {
		err = cmp.Or(err, checkNode(int64(node), layout.Nodes()))
	}
	if err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return ns.wrap(untilSettled(ctx, func() error {
		if err := ns.reserve(ctx, layout.String(), name, nodes); err != nil {
			return err
		}
		return ns.checkLostWindows(ctx, resolved)
	}))
}

// checkLostWindows fails for as long as a new lease would have to wait after a loss of writes.
func (n namespace) checkLostWindows(ctx context.Context, opts Options) error {
	opts.Observer = func(monotonic.Event) {} // the error says the same
	k := keeper{namespace: n, opts: opts, minLead: shortestLead, terms: monotonic.Terms{Clock: monotonic.SystemClock(), MaxDrift: reservedDrift}}
	v, err := k.observe(ctx, "")
	if err != nil {
		return err
	}
	if _, wait := k.reopening(&v); wait > 0 {
		return fmt.Errorf("the nodes are reserved, but a lease may still be using them: %w", waitError{wait})
	}
	return nil
}

func checkCount(nodes []int) error {
	if len(nodes) == 0 || len(nodes) > maxReserved {
		return fmt.Errorf("%d nodes are given, want 1 to %d; keep leases off a wider range with FirstNode and NodeCount", len(nodes), maxReserved)
	}
	return nil
}

func (n *namespace) reserve(ctx context.Context, layout, name string, nodes []int) error {
	v, err := n.readToKeep(ctx, layout)
	if err != nil {
		return err
	}
	return n.rewrite(ctx, &v, nodes, func(s *slot) (bool, error) {
		switch {
		case s.Job != "" && s.Job != reservedPrefix+name:
			return false, fmt.Errorf("%w: node %d is %s", ErrTaken, s.node, s.purpose())
		case s.held:
			return false, fmt.Errorf("%w: node %d is held by %v; stop that first", ErrTaken, s.node, s.Holder)
		case s.Job == "" && s.covers(v.now()) && s.wasHeld():
			return false, fmt.Errorf("%w: node %d was granted to %v up to %s; try again after that", ErrTaken, s.node, s.Holder, stamp(s.Mark))
		}
		// Write even a node that is reserved already, since that earlier write may have failed
		// before it was durable.
		s.Job = reservedPrefix + name
		return true, nil
	})
}

// Unreserve gives reserved nodes back. Call it only once their generators have
// stopped for good. Leases can claim the nodes 10 s later, in case those generators'
// clocks were ahead. A node that has been given back already is left as it is.
func Unreserve(ctx context.Context, store Store, nodes []int, opts *Options) error {
	ns, _, err := open(store, opts)
	if err = cmp.Or(err, checkCount(nodes)); err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return ns.wrap(untilSettled(ctx, func() error { return ns.unreserve(ctx, nodes) }))
}

func (n namespace) unreserve(ctx context.Context, nodes []int) error {
	if err := n.resolve(ctx, ""); err != nil {
		return err
	}
	v, err := n.read(ctx, "")
	if err != nil {
		return err
	}
	return n.rewrite(ctx, &v, nodes, func(s *slot) (bool, error) {
		switch _, reserved := s.reservation(); {
		case s.version == 0:
			return false, fmt.Errorf("node %d has never been reserved in this namespace", s.node)
		case !reserved && s.Job != "":
			return false, fmt.Errorf("node %d is %s, which is for good", s.node, s.purpose())
		case !reserved:
			return false, nil
		}
		// The node may have been used at any time up to now. Record all of the past as granted, so
		// that Repair cannot move the mark into it.
		mark := latest(s.Mark, v.now().Add(reservedDrift))
		ahead := slices.DeleteFunc(slices.Clone(s.Spent), func(spent span) bool { return !spent.Until.After(mark) })
		s.record = record{grants: grants{Mark: mark, Spent: ahead}, Released: true}
		return true, nil
	})
}

// rewrite passes each node's slot to edit, and then writes those that edit chose. If
// edit refuses one, it writes none.
func (n namespace) rewrite(ctx context.Context, v *view, nodes []int, edit func(*slot) (write bool, err error)) error {
	var slots []slot
	for _, node := range slices.Compact(slices.Sorted(slices.Values(nodes))) {
		s := v.slot(node)
		if write, err := edit(&s); err != nil {
			return err
		} else if write {
			slots = append(slots, s)
		}
	}
	for _, s := range slots {
		if err := n.write(ctx, &s, 0); err != nil {
			return fmt.Errorf("node %d: %w", s.node, err)
		}
	}
	return nil
}

// readToKeep changes n to the namespace that has the layout's nodes, and reads them. It is for
// a change that must be permanent, so it refuses a store that a restart would empty.
func (n *namespace) readToKeep(ctx context.Context, layout string) (view, error) {
	if err := n.resolve(ctx, layout); err != nil {
		return view{}, err
	}
	v, err := n.read(ctx, "")
	if err != nil {
		return view{}, err
	}
	if v.volatile != "" {
		return view{}, fmt.Errorf("the store would forget this in a restart: %s, or keep leases off the nodes with FirstNode and NodeCount", v.volatile)
	}
	return v, n.bind(ctx, &v, layout)
}

// now is the time by the store's clock, or else by this host's.
func (v *view) now() time.Time {
	if v.storeNow.IsZero() {
		return time.Now().Round(0).UTC()
	}
	return v.storeNow
}
