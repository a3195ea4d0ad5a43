package catalog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/internal/format/marshal"
)

// ErrBusy means that the generator could not finish the request in time, given
// those that it has already taken on.
var ErrBusy = errors.New("the generator has all the work that it can do in time")

// maskedLength is the most that a token's text takes beyond twice the ID's bytes.
const maskedLength = 28

// A Generator serves the IDs of one name.
type Generator struct {
	*config.Generator

	// Capacity is the most IDs that its layout can make within a request's time.
	Capacity int64
	// Width is the most bytes in the text of one ID.
	Width int
	// UsesStore says that a request can wait for the store.
	UsesStore bool
	// InFlight counts the requests, if UsesStore is set. The server keeps it.
	InFlight atomic.Int64

	source  lazy[source]
	backlog atomic.Int64
}

// A source is an open generator of any kind.
type source interface {
	appendIDs(ctx context.Context, dst []byte, count int, style Style) ([]byte, error)
	reserve(ctx context.Context, count int64) ([]Range, error)
	Close() error
}

// A Style says how to write IDs.
type Style struct {
	Separator string // follows each
	Decimal   bool   // a TSID, or an ID with a prefix, as its number
	JSON      bool   // escaped for a JSON string
}

// A Range is the integers from Start to End, both included.
type Range struct{ Start, End uint64 }

func newGenerator(c *Catalog, settings *config.Generator) *Generator {
	info := settings.Spec.Info() // a counter has the zero Spec, which is a number's
	g := &Generator{Generator: settings, Capacity: math.MaxInt64 / 2, Width: max(info.TextLength, info.Size)}
	g.UsesStore = settings.Counter != nil || settings.Layout() != ""
	if info.Rate > 0 {
		const share = 0.8 // the rest is for the first tick and for late wake-ups
		g.Capacity = int64(min(max(share*info.Rate*c.config.RequestTimeout.Seconds(), 1), 1<<53))
		g.Width = 20
	}
	if prefix := settings.Prefix(); prefix != "" {
		g.Width = max(g.Width, len(prefix)+len("_")+marshal.Prefixed64Digits)
	}
	if settings.Private {
		g.Width = maskedLength + 2*info.Size
	}
	g.source.create = func() (source, error) {
		if settings.Counter != nil {
			return c.openCounter(settings)
		}
		return c.openFormat(settings)
	}
	return g
}

// NeedsDeadline reports whether making count IDs could wait on its context. If not,
// it is one call to a generator that bounds its own waits.
func (g *Generator) NeedsDeadline(count int64) bool {
	s, _ := g.source.peek()
	format, ok := s.(*formatSource)
	return !ok || count > format.chunk
}

// AppendIDs appends the text of count new IDs to dst. After an error the IDs that
// were made are lost, and never issued again.
func (g *Generator) AppendIDs(ctx context.Context, dst []byte, count int, style Style) ([]byte, error) {
	defer g.backlog.Add(-int64(count))
	s, err := g.admit(ctx, int64(count))
	if err != nil {
		return dst, err
	}
	return s.appendIDs(ctx, dst, count, style)
}

// Reserve takes count IDs as ranges in rising order. A counter gives one range.
func (g *Generator) Reserve(ctx context.Context, count int64) ([]Range, error) {
	if !g.HasRanges() {
		return nil, fmt.Errorf("generator %s has no ranges", g.Name)
	}
	defer g.backlog.Add(-count)
	s, err := g.admit(ctx, count)
	if err != nil {
		return nil, err
	}
	return s.reserve(ctx, count)
}

// admit adds count to the backlog, and turns away at once what would run out of
// time. Requests share a layout's rate, so otherwise they would all fail together.
func (g *Generator) admit(ctx context.Context, count int64) (source, error) {
	limit := g.Capacity
	if count <= maxChunk {
		limit += limit / 8 // so that one large request does not shut out the small ones
	}
	if g.backlog.Add(count) > limit {
		return nil, ErrBusy
	}
	return g.source.get(ctx)
}
