package idkit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

// An ID is an ID of any format. It works as a map key and with ==, which also
// compares the format and its layout; [ID.Compare] does not.
//
// Text and columns do not record the format, so some values do not read back as they
// were unless a spec is given, through [Pinned]:
//
//   - An xid, a push ID, a SCRU128 ID, a NanoID or a TypeID with no prefix is refused,
//     when it is read or already when it is written.
//   - A Snowflake comes back as a number with no layout, and so with no time. So does a
//     TSID from a database. From text, a TSID has the default layout.
//   - Raw bytes are refused, but for the 8 of a number.
//
// To get the format's own type, pass [ID.Bytes] to its package's FromBytes; for a TypeID,
// whose bytes lack the prefix, pass [ID.String] to Parse. [Spec.FromBytes] goes the
// other way.
//
// The zero ID means "not set". It is the number 0, of unknown layout.
//
// The fields are exported only so that an encoder which knows nothing of idkit keeps
// the ID. Use the methods.
type ID struct {
	// GORM takes a slice of structs for a list of models, and would match the wrong rows.
	// The unknown serializer makes it give that up, and use the slice as a list of keys.
	// sql.Null[ID] inherits the first such tag, so that one is empty.

	Hi   uint64 `gorm:"serializer:"` // Hi, Mid and Lo are the bytes, big-endian, and then zeros
	Mid  uint64 `gorm:"serializer:idkit-key"`
	Lo   uint64
	Kind string // the format and layout as a spec, or "" for a number of unknown layout
}

// inlineSize is how many bytes an ID holds in its words.
const inlineSize = 24

func (id ID) inline() (b [inlineSize]byte) {
	binary.BigEndian.PutUint64(b[0:], id.Hi)
	binary.BigEndian.PutUint64(b[8:], id.Mid)
	binary.BigEndian.PutUint64(b[16:], id.Lo)
	return b
}

type byteArray interface {
	~[12]byte | ~[15]byte | ~[16]byte | ~[20]byte | ~[inlineSize]byte
}

func toArray[T byteArray](id ID) T {
	b := id.inline()
	return T(b[:])
}

// words reads an array of 9 to 24 bytes.
func words(b []byte) (hi, mid, lo uint64) {
	n := min(len(b), 16)
	if len(b) > 16 {
		lo = binary.BigEndian.Uint64(b[len(b)-8:]) << (8 * (inlineSize - len(b)))
	}
	return binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[n-8:]) << (8 * (16 - n)), lo
}

// bytesOf is array[:], which a type parameter of several lengths does not allow.
func bytesOf[T byteArray](array *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(array)), len(*array))
}

func fromArray[T byteArray](array T, err error) (id ID, _ error) {
	id.Hi, id.Mid, id.Lo = words(bytesOf(&array))
	return id, err
}

func fromNumber[T ~uint64](n T, err error) (ID, error) { return ID{Hi: uint64(n)}, err }

// recentKinds saves parsing an ID's Kind again. A kind has two places, chosen by its
// hash, so the memory stays bounded however many TypeID prefixes a program meets.
var (
	recentKinds [512][2]atomic.Pointer[Spec]
	kindSeed    = maphash.MakeSeed()
)

func (id ID) codec() codec { return codecOf(id.Kind) }

func codecOf(kind string) codec {
	if kind == "" {
		return numberCodec{}
	}
	places := &recentKinds[maphash.String(kindSeed, kind)%uint64(len(recentKinds))]
	for i := range places {
		if spec := places[i].Load(); spec != nil && spec.kind == kind {
			return spec.format
		}
	}
	if short, text, isLong := strings.Cut(kind, " "); isLong && !strings.Contains(text, " ") {
		if c, ok := codecOf(short).(nanoIDCodec); ok {
			return longCodec{c, text}
		}
	}
	spec, err := ParseSpec(strings.Clone(kind))
	if err != nil || spec.kind != kind {
		return unknownCodec{}
	}
	places[1].Store(places[0].Swap(&spec))
	return spec.format
}

// An unknownCodec stands for a Kind that is no spec, as a decoder may have read from
// damaged data. Such an ID cannot be written.
type unknownCodec struct{ numberCodec }

func (unknownCodec) name() string                       { return "unknown" }
func (unknownCodec) size() int                          { return inlineSize }
func (unknownCodec) appendText(dst []byte, _ ID) []byte { return append(dst, "(unknown format)"...) }

func (id ID) kindError() error { return invalid.Text("idkit", id.Kind, "an ID's Kind must be a spec") }

