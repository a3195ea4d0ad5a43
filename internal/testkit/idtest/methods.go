// Package idtest holds the tests that every format shares, so that a fault
// found in one is looked for in all.
package idtest

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	stdencoding "encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/vectors"
)

// ID is the method set of every ID type.
type ID[T comparable] interface {
	comparable
	fmt.Stringer
	stdencoding.TextAppender
	stdencoding.TextMarshaler
	stdencoding.BinaryAppender
	stdencoding.BinaryMarshaler
	json.Marshaler
	driver.Valuer
	slog.LogValuer
	Bytes() []byte
	Compare(T) int
	IsZero() bool
	MarshalBSONValue() (byte, []byte, error)
	MarshalGQL(w io.Writer)
}

// Pointer is the method set of a pointer to one.
type Pointer[T comparable] interface {
	*T
	stdencoding.TextUnmarshaler
	stdencoding.BinaryUnmarshaler
	json.Unmarshaler
	sql.Scanner
	UnmarshalBSONValue(kind byte, data []byte) error
	UnmarshalParam(param string) error
	UnmarshalGQL(value any) error
	ScanRedis(field string) error
}

// A Type is an ID type under test.
type Type[T ID[T]] struct {
	Vectors   string // the name of its file of vectors
	Parse     func(string) (T, error)
	FromBytes func([]byte) (T, error)
	Numeric   bool // a 64-bit ID, which JSON and SQL may hold as a number

	StoresZero bool // the zero ID is a value of its own

	// Decodable reports an invalid text that a decoder is right to take although
	// Parse refuses it, such as a number that is too wide for one layout only.
	Decodable func(text string) bool
}

// Methods checks the whole method set against the type's valid and invalid
// vectors, and against the inputs that other libraries are known to misread.
func Methods[T ID[T], P Pointer[T]](t *testing.T, typ Type[T]) {
	rows := vectors.Load[vectors.Row](typ.Vectors)
	require.NotEmpty(t, rows)
	sample, err := typ.Parse(rows[len(rows)-1].Text)
	require.NoError(t, err)

	t.Run("vectors", func(t *testing.T) {
		previous := sample
		for _, row := range rows {
			id, err := typ.Parse(row.Text)
			require.NoError(t, err)
			checkWrites(t, typ, id, row)
			checkReads[T, P](t, typ, id, row)
			assert.Equal(t, bytes.Compare(row.Bytes(), previous.Bytes()), id.Compare(previous))
			assert.Zero(t, id.Compare(id)) //nolint:gocritic // reflexivity is the point
			previous = id
		}
	})
	t.Run("invalid text", func(t *testing.T) {
		texts := []string{"", "ERROR: connection timed out", strings.Repeat("!", len(sample.String())), "-5", "+5"}
		for _, row := range vectors.Invalid(typ.Vectors) {
			texts = append(texts, row.Text)
		}
		for _, text := range texts {
			checkRefusesText[T, P](t, typ, sample, text)
		}
	})
	t.Run("invalid values", func(t *testing.T) { checkRefusesValues[T, P](t, typ, sample) })
	t.Run("stored forms that a query would miss", func(t *testing.T) { checkOtherForms[T, P](t, typ, sample) })
	t.Run("null and zero", func(t *testing.T) { checkNull[T, P](t, typ, sample) })
	t.Run("errors stay short and plain", func(t *testing.T) {
		_, err := typ.Parse("\x1b[2J\n" + strings.Repeat("x", 1<<20))
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 250)
		assert.NotContains(t, err.Error(), "\x1b")
		assert.NotContains(t, err.Error(), "\n")
	})
	t.Run("allocations", func(t *testing.T) {
		buffer, text, id := make([]byte, 0, 128), []byte(sample.String()), new(T)
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			_, _ = sample.AppendText(buffer)
			_, _ = sample.AppendBinary(buffer)
			_ = P(id).UnmarshalText(text)
		}))
		assert.LessOrEqual(t, testing.AllocsPerRun(20, func() { _ = sample.String() }), 1.0)
	})
}

