package idkit

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/inspect/plausible"
)

// byUse orders the layouts that can share a number, the likeliest first. It follows how
// widely each is used, except that yitter and Mastodon stand higher: their IDs fill so
// narrow a range that few others fall in it.
var byUse = []string{
	"yitter", "snowflake", "discord", "mastodon", "tsid", "instagram", "linkedin", "tiktok",
	"sonyflake", "sonyflake2", "flake-idgen", "baidu",
}

// Detect returns the readings of text among [Formats], the most plausible first:
// those dated in the last 30 days, the newest first; then those in the past since
// 2000, the most widely used format first; then those with no time; then those dated
// too early or in the future. A number is read in each layout that it fits, a TSID's
// included. Many words and numbers are valid in the formats that idkit only reads, so
// most of those are listed only where the date is plausible.
//
// The order is a guess that depends on the clock. It is for showing to people;
// a program should name its format.
func Detect(text string) []ID {
	found, now := make([]reading, 0, 16), time.Now()
	add := func(c *candidate, id ID, err error) {
		if err != nil {
			return
		}
		r := reading{id: id, rank: plausible.Timeless, order: c.row}
		if t, ok := id.Time(); ok {
			r.rank, r.age = plausible.Of(t, c.epoch, now), now.Sub(t).Abs()
		}
		if r.rank < plausible.Timeless {
			r.order = c.use
		} else if c.needsDate {
			return
		}
		if !slices.ContainsFunc(found, func(other reading) bool { return other.id == id }) {
			found = append(found, r)
		}
	}
	index, digits := candidates(), isDigits(text)
	for _, c := range index.byLength[min(len(text), len(index.byLength)-1)] {
		if c.mayRead(text, digits) {
			id, err := c.spec.Parse(text)
			add(c, id, err)
		}
	}
	if digits && len(text) <= numberLength {
		if n, err := encoding.ParseDecimal(text); err == nil {
			number := binary.BigEndian.AppendUint64(nil, n)
			for _, c := range index.numbers {
				if c.mayRead(text, digits) {
					id, err := c.spec.FromBytes(number)
					add(c, id, err)
				}
			}
		}
	}
	slices.SortStableFunc(found, compareReadings)
	ids := slices.Grow([]ID(nil), len(found))
	for _, r := range found {
		ids = append(ids, r.id)
	}
	return ids
}

type reading struct {
	id    ID
	rank  plausible.Rank
	age   time.Duration
	order int // among readings of one rank
}

func compareReadings(a, b reading) int {
	if a.rank == plausible.Recent && b.rank == plausible.Recent && a.age != b.age {
		return cmp.Compare(a.age, b.age)
	}
	return cmp.Or(cmp.Compare(a.rank, b.rank), a.order-b.order)
}

// A candidate is a format, with what Detect needs to know of it.
type candidate struct {
	spec      Spec
	epoch     time.Time
	row, use  int  // its places in the table and in byUse
	needsDate bool // it is listed only with a plausible date

	// mayRead rules out two kinds of text before they are parsed: those that the format would
	// accept only by chance, and common ones that it would refuse, since its error is slow to
	// build.
	mayRead func(text string, isDigits bool) bool
}

type candidateIndex struct {
	numbers  []*candidate     // those that read a decimal number
	byLength [47][]*candidate // the others; the last is for every longer text
}

var candidates = sync.OnceValue(func() *candidateIndex {
	index := &candidateIndex{}
	for row, spec := range formats().specs {
		info := spec.Info()
		c := &candidate{spec: spec, epoch: info.Epoch, row: row, use: slices.Index(byUse, spec.Name())}
		if c.use < 0 {
			c.use = len(byUse) + row
		}
		c.mayRead = func(string, bool) bool { return true }
		shortest, longest := info.TextLength, info.TextLength
		if foreign, ok := spec.codec().(foreignCodec); ok {
			shortest = c.restrict(foreign)
		}
		if isNumber(spec.codec()) {
			index.numbers = append(index.numbers, c)
		}
		switch {
		case isNumber(spec.codec()) && info.textNotation == notation.Unpadded:
			continue
		case info.textNotation == notation.UUID && !info.ReadOnly:
			continue // the spec for any version gives the same ID
		case info.textNotation == notation.UUID:
			shortest, longest = 32, len("urn:uuid:")+uuidLength
			c.mayRead = func(text string, _ bool) bool { return len(text) == 32 || strings.IndexByte(text, '-') >= 0 }
		case info.textNotation == notation.Prefixed:
			longest, c.mayRead = len(index.byLength)-1, mayBeTypeID
		}
		for length := shortest; length <= longest; length++ {
			index.byLength[length] = append(index.byLength[length], c)
		}
	}
	return index
})

func mayBeTypeID(text string, _ bool) bool {
	if len(text) > typeIDSuffix {
		return text[len(text)-typeIDSuffix-1] == '_'
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 'A' && r <= 'Z' })
}

// restrict keeps a read-only format from claiming the words and numbers that happen
// to be valid in it. It returns the length of the shortest text to try.
func (c *candidate) restrict(format foreignCodec) (shortest int) {
	row := format.row
	switch {
	case format.isNumber():
		c.needsDate, c.mayRead = true, func(text string, _ bool) bool { return len(text) >= plausible.FewestDigits }
	case row.Length == 0:
		c.needsDate = true
		c.mayRead = func(text string, _ bool) bool { return text[0] != row.Alphabet[0] && plausible.LooksRandom(text) }
		return 10
	default:
		// A TID, which is as long as a TSID, is listed whatever its date. Otherwise its text would
		// be taken for a TSID, which has another value.
		c.needsDate = row.Length != tsidLength
		c.mayRead = func(text string, isDigits bool) bool { return !isDigits && format.startsWell(text) }
	}
	return row.Length
}
