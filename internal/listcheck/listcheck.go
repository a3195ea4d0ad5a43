// Package listcheck judges a list of IDs that have already been made.
package listcheck

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/idset"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

const (
	// detectFrom is how many entries vote on the format, so that no bad one decides.
	detectFrom = 200
	// mostInvalid bounds the invalid entries that are listed. All are counted.
	mostInvalid = 100
)

// An Input is a list of IDs in the order they were made. It may be in any form
// that package idlist reads.
type Input struct {
	Name   string // for messages; may be empty if it is the only input
	Reader io.Reader
}

// Options configure [Check].
type Options struct {
	Format    string // a spec; empty means detect it from the first IDs
	Column    string // a table's column, by name or by number from 1, or a JSON path such as "order.id"
	Unordered bool   // inversions are warnings, not failures
	Policy    verdicts.Policy

	// Skipped is told of each line that was taken for a title or a header.
	Skipped func(message string)
	// Progress is told now and then how many IDs have been read.
	Progress func(ids int)
}

// Check judges IDs of one format: their validity, uniqueness and order, and
// the method that appears to have made them. Duplicates are found across the
// inputs, and order is judged within each. opts may be nil.
//
// It returns an error for an input that cannot be read or holds no IDs, and past
// 100 million IDs or 2.2 GB of their bytes (1 GB on 32-bit systems).
func Check(inputs []Input, opts *Options) (verdicts.Report, error) {
	s := stream{Options: *cmp.Or(opts, &Options{}), limit: idset.MostIDs}
	if err := s.Policy.Validate(); err != nil {
		return verdicts.Report{}, err
	}
	report, err := s.check(inputs)
	if err != nil {
		return verdicts.Report{}, err
	}
	return verdicts.Apply(s.Policy, report)
}

// A stream is the IDs read so far, and what reading them has shown.
type stream struct {
	Options
	limit   int
	named   *oracle.Format // the format that Options.Format names, before the IDs have shown how they are spelled
	format  *oracle.Format // nil until the first IDs have been seen
	scratch []byte         // for isID
	entries int            // read so far

	empty      int
	firstEmpty string
	rounding   idlist.RoundingTally

	ids     *idset.List
	places  places
	inputs  []span
	several bool

	guessesLayout bool // the IDs are numbers, and no format was named
	short         int  // how many of them are too small to hold a time

	order
	invalid   int
	invalidAt []string
}

// An order is what comparing each ID with the one before has shown.
type order struct {
	within, across  verdicts.Tally
	wraps           int // inversions within a tick where the counter went round
	wrapsAt         []string
	repeatsAdjacent bool
	last            []byte // in this input
	lastTick        int64
}

// A span is one input's part of the list.
type span struct {
	name       string
	start, end int
}

func (s *stream) check(inputs []Input) (verdicts.Report, error) {
	if len(inputs) == 0 {
		return verdicts.Report{}, idlist.ErrEmpty
	}
	if s.Format != "" {
		var err error
		if s.named, err = oracle.Lookup(s.Format); err != nil {
			return verdicts.Report{}, err
		}
	}
	s.several = len(inputs) > 1
	for i, in := range inputs {
		if in.Name == "" && s.several {
			in.Name = fmt.Sprintf("input %d", i+1)
		}
		if err := s.read(in); err != nil {
			return verdicts.Report{}, fmt.Errorf("%s%w", label(in.Name), err)
		}
	}
	s.adoptLayout()
	return s.report(), nil
}

func label(name string) string {
	if name == "" {
		return ""
	}
	return name + ": "
}

func (s *stream) read(in Input) error {
	s.inputs, s.last = append(s.inputs, span{name: in.Name, start: s.count()}), nil
	opts := idlist.Options{IsID: s.isID, Column: s.Column}
	if s.Skipped != nil {
		opts.Skipped = func(message string) { s.Skipped(label(in.Name) + message) }
	}
	err := idlist.Feed(idlist.Read(in.Reader, opts), idlist.Consumer{Preview: s.preview, Add: s.add, Empty: func(at idlist.Position) {
		if s.empty++; s.empty == 1 {
			s.firstEmpty = s.where(len(s.inputs)-1) + at.String()
		}
	}})
	if err != nil {
		return err
	}
	s.inputs[len(s.inputs)-1].end = s.count()
	return nil
}

func (s *stream) preview(entries []idlist.Entry) error {
	if s.format == nil {
		if err := s.settleFormat(entries); err != nil {
			return err
		}
	}
	if s.entries += len(entries); s.Progress != nil {
		s.Progress(s.entries)
	}
	return nil
}

