package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/encoding"
)

// LeafName stands in logs and metrics for all the tags that only Leaf's route
// serves, since a tag comes from the client. No generator can have it.
const LeafName = "leaf:segment"

// privatePrefix starts the tag of a counter that is never drawn on. It tells replicas
// with other settings that the rest of the tag belongs to a private generator.
const privatePrefix = "idkit-private:"

const unmarkedWarning = "the tag is not marked as private, so other replicas may serve it on Leaf's route"

type leafTags struct {
	open   lazy[*counter.Tags]
	public sync.Map // the tags in the store that were found not to be private
}

func (c *Catalog) openLeaf() (*counter.Tags, error) {
	store, err := c.stores.counters.get(context.Background())
	if err != nil {
		return nil, err
	}
	return counter.NewTags(store.segments, c.segmentOptions(LeafName, c.config.CounterMargin))
}

// AppendLeafID appends the next ID of a tag: that of a public segment generator, or
// one that is already in the store. It creates no other, and errors do not quote it.
func (c *Catalog) AppendLeafID(ctx context.Context, dst []byte, tag string) ([]byte, error) {
	for _, g := range c.generators {
		if g.Counter == nil || g.Counter.Tickets || !strings.EqualFold(g.Counter.Tag, tag) {
			continue
		}
		if g.Private || g.Counter.Tag != tag {
			return dst, counter.ErrUnknownTag
		}
		return g.AppendIDs(ctx, dst, 1, Style{Decimal: true})
	}
	// Segments under a ticket generator's tag may be left from before it changed kind.
	if c.isConfigured(&config.Counter{Tag: tag, Tickets: true}) || strings.HasPrefix(tag, ticketPrefix) || strings.HasPrefix(tag, privatePrefix) {
		return dst, counter.ErrUnknownTag
	}

	tags, err := c.leaf.open.get(ctx)
	if err != nil {
		return dst, err
	}
	var id int64
	segments, err := tags.Get(ctx, tag)
	if err == nil {
		// Only now, since a private tag is marked before it is created.
		if err := c.checkPublic(ctx, tag); err != nil {
			return dst, err
		}
		id, err = segments.NextContext(ctx)
	}
	if err != nil {
		return dst, cmp.Or(errors.Unwrap(err), err) // the outermost layer names the tag
	}
	c.Metrics.Probe(LeafName).Add(1)
	return encoding.AppendDecimal(dst, uint64(id)), nil
}

// checkPublic asks the store once for each public tag, so that segments in memory can
// still be served while it is down.
func (c *Catalog) checkPublic(ctx context.Context, tag string) error {
	if _, known := c.leaf.public.Load(tag); known {
		return nil
	}
	store, _ := c.stores.counters.peek()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout(c.config))
	defer cancel()
	switch mark, err := store.segments.Load(ctx, privatePrefix+tag); {
	case mark.Found:
		return counter.ErrUnknownTag
	case err != nil && !errors.Is(err, counter.ErrUnknownTag):
		return fmt.Errorf("%w: %w", counter.ErrUnavailable, err)
	}
	c.leaf.public.Store(tag, true)
	return nil
}

func (c *Catalog) markIfPrivate(ctx context.Context, store *counterStore, settings *config.Generator) error {
	if !isPrivateSegment(settings) {
		return nil
	}
	mark := privatePrefix + settings.Counter.Tag
	state, err := store.segments.Load(ctx, mark)
	if err == nil && !state.Found {
		err = store.segments.Create(ctx, mark, counter.Record{Next: 1, Step: 1})
	}
	if err != nil {
		return fmt.Errorf("%w: mark the tag as private: %w", counter.ErrUnavailable, err)
	}
	return nil
}

func isPrivateSegment(g *config.Generator) bool {
	return g.Private && g.Counter != nil && !g.Counter.Tickets
}

// markPrivateTags covers the tags that are in the store already, and that this replica
// may never be asked for. A generator's first request makes up for a failure.
func (c *Catalog) markPrivateTags(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout)
	defer cancel()
	for _, g := range c.generators {
		if !isPrivateSegment(g.Generator) {
			continue
		}
		store, err := c.stores.counters.get(ctx)
		if err == nil {
			err = c.markIfPrivate(ctx, store, g.Generator)
		}
		if err != nil {
			c.Log.Warn(unmarkedWarning, "generator", g.Name, "error", err)
		}
	}
}