func checkWrites[T ID[T]](t *testing.T, typ Type[T], id T, row vectors.Row) {
	t.Helper()
	written := func(b []byte, err error) string {
		require.NoError(t, err)
		return string(b)
	}
	raw := row.Bytes()
	assert.Equal(t, row.Text, id.String())
	assert.Equal(t, row.Text, written(id.MarshalText()))
	assert.Equal(t, "x"+row.Text, written(id.AppendText([]byte("x"))))
	assert.Equal(t, strconv.Quote(row.Text), written(json.Marshal(id)))
	assert.Equal(t, raw, id.Bytes())
	assert.Equal(t, string(raw), written(id.MarshalBinary()))
	assert.Equal(t, "x"+string(raw), written(id.AppendBinary([]byte("x"))))
	assert.Equal(t, bytes.Count(raw, []byte{0}) == len(raw), id.IsZero())

	var graphQL strings.Builder
	id.MarshalGQL(&graphQL)
	assert.Equal(t, strconv.Quote(row.Text), graphQL.String())

	if !id.IsZero() {
		value, err := id.Value()
		require.NoError(t, err)
		assert.Equal(t, columnValue(typ, id), value)
	}

	var log bytes.Buffer
	slog.New(slog.NewTextHandler(&log, nil)).Info("", "id", id)
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "id", id)
	assert.Contains(t, log.String(), "id="+row.Text+"\n")
	assert.Contains(t, log.String(), `"id":"`+row.Text+`"`)
}

func columnValue[T ID[T]](typ Type[T], id T) driver.Value {
	if typ.Numeric {
		return int64(binary.BigEndian.Uint64(id.Bytes()))
	}
	return id.String()
}

func checkReads[T ID[T], P Pointer[T]](t *testing.T, typ Type[T], want T, row vectors.Row) {
	t.Helper()
	raw := row.Bytes()
	readers := textReaders[T, P](row.Text)
	readers["UnmarshalBinary"] = func(id P) error { return id.UnmarshalBinary(raw) }
	readers["FromBytes"] = func(id P) (err error) { *id, err = typ.FromBytes(raw); return err }
	readers["UnmarshalParam"] = func(id P) error { return id.UnmarshalParam(row.Text) }
	readers["ScanRedis text"] = func(id P) error { return id.ScanRedis(row.Text) }
	readers["ScanRedis bytes"] = func(id P) error { return id.ScanRedis(string(raw)) }
	delete(readers, "BSON string")
	if !want.IsZero() {
		readers["own BSON"] = func(id P) error {
			kind, data, err := want.MarshalBSONValue()
			require.NoError(t, err)
			return id.UnmarshalBSONValue(kind, data)
		}
	}
	readers["escaped JSON"] = func(id P) error {
		return json.Unmarshal(fmt.Appendf(nil, `"\u%04x%s"`, row.Text[0], row.Text[1:]), id)
	}
	if typ.Numeric {
		number := binary.BigEndian.Uint64(raw)
		readers["JSON number"] = func(id P) error { return json.Unmarshal(strconv.AppendUint(nil, number, 10), id) }
		if number >= 1e12 && number < 1e13 && len(row.Text) == 13 {
			delete(readers, "JSON number") // so many digits are a TSID's text
		}
		readers["Scan int64"] = func(id P) error { return id.Scan(int64(number)) }
		delete(readers, "Scan string")
		delete(readers, "Scan bytes")
		if digits := strconv.FormatUint(number, 10); int64(number) >= 0 && len(digits) != 13 {
			readers["Scan uint64"] = func(id P) error { return id.Scan(number) }
			readers["Scan digits"] = func(id P) error { return id.Scan([]byte(digits)) }
		}
	}
	for name, read := range readers {
		var got T
		require.NoError(t, read(&got), "%s of %s", name, row.Text)
		assert.Equal(t, want, got, name)
	}
}

func textReaders[T ID[T], P Pointer[T]](text string) map[string]func(P) error {
	quoted, _ := json.Marshal(text)
	return map[string]func(P) error{
		"UnmarshalText": func(id P) error { return id.UnmarshalText([]byte(text)) },
		"JSON":          func(id P) error { return json.Unmarshal(quoted, id) },
		"GraphQL":       func(id P) error { return id.UnmarshalGQL(text) },
		"BSON string": func(id P) error {
			data := binary.LittleEndian.AppendUint32(nil, uint32(len(text)+1))
			return id.UnmarshalBSONValue(0x02, append(append(data, text...), 0))
		},
		"Scan string": func(id P) error { return id.Scan(text) },
		"Scan bytes":  func(id P) error { return id.Scan([]byte(text)) },
	}
}

func checkRefusesText[T ID[T], P Pointer[T]](t *testing.T, typ Type[T], sample T, text string) {
	t.Helper()
	_, err := typ.Parse(text)
	require.ErrorIs(t, err, encoding.ErrInvalid, "Parse(%q)", text)
	if typ.Decodable != nil && typ.Decodable(text) {
		return
	}
	readers := textReaders[T, P](text)
	for name, read := range readers {
		id := sample
		require.ErrorIs(t, read(&id), encoding.ErrInvalid, "%s of %q", name, text)
		assert.Equal(t, sample, id, "%s of %q changed its receiver", name, text)
	}
}

