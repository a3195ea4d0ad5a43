package idkit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/idkit/idkit/monotonic"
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
}

// WithNode sets the node of a Snowflake or TSID. No two processes may use one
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
// A Snowflake or TSID needs a node or a lease. A TSID's node may also come from the
// environment, as in tsid.NewFromEnv.
func New(spec string, opts ...Option) (Generator[ID], error) {
	s, err := ParseSpec(spec)
	if err != nil {
		return nil, err
	}
	return s.New(opts...)
}

// New is the package's [New] for a spec that is already parsed.
func (s Spec) New(opts ...Option) (Generator[ID], error) {
	c := configOf(opts)
	if err := cmp.Or(c.mergeNode(s), c.mergeOptions(s)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	return s.codec().newGenerator(c, s)
}

func configOf(opts []Option) *config {
	c := new(config)
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(c)
		}
	}
	return c
}

func (c *config) mergeNode(s Spec) error {
	if s.hasNode {
		if c.hasNode && c.node != s.node {
			return fmt.Errorf("the spec sets node %d, and WithNode sets %d", s.node, c.node)
		}
		c.node, c.hasNode = s.node, true
	}
	return nil
}

// mergeOptions adds the spec's other settings to c, and refuses what does not go together.
func (c *config) mergeOptions(s Spec) error {
	if err := c.confine(s); err != nil {
		return err
	}
	c.options = s.tuning.over(c.options)
	_, isTSID := s.TSIDLayout() // whose node may be in the environment
	switch info := s.Info(); {
	case info.ReadOnly:
		return errReadOnly
	case info.Nodes == 0 && (c.hasNode || c.leased):
		return errors.New("the format has no node, so it takes neither a node nor a lease")
	case c.hasNode && c.leased:
		return errors.New("give a node or a lease, not both")
	case s.tuning.spread && !canSpread(s, c.options.Overflow):
		return errors.New("spread is only for a Snowflake whose sequence is the lowest field, and not with overflow=fail")
	case info.NeedsNode && !c.hasNode && !c.leased && !isTSID:
		return fmt.Errorf("a node is never defaulted: lease one with Open, or add node=N to the spec, from 0 to %d", info.Nodes-1)
	}
	return nil
}

func canSpread(s Spec, overflow monotonic.Overflow) bool {
	layout, ok := s.SnowflakeLayout()
	fields := layout.Fields()
	return ok && fields[len(fields)-1].Name == "sequence" && overflow != monotonic.OverflowFail
}
