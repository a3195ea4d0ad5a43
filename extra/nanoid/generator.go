package nanoid

import (
	"github.com/idkit/idkit/internal/format/purerandom"
	"github.com/idkit/idkit/internal/machine"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a generator. Only Entropy has an effect, and nil means
// crypto/rand. Clock and Observer go unused; a setting about order is an error.
type Options = monotonic.Options

// New returns a random ID. It never fails.
func New() (id ID) {
	var random [randomBytes]byte
	machine.ReadRandom(random[:])
	id.pack(&random)
	return id
}

// A Generator makes random IDs, in no order. It is safe for concurrent use.
type Generator struct {
	source *purerandom.Source
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(opts *Options) (*Generator, error) {
	source, err := purerandom.New(name, opts)
	if err != nil {
		return nil, err
	}
	return &Generator{source: source}, nil
}

// Next returns a random ID. After an error, g stays usable.
func (g *Generator) Next() (id ID, err error) {
	var random [randomBytes]byte
	if err = g.source.Read(random[:]); err == nil {
		id.pack(&random)
	}
	return id, err
}

// Fill writes random IDs to dst, faster than calls of Next would. n is len(dst)
// unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) {
	return purerandom.Fill(g.source, dst, func(id *ID, random [randomBytes]byte) { id.pack(&random) })
}

// Status reports whether the generator is closed. Its End is zero: there is none.
func (g *Generator) Status() monotonic.Status { return g.source.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Generator) Close() error { return g.source.Close() }
