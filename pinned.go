package idkit

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/idkit/idkit/internal/format/marshal"
)

// Pinned reads and writes an ID by a spec instead of by its shape. It is the way
// to read the binary form, xids, push IDs, NanoIDs and TypeIDs with no prefix, to give a
// 64-bit ID its layout, and to refuse all other formats. Set Spec before decoding:
//
//	row := idkit.Pinned{Spec: spec}
//	err := rows.Scan(&row)
//
// Its text and bytes are those of the format's own ID type, and it writes the zero ID as that
// type's zero value. It refuses to write an ID that it could not read back.
type Pinned struct {
	_ struct{}

	Spec Spec
	ID   ID
}

var errNoSpec = errors.New("idkit: Pinned has no Spec; set it before use")

// checked returns p.ID as an ID of p.Spec.
func (p Pinned) checked() (ID, error) {
	switch {
	case p.Spec == Spec{}:
		return ID{}, errNoSpec
	case p.ID.hasSpec(p.Spec.kind):
		return p.ID, nil
	case p.ID == ID{}:
		if c, ok := p.Spec.codec().(nanoIDCodec); ok {
			return p.Spec.Parse(c.zeroText())
		}
		return p.Spec.FromBytes(make([]byte, p.Spec.codec().size()))
	case p.ID.Spec() == Spec{} && isNumber(p.Spec.codec()):
		return p.Spec.FromBytes(p.ID.Bytes())
	}
	id, err := p.Spec.Parse(p.ID.String())
	if err == nil && id.Compare(p.ID) != 0 {
		err = fmt.Errorf("idkit: the %s %s is not a %s", p.ID.Spec().Name(), p.ID, p.Spec.Name())
	}
	return id, err
}

// String returns the ID's text.
func (p Pinned) String() string {
	if id, err := p.checked(); err == nil {
		return id.String()
	}
	return p.ID.String()
}

// IsZero reports whether the ID is not set.
func (p Pinned) IsZero() bool { return p.ID.IsZero() }

// Equal reports whether both have the same spec and equal IDs, for go-cmp.
func (p Pinned) Equal(other Pinned) bool { return p.Spec == other.Spec && p.ID.Equal(other.ID) }

// LogValue makes every slog handler log the ID's text.
func (p Pinned) LogValue() slog.Value { return slog.StringValue(p.String()) }

// AppendText appends the ID's text to b.
func (p Pinned) AppendText(b []byte) ([]byte, error) {
	id, err := p.checked()
	if err != nil {
		return b, err
	}
	return id.codec().appendText(b, id), nil
}

// MarshalText returns the ID's text.
func (p Pinned) MarshalText() ([]byte, error) { return p.AppendText(nil) }

// MarshalJSON returns the ID's text as a JSON string.
func (p Pinned) MarshalJSON() ([]byte, error) {
	text, err := p.AppendText(marshal.OpenQuote(p.Spec.codec().textLength()))
	if err != nil {
		return nil, err
	}
	return closeQuote(text)
}

// AppendBinary appends the ID's bytes to b.
func (p Pinned) AppendBinary(b []byte) ([]byte, error) {
	id, err := p.checked()
	if err != nil {
		return b, err
	}
	if prefix := prefixOf(id.codec()); prefix != prefixOf(p.Spec.codec()) {
		return b, fmt.Errorf("idkit: the bytes of %s would lose its prefix; pin it to typeid:prefix=%s", id, prefix)
	}
	return id.appendBytes(b), nil
}

// MarshalBinary returns the ID's bytes.
func (p Pinned) MarshalBinary() ([]byte, error) { return p.AppendBinary(nil) }

// Value writes the ID's text or, as [ID.Value] does, the digits of a 64-bit ID. It fails
// for the zero ID.
func (p Pinned) Value() (driver.Value, error) {
	id, err := p.checked()
	if err != nil {
		return nil, err
	}
	return columnValue(id, p.MarshalText)
}

// UnmarshalText reads text as [Spec.Parse] does. On failure it leaves p alone.
func (p *Pinned) UnmarshalText(text []byte) error {
	return decodePinned(p, (*marshal.Type[ID]).Text, text)
}

