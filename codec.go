package idkit

import (
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/monotonic"
)

// A codec is one format with its layout. Specs are compared with ==, so each codec must
// be comparable, and equal to another exactly when their IDs mean the same.
//
// The IDs that a codec returns may leave Kind empty: [Spec.own] then sets it.
type codec interface {
	name() string

	// configure returns the codec with the layout that s asks for. settings is the inverse: it
	// lists the settings by which this codec differs from the default one of its name.
	configure(s *spectext.List) codec
	settings() []string

	size() int // of the binary form
	textLength() int
	info() Info // without the facts that Spec.Info derives

	parse(text string) (ID, error) // must not keep text, which may alias a buffer
	fromBytes(b []byte) (ID, error)
	appendText(dst []byte, id ID) []byte

	time(id ID) (time.Time, bool)
	bounds(from, to time.Time) (lowest, highest ID) // called only if info has a Tick
	newAt(t time.Time) (ID, error)
	newGenerator(c *config, s Spec) (Generator[ID], error) // not called if info is ReadOnly
}

// unordered and readOnly are embedded in the codecs of formats that have no order or no
// generator. They supply the methods that Spec never calls on such a codec.
type (
	unordered struct{}
	readOnly  struct{ unordered }
)

func (unordered) bounds(_, _ time.Time) (_, _ ID)                  { panic("unreachable") }
func (readOnly) newGenerator(*config, Spec) (Generator[ID], error) { panic("unreachable") }

// batchSize is how many IDs are converted at a time: enough to hide the cost of a
// call, and few enough to stay in the processor's L1 cache.
const batchSize = 256

// An adapter turns a generator of a format's own type T into a generator of [ID]. The types
// that embed it supply Next and put for arrays or for numbers, because calling a conversion
// function for each ID would cost more than making the ID.
type adapter[T any] struct {
	typed   Generator[T]
	kind    string
	put     func(dst []ID, src []T, kind string)
	batches sync.Pool
}

func (a *adapter[T]) Fill(dst []ID) (n int, err error) {
	batch, ok := a.batches.Get().(*[batchSize]T)
	if !ok {
		batch = new([batchSize]T)
	}
	defer a.batches.Put(batch)
	for n < len(dst) && err == nil {
		var got int
		got, err = a.typed.Fill(batch[:min(batchSize, len(dst)-n)])
		a.put(dst[n:n+got], batch[:got], a.kind)
		n += got
	}
	return n, err
}

func (a *adapter[T]) Close() error { return a.typed.Close() }

func (a *adapter[T]) Status() monotonic.Status {
	status, _ := StatusOf(a.typed)
	return status
}

type arrayAdapter[T byteArray] struct{ adapter[T] }

func adaptArrays[T byteArray](typed Generator[T], s Spec) Generator[ID] {
	return &arrayAdapter[T]{adapter[T]{typed: typed, kind: s.kind, put: putArrays[T]}}
}

func (a *arrayAdapter[T]) Next() (ID, error) {
	array, err := a.typed.Next()
	if err != nil {
		return ID{}, err
	}
	hi, lo := words(bytesOf(&array))
	if len(array) == ksuidSize {
		return ID{hi, lo, ksuidKind([ksuidHead]byte(bytesOf(&array)))}, nil
	}
	return ID{hi, lo, a.kind}, nil
}

func putArrays[T byteArray](dst []ID, src []T, kind string) {
	for i := range src {
		// Set the fields one by one. A literal goes through the stack, which costs three times as
		// much.
		id := &dst[i]
		id.Hi, id.Lo = words(bytesOf(&src[i]))
		if len(src[i]) == ksuidSize {
			kind = ksuidKind([ksuidHead]byte(bytesOf(&src[i])))
		}
		id.Kind = kind
	}
}

type numberAdapter[T ~uint64] struct{ adapter[T] }

func adaptNumbers[T ~uint64](typed Generator[T], s Spec) Generator[ID] {
	return &numberAdapter[T]{adapter[T]{typed: typed, kind: s.kind, put: putNumbers[T]}}
}

func (a *numberAdapter[T]) Next() (ID, error) {
	n, err := a.typed.Next()
	if err != nil {
		return ID{}, err
	}
	return ID{Hi: uint64(n), Kind: a.kind}, nil
}

func putNumbers[T ~uint64](dst []ID, src []T, kind string) {
	for i, n := range src {
		id := &dst[i]
		id.Hi, id.Lo, id.Kind = uint64(n), 0, kind
	}
}

// A convertingAdapter serves an ID of any type, at the price of a call for each.
type convertingAdapter[T any] struct {
	adapter[T]
	convert func(T, string) ID
}

func adapt[T any](typed Generator[T], s Spec, convert func(T, string) ID) Generator[ID] {
	put := func(dst []ID, src []T, kind string) {
		for i := range src {
			dst[i] = convert(src[i], kind)
		}
	}
	return &convertingAdapter[T]{adapter[T]{typed: typed, kind: s.kind, put: put}, convert}
}

func (a *convertingAdapter[T]) Next() (ID, error) {
	typed, err := a.typed.Next()
	if err != nil {
		return ID{}, err
	}
	return a.convert(typed, a.kind), nil
}

type arrayID interface {
	byteArray
	AppendText(b []byte) ([]byte, error)
}

