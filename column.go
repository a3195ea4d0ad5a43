package idkit

import (
	"database/sql"
	"database/sql/driver"
	stdencoding "encoding"
	"encoding/json"
	"fmt"

	"github.com/idkit/idkit/encoding"
)

// Storable is satisfied by every format's ID type, by [ID] and by [Pinned]. A
// pointer to it must have the methods that undo these.
type Storable interface {
	driver.Valuer
	stdencoding.BinaryAppender
	stdencoding.TextAppender
}

// Text stores an ID as its text, even a 64-bit one, which by itself is an integer.
// It is for a text column of TSIDs, or one that mixes 64-bit IDs with others: pgx
// refuses an integer there, and MySQL would compare the column as numbers. In JSON
// it is the ID itself.
type Text[T Storable] struct {
	_ struct{}

	ID T
}

// Value writes the ID's text.
func (t Text[T]) Value() (driver.Value, error) {
	text, err := t.ID.AppendText(nil)
	if err != nil {
		return nil, err
	}
	return string(text), nil
}

// Scan reads a string or []byte as the ID's text, and all else as the ID's own
// Scan does.
func (t *Text[T]) Scan(src any) error {
	switch text := src.(type) {
	case string:
		return unmarshalText(&t.ID, []byte(text))
	case []byte:
		return unmarshalText(&t.ID, text)
	}
	return scan(&t.ID, src)
}

// MarshalJSON returns the ID's own JSON.
func (t Text[T]) MarshalJSON() ([]byte, error) { return json.Marshal(t.ID) }

// UnmarshalJSON reads the ID's own JSON.
func (t *Text[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &t.ID) }

// Binary stores an ID as its bytes, in a bytea, BINARY or BLOB column. In JSON it
// is the ID itself. Bytes do not show their format, so read them into a typed ID or
// a [Pinned]; a plain [ID] reads only 64-bit numbers.
type Binary[T Storable] struct {
	_ struct{}

	ID T
}

// Value writes the ID's bytes.
func (b Binary[T]) Value() (driver.Value, error) {
	raw, err := b.ID.AppendBinary(nil)
	if err != nil {
		return nil, err
	}
	return raw, nil
}

// Scan reads a []byte as the ID's bytes, and all else as the ID's own Scan does.
func (b *Binary[T]) Scan(src any) error {
	if raw, ok := src.([]byte); ok {
		return unmarshalBinary(&b.ID, raw)
	}
	return scan(&b.ID, src)
}

// MarshalJSON returns the ID's own JSON.
func (b Binary[T]) MarshalJSON() ([]byte, error) { return json.Marshal(b.ID) }

// UnmarshalJSON reads the ID's own JSON.
func (b *Binary[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &b.ID) }

// UUID stores a 128-bit ID, such as a ULID or a typeid.Typed, in a uuid column. In JSON
// it is the ID itself. The column does not show the format, so a plain [ID] comes
// back as a UUID with the same bytes; a typed ID or a [Pinned] comes back as it was.
type UUID[T Storable] struct {
	_ struct{}

	ID T
}

// Value writes the ID's bytes as a hyphenated UUID. It fails unless they are 16.
func (u UUID[T]) Value() (driver.Value, error) {
	raw, err := u.ID.AppendBinary(make([]byte, 0, uuidSize))
	if id, ok := any(u.ID).(ID); ok && id == (ID{}) {
		raw = make([]byte, uuidSize)
	}
	switch {
	case err != nil:
		return nil, err
	case len(raw) != uuidSize:
		return nil, fmt.Errorf("idkit: an ID of %d bytes does not fit a uuid column", len(raw))
	}
	return string(encoding.AppendUUID(nil, (*[uuidSize]byte)(raw))), nil
}

// Scan reads a UUID's text or its 16 bytes. NULL gives the zero ID.
func (u *UUID[T]) Scan(src any) error {
	if src == nil {
		return scan(&u.ID, nil)
	}
	column := Pinned{Spec: presets()["uuid"]}
	if err := column.Scan(src); err != nil {
		return err
	}
	if id, ok := any(&u.ID).(*ID); ok {
		*id = column.ID
		return nil
	}
	return unmarshalBinary(&u.ID, column.ID.Bytes())
}

// MarshalJSON returns the ID's own JSON.
func (u UUID[T]) MarshalJSON() ([]byte, error) { return json.Marshal(u.ID) }

// UnmarshalJSON reads the ID's own JSON.
func (u *UUID[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &u.ID) }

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
