package stats

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/inspect/plausible"
)

// voters is how many entries choose the formats, so that no odd one decides.
const voters = 200

var (
	anyUUID = idkit.MustParseSpec("uuid")

	errWords = errors.New("it looks like words, not an ID")
	errNoID  = errors.New("not an ID") // [parser.explain] gives the cause
)

// A class is a set of texts that are read in one format: those of one length, or
// one of the two kinds of number. Detecting each ID's format on its own would be
// slow, and would scatter one column of numbers over several layouts.
type class int

const (
	longNumbers class = iota
	shortNumbers
	firstLength // the class of texts of n bytes is firstLength + n
	classes     = firstLength + 128
)

// A choice is the format of a class.
type choice struct {
	spec   idkit.Spec
	isSet  bool
	inUUID bool // the texts are hyphenated UUIDs, though spec is another format

	// Some texts are valid in two formats, as every xid is a push ID. IDs of about one
	// time start alike, so the format is detected again only when the start changes.
	byStart bool
	start   [2]byte

	// groups has the group that spec's IDs belong to, once one has been read. For a
	// UUID it has one for each version.
	groups [16]*group
	isUUID bool
}

// A parser reads IDs of the named format, or else of any mix of formats.
type parser struct {
	named       idkit.Spec
	namedPrefix string
	chosen      [classes]choice
	voted       bool
	bytes       [24]byte // of the last ID
}

func newParser(named idkit.Spec) parser {
	p := parser{named: named, namedPrefix: named.Info().Prefix}
	p.chosen[shortNumbers].isSet = true
	if named != (idkit.Spec{}) {
		for c := range classes {
			p.chosen[c] = choice{spec: named, isSet: true, isUUID: notation.Of(named.Info()) == notation.UUID}
		}
	}
	return p
}

// newChoice returns the choice for texts like the given one, which is an ID of spec.
func newChoice(spec idkit.Spec, text string) choice {
	info := spec.Info()
	if notation.Of(info) == notation.UUID {
		spec = anyUUID
	}
	return choice{
		spec: spec, isSet: true, isUUID: spec == anyUUID, inUUID: spec != anyUUID && len(text) == 36 && text[8] == '-',
		byStart: notation.Of(info) == notation.Padded && info.Tick > 0 && len(text) == info.TextLength,
	}
}

// classify also returns the value of a number, and its prefix if it is a typed.Int64 and the
// named format has none. Digits after a zero are a TSID's text.
func (p *parser) classify(text string) (c class, n uint64, prefix string) {
	isNumber := false
	if len(text) <= 20 && text != "" && text[0] <= '9' && (text[0] > '0' || text == "0") && isDigits(text) {
		value, err := encoding.ParseDecimal(text)
		n, isNumber = value, err == nil
	} else if p.namedPrefix == "" {
		prefix, n, isNumber = inspect.CutTyped(text)
	}
	switch {
	case !isNumber:
		return min(firstLength+class(len(text)), classes-1), 0, ""
	case n < plausible.LeastDated:
		return shortNumbers, n, prefix
	}
	return longNumbers, n, prefix
}

// isDigits spares the parser's error, which is slow to build. It looks at eight bytes at
// a time, since most lists of numbers are long.
func isDigits(text string) bool {
	const zeros, aboveNine, tops = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] {
		if digits := binary.LittleEndian.Uint64([]byte(text[:8])) ^ zeros; (digits|(digits+aboveNine))&tops != 0 {
			return false
		}
	}
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// learn gives each class in entries the format that most of its texts are likeliest to be.
func (p *parser) learn(entries []idlist.Entry) {
	votes, cast := map[class][]choice{}, 0
	for i := 0; i < len(entries) && cast < voters && p.named == (idkit.Spec{}); i++ {
		text := string(entries[i].Text)
		if c, _, _ := p.classify(text); c != shortNumbers {
			if id, ok := inspect.Likeliest(text, idkit.Spec{}); ok {
				votes[c], cast = append(votes[c], newChoice(id.Spec(), text)), cast+1
			}
		}
	}
	for c, choices := range votes {
		counts := map[choice]int{}
		for _, vote := range choices {
			counts[vote]++
		}
		p.chosen[c] = slices.MaxFunc(choices, func(a, b choice) int { return counts[a] - counts[b] })
	}
	p.voted = true
}

// explain says why read has refused text.
func (p *parser) explain(text string) error {
	_, err := inspect.Parse(p.named, text)
	return cmp.Or(err, errWords)
}

