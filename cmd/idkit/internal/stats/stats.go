// Package stats sums up a list or a log of IDs for someone who is looking into an
// incident: which formats and nodes made them, how fast, and what went wrong.
package stats

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/idset"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/terminal"
)

// mostFormats bounds the memory that typed IDs can take, since each prefix is a format.
const mostFormats = 1000

var (
	errFormats = fmt.Errorf("more than %s; name one with --format", terminal.Plural(mostFormats, "format"))
	errStopped = errors.New("the caller left the loop")
)

// Options say how to read the inputs.
type Options struct {
	Spec   idkit.Spec // zero to detect the formats
	Column string     // as for idlist
	Scan   bool       // the inputs are free text, not lists

	Skipped  func(message string) // is told of each line taken for a header
	Progress func(ids int)        // is told now and then how many IDs have been read
}

// A Survey gathers the IDs of one or more inputs.
type Survey struct {
	options Options

	// These belong to the goroutine that reads.
	headers parser
	entries int
	empty   tally

	parser parser
	inputs []string // their names
	groups map[kind]*group

	count    int
	size     int64 // of the IDs' bytes
	mostIDs  int
	invalid  tally
	rounding idlist.RoundingTally
}

// A tally counts one kind of row and describes the first.
type tally struct {
	count int
	first string
}

// A place is where an ID was read.
type place struct {
	input int
	idlist.Position
}

// New returns a Survey with no IDs.
func New(options Options) *Survey {
	return &Survey{options: options, headers: newParser(options.Spec), groups: map[kind]*group{}, mostIDs: idset.MostIDs}
}

// Read adds the IDs of one input, which should be in the order they were made.
func (s *Survey) Read(name string, r io.Reader) error {
	s.inputs = append(s.inputs, name)
	entries := s.scan(r)
	if !s.options.Scan {
		options := idlist.Options{Column: s.options.Column, IsID: func(text []byte) bool { return s.headers.isID(view(text)) }}
		if s.options.Skipped != nil {
			options.Skipped = func(message string) { s.options.Skipped(strings.TrimPrefix(name+": "+message, ": ")) }
		}
		entries = idlist.Read(r, options)
	}
	err := idlist.Feed(entries, idlist.Consumer{Preview: s.preview, Add: s.add, Empty: func(at idlist.Position) {
		if s.empty.count++; s.empty.count == 1 {
			s.empty.first = s.describe(place{len(s.inputs) - 1, at})
		}
	}})
	if errors.Is(err, idlist.ErrEmpty) && s.options.Column == "" {
		return nil // one empty file among several is no fault
	}
	return err
}

// scan yields the IDs in free text. An ID that one line repeats counts once.
func (s *Survey) scan(r io.Reader) iter.Seq2[idlist.Entry, error] {
	return func(yield func(idlist.Entry, error) bool) {
		var found []string
		err := idlist.EachLine(r, func(number int, line []byte) error {
			found = inspect.Find(found[:0], view(line), s.options.Spec)
			for i, text := range found {
				const lookBack = 64 // keeps a line of a million bytes quick
				if !slices.Contains(found[max(i-lookBack, 0):i], text) && !yield(idlist.Entry{Position: idlist.Position{Line: number}, Text: []byte(text)}, nil) {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(idlist.Entry{}, err)
		}
	}
}

// view is for parsers, which keep no reference to their input.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (s *Survey) preview(entries []idlist.Entry) error {
	if !s.headers.voted {
		s.headers.learn(entries)
		s.parser = s.headers
	}
	if s.entries += len(entries); s.options.Progress != nil {
		s.options.Progress(s.entries)
	}
	return nil
}

func (s *Survey) add(entry *idlist.Entry) error {
	at := place{len(s.inputs) - 1, entry.Position}
	err := entry.Err
	var g *group
	var id []byte
	if err == nil {
		g, id, err = s.parser.read(view(entry.Text), s.groupOf)
	}
	switch {
	case err != nil && errors.Is(err, errFormats):
		return fmt.Errorf("%s: %w", entry.Position, err)
	case err != nil:
		if s.invalid.count++; s.invalid.count == 1 {
			if errors.Is(err, errNoID) {
				err = s.parser.explain(string(entry.Text))
			}
			s.invalid.first = s.describe(at) + ": " + strings.TrimPrefix(err.Error(), "idkit: ")
		}
		return nil
	}
	if s.size += int64(g.info.Size); s.count == s.mostIDs || s.size > idset.MostBytes {
		return fmt.Errorf("%s: more than %s, the most that one run holds; take the IDs in parts, by time", entry.Position, terminal.Plural(s.count, "ID"))
	}
	if s.count++; g.isNumber {
		s.rounding.Add(entry.Text)
	}
	g.add(id, &at)
	return nil
}

func (s *Survey) groupOf(k kind) (*group, error) {
	if s.groups[k] == nil {
		if len(s.groups) == mostFormats {
			return nil, errFormats
		}
		k.prefix = strings.Clone(k.prefix) // it points into the reader's buffer
		s.groups[k] = newGroup(k)
	}
	return s.groups[k], nil
}

// describe says where a place is, with the name of its input if that has one.
func (s *Survey) describe(at place) string {
	if name := s.inputs[at.input]; name != "" {
		return name + ", " + at.String()
	}
	return at.String()
}
