//go:build integration && unix

package frameworks

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
	"github.com/idkit/idkit/sqlid"
)

// An id is a value of any ID type.
type id interface {
	fmt.Stringer
	IsZero() bool
}

// A subject is an ID type with two of its values.
type subject struct {
	name    string // of its field's column in idtypes.All
	group   string // its column in the matrix
	spec    string
	storage sqlid.Storage
	a, b    id
}

const (
	bytesGroup   = "Byte arrays"
	numbersGroup = "Integers"
	wrapperGroup = "Wrappers"
)

var (
	// Each first value is hard on some framework: it has a zero byte, is above 2^53,
	// starts with a dash, or looks like a number.
	uuids   = [2]string{"017f22e2-79b0-7c73-9800-dc0c0c07398f", "0190a6f2-1b2c-7d3e-8f40-5a6b7c8d9e0f"}
	ulids   = [2]string{"01FWHE4YDG00000000000000E5", "01HZX44Q9G7M2K8T5V3B6N0RCD"}
	numbers = [2]string{"1541815603606036481", "1541815603606036482"}
	tsids   = [2]string{"1000079900181", "0AWE5HZP3SKTK"}
	teams   = [2]string{"team_01fwhe4ydgfk1shh6w1g60eecf", "team_01hzx44q9g7m2k8t5v3b6n0rcd"}
	xids    = [2]string{"00000000000000000010", "9m4e2mr0ui3e8a215n4g"}

	subjects = []subject{
		newSubject("typed_uuid", "`typed.UUID`", "uuidv7", 0, [2]string{"user_01fwhe4ydgfk1shh6w1g60eecf", "user_01hzx44q9g7m2k8t5v3b6n0rcd"}),
		newSubject("typed_int64", "`typed.Int64`", "tsid", 0, [2]string{"order_07w8ywhp00kzy", "order_07w8ywhp00kzz"}),
		newSubject("uuidv7", bytesGroup, "uuidv7", 0, uuids),
		newSubject("uuidv4", bytesGroup, "uuidv4", 0, [2]string{"00000000-0000-4000-8000-000000000001", "919108f7-52d1-4320-9bac-f847db4148a8"}),
		newSubject("uuid", bytesGroup, "uuid", 0, [2]string{"c232ab00-9414-11ec-b3c8-9f6bdeced846", "2ed6657d-e927-568b-95e1-2665a8aea6a2"}),
		newSubject("ulid", bytesGroup, "ulid", 0, ulids),
		newSubject("ksuid", bytesGroup, "ksuid", 0, [2]string{"000000000000000000000000123", "0ujtsYcgvSTl8PAuAdqWYSMnLOv"}),
		newSubject("xid", bytesGroup, "xid", 0, xids),
		newSubject("objectid", bytesGroup, "objectid", 0, [2]string{"650000000000000000001e10", "507f1f77bcf86cd799439011"}),
		newSubject("pushid", bytesGroup, "pushid", 0, [2]string{"-Clenuk-QCMYZglsnWXF", "-Clenuk04QBs5dePLHec"}),
		newSubject("scru128", bytesGroup, "scru128", 0, [2]string{"01u280rnu756i01d8c2b66hjt", "036z951mhjikzik2gsl81gr7l"}),
		newSubject("nanoid", bytesGroup, "nanoid", 0, [2]string{"-1StGXR8_Z5jdHi6B-myT", "Zy11ZfgKYHBsDNFOsEYlY"}),
		newSubject("typeid", bytesGroup, "typeid", 0, teams),
		newSubject("typeid_typed", bytesGroup, "typeid", 0, teams),
		newSubject("snowflake", numbersGroup, "snowflake", 0, numbers),
		newSubject("tsid", numbersGroup, "tsid", 0, tsids),
		newSubject("any_ulid", "`idkit.ID`", "ulid", 0, ulids),
		newSubject("any_number", "`idkit.ID`", "snowflake", 0, numbers),
		newSubject("pinned", "`Pinned`", "xid", 0, xids),
		newSubject("as_text", wrapperGroup, "tsid", sqlid.Text, tsids),
		newSubject("as_binary", wrapperGroup, "ulid", sqlid.Bytes, ulids),
		newSubject("as_uuid", wrapperGroup, "uuid", 0, teams),
		newSubject("as_guid", wrapperGroup, "uuidv7", 0, uuids),
		newSubject("as_native", wrapperGroup, "uuidv7", 0, uuids),
	}
)

