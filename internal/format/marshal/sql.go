package marshal

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
)

// NotSet is the error for passing the zero ID to a database. Writing NULL instead would
// make "id > NULL" find no row, with no error.
func NotSet(format string) error {
	return fmt.Errorf("%s: %w: the ID is not set; for NULL pass a nil pointer, and for a lower bound use MinAt", format, invalid.Err)
}

// AvoidZero turns the bytes of the zero ID, which cannot be a query's bound, into those of
// the next ID.
func AvoidZero(raw []byte) {
	if bytes.Count(raw, []byte{0}) == len(raw) {
		raw[len(raw)-1] = 1
	}
}

// NotFound is the error for a stored value that holds an ID in a form that a query by that ID
// would not match.
func NotFound(format, stored, remedy string) error {
	return invalid.Text(format, stored, "a query by this type would not find that; "+remedy)
}

// The remedies for a column that a type does not write.
const (
	UseText   = "use idkit.Text for a column of the ID's String, and rewrite any other spelling or letter case"
	UseUUID   = "use idkit.UUID for a uuid column"
	UseBinary = "use idkit.Binary for a column of bytes, or idkit.GUID for SQL Server's uniqueidentifier"
	UseBare   = "use the ID's own type with no wrapper"
)

// Scan decodes a database value into dst, if it has the form that the ID's Value
// writes. NULL gives the zero ID.
func (t *Type[T]) Scan(dst *T, src any) error {
	switch v := src.(type) {
	case nil:
		return setZero(dst)
	case string:
		return t.scanText(dst, v)
	case []byte:
		err := t.scanText(dst, view(v))
		if err != nil && len(v) > 0 && (len(v) == t.RawSize || !IsPrintable(v)) {
			return NotFound(t.Name, view(v), UseBinary)
		}
		return err
	case [uuidSize]byte:
		// This is how pgx gives the value of a uuid column.
		return t.scanText(dst, view(encoding.AppendUUID(nil, &v)))
	case int64:
		// A BIGINT holds an ID with its top bit set as a negative number.
		return t.number(dst, uint64(v))
	case uint64:
		if v > math.MaxInt64 { // an unsigned column, in which Value's negative number matches nothing
			return NotFound(t.Name, strconv.FormatUint(v, 10), UseText)
		}
		return t.number(dst, v)
	}
	return invalid.Text(t.Name, fmt.Sprint(src), fmt.Sprintf("cannot scan a %T", src))
}

func (t *Type[T]) scanText(dst *T, text string) error {
	var id T
	err := t.columnText(&id, text)
	switch {
	case err == nil && t.IsColumnText(id, text):
		*dst = id
		return nil
	case t.RawSize == uuidSize && !strings.HasPrefix(t.Name, "uuid") && IsUUIDText(text):
		return NotFound(t.Name, text, UseUUID)
	case err == nil:
		return NotFound(t.Name, text, UseText)
	}
	return err
}

// IsPrintable reports whether b is all printable ASCII, as an ID's raw bytes seldom are.
func IsPrintable(b []byte) bool {
	return !bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' || r > '~' })
}

// IsUUIDText reports whether text is a UUID as a uuid column gives it: hyphenated and in
// lower case.
func IsUUIDText(text string) bool {
	var raw [uuidSize]byte
	return encoding.ParseUUID(&raw, text) == nil && SpellsUUID(raw, text)
}

// SpellsUUID reports whether text is raw, hyphenated and in lower case.
func SpellsUUID(raw [uuidSize]byte, text string) bool {
	return string(encoding.AppendUUID(make([]byte, 0, 36), &raw)) == text
}

// SpellsInteger reports whether text is the digits of the BIGINT that holds n.
func SpellsInteger(n uint64, text string) bool {
	return string(strconv.AppendInt(make([]byte, 0, 20), int64(n), 10)) == text
}

// CaseSensitiveColumn returns a column type for GORM in which letter case counts. Only
// MySQL and MariaDB, whose default collations ignore case, read the comment.
func CaseSensitiveColumn(length int) string {
	return "varchar(" + strconv.Itoa(length) + ") /*! COLLATE utf8mb4_bin */"
}

// BytesValue returns raw as the result of a Value method, and works around a hazard in GORM.
// When GORM is given a bare key, as in Delete(&Order{}, key), it takes a byte slice for a list
// of keys. MySQL then compares each byte with the column as a number, and a zero byte matches
// most rows. So in that one case BytesValue returns a list that holds raw as its only key.
// GORM has no hook for the case, and only the call stack shows it. Reading the stack costs
// about a microsecond.
func BytesValue(raw []byte) any {
	var callers [6]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for range callers {
		if frame, _ := frames.Next(); frame.Function == "gorm.io/gorm.(*Statement).BuildCondition" {
			return [][]byte{raw}
		}
	}
	return raw
}
