package typeid

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

// Options configure a [Generator]. TypeID takes every method and policy.
type Options = monotonic.Options

// New returns an ID with the given prefix and the UUID of [uuidv7.New]. It fails
// only for an invalid prefix.
func New(prefix string) (id ID, err error) {
	if err = checkPrefix(prefix); err == nil {
		id.setPrefix(prefix)
		*id.uuid() = uuidv7.New()
	}
	return id, err
}

// NewAt returns an ID with t's tick and random bits. It affects no generator.
// A time outside the format's range gives [monotonic.ErrTimeRange].
// To keep the order of old rows within a tick, use idkit.Spec.NewBackfill.
func NewAt(prefix string, t time.Time) (ID, error) {
	v7, err := uuidv7.NewAt(t)
	if err != nil {
		return ID{}, rename(err)
	}
	return FromUUID(prefix, v7)
}

// A Generator makes IDs of one prefix, in order. It is safe for concurrent use.
type Generator struct {
	blank ID // the prefix with the Nil UUID
	uuids *uuidv7.Generator
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(prefix string, opts *Options) (*Generator, error) {
	blank, err := FromUUID(prefix, uuid.ID{})
	if err != nil {
		return nil, err
	}
	uuids, err := uuidv7.NewGenerator(opts)
	if err != nil {
		return nil, rename(err)
	}
	return &Generator{blank: blank, uuids: uuids}, nil
}

// Next returns an ID above all that g has returned, unless the method is
// [monotonic.None]. Two generators are not ordered against each other. After an
// error, g stays usable.
func (g *Generator) Next() (id ID, _ error) {
	v7, err := g.uuids.Next()
	if err != nil {
		return ID{}, rename(err)
	}
	id = g.blank
	*id.uuid() = v7
	return id, nil
}

// Fill writes the next IDs to dst in order, much faster than calls of Next would.
// n is len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) {
	return fill(g.uuids, dst, func(id *ID, v7 uuidv7.ID) {
		*id = g.blank
		*id.uuid() = v7
	})
}

func fill[T any](uuids *uuidv7.Generator, dst []T, set func(*T, uuidv7.ID)) (n int, err error) {
	var batch [128]uuidv7.ID
	for n < len(dst) && err == nil {
		var got int
		got, err = uuids.Fill(batch[:min(len(batch), len(dst)-n)])
		for i := range got {
			set(&dst[n+i], batch[i])
		}
		n += got
	}
	return n, rename(err)
}

// Status reports on the generator without making an ID.
func (g *Generator) Status() monotonic.Status {
	status := g.uuids.Status()
	status.Err = rename(status.Err)
	return status
}

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Generator) Close() error { return g.uuids.Close() }

// rename puts this format's name before an error of package uuidv7. It returns nil for nil.
func rename(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
