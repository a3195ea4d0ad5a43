package catalog

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/marshal"
)

// numbers is what segments and tickets have in common.
type numbers interface {
	FillContext(ctx context.Context, dst []int64) (int, error)
	io.Closer
}

// A counterSource serves segments or tickets.
type counterSource struct {
	numbers
	segments *counter.Segments // nil for tickets
	masker   *masker           // nil unless private
	prefix   string
	shared   bool // the store is not the data folder
	probe    *metrics.Probe
}

// ticketPrefix keeps tickets apart from segments in a store without SQL, which holds
// both. No configured tag has a colon.
const ticketPrefix = "ticket:"

func (c *Catalog) openCounter(settings *config.Generator) (source, error) {
	ctx, cancel := context.WithTimeout(context.Background(), setUpTimeout)
	defer cancel()
	store, err := c.stores.counters.get(ctx)
	if err != nil {
		return nil, err
	}
	spec := settings.Counter
	if err := c.prepareCounter(ctx, store, settings); err != nil {
		return nil, err
	}
	if err := c.checkCreated(ctx, store, spec); err != nil {
		return nil, err
	}
	s := &counterSource{masker: c.maskerFor(settings), prefix: spec.Prefix, shared: c.config.Store != "", probe: c.Metrics.Probe(settings.Name)}
	opts := c.counterOptions(settings)
	opts.Create = !s.shared
	switch {
	case !spec.Tickets:
		s.segments, err = counter.NewSegments(ctx, store.segments, spec.Tag, opts)
		s.numbers = s.segments
	case store.tickets.DB == nil:
		s.numbers, err = counter.NewStoreTickets(ctx, store.segments, storedTag(spec), opts)
	default:
		s.numbers, err = store.openTickets(ctx, spec, opts)
		s.numbers = markedTickets{s.numbers, spec, store.marks}
	}
	if err != nil {
		return nil, err
	}
	if err := store.marks.raise(spec, 0, true); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// prepareCounter must succeed before a counter is created or opened.
func (c *Catalog) prepareCounter(ctx context.Context, store *counterStore, settings *config.Generator) error {
	if err := c.checkRecorded(ctx, store, settings); err != nil {
		return err
	}
	return c.markIfPrivate(ctx, store, settings)
}

func (c *Catalog) counterOptions(settings *config.Generator) *counter.SegmentOptions {
	spec := settings.Counter
	opts := c.segmentOptions(settings.Name, c.config.MarginOf(spec))
	opts.First, opts.Step, opts.Max = spec.First, spec.Step, spec.Max
	opts.Independent = true // checkRecorded has looked at the other kind, in any store.
	if spec.Tickets {
		opts.Step = 1
	}
	if settings.HasRanges() {
		opts.MinMargin = 2 * c.config.MaxRangeOf(spec)
	}
	return opts
}

// openTickets opens a counter in the table of tickets, with those of the options that apply there.
func (s *counterStore) openTickets(ctx context.Context, spec *config.Counter, o *counter.SegmentOptions) (*counter.Tickets, error) {
	return counter.NewTickets(ctx, []counter.TicketServer{s.tickets}, spec.Tag, &counter.TicketOptions{
		Create: o.Create, First: o.First, Max: o.Max, Timeout: o.Timeout,
		OnLoss: o.OnLoss, Margin: o.Margin, Observer: o.Observer, Independent: o.Independent,
	})
}

func (c *Catalog) segmentOptions(generator string, margin config.Margin) *counter.SegmentOptions {
	return &counter.SegmentOptions{Timeout: storeTimeout(c.config), OnLoss: margin.Policy, Margin: margin.Size, Observer: c.observer(generator)}
}

func (s *counterSource) appendIDs(ctx context.Context, dst []byte, count int, style Style) (_ []byte, err error) {
	ids := make([]int64, count) // all at once, since each call for tickets is a write
	if _, err := s.FillContext(ctx, ids); err != nil {
		return dst, s.explainMissing(err)
	}
	for _, id := range ids {
		switch {
		case s.masker != nil:
			if dst, err = s.masker.appendToken(dst, binary.BigEndian.AppendUint64(nil, uint64(id))); err != nil {
				return dst, err
			}
		case s.prefix != "" && !style.Decimal:
			dst = marshal.AppendPrefixed64(dst, s.prefix, uint64(id))
		default:
			dst = encoding.AppendDecimal(dst, uint64(id))
		}
		dst = append(dst, style.Separator...)
	}
	s.probe.Add(int64(count))
	return dst, nil
}

func (s *counterSource) reserve(ctx context.Context, count int64) ([]Range, error) {
	first, err := s.segments.Reserve(ctx, count)
	if err != nil {
		return nil, s.explainMissing(err)
	}
	s.probe.Add(count)
	return []Range{{uint64(first), uint64(first + count - 1)}}, nil
}
