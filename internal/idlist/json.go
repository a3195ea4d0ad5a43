package idlist

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/idkit/idkit/encoding"
)

const maxDepth = 1000

// jsonStart does not match "[INFO] started", or a UUID in braces.
var jsonStart = regexp.MustCompile(`^(\[\s*(["'{\[\]\dn-]|$)|\{\s*(["}]|$))`)

func (r *reader) opensJSON(line []byte) bool {
	line = trim(uncoloured(line))
	return len(line) > 0 && (line[0] == '[' && !r.inBody || line[0] == '{' && r.width <= 1) && jsonStart.Match(line[:min(len(line), 256)])
}

// A document is the JSON arrays and objects that start on one line.
type document struct {
	*reader
	decoder *json.Decoder
	depth   int // how many arrays and objects are open
	element int
}

// json yields the values in the document that starts with line.
func (r *reader) json(line []byte) error {
	r.skipHeading()
	start := r.line
	r.unread = bytes.TrimLeftFunc(uncoloured(line), isSpace)
	isObject := r.unread[0] == '{'
	d := document{reader: r, decoder: json.NewDecoder(&r.source)}
	d.decoder.UseNumber()
	if bytes.HasPrefix(bytes.TrimSpace(r.unread[1:]), []byte("'")) { // as Python prints a list
		r.unread = bytes.ReplaceAll(r.unread, []byte("'"), []byte(`"`))
	}
	err := d.value(r.Column)
	for err == nil && d.peek() != 0 {
		err = d.value(r.Column)
	}
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case malformed && !isObject && d.isAtLastBracket():
		return nil // a trailing comma
	case malformed && isObject && r.line == start && !r.midLine: // the next line can still be read
		return r.emit(Entry{Position: Position{Line: start}, Text: trim(line), Err: fmt.Errorf("not valid JSON: %w", err)})
	case malformed:
		return fmt.Errorf("%s: not valid JSON: %w", d.at(), err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the input ends before the JSON does", d.at())
	case errors.Is(err, errTooLong):
		return fmt.Errorf("%s: %w", d.at(), err)
	}
	return err
}

func (d *document) at() Position { return Position{Line: d.line, Element: d.element} }

// rest returns what the decoder has not used of the current line.
func (d *document) rest() io.Reader {
	return io.MultiReader(d.decoder.Buffered(), bytes.NewReader(d.unread))
}

// peek returns the first byte of rest that is no space or comma, or else 0.
func (d *document) peek() byte {
	var c [1]byte
	for rest := d.rest(); ; {
		if n, _ := rest.Read(c[:]); n == 0 {
			return 0
		} else if strings.IndexByte(", \t\r\n", c[0]) < 0 {
			return c[0]
		}
	}
}

func (d *document) isAtLastBracket() bool {
	rest, _ := io.ReadAll(d.rest())
	return d.depth == 1 && !d.midLine && string(trim(rest)) == "]"
}

func (d *document) token() (json.Token, error) {
	d.allowed = MaxLine
	token, err := d.decoder.Token()
	switch token {
	case json.Delim('['), json.Delim('{'):
		if d.depth++; d.depth > maxDepth {
			err = fmt.Errorf("%s: JSON nested more than %d deep", d.at(), maxDepth)
		}
	case json.Delim(']'), json.Delim('}'):
		d.depth--
	}
	return token, err
}

// value yields what lies at path in the next value, unless an array ends there. An
// array stands for each of its elements, wherever it is on the path.
func (d *document) value(path string) error {
	token, err := d.token()
	switch {
	case err != nil || token == json.Delim(']'):
		return err
	case token == json.Delim('{'):
		return d.object(path)
	case token == json.Delim('['):
		outer, depth := d.element, d.depth
		for d.element = 1; d.depth >= depth; d.element++ {
			if err := d.value(path); err != nil {
				return err
			}
		}
		d.element = outer
		return nil
	case token == nil:
		return d.emit(Entry{Position: d.at()})
	}
	text := fmt.Append(nil, token)
	if path != "" && (d.depth > 1 || d.element == 0) {
		return d.emit(Entry{Position: d.at(), Text: text, Err: fmt.Errorf("not an object, so it has no member %.64q", path)})
	}
	if !isBare(text) && !d.IsID(text) {
		text = unquote(text)
	}
	return d.emitValue(d.at(), text)
}

// implied are the members that are read when the path names none: MongoDB's key,
// idkitd's answer, and the wrappers of MongoDB's extended JSON.
var implied = []string{"_id", "ids", "$oid", "$uuid", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal"}

func (d *document) object(path string) error {
	found := false
	var others []string
	for {
		token, err := d.token()
		if token == json.Delim('}') {
			break
		}
		name, _ := token.(string)
		switch rest, isParent := strings.CutPrefix(path, name+"."); {
		case err != nil:
		case path != "" && name == path, path == "" && !found && slices.Contains(implied, name):
			found, err = true, d.value("")
		case isParent:
			found, err = true, d.value(rest)
		case path == "" && name == "$binary":
			found, err = true, d.binary()
		default:
			if err = d.skipValue(); !found && len(others) < 12 {
				others = append(others, name)
			}
		}
		if err != nil {
			return err
		}
	}
	switch {
	case found:
		return nil
	case path != "" || others == nil:
		d.members = others
		return d.emit(Entry{Position: d.at()})
	}
	err := fmt.Errorf("this is a JSON object with the members %.40q: %w", others, ErrColumn)
	if !d.hasValue {
		return fmt.Errorf("%s: %w", d.at(), err)
	}
	return d.emit(Entry{Position: d.at(), Text: []byte("{...}"), Err: err})
}

// skipValue goes token by token, so that a value of any size takes no memory.
func (d *document) skipValue() error {
	for depth := d.depth; ; {
		if _, err := d.token(); err != nil || d.depth == depth {
			return err
		}
	}
}

// binary yields MongoDB's binary data: a UUID as its text, and other bytes in hex.
func (d *document) binary() error {
	var data struct{ Base64, SubType string }
	err := d.decoder.Decode(&data)
	if _, isOld := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isOld {
		return err
	}
	e := Entry{Position: d.at(), Text: []byte(data.Base64)}
	switch b, err := base64.StdEncoding.DecodeString(data.Base64); {
	case err != nil || len(b) == 0:
		e.Err = errors.New("$binary is not that of extended JSON v2")
	case strings.TrimLeft(data.SubType, "0") == "3":
		e.Err = errors.New("the bytes of a legacy UUID are in its driver's order; use convert --from base64 --order")
	case strings.TrimLeft(data.SubType, "0") == "4" && len(b) == 16:
		e.Text = encoding.AppendUUID(nil, (*[16]byte)(b))
	default:
		e.Text = fmt.Appendf(nil, "%#x", b)
	}
	return d.emit(e)
}
