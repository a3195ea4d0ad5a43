// Package convert rewrites an ID from one form to another by way of its bytes. A
// form is a spec, an encoding or a mask. Its errors name the flags of
// "idkit convert".
package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/byteorder"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/inspect/plausible"
	"github.com/idkit/idkit/ulid"
)

const uuidSize = 16

// Options say what to convert.
type Options struct {
	From    string // a form, or "" to detect each ID's format
	To      string
	Lossy   bool   // allows a ULID to become a UUIDv7
	KeyFile string // "" takes the keys from the environment
	Scope   string // of a token

	Order, ToOrder string // the byte orders of the input and the output, or ""
}

// A form turns text into bytes and back. size is how many bytes are wanted, or 0
// if that is not known.
type form struct {
	name   string
	spec   idkit.Spec // zero unless the form is a format
	decode func(text string, size int) ([]byte, error)
	encode func(b []byte) (string, error)
}

// A Converter converts IDs.
type Converter struct {
	from, to form // from is zero to detect
	size     int
	lossy    bool

	order, toOrder *byteorder.Order // nil for the usual one
}

// Names lists the forms that are not specs.
func Names() []string {
	return append(slices.Sorted(maps.Keys(encodings())), tokenForm, uuidv47Form)
}

// New checks the options and loads the keys that they need.
func New(o Options) (*Converter, error) {
	c := &Converter{lossy: o.Lossy}
	var err error
	if c.to, err = newForm(o.To, o); err != nil {
		return nil, err
	}
	if o.From != "" {
		if c.from, err = newForm(o.From, o); err != nil {
			return nil, err
		}
	}
	if c.order, err = c.from.byteOrder("--order", o.Order); err != nil {
		return nil, err
	}
	if c.toOrder, err = c.to.byteOrder("--to-order", o.ToOrder); err != nil {
		return nil, err
	}
	if c.size = c.to.size(); c.order != nil || c.toOrder != nil {
		if c.size > 0 && (c.size != uuidSize || c.to.name == "nanoid") || c.from.size() > 0 && c.from.size() != uuidSize {
			return nil, errors.New("byte orders are only for IDs of 16 bytes")
		}
		c.size = uuidSize
	}
	uses := func(name string) bool { return c.from.name == name || c.to.name == name }
	fromSize := c.from.size()
	switch {
	case c.size > 0 && fromSize > 0 && fromSize != c.size:
		return nil, fmt.Errorf("%s has %d bytes and %s has %d, so neither converts to the other", c.from.name, fromSize, c.to.name, c.size)
	case c.from.name == bytesForm && c.size == 0:
		return nil, errors.New("raw bytes do not show where an ID ends, so --to must be a format")
	case o.Lossy && c.to.name != "uuidv7":
		return nil, errors.New("--lossy is only for --to uuidv7")
	case o.Scope != "" && !uses(tokenForm):
		return nil, errors.New("--scope is only for tokens")
	case o.KeyFile != "" && !uses(tokenForm) && !uses(uuidv47Form):
		return nil, errors.New("--key-file is only for tokens and uuidv47")
	}
	return c, nil
}

func (f form) size() int {
	if f.spec == (idkit.Spec{}) {
		return 0
	}
	return f.spec.Info().Size
}

// Orders lists the names of the byte orders.
func Orders() []string { return slices.Sorted(maps.Keys(byteorder.Named)) }

// byteOrder returns the order that flag names for this form, or nil if name is "".
func (f form) byteOrder(flag, name string) (*byteorder.Order, error) {
	order, ok := byteorder.Named[strings.ToLower(name)]
	switch {
	case name == "":
		return nil, nil
	case !ok:
		return nil, fmt.Errorf("%s: unknown byte order %.40q; the orders are %s", flag, name, strings.Join(Orders(), ", "))
	case f.name == "uuidv7" || f.name == "uuidv4" || f.name == uuidv47Form:
		return nil, fmt.Errorf("%s moves a UUID's version, so the text is no valid %s; use uuid", flag, f.name)
	}
	return order, nil
}

func newForm(text string, o Options) (form, error) {
	name := strings.ToLower(text)
	if f, ok := encodings()[name]; ok {
		f.name = name
		return f, nil
	}
	switch name {
	case tokenForm:
		return tokens(o)
	case uuidv47Form:
		return uuidv47s(o)
	}
	spec, err := idkit.ParseSpec(text)
	if err != nil && !strings.Contains(text, ":") {
		return form{}, fmt.Errorf("%w; the other forms are %s", err, strings.Join(Names(), ", "))
	}
	return form{
		name: spec.Name(), spec: spec,
		decode: func(text string, _ int) ([]byte, error) {
			id, err := inspect.Parse(spec, text)
			return id.Bytes(), err
		},
		encode: func(b []byte) (string, error) {
			id, err := spec.FromBytes(b)
			return id.String(), err
		},
	}, err
}

// WritesBytes reports whether results are raw bytes, not text.
func (c *Converter) WritesBytes() bool { return c.to.name == bytesForm }

// RecordSize returns the length of each input if inputs are raw bytes, or else 0.
func (c *Converter) RecordSize() int {
	if c.from.name != bytesForm {
		return 0
	}
	return c.size
}

// IsID reports whether text is an input, as opposed to a column's name.
func (c *Converter) IsID(text string) bool {
	if c.from.decode == nil || c.from.size() > 0 {
		return inspect.IsID(text, c.from.spec)
	}
	// A forged token is still a token, and must be refused rather than skipped.
	if c.from.name == tokenForm {
		return strings.HasPrefix(text, "m1")
	}
	// Many names are valid base64, but few are as long as an ID or have a digit.
	b, err := c.from.decode(text, c.size)
	return err == nil && len(b) >= 8 && (len(b) == c.size || len(text) >= 20 || strings.ContainsAny(text, "0123456789=") || plausible.LooksRandom(text))
}

// Convert returns text in the target form.
func (c *Converter) Convert(text string) (string, error) {
	b, source, err := c.read(text)
	switch {
	case err != nil:
		return "", err
	case c.size > 0 && len(b) != c.size && notation.Of(c.to.spec.Info()) != notation.Characters:
		return "", invalid.Text(c.to.name, text, fmt.Sprintf("it has %d bytes, want %d", len(b), c.size))
	}
	if c.order != nil {
		*(*[uuidSize]byte)(b) = c.order.Undo([uuidSize]byte(b))
	}
	if c.toOrder != nil {
		*(*[uuidSize]byte)(b) = c.toOrder.Apply([uuidSize]byte(b))
	}
	converted, err := c.to.encode(b)
	if err == nil || c.to.name != "uuidv7" || source != "ulid" {
		return converted, err
	}
	if !c.lossy {
		return "", fmt.Errorf("%s is not a valid UUIDv7: --to uuid keeps all its bits, and --lossy overwrites 6 of them", text)
	}
	return ulid.ID(b).LossyUUIDv7().String(), nil
}

// read returns text's bytes and the name of its form.
func (c *Converter) read(text string) (b []byte, source string, err error) {
	if c.from.decode != nil {
		b, err = c.from.decode(text, c.size)
		return b, c.from.name, err
	}
	id, err := inspect.One(text)
	if errors.Is(err, inspect.ErrAmbiguous) {
		err = fmt.Errorf("%w; choose with --from", err)
	}
	return id.Bytes(), id.Spec().Name(), err
}