func newSubject(name, group, spec string, storage sqlid.Storage, texts [2]string) subject {
	s := subject{name: name, group: group, spec: spec, storage: storage}
	parse := func(text string) id {
		field := s.fieldOf(new(idtypes.All))
		s.prepare(field)
		if err := field.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
			panic(err)
		}
		return field.Interface().(id)
	}
	s.a, s.b = parse(texts[0]), parse(texts[1])
	return s
}

func subjectNamed(name string) subject {
	for _, s := range subjects {
		if s.name == name {
			return s
		}
	}
	panic("no subject is named " + name)
}

func (s subject) typ() reflect.Type { return reflect.TypeOf(s.a) }

// fieldOf returns the subject's field in a struct that a generator has made of the columns.
func (s subject) fieldOf(pointer any) reflect.Value {
	return reflect.ValueOf(pointer).Elem().FieldByNameFunc(func(name string) bool {
		return strings.EqualFold(name, strings.ReplaceAll(s.name, "_", ""))
	})
}

// prepare gives a Pinned its spec, as a user must before decoding into one.
func (s subject) prepare(destination reflect.Value) {
	if pinned, ok := destination.Addr().Interface().(*idkit.Pinned); ok {
		pinned.Spec = idkit.MustParseSpec(s.spec)
	}
}

// blank returns a pointer to an ID to decode into.
func (s subject) blank() any {
	pointer := reflect.New(s.typ())
	s.prepare(pointer.Elem())
	return pointer.Interface()
}

// both returns a and b in a slice of their type.
func (s subject) both() any {
	return reflect.Append(reflect.Zero(reflect.SliceOf(s.typ())), reflect.ValueOf(s.a), reflect.ValueOf(s.b)).Interface()
}

// column returns the type that "idkit sql" recommends.
func (s subject) column(d sqlid.Dialect) string {
	column, err := sqlid.ColumnType(idkit.MustParseSpec(s.spec), d, s.storage)
	if err != nil {
		panic(err)
	}
	return column
}

// columnType is [subject.column] without a collation, as an ORM's tag takes it.
func (s subject) columnType(d sqlid.Dialect) string {
	name, _, _ := strings.Cut(s.column(d), " ")
	return name
}

// record returns a pointer to a new struct whose field ID has the subject's type and the
// given tag. It holds value, or is ready to be decoded into if that is nil.
func (s subject) record(tag string, value id, others ...reflect.StructField) any {
	key := reflect.StructField{Name: "ID", Type: s.typ(), Tag: reflect.StructTag(tag)}
	pointer := reflect.New(reflect.StructOf(append(others, key)))
	if field := pointer.Elem().FieldByName("ID"); value == nil {
		s.prepare(field)
	} else {
		field.Set(reflect.ValueOf(value))
	}
	return pointer.Interface()
}

func idOf(record any) any { return reflect.ValueOf(record).Elem().FieldByName("ID").Interface() }

// errSilent marks a wrong result that came with no error.
var errSilent = errors.New("wrong result and no error")

func silent(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errSilent, fmt.Sprintf(format, args...))
}

// same returns err, or else checks that got is want or points to it. Call it after the
// statement that sets got.
func same(want id, got any, err error) error {
	if err != nil {
		return err
	}
	if value := reflect.Indirect(reflect.ValueOf(got)); !value.IsValid() || value.Interface() != any(want) {
		return silent("got %v, want %v", value, want)
	}
	return nil
}

// counted returns err, or else checks a number of rows.
func counted[N int | int64](what string, want, got N, err error) error {
	if err == nil && got != want {
		return silent("%s: %d rows, want %d", what, got, want)
	}
	return err
}

// steps runs each function until one fails.
func steps(list ...func() error) error {
	for _, step := range list {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// all returns the first value of every subject.
func all() *idtypes.All {
	values := new(idtypes.All)
	for _, s := range subjects {
		s.fieldOf(values).Set(reflect.ValueOf(s.a))
	}
	return values
}
