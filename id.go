package idkit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/idkit/idkit/encoding"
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
//   - Raw bytes are refused, except the 8 bytes of a number.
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
	// The tags are for GORM, which takes a slice of structs for a list of models, and would
	// match the wrong rows. A serializer that GORM does not know makes it give that up, and use
	// the slice as a list of keys. sql.Null[ID] inherits the first serializer tag, so the first
	// is empty.

	Hi uint64 `gorm:"serializer:"` // Hi and Lo are up to 16 bytes, big-endian, and then zeros
	Lo uint64 `gorm:"serializer:idkit-key"`

	// Kind is the format and layout as a spec, or "" for a number of unknown layout. What does
	// not fit Hi and Lo follows a space: a KSUID's first four bytes in hex, or a NanoID's text.
	// That is not a field of its own because Go keeps a struct in registers only up to four
	// words, and Parse would take three times as long.
	Kind string
}

const (
	inlineSize = 16 // how many bytes Hi and Lo hold
	ksuidSize  = 20
	ksuidHead  = ksuidSize - inlineSize
)

func (id ID) inline() (b [inlineSize]byte) {
	binary.BigEndian.PutUint64(b[0:], id.Hi)
	binary.BigEndian.PutUint64(b[8:], id.Lo)
	return b
}

// cutKind splits the ID's Kind into the spec and what follows the space, if anything does.
func (id ID) cutKind() (spec, rest string) {
	if at := strings.IndexByte(id.Kind, ' '); at >= 0 {
		return id.Kind[:at], id.Kind[at+1:]
	}
	return id.Kind, ""
}

func (id ID) hasSpec(kind string) bool {
	return id.Kind == kind || len(id.Kind) > len(kind) && id.Kind[len(kind)] == ' ' && id.Kind[:len(kind)] == kind
}

type byteArray interface {
	~[12]byte | ~[15]byte | ~[16]byte | ~[ksuidSize]byte
}

func toArray[T byteArray](id ID) (array T) {
	inline := id.inline()
	if len(array) <= inlineSize {
		return T(inline[:])
	}
	_, head := id.cutKind()
	if len(head) == 2*ksuidHead {
		binary.BigEndian.PutUint32(bytesOf(&array), uint32(hexDigits.Quad(head, 4)<<16|hexDigits.Quad(head[4:], 4)))
	}
	copy(bytesOf(&array)[ksuidHead:], inline[:])
	return array
}

// words reads an array of 9 to 16 bytes, or the last 16 of a longer one.
func words(b []byte) (hi, lo uint64) {
	n := min(len(b), inlineSize)
	return binary.BigEndian.Uint64(b[len(b)-n:]), binary.BigEndian.Uint64(b[len(b)-8:]) << (8 * (inlineSize - n))
}

// bytesOf is array[:], which a type parameter of several lengths does not allow.
func bytesOf[T byteArray](array *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(array)), len(*array))
}

func fromArray[T byteArray](array T, err error) (id ID, _ error) {
	id.Hi, id.Lo = words(bytesOf(&array))
	if len(array) == ksuidSize && err == nil {
		id.Kind = ksuidKind([ksuidHead]byte(bytesOf(&array)))
	}
	return id, err
}

type ksuidSecond struct {
	head [ksuidHead]byte
	kind string
}

// lastKSUIDSecond lets the KSUIDs of one second share the string in their Kind, so that a
// generator need not allocate one for each ID.
var lastKSUIDSecond atomic.Pointer[ksuidSecond]

func ksuidKind(head [ksuidHead]byte) string {
	last := lastKSUIDSecond.Load()
	if last == nil || last.head != head {
		last = &ksuidSecond{head, string(hex.AppendEncode([]byte("ksuid "), head[:]))}
		lastKSUIDSecond.Store(last)
	}
	return last.kind
}

func fromNumber[T ~uint64](n T, err error) (ID, error) { return ID{Hi: uint64(n)}, err }

// Spec returns the ID's format and layout, with no generator settings. For a
// number of unknown layout it is the zero Spec.
func (id ID) Spec() Spec {
	if id.Kind == "" {
		return Spec{}
	}
	spec, _ := id.cutKind()
	return Spec{kind: spec, format: id.codec()}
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
	if _, isText := c.(nanoIDCodec); isText {
		_, text := id.cutKind()
		return append(b, text...)
	}
	if c.size() == ksuidSize {
		raw := toArray[[ksuidSize]byte](id)
		return append(b, raw[:]...)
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
		return cmp.Or(cmp.Compare(id.Hi, other.Hi), cmp.Compare(id.Lo, other.Lo))
	}
	if spec, _ := id.cutKind(); other.hasSpec(spec) {
		return strings.Compare(id.Kind, other.Kind)
	}
	var a, b [ksuidSize]byte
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
	if id.Hi|id.Lo != 0 {
		return false
	}
	_, rest := id.cutKind()
	if c, ok := id.codec().(nanoIDCodec); ok {
		lowest, _ := utf8.DecodeRuneInString(c.alphabet)
		return strings.TrimLeft(rest, string(lowest)) == ""
	}
	return strings.TrimLeft(rest, "0") == ""
}

// AppendStrings appends the text of [ID.String] for each ID to dst, and sep after
// each. For UUIDs and ULIDs it is several times as fast as a loop.
func AppendStrings(dst []byte, ids []ID, sep string) []byte {
	for len(ids) > 0 {
		spec, _ := ids[0].cutKind()
		n := 1
		for n < len(ids) && n < batchSize && ids[n].hasSpec(spec) {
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
		binary.BigEndian.PutUint64(batch[i][8:], ids[i].Lo)
	}
	return batch[:len(ids)]
}
