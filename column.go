package idkit

import (
	"bytes"
	"database/sql/driver"
	stdencoding "encoding"
	"fmt"
	"strings"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/wrapped"
)

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -wrappers -output column_gen.go

// Storable is satisfied by every format's ID type, by [ID] and by [Pinned]. To be read back, a
// pointer to the type must also have Scan, UnmarshalBinary and UnmarshalText.
type Storable interface {
	driver.Valuer
	stdencoding.BinaryAppender
	stdencoding.TextAppender
}

// The wrappers in this file have the same gorm tags as [ID], whose fields explain them.

// Text stores an ID as its text, even a 64-bit one, which by itself is an integer.
// It is for a text column of TSIDs, or of typed IDs with their prefix. Outside a
// database it is the ID itself.
type Text[T Storable] struct {
	_ struct{} `gorm:"serializer:"`

	ID T `gorm:"serializer:idkit-key"`
}

// Value writes the ID's text. It fails for a zero ID if the ID's own Value does.
func (w Text[T]) Value() (driver.Value, error) {
	if err := wrapped.CheckSet(w.ID); err != nil {
		return nil, err
	}
	text, err := w.ID.AppendText(nil)
	if err != nil {
		return nil, err
	}
	return string(text), nil
}

// Scan reads the text that Value writes, and no other spelling. NULL gives the zero ID.
func (w *Text[T]) Scan(src any) error {
	return scanColumn(&w.ID, src, marshal.UseText, func(id *T) error {
		text := columnText(src)
		if err := wrapped.UnmarshalText(id, []byte(text)); err != nil {
			return err
		}
		written, err := (*id).AppendText(nil)
		if err == nil && string(written) != text {
			return marshal.NotFound("idkit", text, fmt.Sprintf("rewrite it as %q", written))
		}
		return err
	})
}

// GormDataType makes GORM create a text column, in which letter case counts if it does
// in the ID.
func (w Text[T]) GormDataType() string {
	if column := wrapped.GormDataType(w.ID); strings.HasPrefix(column, "varchar") {
		return column
	}
	return "string"
}

// Binary stores an ID as its bytes, in a bytea, BINARY or BLOB column. Outside a
// database it is the ID itself. Bytes do not show their format, so read them into the
// format's own type or a [Pinned]; a plain [ID] reads only 64-bit numbers.
type Binary[T Storable] struct {
	_ struct{} `gorm:"serializer:"`

	ID T `gorm:"serializer:idkit-key"`
}

// Value writes the ID's bytes. It fails for a zero ID if the ID's own Value does.
func (w Binary[T]) Value() (driver.Value, error) {
	raw, err := storedBytes(w.ID)
	if err != nil {
		return nil, err
	}
	return marshal.BytesValue(raw), nil
}

// Scan reads the bytes that Value writes. NULL gives the zero ID.
func (w *Binary[T]) Scan(src any) error {
	return scanColumn(&w.ID, src, marshal.UseBinary, func(id *T) error {
		raw, ok := src.([]byte)
		if !ok {
			return invalid.Text("idkit", columnText(src), fmt.Sprintf("want bytes, not a %T", src))
		}
		if err := wrapped.UnmarshalBinary(id, raw); err != nil {
			return err
		}
		written, err := rawBytes(*id)
		if err == nil && !bytes.Equal(written, raw) {
			return marshal.NotFound("idkit", string(raw), "rewrite it as the ID's raw bytes")
		}
		return err
	})
}

// GormDataType makes GORM create a column of bytes.
func (Binary[T]) GormDataType() string { return "bytes" }

// UUID stores a 128-bit ID, such as a ULID or a typeid.Typed, in a uuid column. Outside a
// database it is the ID itself. The column does not show the format, so a plain [ID] comes
// back as a UUID with the same bytes; a typed ID or a [Pinned] comes back as it was.
type UUID[T Storable] struct {
	_ struct{} `gorm:"serializer:"`

	ID T `gorm:"serializer:idkit-key"`
}

// Value writes the ID's bytes as a hyphenated UUID. It fails unless they are 16, and for
// a zero ID if the ID's own Value does.
func (w UUID[T]) Value() (driver.Value, error) {
	raw, err := storedBytes(w.ID)
	switch {
	case err != nil:
		return nil, err
	case len(raw) != uuidSize:
		return nil, fmt.Errorf("idkit: an ID of %d bytes does not fit a uuid column", len(raw))
	}
	return string(encoding.AppendUUID(nil, (*[uuidSize]byte)(raw))), nil
}

// Scan reads the text that Value writes, as a uuid column gives it. NULL gives the zero ID.
func (w *UUID[T]) Scan(src any) error {
	return scanColumn(&w.ID, src, marshal.UseUUID, func(id *T) error {
		var raw [uuidSize]byte
		text := columnText(src)
		if err := encoding.ParseUUID(&raw, text); err != nil {
			return err
		}
		if !marshal.SpellsUUID(raw, text) {
			return marshal.NotFound("idkit", text, "rewrite it with hyphens and in lower case")
		}
		return setBytes(id, raw[:])
	})
}

// GormDataType makes GORM create a text column. Tag the field type:uuid on PostgreSQL.
func (UUID[T]) GormDataType() string { return "string" }

// GUID stores a 128-bit ID in SQL Server's uniqueidentifier column, whose bytes the
// driver returns with the first three groups little-endian. Outside a database it is
// the ID itself. The column sorts by the last group first; sqlid.ToSQLServer gives a
// value that keeps the ID's order there.
type GUID[T Storable] struct {
	_ struct{} `gorm:"serializer:"`

	ID T `gorm:"serializer:idkit-key"`
}

