package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/sqldb"
)

// A shared store that lacks a counter may have lost it, or may be the wrong store. Creating
// the counter would then repeat its IDs, so only an operator's call of CreateCounters does.
// A data folder needs no such step, because it remembers the counters that it has held.

// ErrNotCreated means that a shared store lacks a generator's counter.
var ErrNotCreated = errors.New("the counter is not in the store; run idkitd --init once, with the same settings, to create it; " +
	"if it has been used before, first restore it or set its first above every ID issued")

// CreateCounters adds the tables and counters that a shared store lacks. It takes no ID and no node.
func (c *Catalog) CreateCounters(ctx context.Context) error {
	if hasCounters := c.config.NoCounters() == nil; c.config.Store == "" || !hasCounters {
		c.Log.Info("there is nothing to create on this kind of store")
		return nil
	}
	if _, err := c.stores.nodes.get(ctx); err != nil {
		return err
	}
	var failures []error
	for _, g := range c.generators {
		if g.Counter == nil {
			continue
		}
		if err := c.createCounter(ctx, g.Generator); err != nil {
			failures = append(failures, fmt.Errorf("generator %s: %w", g.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (c *Catalog) createCounter(ctx context.Context, settings *config.Generator) error {
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	store, err := c.stores.counters.get(ctx)
	if err != nil {
		return err
	}
	spec := settings.Counter
	if next, err := store.next(ctx, spec); err != nil || next != 0 {
		return err
	}
	if err := c.prepareCounter(ctx, store, settings); err != nil {
		return err
	}
	opts := c.counterOptions(settings)
	if opts.Create = true; store.isInTicketTable(spec) {
		var tickets *counter.Tickets
		if tickets, err = store.openTickets(ctx, spec, opts); err == nil {
			err = tickets.Close()
		}
	} else {
		err = counter.Create(ctx, store.segments, storedTag(spec), opts)
	}
	if err == nil {
		c.Log.Info("created a counter", "generator", settings.Name, "tag", spec.Tag, "first", spec.First)
	}
	return err
}

// checkCreated refuses a counter that a shared store lacks.
func (c *Catalog) checkCreated(ctx context.Context, store *counterStore, spec *config.Counter) error {
	if c.config.Store == "" {
		return nil
	}
	if next, err := store.next(ctx, spec); err != nil || next != 0 {
		return err
	}
	return fmt.Errorf("%w; or else the account may not read the tag %q", ErrNotCreated, spec.Tag)
}

// explainMissing recognises a counter that has left a shared store while it was open.
func (s *counterSource) explainMissing(err error) error {
	if s.shared && (errors.Is(err, counter.ErrUnknownTag) || sqldb.Classify(err) == sqldb.NoTable) {
		return fmt.Errorf("%w: %s", ErrNotCreated, err.Error()) // Leaf's route would answer 404 to ErrUnknownTag.
	}
	return err
}
