// Package wrapped reaches the methods of the ID inside one of the root package's
// wrappers. That may be a program's own type, so most methods are optional.
package wrapped

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	stdencoding "encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/format/marshal"
)

// An ID has the methods that every wrapped type must have.
type ID interface {
	driver.Valuer
	stdencoding.BinaryAppender
	stdencoding.TextAppender
}

// CheckSet returns the error with which a zero ID refuses to be stored, if it does.
func CheckSet[T ID](id T) (err error) {
	if IsZero(id) {
		_, err = id.Value()
	}
	return err
}

// GormDataType returns the column that GORM gives the bare ID.
func GormDataType[T ID](id T) string {
	if typer, ok := any(id).(interface{ GormDataType() string }); ok {
		return typer.GormDataType()
	}
	switch value, _ := id.Value(); value.(type) {
	case int64:
		return "bigint"
	case []byte:
		return "bytes"
	}
	return "string"
}

// Scan calls the ID's own Scan.
func Scan[T ID](id *T, src any) error {
	if scanner, ok := any(id).(sql.Scanner); ok {
		return scanner.Scan(src)
	}
	return fmt.Errorf("idkit: %T has no Scan method", id)
}

// UnmarshalText calls the ID's own UnmarshalText.
func UnmarshalText[T ID](id *T, text []byte) error {
	if unmarshaler, ok := any(id).(stdencoding.TextUnmarshaler); ok {
		return unmarshaler.UnmarshalText(text)
	}
	return fmt.Errorf("idkit: %T has no UnmarshalText method", id)
}

// UnmarshalBinary calls the ID's own UnmarshalBinary.
func UnmarshalBinary[T ID](id *T, data []byte) error {
	if unmarshaler, ok := any(id).(stdencoding.BinaryUnmarshaler); ok {
		return unmarshaler.UnmarshalBinary(data)
	}
	return fmt.Errorf("idkit: %T has no UnmarshalBinary method", id)
}

// String returns the ID's text.
func String[T ID](id T) string {
	if stringer, ok := any(id).(fmt.Stringer); ok {
		return stringer.String()
	}
	text, _ := id.AppendText(nil)
	return string(text)
}

// IsZero reports whether the ID is not set.
func IsZero[T ID](id T) bool {
	if zeroer, ok := any(id).(interface{ IsZero() bool }); ok {
		return zeroer.IsZero()
	}
	return reflect.ValueOf(&id).Elem().IsZero()
}

// Equal reports whether two IDs are the same.
func Equal[T ID](id, other T) bool {
	if equaler, ok := any(id).(interface{ Equal(T) bool }); ok {
		return equaler.Equal(other)
	}
	return reflect.DeepEqual(id, other)
}

// MarshalBSON writes an ID with no BSON method as the driver would: an integer or a string
// as it is, and an array as its bytes. A query finds stored data only in the same form, so
// this refuses a struct that the driver would write as a document of its fields.
func MarshalBSON[T ID](id T) (byte, []byte, error) {
	if marshaler, ok := any(id).(interface{ MarshalBSONValue() (byte, []byte, error) }); ok {
		return marshaler.MarshalBSONValue()
	}
	switch v := reflect.ValueOf(id); {
	case v.CanInt():
		return marshal.BSONNumber(uint64(v.Int()))
	case v.CanUint():
		return marshal.BSONNumber(v.Uint())
	case v.Kind() == reflect.String:
		return marshal.BSONText([]byte(v.String()), nil)
	case v.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(v.Type()), reflect.StructField.IsExported):
		return 0, nil, fmt.Errorf("idkit: %T has no MarshalBSONValue method; for MongoDB, use struct{ ID %[1]T } in place of the wrapper", id)
	}
	raw, err := id.AppendBinary(nil)
	if err != nil {
		return 0, nil, err
	}
	return marshal.BSONBytes(raw)
}

// UnmarshalBSON undoes [MarshalBSON].
func UnmarshalBSON[T ID](id *T, kind byte, data []byte) error {
	if unmarshaler, ok := any(id).(interface{ UnmarshalBSONValue(byte, []byte) error }); ok {
		return unmarshaler.UnmarshalBSONValue(kind, data)
	}
	return DecodeBSON(id, kind, data)
}

// DecodeBSON reads a value without the ID's own method for that.
func DecodeBSON[T ID](id *T, kind byte, data []byte) error {
	// The decoder only chooses which of id's methods to call. The value that it decodes is true
	// if it called one.
	decoder := marshal.Type[bool]{
		Name: "idkit", RawSize: 16,
		Parse:     func(text string) (bool, error) { return true, UnmarshalText(id, []byte(text)) },
		FromBytes: func(raw []byte) (bool, error) { return true, UnmarshalBinary(id, raw) },
	}
	var rangeErr error
	switch v := reflect.ValueOf(id).Elem(); {
	case v.CanInt(), v.CanUint():
		decoder.FromNumber = func(n uint64) bool { rangeErr = setInteger(v, n); return true }
	case v.Kind() == reflect.String:
		decoder.Parse = func(text string) (bool, error) { v.SetString(strings.Clone(text)); return true, nil }
	}
	var called bool
	err := decoder.BSON(&called, kind, data)
	if err == nil && !called { // null
		*id = *new(T)
	}
	return cmp.Or(err, rangeErr)
}

// setInteger gives v the value of a BSON integer whose bits are n.
func setInteger(v reflect.Value, n uint64) error {
	switch {
	case v.CanInt() && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	case v.CanUint() && !v.OverflowUint(n):
		v.SetUint(n)
	default:
		return fmt.Errorf("idkit: %d does not fit a %v", int64(n), v.Type())
	}
	return nil
}
