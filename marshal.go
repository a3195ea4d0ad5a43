package idkit

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

var byShape = marshal.Type[ID]{
	Name: "idkit", Parse: parseShape, ParseColumn: parseColumnShape, IsColumnText: ID.isColumnText,
	FromBytes: fromUnnamedBytes, FromNumber: numberID,
}

// AppendText appends the text of [ID.MarshalText] to b.
func (id ID) AppendText(b []byte) ([]byte, error) {
	c := id.codec()
	if _, unknown := c.(unknownCodec); unknown {
		return b, id.kindError()
	}
	text := c.appendText(b, id)
	written := marshal.String(text[len(b):])
	switch shape, name := shapeOf(written), c.name(); {
	case shape == "" || strings.HasPrefix(name, shape): // the text will be refused, or read back in its own format
	case isNumber(c):
		if shape == "tsid" {
			text = slices.Insert(text, len(b), '0')
		}
	default:
		if back, err := parseShape(written); err == nil && back.Compare(id) != 0 {
			return b, fmt.Errorf("idkit: the %s %q would be read back as a %s; write it through idkit.Pinned", name, written, shape)
		}
	}
	return text, nil
}

// MarshalText returns the text of [ID.String], made safe for [ID.UnmarshalText]:
// a number of 13 digits gets a leading zero, and an xid, push ID or NanoID that
// happens to be a valid ID of a known shape is refused. [Pinned] does neither.
func (id ID) MarshalText() ([]byte, error) {
	return id.AppendText(make([]byte, 0, id.codec().textLength()))
}

// UnmarshalText picks the format by the text's shape: its length and punctuation.
// docs/specs.md lists the shapes, which will never change. Any other text is refused;
// read it through [Pinned]. On failure id is left alone.
func (id *ID) UnmarshalText(text []byte) error { return byShape.Text(id, text) }

// MarshalJSON returns the text of [ID.MarshalText] as a JSON string.
func (id ID) MarshalJSON() ([]byte, error) {
	text, err := id.AppendText(marshal.OpenQuote(id.codec().textLength()))
	if err != nil {
		return nil, err
	}
	return closeQuote(text)
}

// closeQuote ends a JSON string. Only a NanoID's own alphabet can need escaping.
func closeQuote(opened []byte) ([]byte, error) {
	if slices.ContainsFunc(opened[1:], func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }) {
		return json.Marshal(string(opened[1:]))
	}
	return append(opened, '"'), nil
}

// UnmarshalJSON reads a JSON string by its shape or, exactly, a whole number.
// null leaves id alone, as a failure does.
func (id *ID) UnmarshalJSON(data []byte) error { return byShape.JSON(id, data) }

// binaryMark starts the binary form of an ID that is not a 64-bit number. The spec, a line
// feed and the ID's text follow.
const binaryMark = "idkit.ID "

// AppendBinary appends the bytes of [ID.MarshalBinary] to b.
func (id ID) AppendBinary(b []byte) ([]byte, error) {
	c := id.codec()
	if _, unknown := c.(unknownCodec); unknown || isNumber(c) {
		return id.appendRaw(b)
	}
	b = append(append(b, binaryMark...), id.Spec().kind...)
	return c.appendText(append(b, '\n'), id), nil
}

// MarshalBinary returns the 8 bytes of a 64-bit ID, which comes back with no layout. Any
// other ID gives its spec and text, because bytes do not show their format. [ID.Bytes],
// [Pinned] and [Binary] give the raw bytes.
func (id ID) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// appendRaw appends the bytes of [ID.Bytes], unless they would be read back as another ID.
func (id ID) appendRaw(b []byte) ([]byte, error) {
	if _, unknown := id.codec().(unknownCodec); unknown {
		return b, id.kindError()
	}
	raw := id.appendBytes(b)
	if len(raw)-len(b) == numberSize && !isNumber(id.codec()) {
		return b, fmt.Errorf("idkit: the bytes of %q would be read back as a number; write them through idkit.Pinned", id)
	}
	return raw, nil
}

// UnmarshalBinary reads what [ID.MarshalBinary] writes. Read raw bytes through [Pinned].
func (id *ID) UnmarshalBinary(data []byte) error { return byShape.Binary(id, data) }

func fromUnnamedBytes(data []byte) (ID, error) {
	rest, marked := strings.CutPrefix(string(data), binaryMark)
	switch {
	case marked:
		spec, text, _ := strings.Cut(rest, "\n")
		if id, err := Parse(spec, text); err == nil {
			return id, nil
		}
		return ID{}, invalid.Text("idkit", rest, "want a spec, a line feed and an ID of that spec")
	case len(data) == numberSize:
		return Spec{}.FromBytes(data)
	}
	return ID{}, invalid.Text("idkit", string(data), "raw bytes do not show their format; name it with idkit.Pinned")
}

// Value writes the text of [ID.MarshalText] or, for a 64-bit ID, the digits of its
// integer, which is negative if the top bit is set. Digits suit integer and text columns
// alike, whereas MySQL compares an integer with text as floating-point numbers. For the
// zero ID it fails with an error that matches encoding.ErrInvalid.
func (id ID) Value() (driver.Value, error) { return columnValue(id, id.MarshalText) }

