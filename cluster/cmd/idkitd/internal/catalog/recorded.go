package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/counter"
)

// checkRecorded refuses a counter that would repeat IDs: one that is behind the data folder's
// record of it, or behind the counter of the other kind that has the same tag.
func (c *Catalog) checkRecorded(ctx context.Context, store *counterStore, settings *config.Generator) error {
	spec, twin := settings.Counter, *settings.Counter
	twin.Tickets = !spec.Tickets
	mark, err := store.marks.read(spec) // first, since another process may be moving both
	if err != nil {
		return err
	}
	next, err := store.next(ctx, spec)
	if err == nil {
		err = mark.check(next)
	}
	if err != nil || c.isConfigured(&twin) { // Two generators with one tag are independent by choice.
		return err
	}
	twinMark, err := store.marks.read(&twin)
	if err != nil {
		return err
	}
	reached, err := store.next(ctx, &twin)
	if err == nil && next == 0 && reached == 0 {
		err = twinMark.check(0)
	}
	if reached = max(reached, twinMark.next); err != nil || cmp.Or(next, spec.First) >= reached {
		return err
	}
	remedy := "set first to at least the value that it has reached, or choose another tag"
	if next != 0 {
		remedy = "raise it to at least the value that it has reached, with " + store.raiseCommand(spec, reached) +
			"; if the two number different things, configure a generator for each"
	}
	return fmt.Errorf("the tag %q has reached %d as a %s counter, so a %s counter that is at %d could repeat its IDs: stop the replicas "+
		"that use the old kind and %s", spec.Tag, reached, kindOf(&twin), kindOf(spec), cmp.Or(next, spec.First), remedy)
}

func (c *Catalog) isConfigured(spec *config.Counter) bool {
	return slices.ContainsFunc(c.generators, func(g *Generator) bool {
		return g.Counter != nil && g.Counter.Tickets == spec.Tickets && g.Counter.Tag == spec.Tag
	})
}

func kindOf(spec *config.Counter) string {
	if spec.Tickets {
		return "ticket"
	}
	return "segment"
}

// isInTicketTable reports whether the counter is in the table of tickets. If not, it is in
// s.segments, under [storedTag].
func (s *counterStore) isInTicketTable(spec *config.Counter) bool {
	return spec.Tickets && s.tickets.DB != nil
}

func storedTag(spec *config.Counter) string {
	if spec.Tickets {
		return ticketPrefix + spec.Tag
	}
	return spec.Tag
}

func (s *counterStore) raiseCommand(spec *config.Counter, next int64) string {
	if s.isInTicketTable(spec) {
		return fmt.Sprintf("idkit-nodes raise-tickets %s %d", spec.Tag, next)
	}
	return fmt.Sprintf("idkit-nodes raise %s %d", storedTag(spec), next)
}

// next returns the lowest ID of the counter that nobody has taken, or 0 if it is missing.
func (s *counterStore) next(ctx context.Context, spec *config.Counter) (next int64, err error) {
	if s.isInTicketTable(spec) {
		var all []counter.Info
		all, err = counter.ListTickets(ctx, s.tickets, nil)
		if i := slices.IndexFunc(all, func(c counter.Info) bool { return c.Tag == spec.Tag }); i >= 0 {
			next, err = all[i].Next, all[i].Err
		}
	} else {
		var state counter.State
		if state, err = s.segments.Load(ctx, storedTag(spec)); state.Found {
			next = max(state.Record.Next, state.Checkpoint.Floor, 1) // Leaf allows a max_id of 0.
		}
	}
	if err == nil || errors.Is(err, counter.ErrUnknownTag) || storeurl.IsOutOfReach(err) {
		return next, nil
	}
	return 0, fmt.Errorf("%w: %w", counter.ErrUnavailable, err)
}
