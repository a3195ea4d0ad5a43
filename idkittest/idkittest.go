// Package idkittest makes repeatable IDs, for tests with golden files.
//
// The IDs are predictable, and every process gets the same ones, so they are unfit for
// real data. That is why [New] needs a running test.
package idkittest

import (
	"encoding"
	"fmt"
	"sync"
	"testing"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/repeatable"
	"github.com/idkit/idkit/monotonic"
)

// ID is satisfied by a pointer to any ID type. Callers need not name it.
type ID[T any] interface {
	*T
	encoding.TextUnmarshaler
	encoding.BinaryUnmarshaler
}

// New returns a generator that yields the same IDs for the same spec and seed, on every
// platform and in every version. T is [idkit.ID], the format's own type, or a type of
// package typed. New fails the test if the spec is invalid or its IDs do not fit T.
//
// IDs that hold a time start in the year 2000, or a day after the format's epoch if
// that is later. Each is one tick after the last, so they are distinct and in order.
// The seed chooses their other bits, including the node unless the spec sets one. A
// 64-bit ID has few such bits, so share one generator where IDs must all differ.
func New[T any, P ID[T]](t testing.TB, spec string, seed uint64) idkit.Generator[T] {
	t.Helper()
	if !testing.Testing() {
		panic("idkittest: New is for tests only")
	}
	open := func() *generator[T, P] {
		t.Helper()
		parsed, err := idkit.ParseSpec(spec)
		if err != nil {
			t.Fatalf("idkittest: %v", err)
		}
		next, err := repeatable.New(parsed, seed, repeatable.Start(parsed))
		if err != nil {
			t.Fatalf("idkittest: %v", err)
		}
		return &generator[T, P]{next: next}
	}
	if _, err := open().Next(); err != nil {
		t.Fatalf("idkittest: %v", err)
	}
	return open()
}

type generator[T any, P ID[T]] struct {
	mu   sync.Mutex
	next func() (idkit.ID, error) // nil once closed
}

func (g *generator[T, P]) Next() (T, error) {
	var one [1]T
	_, err := g.Fill(one[:])
	return one[0], err
}

func (g *generator[T, P]) Fill(dst []T) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.next == nil {
		return 0, fmt.Errorf("idkittest: %w", monotonic.ErrClosed)
	}
	for i := range dst {
		id, err := g.next()
		if err == nil {
			err = convert[T, P](&dst[i], id)
		}
		if err != nil {
			return i, err
		}
	}
	return len(dst), nil
}

func (g *generator[T, P]) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.next = nil
	return nil
}

// convert goes by the bytes, but for a TypeID, whose bytes lack its prefix.
func convert[T any, P ID[T]](dst *T, id idkit.ID) (err error) {
	if same, ok := any(dst).(*idkit.ID); ok {
		*same = id
		return nil
	}
	if notation.Of(id.Spec().Info()) == notation.Prefixed {
		err = P(dst).UnmarshalText([]byte(id.String()))
	} else {
		err = P(dst).UnmarshalBinary(id.Bytes())
	}
	if err != nil {
		return fmt.Errorf("a %T cannot hold IDs of %s: %w", *dst, id.Spec(), err)
	}
	return nil
}
