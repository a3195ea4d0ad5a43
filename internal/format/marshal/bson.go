package marshal

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"

	"github.com/idkit/idkit/internal/format/invalid"
)

// The BSON types and binary subtypes that can hold an ID.
const (
	bsonDouble    = 0x01
	bsonString    = 0x02
	bsonDocument  = 0x03
	bsonBinary    = 0x05
	bsonUndefined = 0x06
	bsonObjectID  = 0x07
	bsonNull      = 0x0a
	bsonInt32     = 0x10
	bsonInt64     = 0x12

	subtypeGeneric = 0
	subtypeOld     = 2
	subtypeOldUUID = 3
	subtypeUUID    = 4
)

const (
	uuidSize     = 16
	objectIDSize = 12

	emptyDocument = "\x05\x00\x00\x00\x00"
	// emptyPinned is {spec: {}, id: {}}, which is a Pinned written without its BSON methods.
	emptyPinned = "\x19\x00\x00\x00\x03spec\x00" + emptyDocument + "\x03id\x00" + emptyDocument + "\x00"
	// wrapperKey is the name that the MongoDB driver gives a wrapper's field ID.
	wrapperKey = "id\x00"
)

var littleEndian = binary.LittleEndian

// BSONBytes returns raw as generic binary data, which is what the MongoDB driver
// makes of a byte array.
func BSONBytes(raw []byte) (byte, []byte, error) {
	return bsonBinary, binaryOf(subtypeGeneric, raw), nil
}

// BSONNative returns 16 bytes as a BSON UUID, and 12 as an ObjectId.
func BSONNative(raw []byte) (byte, []byte, error) {
	switch len(raw) {
	case uuidSize:
		return bsonBinary, binaryOf(subtypeUUID, raw), nil
	case objectIDSize:
		return bsonObjectID, raw, nil
	}
	return 0, nil, fmt.Errorf("idkit: an ID of %d bytes is neither a BSON UUID nor an ObjectId", len(raw))
}

func binaryOf(subtype byte, raw []byte) []byte {
	data := littleEndian.AppendUint32(make([]byte, 0, 5+len(raw)), uint32(len(raw)))
	return append(append(data, subtype), raw...)
}

// BSONNumber returns n as a 64-bit integer, which is negative if n's top bit is set.
func BSONNumber(n uint64) (byte, []byte, error) {
	return bsonInt64, littleEndian.AppendUint64(nil, n), nil
}

// BSONText returns the result of a MarshalText as a string.
func BSONText(text []byte, err error) (byte, []byte, error) {
	if err != nil {
		return 0, nil, err
	}
	data := littleEndian.AppendUint32(make([]byte, 0, 5+len(text)), uint32(len(text)+1))
	return bsonString, append(append(data, text...), 0), nil
}

// BSONWrap returns a value as the document {id: value}.
func BSONWrap(kind byte, data []byte, err error) (byte, []byte, error) {
	if err != nil {
		return 0, nil, err
	}
	document := littleEndian.AppendUint32(nil, uint32(len(emptyDocument)+1+len(wrapperKey)+len(data)))
	document = append(append(append(document, kind), wrapperKey...), data...)
	return bsonDocument, append(document, 0), nil
}

// BSONUnwrap undoes [BSONWrap]. It returns any other value as it is. If the document has
// further fields, the data has the wrong length for its kind.
func BSONUnwrap(kind byte, data []byte) (byte, []byte) {
	const start = 5 + len(wrapperKey)
	if kind == bsonDocument && len(data) > start && string(data[5:start]) == wrapperKey {
		return data[4], data[start : len(data)-1]
	}
	return kind, data
}

// BSONNativeBytes returns the bytes of a BSON UUID or an ObjectId, and false for any
// other value.
func BSONNativeBytes(kind byte, data []byte) ([]byte, bool) {
	if kind == bsonObjectID {
		return data, len(data) == objectIDSize
	}
	raw, ok := bytes.CutPrefix(data, []byte{uuidSize, 0, 0, 0, subtypeUUID})
	return raw, ok && kind == bsonBinary && len(raw) == uuidSize
}

// A BSONWriter is an ID or a wrapper.
type BSONWriter interface {
	IsZero() bool
	MarshalBSONValue() (byte, []byte, error)
}

// StoredBSON calls decode to read a stored value into a copy of dst. It keeps the result only
// if a query for that ID would match the stored value, or if the result is the zero ID, which
// no query can send.
func StoredBSON[T BSONWriter](dst *T, kind byte, data []byte, decode func(*T) error) error {
	id := *dst
	if err := decode(&id); err != nil {
		return err
	}
	if !id.IsZero() {
		queryKind, query, err := id.MarshalBSONValue()
		if err != nil {
			return err
		}
		if remedy := bsonRemedy(kind, data, queryKind, query); remedy != "" {
			return NotFound("idkit", fmt.Sprint(id), remedy)
		}
	}
	*dst = id
	return nil
}