func (s *stream) count() int {
	if s.ids == nil {
		return 0
	}
	return s.ids.Len()
}

// view is for parsers, which keep no reference to their input.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (s *stream) isID(text []byte) bool {
	switch {
	case s.format != nil:
		return s.format.Parse(s.scratch, view(text)) == nil
	case s.named != nil:
		return s.named.As([]string{string(text)}).Parse(make([]byte, s.named.Size), view(text)) == nil
	}
	return inspect.IsID(string(text), idkit.Spec{})
}

func (s *stream) settleFormat(entries []idlist.Entry) error {
	texts := make([]string, min(len(entries), detectFrom))
	for i := range texts {
		texts[i] = usualText(string(entries[i].Text))
	}
	if s.named != nil {
		s.format = s.named.As(texts)
	} else if s.format = oracle.Detect(texts); s.format == nil {
		first := entries[0]
		cause := cmp.Or(first.Err, errors.New("not an ID of any known format; --format unknown checks it as text"))
		return fmt.Errorf("no IDs found: %s: %.64q: %w", first.Position, first.Text, cause)
	}
	s.ids, s.limit = idset.NewList(s.format.Size), min(s.limit, idset.MostBytes/s.format.Size)
	s.scratch, s.guessesLayout = make([]byte, s.format.Size), s.named == nil && s.format.IsNumber()
	return nil
}

func (s *stream) add(entry *idlist.Entry) error {
	id := s.ids.Spare()
	if !s.parse(id, entry) {
		return nil
	}
	index := s.ids.Len()
	if index == s.limit {
		return fmt.Errorf("%s: more than %s, the most that one check holds; check the IDs in parts, by time", entry.Position, verdicts.Plural(s.limit, "ID"))
	}
	s.ids.Keep()
	s.places.add(index, entry.Position)
	if s.isShort(id) {
		s.short++
	}
	s.follow(id, index)
	return nil
}

// follow makes id the last one read.
func (s *stream) follow(id []byte, index int) {
	tick := s.tick(id)
	if s.last != nil {
		s.compare(id, tick, index)
	}
	s.last, s.lastTick = id, tick
}

// compare counts the pair of id and the one before it.
func (s *stream) compare(id []byte, tick int64, index int) {
	pairs := &s.across
	if tick == s.lastTick && tick != noTick && s.format.Timed() {
		pairs = &s.within
	}
	pairs.Pairs++
	sign := bytes.Compare(s.last, id)
	if s.format.Timed() && !s.format.Sorts() {
		sign = cmp.Compare(s.lastTick, tick) // two IDs of one tick count as a repeat, which makes the report search for duplicates
	}
	switch sign {
	case 0:
		s.repeatsAdjacent = true
	case 1:
		if pairs.Inverted++; len(pairs.Evidence) < verdicts.MostEvidence {
			pairs.Evidence = append(pairs.Evidence, fmt.Sprintf("%s: %s then %s", s.place(index), s.format.Text(s.last), s.format.Text(id)))
		}
		if pairs == &s.within && s.format.Wrapped(s.last, id) {
			if s.wraps++; s.wraps <= verdicts.MostEvidence {
				s.wrapsAt = append(s.wrapsAt, fmt.Sprintf("%s: %s then %s", s.place(index), s.format.Text(s.last), s.format.Text(id)))
			}
		}
	}
}

// parse writes the entry's ID to dst, or else counts it as invalid.
func (s *stream) parse(dst []byte, entry *idlist.Entry) bool {
	var cause error
	if entry.Err != nil {
		cause = fmt.Errorf("%.64q: %w", entry.Text, entry.Err)
	} else if cause = s.readValue(dst, view(entry.Text)); cause == nil {
		if s.format.Decimal {
			s.rounding.Add(entry.Text)
		}
		return true
	}
	if s.invalid++; s.invalid <= mostInvalid {
		s.invalidAt = append(s.invalidAt, fmt.Sprintf("%s%s: %v", s.where(len(s.inputs)-1), entry.Position, cause))
	}
	return false
}

// where names an input, if there is more than one to tell apart.
func (s *stream) where(input int) string {
	if !s.several {
		return ""
	}
	return s.inputs[input].name + ", "
}

// place says where the ID at index was read.
func (s *stream) place(index int) string {
	input := len(s.inputs) - 1
	for s.inputs[input].start > index {
		input--
	}
	if at, known := s.places.at(index); known {
		return s.where(input) + at.String()
	}
	return fmt.Sprintf("%sID %d", s.where(input), index-s.inputs[input].start+1)
}
