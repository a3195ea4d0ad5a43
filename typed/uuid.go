package typed

import (
	"bytes"
	"database/sql/driver"
	"strings"
	"time"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/uuidv7"
)

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -typed -output uuid_gen.go -type UUID[K] -decoder uuidDecoder(prefixOf[K]()) -target (*[16]byte)(id) -size id.textSize() -scans "the hyphenated UUID that Value writes"

const uuidDigits = 26

// A UUID is a TypeID with K's prefix in text, and a UUID in a database. It works with
// == and as a map key. A plain conversion turns any [16]byte type into one, such as
// a name-based UUID or the key of an existing row.
type UUID[K Kind] [16]byte

// NewUUID returns an ID with the UUID of [uuidv7.New].
func NewUUID[K Kind]() UUID[K] { return UUID[K](uuidv7.New()) }

// NewUUIDAt returns an ID with the UUID of [uuidv7.NewAt], for a backfill.
func NewUUIDAt[K Kind](t time.Time) (UUID[K], error) {
	id, err := uuidv7.NewAt(t)
	return UUID[K](id), err
}

// MinUUIDAt returns the lowest ID of t's millisecond, as a bound for a query. A time
// outside UUIDv7's range counts as its first or last millisecond.
func MinUUIDAt[K Kind](t time.Time) UUID[K] { return UUID[K](uuidv7.MinAt(t)) }

// MaxUUIDAt returns the highest ID of t's millisecond, clamped like [MinUUIDAt].
func MaxUUIDAt[K Kind](t time.Time) UUID[K] { return UUID[K](uuidv7.MaxAt(t)) }

// ParseUUID reads K's prefix, "_" and 26 digits of lower-case base32, which may hold
// a UUID of any version. Errors match [encoding.ErrInvalid].
func ParseUUID[K Kind](s string) (id UUID[K], err error) {
	err = parseUUID((*[16]byte)(&id), prefixOf[K](), s)
	return id, err
}

// parseUUID writes through a pointer because returning the array costs several nanoseconds.
func parseUUID(dst *[16]byte, prefix, s string) error {
	if !hasPrefix(s, prefix, uuidDigits) || encoding.ParseBase32Lower(dst, s[len(s)-uuidDigits:]) != nil {
		return textError(s, prefix, uuidDigits, '7')
	}
	return nil
}

// MustParseUUID is [ParseUUID] for constants: it panics on an error.
func MustParseUUID[K Kind](s string) UUID[K] { return marshal.Must(ParseUUID[K](s)) }

// UUIDFromBytes returns the ID with the given 16 bytes.
func UUIDFromBytes[K Kind](b []byte) (UUID[K], error) { return uuidFromBytes(b) }

func uuidFromBytes(b []byte) ([16]byte, error) {
	id, err := uuid.FromBytes(b)
	return id, invalid.Rename(name, err)
}

// Prefix returns K's prefix.
func (UUID[K]) Prefix() string { return prefixOf[K]() }

// UUID returns the ID without its kind.
func (id UUID[K]) UUID() uuid.ID { return uuid.ID(id) }

// Time returns the UUID's time in UTC, or false if its version holds none.
func (id UUID[K]) Time() (time.Time, bool) { return id.UUID().Time() }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id UUID[K]) Compare(other UUID[K]) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether all bits are zero.
func (id UUID[K]) IsZero() bool { return id == UUID[K]{} }

// Bytes returns the UUID's 16 bytes.
func (id UUID[K]) Bytes() []byte { return id[:] }

// AppendBinary appends the UUID's 16 bytes to b. It never fails.
func (id UUID[K]) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// String returns K's prefix, "_" and 26 digits of lower-case base32.
func (id UUID[K]) String() string {
	prefix := prefixOf[K]()
	text := append(append(make([]byte, 0, len(prefix)+1+uuidDigits), prefix...), '_')
	return marshal.String(encoding.AppendBase32Lower(text, (*[16]byte)(&id)))
}

// AppendText appends the text of [UUID.String] to b. It never fails.
func (id UUID[K]) AppendText(b []byte) ([]byte, error) {
	return encoding.AppendBase32Lower(append(append(b, prefixOf[K]()...), '_'), (*[16]byte)(&id)), nil
}

func (UUID[K]) textSize() int { return len(prefixOf[K]()) + 1 + uuidDigits }

// Value writes the hyphenated UUID, which suits a uuid or char(36) column. For the
// zero ID it fails with an error that matches [encoding.ErrInvalid].
func (id UUID[K]) Value() (driver.Value, error) {
	if id.IsZero() {
		return nil, notSet(prefixOf[K](), "UUID")
	}
	return id.UUID().String(), nil
}

// GormDataType makes GORM create a uuid column.
func (UUID[K]) GormDataType() string { return "uuid" }

// MarshalBSONValue writes a BSON UUID (binary subtype 4), for the MongoDB driver.
// It fails for the zero ID.
func (id UUID[K]) MarshalBSONValue() (byte, []byte, error) {
	if id.IsZero() {
		return 0, nil, notSet(prefixOf[K](), "UUID")
	}
	return marshal.BSONNative(id[:])
}

// uuidDecoder is not generic, so that the compiler inlines it and nothing is allocated.
func uuidDecoder(prefix string) *marshal.Type[[16]byte] {
	return &marshal.Type[[16]byte]{
		Name: name, Prefixed: true, FromBytes: uuidFromBytes, RawSize: 16, IsColumnText: marshal.SpellsUUID,
		Parse: func(s string) (id [16]byte, err error) {
			err = parseUUID(&id, prefix, s)
			return id, err
		},
		ParseColumn: func(s string) ([16]byte, error) { return parseUUIDColumn(prefix, s) },
	}
}

func parseUUIDColumn(prefix, s string) (id [16]byte, err error) {
	if strings.Contains(s, "_") {
		err = parseUUID(&id, prefix, s)
		return id, err
	}
	id, err = uuid.Parse(s)
	return id, invalid.Rename(name, err)
}