func checkRefusesValues[T ID[T], P Pointer[T]](t *testing.T, typ Type[T], sample T) {
	id := sample
	raw, _ := json.Marshal([]uint16{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})
	values := []string{string(raw), "1.5e18", "1e3", "17.0", "-5", "18446744073709551616", "true", "{}"}
	sources := []driver.Value{1.5e18, true}
	if typ.Numeric {
		sources = append(sources, []byte{0, 0, 0, 0, 0, 0, 0, 1})
	} else {
		values = append(values, "17")
		sources = append(sources, int64(17))
	}
	for _, value := range values {
		require.ErrorIs(t, json.Unmarshal([]byte(value), P(&id)), encoding.ErrInvalid, value)
	}
	for _, source := range sources {
		require.ErrorIs(t, P(&id).Scan(source), encoding.ErrInvalid, "%#v", source)
	}
	for _, data := range [][]byte{nil, sample.Bytes()[1:], append(sample.Bytes(), 0)} {
		require.ErrorIs(t, P(&id).UnmarshalBinary(data), encoding.ErrInvalid)
	}
	assert.Equal(t, sample, id)
}

// checkOtherForms offers the sample in each form but the one that it writes.
func checkOtherForms[T ID[T], P Pointer[T]](t *testing.T, typ Type[T], sample T) {
	var id T
	raw, text := sample.Bytes(), sample.String()
	require.ErrorContains(t, P(&id).Scan(raw), "idkit.Binary")
	if len(raw) == 16 && len(text) != 36 {
		require.ErrorContains(t, P(&id).Scan([16]byte(raw)), "idkit.UUID")
	}
	if typ.Numeric {
		require.ErrorContains(t, P(&id).Scan(uint64(1<<63)), "idkit.Text")
	}
	for _, spelling := range []string{text, "0" + text, strings.ToLower(text), strings.ToUpper(text), strings.ReplaceAll(text, "-", "")} {
		if parsed, err := typ.Parse(spelling); err == nil && fmt.Sprint(columnValue(typ, parsed)) != spelling {
			require.ErrorContains(t, P(&id).Scan(spelling), "idkit.Text", spelling)
		}
	}

	ownKind, own, err := sample.MarshalBSONValue()
	require.NoError(t, err)
	for _, write := range []func() (byte, []byte, error){
		func() (byte, []byte, error) { return marshal.BSONBytes(raw) },
		func() (byte, []byte, error) { return marshal.BSONNative(raw) },
		func() (byte, []byte, error) { return marshal.BSONText(sample.MarshalText()) },
		func() (byte, []byte, error) { return marshal.BSONWrap(sample.MarshalBSONValue()) },
	} {
		if kind, data, err := write(); err == nil && (kind != ownKind || !bytes.Equal(data, own)) {
			require.ErrorContains(t, P(&id).UnmarshalBSONValue(kind, data), "would not find", "BSON of type %#x", kind)
		}
	}
	assert.Zero(t, id)
}

func checkNull[T ID[T], P Pointer[T]](t *testing.T, typ Type[T], sample T) {
	id := sample
	require.NoError(t, json.Unmarshal([]byte("null"), P(&id)))
	assert.Equal(t, sample, id, "JSON null changes nothing")
	require.NoError(t, P(&id).Scan(nil))
	assert.True(t, id.IsZero(), "NULL must not keep the last row's ID")

	zeros, err := id.Value()
	_, _, bsonErr := id.MarshalBSONValue()
	if typ.StoresZero {
		require.NoError(t, errors.Join(err, bsonErr))
		assert.Equal(t, id.String(), zeros)
	} else {
		require.ErrorIs(t, err, encoding.ErrInvalid, "an ID that was never set")
		require.ErrorIs(t, bsonErr, encoding.ErrInvalid, "an ID that was never set")
	}
	zeros, id = columnValue(typ, id), sample
	require.NoError(t, P(&id).Scan(zeros), "stored zeros")
	assert.True(t, id.IsZero())

	null, err := sql.Null[T]{}.Value()
	require.NoError(t, err)
	assert.Nil(t, null)
	value, err := sql.Null[T]{V: sample, Valid: true}.Value()
	require.NoError(t, err)
	var back sql.Null[T]
	require.NoError(t, back.Scan(value))
	assert.Equal(t, sample, back.V)
}