// Spec returns the ID's format and layout, with no generator settings. For a
// number of unknown layout it is the zero Spec.
func (id ID) Spec() Spec {
	switch c := id.codec().(type) {
	case numberCodec:
		return Spec{}
	case longCodec:
		return specOf(c.nanoIDCodec)
	default:
		return Spec{kind: id.Kind, format: c}
	}
}

// String returns the format's usual text. Write text that is to be read back
// without a spec with [ID.MarshalText].
func (id ID) String() string {
	c := id.codec()
	return marshal.String(c.appendText(make([]byte, 0, c.textLength()), id))
}

// Bytes returns the ID's big-endian bytes. Those of a TypeID are its UUID's, and
// those of a NanoID are its text.
func (id ID) Bytes() []byte { return id.appendBytes(nil) }

func (id ID) appendBytes(b []byte) []byte {
	c := id.codec()
	switch c.(type) {
	case nanoIDCodec, longCodec:
		return append(b, id.String()...) // appendText would move every caller's b to the heap
	}
	inline := id.inline()
	return append(b, inline[:c.size()]...)
}

// Uint64 returns the value of a 64-bit ID, and false for any other.
func (id ID) Uint64() (uint64, bool) {
	if !isNumber(id.codec()) {
		return 0, false
	}
	return id.Hi, true
}

// Time returns the start of the ID's tick, in UTC. It returns false where the
// format holds no time or the layout is unknown.
func (id ID) Time() (time.Time, bool) { return id.codec().time(id) }

// Compare returns -1, 0 or +1 as id's bytes sort before, with or after other's.
// TypeIDs sort by prefix first. IDs of different formats have an order, but it
// says nothing about their times.
func (id ID) Compare(other ID) int {
	if id.Kind == other.Kind {
		return cmp.Or(cmp.Compare(id.Hi, other.Hi), cmp.Compare(id.Mid, other.Mid), cmp.Compare(id.Lo, other.Lo))
	}
	var a, b [inlineSize]byte
	return cmp.Or(
		strings.Compare(prefixOf(id.codec()), prefixOf(other.codec())),
		bytes.Compare(id.appendBytes(a[:0]), other.appendBytes(b[:0])),
	)
}

// Equal reports whether [ID.Compare] returns 0, for go-cmp. Unlike ==, it holds for
// an ID that has come back from a database without its layout.
func (id ID) Equal(other ID) bool { return id.Compare(other) == 0 }

// IsZero reports whether all bits are zero, whatever the format.
func (id ID) IsZero() bool {
	if strings.HasPrefix(id.Kind, "nanoid") { // which holds text
		c, ok := id.Spec().codec().(nanoIDCodec)
		return ok && id.String() == c.zeroText()
	}
	return id.Hi|id.Mid|id.Lo == 0
}

// AppendStrings appends the text of [ID.String] for each ID to dst, and sep after
// each. For UUIDs and ULIDs it is several times as fast as a loop.
func AppendStrings(dst []byte, ids []ID, sep string) []byte {
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && n < batchSize && ids[n].Kind == ids[0].Kind {
			n++
		}
		dst, ids = appendRun(dst, ids[:n], sep), ids[n:]
	}
	return dst
}

// appendRun appends at most batchSize IDs of one kind, and sep after each.
func appendRun(dst []byte, ids []ID, sep string) []byte {
	c := ids[0].codec()
	switch c.name() {
	case "uuid", "uuidv4", "uuidv7":
		var batch [batchSize][16]byte
		return encoding.AppendUUIDs(dst, gather(&batch, ids), sep)
	case "ulid":
		var batch [batchSize][16]byte
		return encoding.AppendBase32s(dst, gather(&batch, ids), sep)
	}
	dst = slices.Grow(dst, len(ids)*(c.textLength()+len(sep)))
	if c, ok := c.(snowflakeCodec); ok && c.prefix == "" {
		for i := range ids {
			dst = append(encoding.AppendDecimal(dst, ids[i].Hi), sep...)
		}
		return dst
	}
	for _, id := range ids {
		dst = append(c.appendText(dst, id), sep...)
	}
	return dst
}

func gather(batch *[batchSize][16]byte, ids []ID) [][16]byte {
	for i := range ids {
		binary.BigEndian.PutUint64(batch[i][:8], ids[i].Hi)
		binary.BigEndian.PutUint64(batch[i][8:], ids[i].Mid)
	}
	return batch[:len(ids)]
}
