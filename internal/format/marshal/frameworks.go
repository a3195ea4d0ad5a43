package marshal

import (
	stdencoding "encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
)

// WriteGQL writes id as a GraphQL value. gqlgen's interface cannot return an
// error, so this panics with it, as gqlgen's own scalars do. The server recovers
// and fails the request.
func WriteGQL(w io.Writer, id json.Marshaler) {
	data, err := id.MarshalJSON()
	if err != nil {
		panic(err)
	}
	_, _ = w.Write(data) // gqlgen writes to a buffer
}

// ReadGQL decodes a GraphQL input into dst as the same value in JSON. GraphQL lets
// a client send an ID as a string or as an integer.
func ReadGQL(dst json.Unmarshaler, value any) error {
	switch value.(type) {
	case string, json.Number, int, int64:
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		return dst.UnmarshalJSON(data)
	}
	return invalid.Text("idkit", fmt.Sprint(value), fmt.Sprintf("want a GraphQL string, not a %T", value))
}

// Redis decodes a field of a Redis hash into dst. go-redis writes an ID's bytes,
// and other clients write its text or what a SQL column would hold.
func (t *Type[T]) Redis(dst *T, field string) error {
	err := t.Text(dst, []byte(field))
	if err == nil || t.columnText(dst, field) == nil {
		return nil
	}
	if t.Prefixed && looksPrefixed(field) {
		return err // such as "order_42", which is as long as the bytes of a 64-bit ID
	}
	if t.Binary(dst, []byte(field)) == nil {
		return nil
	}
	return err
}

// looksPrefixed reports whether s is a prefix, "_", and lower-case letters or digits. The raw
// bytes of an RFC 9562 UUID never look like that, nor do those of a number below 6.9e18.
func looksPrefixed(s string) bool {
	at := strings.LastIndexByte(s, '_')
	return at > 0 && at < len(s)-1 && ValidPrefix(s[:at]) && strings.Trim(s[at+1:], "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// NumberParam decodes a request's parameter into a 64-bit ID. It also takes what a
// router takes for any integer: digits, and an empty value for zero.
func (t *Type[T]) NumberParam(dst *T, param string) error {
	if param == "" {
		return setZero(dst)
	}
	return t.columnText(dst, param)
}

// TextReceiver returns a struct that passes text on to id. huma looks for
// UnmarshalText on a struct, but not on an integer.
func TextReceiver(id stdencoding.TextUnmarshaler) reflect.Value {
	return reflect.ValueOf(&textReceiver{id}).Elem()
}

type textReceiver struct{ id stdencoding.TextUnmarshaler }

func (r *textReceiver) UnmarshalText(text []byte) error { return r.id.UnmarshalText(text) }

// ErrBSONv1 is returned to version 1 of the MongoDB driver. An ID cannot implement that
// version's interfaces for a value without importing the driver.
var ErrBSONv1 = errors.New("idkit: version 1 of the MongoDB driver cannot write this ID as its text or number; use version 2, or a string field")

// Validated returns what a validator should judge in place of an ID that is a
// struct: its text, or "" if it is not set.
func Validated(id interface {
	fmt.Stringer
	IsZero() bool
}) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}
