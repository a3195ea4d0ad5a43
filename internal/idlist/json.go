package idlist

import (
	"bytes"
	"cmp"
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

const (
	maxDepth   = 1000
	maxPending = 1024
	maxBytes   = 20 // the size of the largest ID
)

// jsonStart does not match "[INFO] started", or a UUID in braces. It allows an
// assignment first, as in the archives that Twitter gives its users.
var jsonStart = regexp.MustCompile(`^(?:[\w.]+ = )?(\[\s*(?:["'{\[\]\dn-]|$)|\{\s*(?:["}]|$))`)

// cutJSON returns line from where JSON starts in it, or else nil.
func (r *reader) cutJSON(line []byte) []byte {
	line = bytes.TrimLeftFunc(uncoloured(line), isSpace)
	if len(line) > 0 && (!r.inBody || line[0] == '{' && r.width <= 1 || r.inJSON && (line[0] == '[' || line[0] == 'w')) {
		if at := jsonStart.FindSubmatchIndex(line[:min(len(line), 256)]); at != nil {
			return line[at[2]:]
		}
	}
	return nil
}

// A document is the JSON arrays and objects that start on one line.
type document struct {
	*reader
	decoder *json.Decoder
	oneLine bool // it is a record of JSON Lines, so it must not continue on the next line
	depth   int  // how many arrays and objects are open
	element int

	pending []Entry // held back, so that a damaged record counts once and not twice
	flushed bool
	octets  []byte // the current array's numbers that fit in a byte
}

// json yields the values in the document that starts with line.
func (r *reader) json(line []byte) error {
	if err := r.settleHeading("", true); err != nil {
		return err
	}
	start, whole := r.line, !r.midLine
	d := document{reader: r, decoder: json.NewDecoder(&r.source), oneLine: r.inJSONLines && whole && len(trim(line)) > 1}
	d.decoder.UseNumber()
	if r.unread, r.allowed = line, 0; bytes.HasPrefix(bytes.TrimSpace(line[1:]), []byte("'")) { // as Python prints a list
		r.unread = bytes.ReplaceAll(line, []byte("'"), []byte(`"`))
	}
	err := d.value(r.Column)
	for err == nil && d.rest() != "" {
		err = d.value(r.Column)
	}
	whole = whole && r.line == start
	r.inJSON, r.inJSONLines = true, whole && (line[0] == '{' || r.inJSONLines)
	switch _, malformed := errors.AsType[*json.SyntaxError](err); {
	case err == nil, malformed && d.depth == 1 && !r.midLine && d.rest() == "]": // after a trailing comma
		return d.flush(0)
	case malformed:
		err = fmt.Errorf("not valid JSON: %w", err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, errTooLong) && d.oneLine:
		err = errors.New("the JSON is cut off")
	default:
		whole = false
	}
	if whole && r.inJSONLines && !d.flushed { // the next line can still be read
		return r.emit(Entry{d.at(), trim(line), err})
	}
	return cmp.Or(d.flush(0), fmt.Errorf("%s: %w", d.at(), err))
}

func (d *document) hold(e Entry) error {
	if d.pending = append(d.pending, e); len(d.pending) < maxPending {
		return nil
	}
	return d.flush(maxBytes)
}

// flush yields the pending entries, except the last keep of them.
func (d *document) flush(keep int) error {
	for d.flushed = true; len(d.pending) > keep; d.pending = d.pending[1:] {
		if err := d.emit(d.pending[0]); err != nil {
			d.pending = nil
			return err
		}
	}
	return nil
}

func (d *document) at() Position { return Position{Line: d.line, Element: d.element} }

// rest returns the start of what the decoder has not used of the current line.
func (d *document) rest() string {
	const filler = ",; \t\n"
	var buffered strings.Builder
	_, _ = io.Copy(&buffered, d.decoder.Buffered()) // both are in memory
	unread := bytes.TrimLeft(d.unread, filler)
	return strings.Trim(buffered.String()+string(unread[:min(len(unread), 1)]), filler)
}

func (d *document) token() (json.Token, error) {
	if !d.oneLine {
		d.allowed = maxLine
	}
	token, err := d.decoder.Token()
	switch token {
	case json.Delim('['), json.Delim('{'):
		if d.depth++; d.depth > maxDepth {
			err = fmt.Errorf("JSON nested more than %d deep", maxDepth)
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
		return d.array(path)
	case token == nil:
		return d.hold(Entry{Position: d.at()})
	}
	text := fmt.Append(nil, token)
	if number, ok := token.(json.Number); ok && len(d.octets) <= maxBytes {
		if n, err := number.Int64(); err == nil && n >= -128 && n <= 255 { // Java's are signed
			d.octets = append(d.octets, byte(n))
		}
	}
	if path != "" && (d.depth > 1 || d.element == 0) {
		return d.hold(Entry{Position: d.at(), Text: text, Err: fmt.Errorf("not an object, so it has no member %.64q", path)})
	}
	if !isBare(text) && !d.IsID(text) {
		text = unquote(text)
	}
	return d.hold(d.entry(d.at(), text))
}

// array yields the elements of an array. It refuses an array of small numbers that looks like
// the bytes of one ID. Numbers in rising order are taken for a list of small IDs.
func (d *document) array(path string) error {
	outer, depth := d.element, d.depth
	for d.element, d.octets = 1, nil; d.depth >= depth; d.element++ {
		if err := d.value(path); err != nil {
			return err
		}
	}
	octets, n := d.octets, d.element-2
	if d.element, d.octets = outer, nil; len(octets) == n && slices.Contains([]int{8, 12, 15, 16, 20}, n) && !slices.IsSorted(octets) {
		cause := fmt.Errorf("this array of %d numbers looks like the bytes of one ID; export IDs as text", n)
		d.pending = append(d.pending[:len(d.pending)-n], Entry{d.at(), fmt.Appendf(nil, "%#x", octets), cause})
	}
	return nil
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
	switch d.octets = nil; {
	case found:
		return nil
	case path != "" || others == nil:
		d.members = others
		return d.hold(Entry{Position: d.at()})
	}
	err := fmt.Errorf("this is a JSON object with the members %.40q: %w", others, ErrColumn)
	if !d.hasValue && len(d.pending) == 0 {
		return err
	}
	return d.hold(Entry{Position: d.at(), Text: []byte("{...}"), Err: err})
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
	return d.hold(e)
}