// read returns the group of an ID and its bytes, which the next call overwrites.
func (p *parser) read(text string, groupOf func(kind) (*group, error)) (*group, []byte, error) {
	c, n, prefix := p.classify(text)
	chosen := &p.chosen[c]
	g, b, refusal := p.readLikeTheLast(text, c, n)
	if g != nil && g.prefix == prefix {
		return g, b, nil
	}
	if refusal != nil && p.isUnreadable(text) {
		return nil, nil, errNoID
	}
	id, err := p.parse(text, c, n)
	if err != nil {
		return nil, nil, err
	}
	if _, isNumber := id.Uint64(); !isNumber {
		prefix = ""
	}
	g, err = groupOf(kind{id.Spec(), prefix})
	b = bytesOf(id, p.bytes[:0])
	switch {
	case chosen.isUUID && g != nil && notation.Of(g.info) == notation.UUID:
		// Nil and Max have no version, and are valid where other such UUIDs are not.
		if version := uuid.ID(b).Version(); version != 0 || chosen.spec == anyUUID {
			chosen.groups[version] = g
		}
	case id.Spec() == chosen.spec && g != nil && (notation.Of(g.info) != notation.Prefixed || g.info.Prefix != ""):
		chosen.groups[0] = g
	}
	return g, b, err
}

// readLikeTheLast is the quick way to read most IDs. It returns no group for the others, with
// an error if the format of their class has refused them.
func (p *parser) readLikeTheLast(text string, c class, n uint64) (_ *group, _ []byte, err error) {
	chosen := &p.chosen[c]
	g, asUUID := chosen.groups[0], (*[16]byte)(p.bytes[:])
	switch {
	case chosen.isUUID:
		if err = encoding.ParseUUID(asUUID, text); err == nil {
			return chosen.groups[uuid.ID(*asUUID).Version()], asUUID[:], nil
		}
	case g == nil:
	case g.isNumber && (c == longNumbers || c == shortNumbers && (notation.Of(g.info) == notation.Unpadded || g.prefix != "")):
		if n>>g.info.Bits == 0 {
			return g, binary.BigEndian.AppendUint64(p.bytes[:0], n), nil
		}
	case chosen.inUUID:
		if text[14] != '4' && g.info.Bits == 128 && encoding.ParseUUID(asUUID, text) == nil {
			return g, asUUID[:], nil
		}
	case !chosen.byStart || text[:2] == string(chosen.start[:]):
		var id idkit.ID
		if id, err = g.spec.Parse(text); err == nil {
			return g, bytesOf(id, p.bytes[:0]), nil
		}
	}
	return nil, nil, err
}

// isUnreadable reports whether a text that its class's format has refused is no ID in
// another format or a wrapping either.
func (p *parser) isUnreadable(text string) bool {
	if len(text) == 36 && text[8] == '-' && text[23] == '-' && p.chosen[firstLength+36].isUUID {
		return true // only a UUID has this shape
	}
	_, ok := inspect.TryParse(p.named, text)
	return !ok
}

// bytesOf is id.Bytes, in the room of b if it can be.
func bytesOf(id idkit.ID, b []byte) []byte {
	if n, isNumber := id.Uint64(); isNumber {
		return binary.BigEndian.AppendUint64(b, n)
	}
	if b, err := (idkit.Pinned{Spec: id.Spec(), ID: id}).AppendBinary(b); err == nil {
		return b
	}
	return id.Bytes()
}

func (p *parser) parse(text string, c class, n uint64) (idkit.ID, error) {
	chosen := &p.chosen[c]
	switch {
	case c == longNumbers && chosen.isSet:
		if id, err := chosen.spec.FromBytes(binary.BigEndian.AppendUint64(p.bytes[:0], n)); err == nil {
			return id, nil
		}
	case c == shortNumbers && p.named == (idkit.Spec{}):
		return idkit.Spec{}.FromBytes(binary.BigEndian.AppendUint64(p.bytes[:0], n))
	case chosen.inUUID && text[14] == '4': // a UUIDv4 among ULIDs in a uuid column
		if id, err := inspect.Parse(chosen.spec, text); err == nil && !inspect.IsDated(id) {
			return anyUUID.Parse(text)
		}
	case chosen.byStart && text[:2] != string(chosen.start[:]):
		if id, ok := inspect.Likeliest(text, idkit.Spec{}); ok && inspect.IsDated(id) {
			*chosen = newChoice(id.Spec(), text)
		}
		copy(chosen.start[:], text)
	}
	if chosen.isSet {
		if id, ok := inspect.TryParse(chosen.spec, text); ok {
			return id, nil
		}
	}
	if p.named != (idkit.Spec{}) {
		return idkit.ID{}, errNoID
	}
	id, ok := inspect.Likeliest(text, idkit.Spec{})
	if !ok {
		return id, errNoID
	}
	if !chosen.isSet {
		*chosen = newChoice(id.Spec(), text)
	}
	return id, nil
}

// isID tells an entry from a header. It is quick for IDs like those that have voted.
func (p *parser) isID(text string) bool {
	if c, _, _ := p.classify(text); p.voted && p.chosen[c].isSet {
		if _, err := p.chosen[c].spec.Parse(text); err == nil || c == longNumbers {
			return true
		}
	}
	return inspect.IsID(text, p.named)
}