// An arrayCodec is a format with no layout to set, whose ID is an array of bytes.
// Its functions are those of the format's package; the ones about time are nil if
// it holds none.
type arrayCodec[T arrayID] struct {
	Name      string
	Info      Info // Epoch and End follow from MinAt and MaxAt
	Parse     func(string) (T, error)
	FromBytes func([]byte) (T, error)
	Generate  func(*monotonic.Options) (Generator[T], error)

	Time         func(T) time.Time
	NewAt        func(time.Time) (T, error)
	MinAt, MaxAt func(time.Time) T
}

// generate hides the concrete type that a format's constructor returns.
func generate[T any, G Generator[T]](newGenerator func(*monotonic.Options) (G, error)) func(*monotonic.Options) (Generator[T], error) {
	return func(opts *monotonic.Options) (Generator[T], error) { return newGenerator(opts) }
}

func (c *arrayCodec[T]) name() string                   { return c.Name }
func (c *arrayCodec[T]) configure(*spectext.List) codec { return c }
func (c *arrayCodec[T]) settings() []string             { return nil }
func (c *arrayCodec[T]) textLength() int                { return c.Info.TextLength }

func (c *arrayCodec[T]) size() int {
	var id T
	return len(id)
}

func (c *arrayCodec[T]) info() Info {
	info := c.Info
	if c.Time != nil {
		farFuture := time.Date(1e6, 1, 1, 0, 0, 0, 0, time.UTC)
		info.Epoch, info.End = c.Time(c.MinAt(time.Time{})), c.Time(c.MaxAt(farFuture))
	}
	return info
}

func (c *arrayCodec[T]) parse(text string) (ID, error)  { return fromArray(c.Parse(text)) }
func (c *arrayCodec[T]) fromBytes(b []byte) (ID, error) { return fromArray(c.FromBytes(b)) }

func (c *arrayCodec[T]) appendText(dst []byte, id ID) []byte {
	dst, _ = toArray[T](id).AppendText(dst) // a typed ID always has a text
	return dst
}

func (c *arrayCodec[T]) time(id ID) (time.Time, bool) {
	if c.Time == nil {
		return time.Time{}, false
	}
	return c.Time(toArray[T](id)), true
}

func (c *arrayCodec[T]) bounds(from, to time.Time) (lowest, highest ID) {
	lowest, _ = fromArray(c.MinAt(from), nil)
	highest, _ = fromArray(c.MaxAt(to), nil)
	return lowest, highest
}

func (c *arrayCodec[T]) newAt(t time.Time) (ID, error) {
	if c.NewAt == nil {
		return ID{}, fmt.Errorf("%s: %w", c.Name, ErrNoTime)
	}
	return fromArray(c.NewAt(t))
}

func (c *arrayCodec[T]) newGenerator(config *config, s Spec) (Generator[ID], error) {
	typed, err := c.Generate(&config.options)
	if err != nil {
		return nil, err
	}
	return adaptArrays(typed, s), nil
}

// recentKinds caches the result of parsing an ID's Kind. A spec's hash chooses the two slots
// that it may use, so the memory stays bounded however many TypeID prefixes a program meets.
var (
	recentKinds [512][2]atomic.Pointer[knownKind]
	kindSeed    = maphash.MakeSeed()

	// lastKinds is a quicker cache in front of recentKinds, which needs no hash. It serves only
	// a Kind that has nothing after its spec.
	lastKinds [256]atomic.Pointer[knownKind]
)

type knownKind struct {
	spec   string
	codec  codec
	isRest func(rest string) bool // checks what follows the spec in a Kind; nil if nothing may
}

func (id ID) codec() codec {
	if id.Kind == "" {
		return numberCodec{}
	}
	n := len(id.Kind)
	last := &lastKinds[byte(n)*16+id.Kind[0]*5+id.Kind[n-1]]
	if known := last.Load(); known != nil && known.spec == id.Kind {
		return known.codec
	}
	spec, rest := id.cutKind()
	switch known := lookUpKind(spec); {
	case known == nil:
	case known.isRest == nil && len(spec) == n:
		last.Store(known)
		return known.codec
	case known.isRest != nil && known.isRest(rest):
		return known.codec
	}
	return unknownCodec{}
}

func lookUpKind(text string) *knownKind {
	places := &recentKinds[maphash.String(kindSeed, text)%uint64(len(recentKinds))]
	for i := range places {
		if known := places[i].Load(); known != nil && known.spec == text {
			return known
		}
	}
	spec, err := ParseSpec(text)
	if err != nil || spec.kind != text {
		return nil
	}
	known := &knownKind{spec: spec.kind, codec: spec.format}
	if c, ok := spec.format.(nanoIDCodec); ok {
		known.isRest = func(rest string) bool { return len(rest) >= c.length && len(rest) <= c.size() }
	} else if spec.format.size() == ksuidSize {
		known.isRest = isKSUIDHead
	}
	places[1].Store(places[0].Swap(known))
	return known
}

func isKSUIDHead(text string) bool {
	return len(text) == 2*ksuidHead && hexDigits.Quad(text, 4)|hexDigits.Quad(text[4:], 4) >= 0
}

var hexDigits = marshal.DigitsOf("0123456789abcdef")

// An unknownCodec stands for a Kind that is no spec, as a decoder may have read from
// damaged data. Such an ID cannot be written.
type unknownCodec struct{ numberCodec }

func (unknownCodec) name() string                       { return "unknown" }
func (unknownCodec) size() int                          { return inlineSize }
func (unknownCodec) appendText(dst []byte, _ ID) []byte { return append(dst, "(unknown format)"...) }

func (id ID) kindError() error { return invalid.Text("idkit", id.Kind, "an ID's Kind must be a spec") }