// bsonRemedy says how to read a stored value that differs from what a query sends. It
// returns "" if MongoDB finds them equal.
func bsonRemedy(kind byte, data []byte, queryKind byte, query []byte) string {
	if kind == bsonDocument && queryKind == bsonDocument {
		kind, data = BSONUnwrap(kind, data)
		queryKind, query = BSONUnwrap(queryKind, query)
	}
	_, isNative := BSONNativeBytes(kind, data)
	switch {
	case kind == queryKind && bytes.Equal(data, query):
		return ""
	case queryKind == bsonInt64 && (kind == bsonInt32 || kind == bsonDouble): // numbers compare by value
		return ""
	case kind == bsonDocument:
		return "BSON holds the document {id: value}, so use a wrapper such as idkit.Text, or struct{ ID T }"
	case isNative:
		return "BSON holds a UUID or an ObjectId, so use idkit.NativeBSON"
	case kind == bsonBinary && queryKind == bsonObjectID:
		return "BSON holds binary data, so run the ObjectId migration in idkit's CHANGELOG.md"
	case queryKind == bsonDocument:
		return "BSON holds a bare value, so " + UseBare
	case kind == bsonString && queryKind == bsonInt64:
		return "BSON holds text, so use a string"
	case kind == bsonString && queryKind != bsonString:
		return "BSON holds text, so use idkit.Pinned or a string"
	case kind == bsonBinary && data[4] == subtypeGeneric:
		return "BSON holds binary data, so use the format's own type with no wrapper, such as uuid.ID"
	}
	return "BSON holds another spelling or binary subtype, so rewrite the stored value"
}

// BSON decodes any BSON value that can hold an ID into dst: text, an integer, generic
// binary data, a UUID or an ObjectId, bare or in a document {id: value}. null gives the
// zero ID. [StoredBSON] then refuses those that a query would miss.
func (t *Type[T]) BSON(dst *T, kind byte, data []byte) error {
	kind, data = BSONUnwrap(kind, data)
	switch n := len(data); {
	case (kind == bsonNull || kind == bsonUndefined) && n == 0:
		return setZero(dst)
	case kind == bsonDocument && (string(data) == emptyDocument || string(data) == emptyPinned):
		// This is how the driver stores an ID whose type is a struct with no BSON methods, and
		// existing documents may hold it. The ID is lost, but the rest of the document must stay
		// readable.
		return setZero(dst)
	case kind == bsonString && n >= 5 && int(littleEndian.Uint32(data)) == n-4:
		return t.Text(dst, data[4:n-1])
	case kind == bsonInt64 && n == 8:
		return t.number(dst, littleEndian.Uint64(data))
	case kind == bsonInt32 && n == 4:
		return t.number(dst, uint64(int32(littleEndian.Uint32(data))))
	case kind == bsonDouble && n == 8:
		number := math.Float64frombits(littleEndian.Uint64(data))
		if number < 0 || number >= 1<<53 || number != math.Trunc(number) {
			return invalid.Text(t.Name, fmt.Sprint(number), "a BSON double holds only whole numbers below 2^53 exactly")
		}
		return t.number(dst, uint64(number))
	case kind == bsonObjectID && n == objectIDSize:
		return t.objectID(dst, data)
	case kind == bsonBinary && n >= 5 && int(littleEndian.Uint32(data)) == n-5:
		return t.bsonBinary(dst, data[4], data[5:])
	}
	return invalid.Text(t.Name, view(data), fmt.Sprintf("cannot read a BSON value of type 0x%02x", kind))
}

func (t *Type[T]) objectID(dst *T, raw []byte) error {
	if t.RawSize == objectIDSize {
		return t.Binary(dst, raw)
	}
	return t.Text(dst, hex.AppendEncode(nil, raw))
}

func (t *Type[T]) bsonBinary(dst *T, subtype byte, raw []byte) error {
	switch {
	case subtype == subtypeUUID && len(raw) == uuidSize:
		return t.uuid(dst, [uuidSize]byte(raw))
	case subtype == subtypeOldUUID:
		return invalid.Text(t.Name, view(raw), "the byte order of BSON subtype 3 depends on the driver that wrote it; convert it to subtype 4")
	case subtype == subtypeOld && len(raw) >= 4 && int(littleEndian.Uint32(raw)) == len(raw)-4:
		raw = raw[4:] // this subtype repeats the length
	case subtype != subtypeGeneric:
		return invalid.Text(t.Name, view(raw), fmt.Sprintf("cannot read %d bytes of BSON subtype %d", len(raw), subtype))
	}
	// The driver stores whatever an array holds, such as a UUIDv4 that was converted
	// to a uuidv7.ID, so the bytes are read back without the format's checks.
	if array := reflect.ValueOf(dst).Elem(); array.Kind() == reflect.Array && len(raw) == t.RawSize {
		copy(array.Bytes(), raw)
		return nil
	}
	return t.Binary(dst, raw)
}
