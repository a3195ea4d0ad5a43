package typed

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

// A Number is what the generator behind an [Int64] makes: a Snowflake, a TSID, a
// counter's value, or an [idkit.ID] of 64 bits from a spec or from idkitd.
type Number interface {
	~int64 | ~uint64 | idkit.ID
}

// NewInt64 returns g's next ID as an ID of kind K. Several kinds can share one generator.
func NewInt64[K Kind, N Number](g idkit.Generator[N]) (Int64[K], error) {
	n, err := g.Next()
	if err != nil {
		return Int64[K]{}, err
	}
	return fromNumber[K](n)
}

func fromNumber[K Kind, N Number](n N) (Int64[K], error) {
	// Go cannot convert a type parameter that may be a struct, so the size tells them apart.
	if unsafe.Sizeof(n) == unsafe.Sizeof(uint64(0)) {
		return Int64From[K](*(*uint64)(unsafe.Pointer(&n))), nil
	}
	id := any(n).(idkit.ID)
	bits, ok := id.Uint64()
	if !ok {
		return Int64[K]{}, fmt.Errorf("%s: the generator makes %s IDs, which are not 64-bit numbers", name, id.Spec().Name())
	}
	return Int64From[K](bits), nil
}

// NewInt64Generator returns a generator of g's IDs as IDs of kind K. Closing it closes g.
func NewInt64Generator[K Kind, N Number](g idkit.Generator[N]) idkit.Generator[Int64[K]] {
	return converting(g, fromNumber[K, N])
}

// NewUUIDGenerator returns a generator of g's IDs as IDs of kind K, for a program that
// needs other options than those of [NewUUID]. Closing it closes g.
func NewUUIDGenerator[K Kind](g idkit.Generator[uuidv7.ID]) idkit.Generator[UUID[K]] {
	return converting(g, func(id uuidv7.ID) (UUID[K], error) { return UUID[K](id), nil })
}

type statusReporter interface{ Status() monotonic.Status }

// converting returns a generator that has a Status method only if bare has one, so that
// [idkit.StatusOf] gives the same answer for both.
func converting[Bare, ID comparable](bare idkit.Generator[Bare], convert func(Bare) (ID, error)) idkit.Generator[ID] {
	g := generator[Bare, ID]{bare, convert}
	if reporter, ok := bare.(statusReporter); ok {
		return struct {
			generator[Bare, ID]
			statusReporter
		}{g, reporter}
	}
	return g
}

type generator[Bare, ID comparable] struct {
	bare    idkit.Generator[Bare]
	convert func(Bare) (ID, error)
}

func (g generator[Bare, ID]) Next() (id ID, err error) {
	bare, err := g.bare.Next()
	if err != nil {
		return id, err
	}
	return g.convert(bare)
}

func (g generator[Bare, ID]) NextContext(ctx context.Context) (id ID, err error) {
	bare, err := idkit.NextContext(ctx, g.bare)
	if err != nil {
		return id, err
	}
	return g.convert(bare)
}

func (g generator[Bare, ID]) Fill(dst []ID) (int, error) {
	batch := make([]Bare, len(dst))
	n, fillErr := g.bare.Fill(batch)
	for i, bare := range batch[:n] {
		var err error
		if dst[i], err = g.convert(bare); err != nil {
			return i, err
		}
	}
	return n, fillErr
}

func (g generator[Bare, ID]) Close() error { return g.bare.Close() }
