package idkit

import (
	"cmp"
	"database/sql"
	stdencoding "encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/format/marshal"
)

// The wrappers reach the methods that Storable does not list through these functions.

func scan[T Storable](id *T, src any) error {
	if scanner, ok := any(id).(sql.Scanner); ok {
		return scanner.Scan(src)
	}
	return fmt.Errorf("idkit: %T has no Scan method", id)
}

func unmarshalText[T Storable](id *T, text []byte) error {
	if unmarshaler, ok := any(id).(stdencoding.TextUnmarshaler); ok {
		return unmarshaler.UnmarshalText(text)
	}
	return fmt.Errorf("idkit: %T has no UnmarshalText method", id)
}

func unmarshalBinary[T Storable](id *T, data []byte) error {
	if unmarshaler, ok := any(id).(stdencoding.BinaryUnmarshaler); ok {
		return unmarshaler.UnmarshalBinary(data)
	}
	return fmt.Errorf("idkit: %T has no UnmarshalBinary method", id)
}

func stringOf[T Storable](id T) string {
	if stringer, ok := any(id).(fmt.Stringer); ok {
		return stringer.String()
	}
	text, _ := id.AppendText(nil)
	return string(text)
}

func isZero[T Storable](id T) bool {
	if zeroer, ok := any(id).(interface{ IsZero() bool }); ok {
		return zeroer.IsZero()
	}
	return reflect.ValueOf(&id).Elem().IsZero()
}

func equal[T Storable](id, other T) bool {
	if equaler, ok := any(id).(interface{ Equal(T) bool }); ok {
		return equaler.Equal(other)
	}
	return reflect.DeepEqual(id, other)
}

// marshalBSON writes an ID with no BSON method as the driver would: an integer or a string
// as it is, and an array as its bytes. A query finds stored data only in the same form, so
// this refuses a struct that the driver would write as a document of its fields.
func marshalBSON[T Storable](id T) (byte, []byte, error) {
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

func unmarshalBSON[T Storable](id *T, kind byte, data []byte) error {
	kind, data = marshal.BSONUnwrap(kind, data)
	if unmarshaler, ok := any(id).(interface{ UnmarshalBSONValue(byte, []byte) error }); ok {
		return unmarshaler.UnmarshalBSONValue(kind, data)
	}
	// The decoder chooses the method to call. Its result says whether it called one.
	decoder := marshal.Type[bool]{
		Name: "idkit", RawSize: uuidSize,
		Parse:     func(text string) (bool, error) { return true, unmarshalText(id, []byte(text)) },
		FromBytes: func(raw []byte) (bool, error) { return true, unmarshalBinary(id, raw) },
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