// Value is as [UUID.Value].
func (w GUID[T]) Value() (driver.Value, error) { return UUID[T](w).Value() }

// Scan reads a []byte of length 16 in SQL Server's order, or a hyphenated UUID in either
// letter case. NULL gives the zero ID.
func (w *GUID[T]) Scan(src any) error {
	if b, ok := src.([]byte); ok && len(b) == uuidSize {
		return setBytes(&w.ID, append([]byte{b[3], b[2], b[1], b[0], b[5], b[4], b[7], b[6]}, b[8:]...))
	}
	if src != nil {
		src = strings.ToLower(columnText(src))
	}
	return (*UUID[T])(w).Scan(src)
}

// GormDataType makes GORM create a text column. Tag the field type:uniqueidentifier.
func (GUID[T]) GormDataType() string { return "string" }

// NativeBSON stores an ID in MongoDB's own type for it: 16 bytes as a UUID (binary
// subtype 4), and 12 as an ObjectId. Outside MongoDB it is the ID itself. BSON does not
// show the format, so a plain [ID] comes back as a UUID or an ObjectId.
type NativeBSON[T Storable] struct {
	_ struct{} `gorm:"serializer:"`

	ID T `gorm:"serializer:idkit-key"`
}

// MarshalBSONValue writes a UUID or an ObjectId. It fails for an ID of another size, and
// for a zero ID if the ID's own Value does.
func (w NativeBSON[T]) MarshalBSONValue() (byte, []byte, error) {
	raw, err := storedBytes(w.ID)
	if err != nil {
		return 0, nil, err
	}
	return marshal.BSONNative(raw)
}

// UnmarshalBSONValue reads a UUID or an ObjectId. null gives the zero ID.
func (w *NativeBSON[T]) UnmarshalBSONValue(kind byte, data []byte) error {
	return marshal.StoredBSON(w, kind, data, func(w *NativeBSON[T]) error {
		if raw, ok := marshal.BSONNativeBytes(kind, data); ok {
			return setBytes(&w.ID, raw)
		}
		return unmarshalBSON(&w.ID, kind, data)
	})
}

// Value is the ID's own Value.
func (w NativeBSON[T]) Value() (driver.Value, error) { return w.ID.Value() }

// Scan is the ID's own Scan.
func (w *NativeBSON[T]) Scan(src any) error { return wrapped.Scan(&w.ID, src) }

// GormDataType is the ID's own.
func (w NativeBSON[T]) GormDataType() string { return wrapped.GormDataType(w.ID) }

// scanColumn calls read to decode src into a copy of dst, and keeps the copy if that succeeds.
// If it fails and src looks like the column of another wrapper, the error says which wrapper
// to use. own is that advice for the calling wrapper, and is never given.
func scanColumn[T Storable](dst *T, src any, own string, read func(*T) error) error {
	if src == nil {
		return wrapped.Scan(dst, nil)
	}
	id := *dst
	err := read(&id)
	if err == nil {
		*dst = id
		return nil
	}
	remedy := marshal.UseText
	switch text := columnText(src); {
	case wrapped.Scan(&id, src) == nil:
		remedy = marshal.UseBare
	case marshal.IsUUIDText(text):
		remedy = marshal.UseUUID
	case !marshal.IsPrintable([]byte(text)):
		remedy = marshal.UseBinary
	}
	if remedy == own {
		return err
	}
	return fmt.Errorf("%w; %s", err, remedy)
}

// columnText returns a value from a driver as its column's text.
func columnText(src any) string {
	switch v := src.(type) {
	case string:
		return v
	case []byte:
		return string(v)
	case [uuidSize]byte: // pgx's value of a uuid column
		return string(encoding.AppendUUID(nil, &v))
	}
	return fmt.Sprint(src)
}

// rawBytes returns id's bytes without the spec that an [ID] adds to its binary form.
func rawBytes[T Storable](id T) ([]byte, error) {
	if untyped, ok := any(id).(interface{ appendRaw([]byte) ([]byte, error) }); ok {
		return untyped.appendRaw(nil)
	}
	return id.AppendBinary(nil)
}

func storedBytes[T Storable](id T) ([]byte, error) {
	if err := wrapped.CheckSet(id); err != nil {
		return nil, err
	}
	return rawBytes(id)
}

// setBytes sets id from the 16 bytes of a UUID or the 12 of an ObjectId. A plain [ID] gets the
// format of that size.
func setBytes[T Storable](id *T, raw []byte) (err error) {
	untyped, ok := any(id).(*ID)
	switch {
	case !ok:
		err = wrapped.UnmarshalBinary(id, raw)
	case len(raw) == uuidSize:
		*untyped, err = presets()["uuid"].FromBytes(raw)
	default:
		*untyped, err = presets()["objectid"].FromBytes(raw)
	}
	return err
}

// marshalBSON returns the value in a wrapper's document {id: value}. A wrapped objectid.ID is
// written as binary data, though a bare one is written as an ObjectId. Stored documents have
// that form, and a query must match it.
func marshalBSON[T Storable](id T) (byte, []byte, error) {
	if err := wrapped.CheckSet(id); err != nil {
		return 0, nil, err
	}
	if object, ok := any(id).(objectid.ID); ok {
		return marshal.BSONBytes(object[:])
	}
	return wrapped.MarshalBSON(id)
}

func unmarshalBSON[T Storable](id *T, kind byte, data []byte) error {
	kind, data = marshal.BSONUnwrap(kind, data)
	if _, ok := any(id).(*objectid.ID); ok {
		return wrapped.DecodeBSON(id, kind, data)
	}
	return wrapped.UnmarshalBSON(id, kind, data)
}
