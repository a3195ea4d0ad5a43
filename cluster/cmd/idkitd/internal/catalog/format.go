package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/worker"
)

const maxChunk = 512

var chunks = sync.Pool{New: func() any { return new([maxChunk]idkit.ID) }}

// A formatSource makes the IDs of a spec.
type formatSource struct {
	current atomic.Pointer[liveGenerator]
	masker  *masker // nil unless private
	chunk   int64   // how many to make between looks at the deadline
	escapes bool    // whether the alphabet has what JSON must escape

	replacing sync.Mutex
	fresh     func() (*liveGenerator, error) // nil if the generator must never be replaced
}

type liveGenerator struct {
	idkit.Generator[idkit.ID]                           // counts its IDs
	bare                      idkit.Generator[idkit.ID] // has the status
}

func (c *Catalog) openFormat(settings *config.Generator) (source, error) {
	log, observe := c.Log.With("generator", settings.Name), c.observer(settings.Name)
	opts := []idkit.Option{idkit.WithOptions(&monotonic.Options{Clock: c.Clock, Observer: observe})}
	leased := settings.Layout() != ""
	if leased {
		lease, err := c.newLease(settings, observe)
		if err != nil {
			return nil, err
		}
		opts = append(opts, idkit.WithLease(lease))
	}
	open := func() (*liveGenerator, error) {
		g, err := settings.Spec.New(opts...)
		if err != nil {
			return nil, err
		}
		return &liveGenerator{metrics.Wrap(c.Metrics.Probe(settings.Name), g), g}, nil
	}
	g, err := open()
	if err != nil {
		return nil, err
	}

	info := settings.Spec.Info()
	s := &formatSource{masker: c.maskerFor(settings), chunk: maxChunk, escapes: strings.ContainsAny(info.Alphabet, `"\`)}
	s.current.Store(g)
	if leased {
		s.chunk = int64(min(max(info.Rate/50, 1), maxChunk))
		log.Info("leased a node", "node", s.status().Node, "namespace", settings.Pool.Namespace)
	} else if !settings.HasRollbackPolicy() {
		s.fresh = func() (*liveGenerator, error) {
			log.Warn("the clock is far behind the newest ID, so the order of IDs starts again, as after a restart")
			return open()
		}
	}
	return s, nil
}

// replace puts a new generator in the place of one that refuses a clock that went far
// back, and reports whether there is one. Without a node, IDs are kept apart by
// their random bits, so the refusal would only last until someone restarted the replica.
func (s *formatSource) replace(old *liveGenerator, err error) bool {
	if s.fresh == nil || !errors.Is(err, monotonic.ErrClockRollback) {
		return false
	}
	s.replacing.Lock()
	defer s.replacing.Unlock()
	if s.current.Load() == old {
		g, err := s.fresh()
		if err != nil {
			return false
		}
		s.current.Store(g) // The old one holds nothing to release, and calls may still be in it.
	}
	return true
}

func (s *formatSource) fill(dst []idkit.ID) (int, error) {
	g := s.current.Load()
	n, err := g.fill(dst)
	if err != nil && s.replace(g, err) {
		return s.current.Load().fill(dst)
	}
	return n, err
}

// fill takes a single ID from Next, which needs no lock.
func (g *liveGenerator) fill(dst []idkit.ID) (n int, err error) {
	if len(dst) > 1 {
		return g.Fill(dst)
	}
	if dst[0], err = g.Next(); err != nil {
		return 0, err
	}
	return 1, nil
}

// status does not count a refusal that the next call will end by a replacement.
func (s *formatSource) status() monotonic.Status {
	status, _ := idkit.StatusOf(s.current.Load().bare)
	if s.fresh != nil && errors.Is(status.Err, monotonic.ErrClockRollback) {
		status.Err = nil
	}
	return status
}

func (s *formatSource) Close() error { return s.current.Load().Close() }

func (c *Catalog) newLease(settings *config.Generator, observe func(monotonic.Event)) (monotonic.Lease, error) {
	// A fixed node is taken first, or this lease could take it.
	for _, g := range c.generators {
		if g.Fixed && !settings.Fixed && g.Pool.Namespace == settings.Pool.Namespace {
			if _, err := g.source.get(context.Background()); err != nil {
				return nil, fmt.Errorf("generator %s: %w", g.Name, err)
			}
		}
	}
	if err := c.recordLayout(context.Background(), settings); err != nil {
		return nil, err
	}
	store, _ := c.stores.nodes.peek()
	window := c.config.LeaseWindow
	opts := &worker.Options{
		Namespace: settings.Pool.Namespace, Window: window, Timeout: storeTimeout(c.config),
		Observer: func(e monotonic.Event) {
			if observe(e); e.Kind == monotonic.EventLostWrites {
				go c.recordLayoutAgain(settings)
			}
		},
		// These do not count towards readiness, so they must get past a clock that went far back by themselves.
		Standby:      settings.Builtin && settings.Name != c.config.DefaultGenerator,
		FailoverWait: -1, // Requests get an error at once, and Start does the waiting.
	}
	if window < 30*time.Second {
		opts.TTL = window // A longer one would keep the node of a pod that crashes young for the whole window.
	}
	if settings.Fixed {
		return worker.NewFixed(store, settings.Node, opts), nil
	}
	opts.FirstNode, opts.NodeCount = settings.Pool.FirstNode, settings.Pool.NodeCount
	return settings.Region.Confine(worker.NewLease(store, opts)), nil
}

// generate passes count IDs to use, a chunk at a time, for as long as ctx lasts.
func (s *formatSource) generate(ctx context.Context, count int64, use func([]idkit.ID) error) error {
	chunk := chunks.Get().(*[maxChunk]idkit.ID)
	defer chunks.Put(chunk)
	for ; count > 0; count -= s.chunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := s.fill(chunk[:min(count, s.chunk)])
		if err == nil {
			err = use(chunk[:n])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *formatSource) appendIDs(ctx context.Context, dst []byte, count int, style Style) ([]byte, error) {
	err := s.generate(ctx, int64(count), func(ids []idkit.ID) (err error) {
		if s.masker == nil && !style.Decimal && (!style.JSON || !s.escapes) {
			dst = idkit.AppendStrings(dst, ids, style.Separator)
			return nil
		}
		for _, id := range ids {
			if dst, err = s.appendID(dst, id); err != nil {
				return err
			}
			dst = append(dst, style.Separator...)
		}
		return nil
	})
	return dst, err
}

// appendID writes what an ID's own text will not do for: a token, a number, or
// text escaped for JSON.
func (s *formatSource) appendID(dst []byte, id idkit.ID) ([]byte, error) {
	if s.masker != nil {
		return s.masker.appendToken(dst, id.Bytes())
	}
	if n, ok := id.Uint64(); ok {
		return encoding.AppendDecimal(dst, n), nil
	}
	quoted, err := json.Marshal(id.String())
	if err != nil {
		return dst, err
	}
	return append(dst, quoted[1:len(quoted)-1]...), nil
}

// reserve makes every ID and joins the neighbours, so no range can hold another's.
func (s *formatSource) reserve(ctx context.Context, count int64) (ranges []Range, err error) {
	err = s.generate(ctx, count, func(ids []idkit.ID) error {
		for _, id := range ids {
			n, _ := id.Uint64()
			if last := len(ranges) - 1; last >= 0 && ranges[last].End+1 == n {
				ranges[last].End = n
			} else {
				ranges = append(ranges, Range{n, n})
			}
		}
		return nil
	})
	return ranges, err
}