func columnValue(id ID, marshalText func() ([]byte, error)) (driver.Value, error) {
	if id.IsZero() {
		return nil, marshal.NotSet("idkit")
	}
	if n, ok := id.Uint64(); ok {
		return strconv.FormatInt(int64(n), 10), nil
	}
	text, err := marshalText()
	if err != nil {
		return nil, err
	}
	return marshal.String(text), nil
}

func (id ID) isColumnText(text string) bool {
	if n, ok := id.Uint64(); ok {
		return marshal.SpellsInteger(n, text)
	}
	return id.String() == text
}

// Scan reads an integer or its digits as a number of unknown layout, and other text by its
// shape. NULL gives the zero ID. Scan refuses any form that [ID.Value] does not write, such as
// a TSID's text, because a query by the ID would not find that row. The error names the
// wrapper to use.
func (id *ID) Scan(src any) error { return byShape.Scan(id, src) }

// longestKey is the length that GORM gives a key of text on MySQL.
const longestKey = 191

// GormDataType makes GORM create a text column in which letter case counts.
func (ID) GormDataType() string { return marshal.CaseSensitiveColumn(longestKey) }

// LogValue makes every slog handler log the text of [ID.String].
func (id ID) LogValue() slog.Value { return slog.StringValue(id.String()) }

// MarshalBSONValue writes an integer for a 64-bit ID and the text of [ID.MarshalText]
// for any other, for the MongoDB driver. It fails for the zero ID.
func (id ID) MarshalBSONValue() (byte, []byte, error) { return bsonValue(id, id.MarshalText) }

func bsonValue(id ID, marshalText func() ([]byte, error)) (byte, []byte, error) {
	if id.IsZero() {
		return 0, nil, marshal.NotSet("idkit")
	}
	if n, ok := id.Uint64(); ok {
		return marshal.BSONNumber(n)
	}
	return marshal.BSONText(marshalText())
}

// UnmarshalBSONValue reads what [ID.MarshalBSONValue] writes, and refuses the forms that
// a query by the ID would miss. null gives the zero ID.
func (id *ID) UnmarshalBSONValue(kind byte, data []byte) error {
	return marshal.StoredBSON(id, kind, data, func(id *ID) error { return byShape.BSON(id, kind, data) })
}

// ProxyBSON fails, so that version 1 of the MongoDB driver does not drop the ID.
func (ID) ProxyBSON() (any, error) { return nil, marshal.ErrBSONv1 }

// ScanRedis reads a field of a hash as text or as the binary form, for go-redis.
func (id *ID) ScanRedis(field string) error { return byShape.Redis(id, field) }

// UnmarshalParam reads a request's parameter by its shape, for gin and echo.
func (id *ID) UnmarshalParam(param string) error { return id.UnmarshalText([]byte(param)) }

// MarshalGQL writes the ID's JSON, for gqlgen. It panics where [ID.MarshalJSON]
// fails, and gqlgen then fails the request.
func (id ID) MarshalGQL(w io.Writer) { marshal.WriteGQL(w, id) }

// UnmarshalGQL reads a GraphQL input as the same value in JSON, for gqlgen.
func (id *ID) UnmarshalGQL(value any) error { return marshal.ReadGQL(id, value) }

// ValidatorValue returns the ID's text, or "" for the zero ID, so that the rule
// "required" of go-playground/validator refuses an ID that is not set.
func (id ID) ValidatorValue() any { return marshal.Validated(id) }

const (
	tsidLength  = 13
	numberShape = "number"
)

// shapeOf names the only format that text may be when no spec is given, or
// returns "". Stored data depends on this list, so it must never grow.
func shapeOf(text string) string {
	switch n := len(text); {
	case n == tsidLength:
		return "tsid"
	case n <= numberLength && isDigits(text):
		return numberShape
	case n == 24:
		return "objectid"
	case n == 26:
		return "ulid"
	case n == 27:
		return "ksuid"
	case n == 36 && text[8] == '-':
		return "uuid"
	case n > typeIDSuffix+1 && text[n-typeIDSuffix-1] == '_':
		return "typeid"
	}
	return ""
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func parseShape(text string) (ID, error) {
	shape := shapeOf(text)
	if spec, ok := presets()[shape]; ok || shape == numberShape {
		return spec.Parse(text)
	}
	return ID{}, invalid.Text("idkit", text,
		"want a number, a hyphenated UUID, a ULID, a KSUID, a TSID, an ObjectId or a prefixed TypeID; other formats need a spec")
}

// parseColumnShape is parseShape for a column's text. It reads digits as the integer that
// Value wrote, even 13 digits, which elsewhere have the shape of a TSID.
func parseColumnShape(text string) (ID, error) {
	if n, ok := columnInteger(text); ok {
		return numberID(n), nil
	}
	return parseShape(text)
}

// columnInteger reads text if it is a BIGINT's digits.
func columnInteger(text string) (uint64, bool) {
	if !isDigits(strings.TrimPrefix(text, "-")) {
		return 0, false
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return uint64(n), err == nil && marshal.SpellsInteger(uint64(n), text)
}
