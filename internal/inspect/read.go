package inspect

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect/plausible"
)

// A match is one ID that a text can be.
type match struct {
	id       idkit.ID
	rank     plausible.Rank
	wrapping string
	prefix   string // what stood before the ID, if that is its wrapping
	isTyped  bool   // the text is a typed.Int64's
}

func (m match) isPlausible() bool           { return m.rank <= plausible.Timeless }
func (m match) isDated() bool               { return m.rank < plausible.Timeless }
func (m match) notation() notation.Notation { return notation.Of(infoOf(m.id.Spec())) }

func (m match) name() string {
	if m.wrapping == "" {
		return m.id.Spec().Name()
	}
	return m.id.Spec().Name() + " (" + m.wrapping + ")"
}

// isTSID picks out the one format whose parser reads O, I and L as 0 and 1, and
// whose text may look like Unix milliseconds.
func (m match) isTSID() bool {
	_, ok := m.id.Spec().TSIDLayout()
	return ok
}

// takesAnyName reports whether the format's alphabet has every character of a
// column's name, as those of NanoIDs and push IDs do.
func (m match) takesAnyName() bool {
	_, err := m.id.Spec().Parse(strings.Repeat("_", len(m.id.String())))
	return err == nil
}

// takesAnyWord reports whether the text was read in a format that has letters for
// digits and no fixed length, as a shortcode has.
func (m match) takesAnyWord() bool {
	return m.wrapping == "" && m.notation() == notation.Unpadded && !isDigits(m.id.String())
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// A reader finds the matches of texts, in one format or in all.
type reader struct {
	spec idkit.Spec // zero for all
	now  time.Time
}

func newReader(spec idkit.Spec) reader { return reader{spec, time.Now()} }

func (r reader) isNamed() bool { return r.spec != idkit.Spec{} }

func (r reader) match(id idkit.ID) match {
	t, ok := id.Time()
	if !ok {
		return match{id: id, rank: plausible.Timeless}
	}
	return match{id: id, rank: plausible.Of(t, infoOf(id.Spec()).Epoch, r.now)}
}

// read returns at least one match, the most plausible first, or else an error.
func (r reader) read(text string) ([]match, error) {
	switch found := r.find(text); {
	case len(found) > 1 && r.isNamed():
		if err := checkOneValue(text, found); err != nil {
			return nil, err
		}
		return found, nil
	case len(found) > 0:
		return found, nil
	case !r.isNamed():
		return nil, explain(text)
	}
	if _, n, ok := CutTyped(text); ok && takesAnyPrefix(r.spec) { // the number is too wide for the layout
		_, err := r.spec.FromBytes(binary.BigEndian.AppendUint64(nil, n))
		return nil, err
	}
	_, err := r.spec.Parse(text)
	return nil, err
}

// find is read without the error, which is slow to build.
func (r reader) find(text string) []match {
	if hasLooseSpace(text) && (!r.isNamed() || infoOf(r.spec).Alphabet == "") {
		return nil
	}
	found := r.bare(text)
	if len(found) > 0 && (r.isNamed() || found[0].isTyped) {
		return found
	}
	found = append(found, r.encodedUUIDs(text)...)
	if len(text) == len("0x")+2*objectIDSize && text[1] == 'x' {
		if b, ok := idlist.LiteralBytes(text); ok && !r.isNamed() { // such text would be a TypeID or a ULID only by chance
			return wrapped(r.fromBytes(b), "bytes")
		}
	}
	if !slices.ContainsFunc(found, match.isPlausible) {
		found = append(r.unwrap(text), found...)
	}
	if first := slices.IndexFunc(found, match.isPlausible); first > 0 {
		found = slices.Concat(found[first:], found[:first])
	}
	return found
}

// hasLooseSpace reports whether text has a space outside any brackets. No wrapping has one,
// and no ID but a NanoID with a custom alphabet.
func hasLooseSpace(text string) bool {
	return strings.Contains(text, " ") && !strings.HasSuffix(text, ")") && !strings.HasSuffix(text, "}")
}

// bare returns the matches of a text that has nothing around it.
func (r reader) bare(text string) []match {
	if found := r.typed(text); len(found) > 0 {
		return found
	}
	if r.isNamed() {
		id, err := parseBare(r.spec, text)
		if err != nil {
			return nil
		}
		return []match{r.match(id)}
	}
	ids := idkit.Detect(text)
	found := make([]match, len(ids))
	for i, id := range ids {
		found[i] = r.match(id)
	}
	if len(found) == 1 && len(text) >= 2*uuidSize && found[0].notation() == notation.UUID {
		return r.inUUID(found)
	}
	return found
}

// parseBare is spec.Parse, except that it also takes an ID as a database's column
// shows it: a TSID or a typed.Int64 as a number, or a ULID as a UUID.
func parseBare(spec idkit.Spec, text string) (idkit.ID, error) {
	if len(text) == uuidLength && text[8] == '-' {
		if info := infoOf(spec); info.Size == uuidSize && notation.Of(info) <= notation.Unpadded {
			if uuid, err := anyUUID.Parse(text); err == nil {
				return spec.FromBytes(uuid.Bytes())
			}
		}
	}
	id, err := spec.Parse(text)
	// A number that is about as long as the format's text may be a mistyped text.
	if err != nil && spellsNumber(spec) && (len(text) > infoOf(spec).TextLength+1 || infoOf(spec).Prefix != "") && isDigits(text) {
		if number, notNumber := (idkit.Spec{}).Parse(text); notNumber == nil {
			return spec.FromBytes(number.Bytes())
		}
	}
	return id, err
}

// inUUID adds to the one match of a UUID the other formats that people keep in uuid columns.
// Timeflakes, UPIDs and SCRU128s hold their time where a ULID does, so their bytes are all
// reported as a ULID.
func (r reader) inUUID(found []match) []match {
	uuid := found[0]
	if uuid.isDated() {
		return found
	}
	b := uuid.id.Bytes()
	spec := ulid
	if b[0]|b[1] == 0 {
		spec = flake
	} else if uuid.id.Spec() == uuidv4 {
		// One UUIDv4 in 300 would pass for a ULID, and such UUIDs far outnumber the ULIDs in uuid
		// columns.
		return found
	}
	id, _ := spec.FromBytes(b) // both take these bytes
	other := r.match(id)
	switch other.wrapping = "uuid"; {
	case !other.isDated():
		return found
	case uuid.isPlausible() && isKnownVersion(b):
		return []match{uuid, other}
	}
	return []match{other, uuid}
}

// isKnownVersion reports whether RFC 9562 defines the variant and version of b.
func isKnownVersion(b []byte) bool { return b[8]>>6 == 0b10 && b[6]>>4 >= 1 && b[6]>>4 <= 8 }

// fromBytes returns the matches of an ID's binary form.
func (r reader) fromBytes(b []byte) (found []match) {
	specs := []idkit.Spec{r.spec}
	switch {
	case r.isNamed():
	case len(b) == numberSize:
		number, _ := idkit.Spec{}.FromBytes(b)
		return slices.DeleteFunc(r.bare(number.String()), func(m match) bool { return m.id.Compare(number) != 0 })
	case len(b) == uuidSize:
		return r.inUUID([]match{r.match(asUUID(b))})
	default:
		specs = []idkit.Spec{objectID, xid, ksuid}
	}
	for _, spec := range specs {
		if id, err := spec.FromBytes(b); err == nil {
			found = append(found, r.match(id))
		}
	}
	return found
}
