package typed

import (
	"cmp"
	"database/sql/driver"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -typed -output int64_gen.go -type Int64[K] -decoder int64Decoder(prefixOf[K]()) -target (*[8]byte)(id) -size id.textSize() -scans "an integer or its digits"

const int64Digits = marshal.Prefixed64Digits

// An Int64 is K's prefix and 13 digits of base32 in text, and an integer in a
// database. It holds the integer's big-endian bytes, and works with == and as a map key.
type Int64[K Kind] [8]byte

// Int64From returns the ID with the value of a Snowflake, a TSID or a counter.
func Int64From[K Kind, N ~int64 | ~uint64](n N) Int64[K] { return bigEndian(uint64(n)) }

func bigEndian(n uint64) (id [8]byte) {
	binary.BigEndian.PutUint64(id[:], n)
	return id
}

// A Layout gives 64-bit IDs their times. snowflake.Layout and tsid.Layout are Layouts.
type Layout[N ~uint64] interface {
	Time(id N) time.Time
	MinAt(t time.Time) N
	MaxAt(t time.Time) N
}

// Int64Time returns the time of an ID that was made with the layout, in UTC.
func Int64Time[K Kind, N ~uint64](layout Layout[N], id Int64[K]) time.Time {
	return layout.Time(N(id.bits()))
}

// MinInt64At returns the lowest ID of t's tick, as a bound for a query. A time outside
// the layout's range counts as its first or last tick. The result is at least 1,
// because the zero ID cannot be written.
func MinInt64At[K Kind, N ~uint64](layout Layout[N], t time.Time) Int64[K] {
	return Int64From[K](layout.MinAt(t))
}

// MaxInt64At returns the highest ID of t's tick, clamped like [MinInt64At].
func MaxInt64At[K Kind, N ~uint64](layout Layout[N], t time.Time) Int64[K] {
	return Int64From[K](layout.MaxAt(t))
}

// ParseInt64 reads K's prefix, "_" and 13 digits of lower-case base32. Errors match
// [encoding.ErrInvalid].
func ParseInt64[K Kind](s string) (Int64[K], error) { return parseInt64(prefixOf[K](), s) }

func parseInt64(prefix, s string) (id [8]byte, err error) {
	if got, n, ok := marshal.CutPrefixed64(s); ok && got == prefix {
		return bigEndian(n), nil
	}
	return id, textError(s, prefix, int64Digits, 'f')
}

// MustParseInt64 is [ParseInt64] for constants: it panics on an error.
func MustParseInt64[K Kind](s string) Int64[K] { return marshal.Must(ParseInt64[K](s)) }

// Int64FromBytes returns the ID with the given 8 big-endian bytes.
func Int64FromBytes[K Kind](b []byte) (Int64[K], error) { return int64FromBytes(b) }

func int64FromBytes(b []byte) ([8]byte, error) {
	n, err := marshal.Uint64[uint64](name, b)
	return bigEndian(n), err
}

func (id Int64[K]) bits() uint64 { return binary.BigEndian.Uint64(id[:]) }

// Prefix returns K's prefix.
func (Int64[K]) Prefix() string { return prefixOf[K]() }

// Int64 returns the integer that a database holds. It is negative if the ID's top bit
// is set, which no generator does.
func (id Int64[K]) Int64() int64 { return int64(id.bits()) }

// Compare returns -1, 0 or +1 as id sorts before, with or after other.
func (id Int64[K]) Compare(other Int64[K]) int { return cmp.Compare(id.bits(), other.bits()) }

// IsZero reports whether all bits are zero.
func (id Int64[K]) IsZero() bool { return id == Int64[K]{} }

// Bytes returns the ID's 8 big-endian bytes.
func (id Int64[K]) Bytes() []byte { return id[:] }

// AppendBinary appends the ID's 8 big-endian bytes to b. It never fails.
func (id Int64[K]) AppendBinary(b []byte) ([]byte, error) { return append(b, id[:]...), nil }

// String returns K's prefix, "_" and 13 digits of lower-case base32.
func (id Int64[K]) String() string {
	prefix := prefixOf[K]()
	return marshal.String(marshal.AppendPrefixed64(make([]byte, 0, len(prefix)+1+int64Digits), prefix, id.bits()))
}

// AppendText appends the text of [Int64.String] to b. It never fails.
func (id Int64[K]) AppendText(b []byte) ([]byte, error) {
	return marshal.AppendPrefixed64(b, prefixOf[K](), id.bits()), nil
}

func (Int64[K]) textSize() int { return len(prefixOf[K]()) + 1 + int64Digits }

// Value writes the integer of [Int64.Int64]. For the zero ID it fails with an error
// that matches [encoding.ErrInvalid].
func (id Int64[K]) Value() (driver.Value, error) {
	if id.IsZero() {
		return nil, notSet(prefixOf[K](), "Int64")
	}
	return id.Int64(), nil
}

// GormDataType makes GORM create a bigint column that it does not increment by itself.
func (Int64[K]) GormDataType() string { return "bigint" }

// MarshalBSONValue writes a 64-bit integer, for the MongoDB driver.
// It fails for the zero ID.
func (id Int64[K]) MarshalBSONValue() (byte, []byte, error) {
	if id.IsZero() {
		return 0, nil, notSet(prefixOf[K](), "Int64")
	}
	return marshal.BSONNumber(id.bits())
}

// int64Decoder is not generic, so that the compiler inlines it and nothing is allocated.
func int64Decoder(prefix string) *marshal.Type[[8]byte] {
	return &marshal.Type[[8]byte]{
		Name: name, Prefixed: true, FromBytes: int64FromBytes, FromNumber: bigEndian, IsColumnText: spellsInt64,
		Parse:       func(s string) ([8]byte, error) { return parseInt64(prefix, s) },
		ParseColumn: func(s string) ([8]byte, error) { return parseInt64Column(prefix, s) },
	}
}

func parseInt64Column(prefix, s string) ([8]byte, error) {
	if strings.Contains(s, "_") {
		return parseInt64(prefix, s)
	}
	n, err := strconv.ParseInt(s, 10, 64)
	// Refuse 13 digits that start with 0. They are base32: a TSID, or an ID that has lost its
	// prefix.
	if err != nil || len(s) == int64Digits && s[0] == '0' {
		return [8]byte{}, invalid.Text(name, s, "want a 64-bit integer, or text with the prefix "+strconv.Quote(prefix))
	}
	return bigEndian(uint64(n)), nil
}

func spellsInt64(id [8]byte, text string) bool {
	return marshal.SpellsInteger(binary.BigEndian.Uint64(id[:]), text)
}