// UnmarshalBinary reads data as [Spec.FromBytes] does, or what [ID.MarshalBinary] writes.
// On failure it leaves p alone.
func (p *Pinned) UnmarshalBinary(data []byte) error {
	return decodePinned(p, (*marshal.Type[ID]).Binary, data)
}

// UnmarshalJSON reads a JSON string or, for a 64-bit ID, a whole number. null
// leaves p alone, as a failure does.
func (p *Pinned) UnmarshalJSON(data []byte) error {
	return decodePinned(p, (*marshal.Type[ID]).JSON, data)
}

// Scan reads what [Pinned.Value] writes, or a 64-bit ID's integer. Other forms need their
// wrapper, such as [Binary]. NULL gives the zero ID.
func (p *Pinned) Scan(src any) error { return decodePinned(p, (*marshal.Type[ID]).Scan, src) }

// MarshalBSONValue writes an integer for a 64-bit ID and text for any other, for the
// MongoDB driver. It fails for the zero ID.
func (p Pinned) MarshalBSONValue() (byte, []byte, error) {
	id, err := p.checked()
	if err != nil {
		return 0, nil, err
	}
	return bsonValue(id, p.MarshalText)
}

// UnmarshalBSONValue reads what [Pinned.MarshalBSONValue] writes, and refuses the forms
// that a query by p would miss. null gives the zero ID.
func (p *Pinned) UnmarshalBSONValue(kind byte, data []byte) error {
	return marshal.StoredBSON(p, kind, data, func(p *Pinned) error {
		return decodePinned(p, func(t *marshal.Type[ID], id *ID, data []byte) error { return t.BSON(id, kind, data) }, data)
	})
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

func decodePinned[Source any](p *Pinned, decode func(*marshal.Type[ID], *ID, Source) error, src Source) error {
	spec := p.Spec
	if spec == (Spec{}) {
		return errNoSpec
	}
	decoder := marshal.Type[ID]{
		Name: spec.Name(), Parse: spec.Parse, ParseColumn: spec.parseColumn, IsColumnText: ID.isColumnText, FromBytes: spec.fromBinary,
	}
	var tooWide error
	if c := spec.codec(); !isNumber(c) {
		decoder.RawSize = c.size()
	} else {
		decoder.FromNumber = func(n uint64) (id ID) {
			id, tooWide = spec.FromBytes(numberID(n).Bytes())
			return id
		}
	}
	id := p.ID
	if err := errors.Join(decode(&decoder, &id, src), tooWide); err != nil {
		return err
	}
	p.ID = id
	return nil
}

// fromBinary is [Spec.FromBytes], but also reads the form that [ID.MarshalBinary] writes, if
// the ID in it is valid in this spec.
func (s Spec) fromBinary(data []byte) (ID, error) {
	if !bytes.HasPrefix(data, []byte(binaryMark)) {
		return s.FromBytes(data)
	}
	id, err := fromUnnamedBytes(data)
	if err != nil {
		return ID{}, err
	}
	return Pinned{Spec: s, ID: id}.checked()
}

// parseColumn is [Spec.Parse], but also reads the ID as a uuid or an integer column gives it.
func (s Spec) parseColumn(text string) (ID, error) {
	if n, ok := columnInteger(text); ok && text[0] == '-' && isNumber(s.codec()) {
		return s.FromBytes(numberID(n).Bytes())
	}
	var column Spec
	switch c, shape := s.codec(), shapeOf(text); {
	case c.size() == uuidSize && c.name() != "nanoid" && shape == "uuid":
		column = presets()[shape]
	case shape == "tsid" && isDigits(text) && isNumber(c) && c.info().Prefix != "": // 13 digits are a number, since a prefixed text is longer
	case !isNumber(c) || shape != numberShape:
		return s.Parse(text)
	}
	id, err := column.Parse(text)
	if err != nil {
		return ID{}, err
	}
	return s.FromBytes(id.Bytes())
}
