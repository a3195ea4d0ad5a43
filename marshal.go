package idkit

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

var byShape = marshal.Type[ID]{
	Name: "idkit", Parse: parseShape, ParseColumn: parseColumnShape, FromBytes: fromUnnamedBytes, FromNumber: numberID,
}

// AppendText appends the text of [ID.MarshalText] to b.
func (id ID) AppendText(b []byte) ([]byte, error) {
	c := id.codec()
	text := c.appendText(b, id)
	written := marshal.String(text[len(b):])
	switch shape, name := shapeOf(written), c.name(); {
	case shape == "" || strings.HasPrefix(name, shape): // refused, or read as it is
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

// AppendBinary appends the bytes of [ID.Bytes] to b. It fails only for 8 bytes
// that are no number, such as a TID's, which [ID.UnmarshalBinary] would take for a number.
func (id ID) AppendBinary(b []byte) ([]byte, error) {
	raw := id.appendBytes(b)
	if len(raw)-len(b) == numberSize && !isNumber(id.codec()) {
		return b, fmt.Errorf("idkit: the bytes of %q would be read back as a number; write them through idkit.Pinned", id)
	}
	return raw, nil
}

// MarshalBinary returns the bytes of [ID.AppendBinary]. To encoding/gob it gives the
// ID's spec and text instead, so that gob can read back an ID of any format. A 64-bit ID
// is always its 8 bytes, which released programs read, and comes back with no layout.
func (id ID) MarshalBinary() ([]byte, error) {
	// A GobEncode method would change gob's wire type, and stored streams would not decode.
	if !isNumber(id.codec()) && marshal.CalledByGob() {
		return id.gobForm(), nil
	}
	return id.AppendBinary(nil)
}

// UnmarshalBinary reads 8 bytes as a number of unknown layout, and what gob wrote. It
// refuses all else, since bytes do not show their format: read those through [Pinned].
func (id *ID) UnmarshalBinary(data []byte) error { return byShape.Binary(id, data) }

func fromUnnamedBytes(data []byte) (ID, error) {
	if rest, ok := strings.CutPrefix(string(data), gobMark); ok {
		return parseGobForm(rest)
	}
	if len(data) != numberSize {
		return ID{}, invalid.Text("idkit", string(data), "raw bytes do not show their format; name it with idkit.Pinned")
	}
	return Spec{}.FromBytes(data)
}

// Value writes an int64 for a 64-bit ID, negative if its top bit is set, and the
// text of [ID.MarshalText] for any other. The zero ID is written as the text "0",
// which is a lower bound in integer and text columns alike.
func (id ID) Value() (driver.Value, error) {
	if n, ok := id.Uint64(); ok && id != (ID{}) {
		return int64(n), nil
	}
	text, err := id.MarshalText()
	if err != nil {
		return nil, err
	}
	return marshal.String(text), nil
}

// Scan reads an integer as a number of unknown layout, and a string or []byte by
// its shape. It refuses 13 digits that do not start with 0, which may be a TSID or
// an integer that the database turned into text. NULL gives the zero ID.
func (id *ID) Scan(src any) error { return byShape.Scan(id, src) }

// LogValue makes every slog handler log the text of [ID.String].
func (id ID) LogValue() slog.Value { return slog.StringValue(id.String()) }

// gobMark starts what gob gets for an ID whose bytes do not show what it is. The spec, a
// line feed and the ID's text follow. With them it is longer than a number's 8 bytes.
const gobMark = "idkit.ID "

func (id ID) gobForm() []byte { return []byte(gobMark + id.Spec().String() + "\n" + id.String()) }

func parseGobForm(afterMark string) (ID, error) {
	spec, text, _ := strings.Cut(afterMark, "\n")
	id, err := Parse(spec, text)
	if err != nil {
		return ID{}, invalid.Text("idkit", afterMark, "want a spec, a line feed and an ID of that spec")
	}
	return id, nil
}

// MarshalBSONValue writes an integer for a 64-bit ID and the text of
// [ID.MarshalText] for any other, for the MongoDB driver.
func (id ID) MarshalBSONValue() (byte, []byte, error) {
	if n, ok := id.Uint64(); ok {
		return marshal.BSONNumber(n)
	}
	return marshal.BSONText(id.MarshalText())
}

// UnmarshalBSONValue reads text by its shape, an integer as a number of unknown
// layout, a UUID or an ObjectId. null gives the zero ID.
func (id *ID) UnmarshalBSONValue(kind byte, data []byte) error { return byShape.BSON(id, kind, data) }

// ProxyBSON fails, so that version 1 of the MongoDB driver does not drop the ID.
func (ID) ProxyBSON() (any, error) { return nil, marshal.ErrBSONv1 }

// ScanRedis reads a field of a hash as text or as a number's 8 bytes, for go-redis.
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

// MarshalBSONValue writes an integer for a 64-bit ID and text for any other, for the
// MongoDB driver.
func (p Pinned) MarshalBSONValue() (byte, []byte, error) {
	id, err := p.checked()
	if n, ok := id.Uint64(); ok && err == nil {
		return marshal.BSONNumber(n)
	}
	return marshal.BSONText(p.MarshalText())
}

// UnmarshalBSONValue reads the ID's text, its bytes or BSON's own type for it. null
// gives the zero ID.
func (p *Pinned) UnmarshalBSONValue(kind byte, data []byte) error {
	return decodePinned(p, func(t *marshal.Type[ID], id *ID, data []byte) error { return t.BSON(id, kind, data) }, data)
}

// ProxyBSON fails, so that version 1 of the MongoDB driver does not drop the ID.
func (Pinned) ProxyBSON() (any, error) { return nil, marshal.ErrBSONv1 }

// ScanRedis reads the ID's text or bytes from a field of a hash, for go-redis.
func (p *Pinned) ScanRedis(field string) error {
	return decodePinned(p, (*marshal.Type[ID]).Redis, field)
}

// UnmarshalParam parses a request's parameter, for gin and echo.
func (p *Pinned) UnmarshalParam(param string) error { return p.UnmarshalText([]byte(param)) }

// MarshalGQL writes the ID's JSON, for gqlgen. It panics where [Pinned.MarshalJSON]
// fails, and gqlgen then fails the request.
func (p Pinned) MarshalGQL(w io.Writer) { marshal.WriteGQL(w, p) }

// UnmarshalGQL reads a GraphQL input as the same value in JSON, for gqlgen.
func (p *Pinned) UnmarshalGQL(value any) error { return marshal.ReadGQL(p, value) }

// ValidatorValue returns the ID's text, or "" for the zero ID, so that the rule
// "required" of go-playground/validator refuses an ID that is not set.
func (p Pinned) ValidatorValue() any { return marshal.Validated(p) }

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

// parseColumnShape allows for a database that gives back as digits what Value
// wrote as an int64, where no leading zero can mark a 13-digit number.
func parseColumnShape(text string) (ID, error) {
	if len(text) == tsidLength && text[0] != '0' && isDigits(text) {
		return ID{}, invalid.Text("idkit", text, "13 digits from a database may be a number or a TSID; name the format with idkit.Pinned, or write and read through idkit.Text")
	}
	return parseShape(text)
}
