package peers

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"

	"github.com/idkit/idkit/conformance"
)

// An adapter turns a library's ID type into bytes and back.
type adapter[ID fmt.Stringer] struct {
	fromBytes func([]byte) (ID, error)
	toBytes   func(ID) []byte
	blank     ID // what decoding starts from
}

// subject adds to s the parser, and each standard interface that ID has.
func (a adapter[ID]) subject(s conformance.Subject, parse func(string) (ID, error)) conformance.Subject {
	s.Parse = decoder(a, func(id *ID, text string) (err error) { *id, err = parse(text); return err })
	s.Text = encoder(a, func(id ID) (string, error) { return id.String(), nil })
	s.JSON.Marshal = encoder(a, func(id ID) ([]byte, error) { return json.Marshal(id) })
	s.JSON.Unmarshal = decoder(a, func(id *ID, data []byte) error { return json.Unmarshal(data, id) })
	if _, ok := any(new(ID)).(encoding.BinaryUnmarshaler); ok {
		s.Binary.Marshal = encoder(a, func(id ID) ([]byte, error) { return any(id).(encoding.BinaryMarshaler).MarshalBinary() })
		s.Binary.Unmarshal = decoder(a, func(id *ID, data []byte) error { return any(id).(encoding.BinaryUnmarshaler).UnmarshalBinary(data) })
	}
	if _, ok := any(new(ID)).(sql.Scanner); ok {
		s.Value = encoder(a, func(id ID) (driver.Value, error) { return any(id).(driver.Valuer).Value() })
		s.Scan = decoder(a, func(id *ID, src any) error { return any(id).(sql.Scanner).Scan(src) })
	}
	return s
}

func encoder[ID fmt.Stringer, Out any](a adapter[ID], encode func(ID) (Out, error)) func([]byte) (Out, error) {
	return func(data []byte) (out Out, err error) {
		id, err := a.fromBytes(data)
		if err != nil {
			return out, err
		}
		return encode(id)
	}
}

func decoder[ID fmt.Stringer, In any](a adapter[ID], decode func(*ID, In) error) func(In) ([]byte, error) {
	return func(in In) ([]byte, error) {
		id := a.blank
		if err := decode(&id, in); err != nil {
			return nil, err
		}
		return a.toBytes(id), nil
	}
}

func text[ID fmt.Stringer](id ID, err error) (string, error) { return id.String(), err }
