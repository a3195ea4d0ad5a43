package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
)

// damageError returns the error for the first node whose record is damaged, or nil.
func (v *view) damageError() error {
	for i := range v.slots {
		if s := &v.slots[i]; s.damage != nil {
			return fmt.Errorf(`entry "%d": %w; "idkit-nodes set-aside-damaged %[1]d" takes the node out of use`, s.node, s.damage)
		}
	}
	return nil
}

// SetAsideDamaged replaces a node's damaged record with one that takes the node out of
// use for good, since nobody can tell which times it was granted. Until then, no lease
// in the namespace can claim any node. [List] shows which records are damaged.
//
// It refuses a sound record, unless that is set aside already. In a folder store it
// keeps a copy of the damaged file, and fails with [ErrTaken] while the node is held. It
// cannot mend the one file of [NewFileStore].
func SetAsideDamaged(ctx context.Context, store Store, node int, opts *Options) error {
	ns, _, err := open(store, opts)
	if err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return ns.wrap(untilSettled(ctx, func() error { return ns.setAsideDamaged(ctx, node) }))
}

func (n namespace) setAsideDamaged(ctx context.Context, node int) error {
	if err := n.resolve(ctx, ""); err != nil {
		return err
	}
	v, err := n.readWithDamage(ctx, strconv.Itoa(node))
	if err != nil {
		return err
	}
	s := v.slot(node)
	switch {
	case s.damage == nil && s.Job == "":
		return fmt.Errorf("node %d has no damaged record", node)
	case s.damage == nil: // an earlier call's write may have failed before it was durable
	case s.held && v.locks:
		return fmt.Errorf("%w: node %d is held; stop its holder first", ErrTaken, node)
	default:
		// The random part keeps SetAside from giving the node to a job of the same name.
		s.record = record{Job: "damaged-" + rand.Text()[:8]}
	}
	return n.write(ctx, &s, 0)
}
