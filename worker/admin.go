package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/idkit/idkit/internal/retry"
	"github.com/idkit/idkit/monotonic"
)

// A Node is what a store knows of one node.
type Node struct {
	_ struct{}

	Node   int
	Layout string // the String of the layout that the node's namespace has recorded
	Held   bool
	Mark   time.Time // the node is not claimed before this time
	Job    string    // the name under which it is set aside or reserved, if it is

	Reserved bool // by [Reserve]

	// Damage says why the node's record cannot be read, if it cannot. See [SetAsideDamaged].
	Damage string

	// The latest holder, with the times by its clock. A hold in files does not
	// expire, but ends with its process.
	Host, Label    string
	PID            int
	Since, Expires time.Time
}

// List returns, in order, the nodes of the options' namespace that have ever been
// claimed, set aside or reserved.
//
// If a node's record is damaged, it returns all the nodes and also an error that
// matches [ErrDamaged].
func List(ctx context.Context, store Store, opts *Options) ([]Node, error) {
	ns, _, err := open(store, opts)
	if err != nil {
		return nil, fmt.Errorf("worker: %w", err)
	}
	if err := ns.resolve(ctx, ""); err != nil {
		return nil, ns.wrap(err)
	}
	v, err := ns.readWithDamage(ctx, "")
	if err != nil {
		return nil, ns.wrap(err)
	}
	nodes := make([]Node, len(v.slots))
	for i, s := range v.slots {
		h := s.Holder
		job, reserved := s.reservation()
		nodes[i] = Node{
			Node: s.node, Layout: v.layout, Held: s.held, Mark: s.Mark, Job: job, Reserved: reserved,
			Host: h.Host, Label: h.Label, PID: h.PID, Since: h.Since, Expires: h.Expires,
		}
		if s.damage != nil {
			nodes[i].Damage = s.damage.Error()
		}
	}
	return nodes, ns.wrap(v.damageError())
}

// Repair brings a mark that a wrong clock put in the future back to the present,
// by the store's clock or else this host's, so that the node can be claimed again.
// It does nothing if the mark has passed.
//
// Repair cannot cause a duplicate. The record keeps the times that were granted under the
// wrong clock, and the node stays idle when those times really come. But the node's next IDs
// are below those that were made under the wrong clock.
//
// It fails with [ErrTaken] while the node is held. It also fails if the present
// may itself have been granted, as when the clock was less than 10 minutes fast:
// then wait for the mark.
func Repair(ctx context.Context, store Store, node int, opts *Options) error {
	ns, _, err := open(store, opts)
	if err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return ns.wrap(untilSettled(ctx, func() error { return ns.repair(ctx, node, time.Now()) }))
}

func (n namespace) repair(ctx context.Context, node int, hostNow time.Time) error {
	if err := n.resolve(ctx, ""); err != nil {
		return err
	}
	v, err := n.read(ctx, strconv.Itoa(node))
	if err != nil {
		return err
	}
	s, now := v.slot(node), v.storeNow
	if now.IsZero() {
		now = hostNow.Round(0).UTC()
	}
	switch {
	case s.version == 0:
		return fmt.Errorf("node %d has never been claimed", node)
	case s.held:
		return fmt.Errorf("%w: node %d is held by %v; stop that first", ErrTaken, node, s.Holder)
	case !s.Mark.After(now):
		return nil
	case s.covers(now):
		return fmt.Errorf("node %d may have issued IDs for the present time, so its mark must stay at %s", node, stamp(s.Mark))
	}
	s.grants, s.Released = s.movedTo(now), true
	return n.write(ctx, &s, 0)
}

// A Layout is a snowflake.Layout or a tsid.Layout.
type Layout interface {
	String() string
	Nodes() int
	Tick() time.Duration
}

// checkLayout refuses a zero Layout, which a namespace would record for good.
func checkLayout(layout Layout) error {
	if layout == nil || layout.String() == "" || layout.Tick() <= 0 {
		return errors.New("worker: the layout is nil or zero")
	}
	return nil
}

// SetAside takes a node out of use for good under a job's name, such as a
// backfill's, and returns it. It is the highest in the options' range that has
// never been claimed in this namespace; the store cannot know of generators that
// use a node without claiming it. The same name gives the same node again.
func SetAside(ctx context.Context, store Store, layout Layout, job string, opts *Options) (int, error) {
	if err := checkLayout(layout); err != nil {
		return 0, err
	}
	ns, o, err := open(store, opts)
	nodes, rangeErr := o.rangeIn(monotonic.Terms{Layout: layout.String(), Nodes: layout.Nodes()})
	if job == "" {
		err = errors.New("the job has no name")
	}
	if err = cmp.Or(err, rangeErr, checkLabel("job", job)); err != nil {
		return 0, fmt.Errorf("worker: %w", err)
	}
	var node int
	err = untilSettled(ctx, func() (err error) {
		node, err = ns.setAside(ctx, layout.String(), nodes, job)
		return err
	})
	if err != nil {
		return 0, ns.wrap(err)
	}
	return node, nil
}

func (n namespace) setAside(ctx context.Context, layout string, nodes nodeRange, job string) (int, error) {
	v, err := n.readToKeep(ctx, layout)
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(v.slots, func(s slot) bool { return s.Job == job }); i >= 0 {
		s := v.slots[i]
		if !nodes.has(s.node) {
			return 0, fmt.Errorf("the job %q has node %d, which is not among %v", job, s.node, nodes)
		}
		// Write it again, since an earlier call may have failed before its write was durable.
		return s.node, n.write(ctx, &s, 0)
	}
	// Rivals with the same name pick the same node, so one of them conflicts.
	for node := nodes.last; node >= nodes.first; node = nodes.region.AtMost(node - 1) {
		if s := v.slot(node); s.version == 0 {
			s.Job = job
			return node, n.write(ctx, &s, 0)
		}
	}
	return 0, fmt.Errorf("every %w: all of %v have been used", ErrTaken, nodes)
}

// untilSettled repeats op while it conflicts.
func untilSettled(ctx context.Context, op func() error) error {
	policy := retry.Policy{First: time.Millisecond, Longest: 20 * time.Millisecond, Attempts: maxRounds}
	return policy.Do(ctx, func(err error) bool { return errors.Is(err, ErrConflict) }, op)
}
