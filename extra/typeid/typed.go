package typeid

import (
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

// A Kind is an empty struct that names a prefix:
//
//	type User struct{}
//
//	func (User) Prefix() string { return "user" }
//
//	type UserID = typeid.Typed[User]
//
// An invalid prefix is a mistake in the program. Functions that return an error
// report it; [NewTyped], [TypedFromUUID] and [Typed.Untyped] panic.
type Kind interface {
	~struct{}
	Prefix() string
}

// A Typed is a TypeID whose prefix is K's. One kind cannot be assigned to another. It
// holds the UUID's 16 bytes, and works with == and as a map key. The zero value, which
// has the Nil UUID, means "not set".
//
// It is stored as text, with its prefix. Package typed has the same ID for a uuid column.
type Typed[K Kind] [uuidSize]byte

func prefixOf[K Kind]() string { return K{}.Prefix() }

// NewTyped returns an ID with the UUID of [uuidv7.New].
func NewTyped[K Kind]() Typed[K] { return TypedFromUUID[K](uuidv7.New()) }

// TypedFromUUID returns the ID with the given UUID, which may be of any version.
// With [uuidv7.NewAt], [uuidv7.MinAt] or [uuidv7.MaxAt] it gives a backfill's ID or
// a query's bound.
func TypedFromUUID[K Kind](uuid [16]byte) Typed[K] {
	if err := checkPrefix(prefixOf[K]()); err != nil {
		panic(err)
	}
	return uuid
}

// As returns id as a K, if it has K's prefix. Errors match encoding.ErrInvalid.
func As[K Kind](id ID) (Typed[K], error) {
	if want := prefixOf[K](); string(id.prefix()) != want {
		return Typed[K]{}, otherPrefix(id.String(), id.Prefix(), want)
	}
	return *id.uuid(), nil
}

func otherPrefix(text, got, want string) error {
	return invalid.Text(name, text, fmt.Sprintf("the prefix is %q, want %q", strings.Clone(got), want))
}

// ParseTyped is [Parse] for text that must have K's prefix.
func ParseTyped[K Kind](s string) (id Typed[K], _ error) {
	prefix, err := parse((*[uuidSize]byte)(&id), s)
	if err != nil {
		return Typed[K]{}, err
	}
	if want := prefixOf[K](); prefix != want {
		return Typed[K]{}, otherPrefix(s, prefix, want)
	}
	return id, nil
}

// MustParseTyped is [ParseTyped] for constants: it panics on an error.
func MustParseTyped[K Kind](s string) Typed[K] { return marshal.Must(ParseTyped[K](s)) }

// Untyped returns the same TypeID as an [ID].
func (id Typed[K]) Untyped() ID { return marshal.Must(FromUUID(prefixOf[K](), id)) }

// Prefix returns K's prefix.
func (id Typed[K]) Prefix() string { return prefixOf[K]() }

// UUID returns the UUID, which is what to store in a uuid column.
func (id Typed[K]) UUID() uuid.ID { return uuid.ID(id) }

// Time returns the UUID's time in UTC, or false if it holds none.
func (id Typed[K]) Time() (time.Time, bool) { return id.UUID().Time() }

// Bytes returns the UUID's 16 bytes. The prefix is in the type.
func (id Typed[K]) Bytes() []byte { return id[:] }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id Typed[K]) Compare(other Typed[K]) int { return id.UUID().Compare(other.UUID()) }

// IsZero reports whether the UUID is Nil.
func (id Typed[K]) IsZero() bool { return id.UUID().IsZero() }

// A TypedGenerator is a [Generator] of one kind's IDs.
type TypedGenerator[K Kind] struct {
	untyped *Generator
}

// NewTypedGenerator returns a generator. nil options mean the defaults.
func NewTypedGenerator[K Kind](opts *Options) (*TypedGenerator[K], error) {
	untyped, err := NewGenerator(prefixOf[K](), opts)
	if err != nil {
		return nil, err
	}
	return &TypedGenerator[K]{untyped: untyped}, nil
}

// Next is as [Generator.Next].
func (g *TypedGenerator[K]) Next() (Typed[K], error) {
	v7, err := g.untyped.uuids.Next()
	return Typed[K](v7), rename(err)
}

// Fill is as [Generator.Fill].
func (g *TypedGenerator[K]) Fill(dst []Typed[K]) (n int, err error) {
	return fill(g.untyped.uuids, dst, func(id *Typed[K], v7 uuidv7.ID) { *id = Typed[K](v7) })
}

// Status reports on the generator without making an ID.
func (g *TypedGenerator[K]) Status() monotonic.Status { return g.untyped.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *TypedGenerator[K]) Close() error { return g.untyped.Close() }
