package idkit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

// A Generator makes IDs, and is safe for concurrent use. Every format's
// *Generator is a Generator of its own ID type.
type Generator[T any] interface {
	// Next returns a new ID. After an error the generator stays usable.
	Next() (T, error)

	// Fill writes new IDs to dst. n is len(dst) unless there is an error, and
	// dst[:n] is valid and in order either way.
	Fill(dst []T) (n int, err error)

	// Close releases what the generator holds, such as a lease.
	Close() error
}

// StatusOf reports on g without making an ID. It returns false if g has no
// Status method; every format's generator has one, as has any that [New] returns.
func StatusOf[T any](g Generator[T]) (monotonic.Status, bool) {
	if reporter, ok := g.(interface{ Status() monotonic.Status }); ok {
		return reporter.Status(), true
	}
	return monotonic.Status{}, false
}

// An Option gives [New] what a spec cannot say.
type Option struct{ apply func(*config) }

type config struct {
	node    int
	hasNode bool
	lease   monotonic.Lease
	leased  bool
	options monotonic.Options

	hasNodeBits bool // the spec's text gives a TSID's node bits
}

// WithNode sets the node of a Snowflake or TSID. No two generators may use one
// node at the same time. If the spec sets another node, [New] fails.
func WithNode(node int) Option {
	return Option{func(c *config) { c.node, c.hasNode = node, true }}
}

// WithLease takes the node of a Snowflake or TSID from a lease, which the
// generator's Close releases. If a node is set as well, [New] fails.
func WithLease(lease monotonic.Lease) Option {
	return Option{func(c *config) { c.lease, c.leased = lease, true }}
}

// WithOptions sets the clock, the observer and the generator's other options. A
// setting in the spec replaces the same field here. nil means the defaults.
func WithOptions(opts *monotonic.Options) Option {
	var options monotonic.Options
	if opts != nil {
		options = *opts
	}
	return Option{func(c *config) { c.options = options }}
}

// New returns a generator for a spec; see [ParseSpec]. It makes the promises of
// the format's own generator, and [StatusOf] reports on it.
//
// A Snowflake needs a node or a lease. A TSID with neither is set up by
// tsid.NewFromEnv, which may pick a random node.
func New(spec string, opts ...Option) (Generator[ID], error) {
	s, err := ParseSpec(spec)
	if err != nil {
		return nil, err
	}
	var nodeBits string
	_, list, _ := strings.Cut(spec, ":")
	if spectext.Read(spectext.Split(list), "nodebits", &nodeBits, spectext.Text) {
		// A Spec cannot tell the default that was given from one that was left out.
		opts = append(slices.Clip(opts), Option{func(c *config) { c.hasNodeBits = true }})
	}
	return s.New(opts...)
}

// New is the package's [New] for a spec that is already parsed.
func (s Spec) New(opts ...Option) (Generator[ID], error) {
	var c config
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&c)
		}
	}
	if err := c.merge(s); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	return s.codec().newGenerator(&c, s)
}

// merge adds the spec's settings to c, and refuses what does not go together.
func (c *config) merge(s Spec) error {
	if s.hasNode {
		if c.hasNode && c.node != s.node {
			return fmt.Errorf("the spec sets node %d, and WithNode sets %d", s.node, c.node)
		}
		c.node, c.hasNode = s.node, true
	}
	if err := c.confine(s); err != nil {
		return err
	}
	c.options = s.tuning.over(c.options)
	switch info := s.Info(); {
	case info.ReadOnly:
		return errReadOnly
	case info.Nodes == 0 && (c.hasNode || c.leased):
		return errors.New("the format has no node, so it takes neither a node nor a lease")
	case c.hasNode && c.leased:
		return errors.New("give a node or a lease, not both")
	case info.NeedsNode && !c.hasNode && !c.leased:
		return fmt.Errorf("a node is never defaulted: add node=N to the spec, from 0 to %d, or use WithNode or WithLease", info.Nodes-1)
	}
	return nil
}

// A Backfill gives old rows IDs from their own times, in any format that holds a
// time. It is safe for concurrent use.
type Backfill struct {
	nextAt func(time.Time) (ID, error)
}

// NewBackfill returns a backfill for one job.
//
// A Snowflake or TSID needs a node in the spec that nothing else has used or will
// use; worker.SetAside finds one. The same times then give the same IDs again, and
// memory grows with each distinct tick: [snowflake.NewBackfill] has a sorted mode
// that keeps it flat. Other formats draw random bits, as [Spec.NewAt] does.
func (s Spec) NewBackfill() (*Backfill, error) {
	switch info := s.Info(); {
	case info.Tick == 0:
		return nil, fmt.Errorf("%s: %w", s.Name(), ErrNoTime)
	case info.ReadOnly:
		return nil, fmt.Errorf("%s: %w", s.Name(), errReadOnly)
	case info.Nodes == 0:
		return &Backfill{s.NewAt}, nil
	case !s.hasNode:
		return nil, fmt.Errorf("%s: a past time needs node=N in the spec, and a node that nothing else used at that time", s.Name())
	}
	if layout, ok := s.SnowflakeLayout(); ok {
		typed, err := snowflake.NewBackfill(layout, s.node, nil)
		return backfillOf(s, typed.NextAt, err)
	}
	layout, _ := s.TSIDLayout()
	typed, err := tsid.NewBackfill(layout, s.node, nil)
	return backfillOf(s, typed.NextAt, err)
}

func backfillOf[T ~uint64](s Spec, nextAt func(time.Time) (T, error), err error) (*Backfill, error) {
	if err != nil {
		return nil, err
	}
	return &Backfill{func(t time.Time) (ID, error) { return s.own(fromNumber(nextAt(t))) }}, nil
}

// NextAt returns a new ID with t's tick. It fails with monotonic.ErrTimeRange
// outside the format's range, and with monotonic.ErrOverflow if the tick is full.
func (b *Backfill) NextAt(t time.Time) (ID, error) { return b.nextAt(t) }
