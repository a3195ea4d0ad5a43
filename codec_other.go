package idkit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/format/radix"
	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/uuidv7"
)

const (
	uuidSize   = 16
	uuidLength = 36
)

// byVersion gives a UUID the format of its version, whichever spec read it, so
// that equal UUIDs are equal IDs.
func byVersion(id ID, err error) (ID, error) {
	switch toArray[uuid.ID](id).Version() {
	case 4:
		id.Kind = "uuidv4"
	case 7:
		id.Kind = "uuidv7"
	default:
		id.Kind = "uuid"
	}
	return id, err
}

// A versionCodec reads one version of UUID, and Nil and Max, which have none.
type versionCodec struct{ codec }

func (c versionCodec) configure(*spectext.List) codec { return c }
func (c versionCodec) parse(text string) (ID, error)  { return byVersion(c.codec.parse(text)) }
func (c versionCodec) fromBytes(b []byte) (ID, error) { return byVersion(c.codec.fromBytes(b)) }

// uuidCodec reads UUIDs of any version.
type uuidCodec struct{ readOnly }

func (uuidCodec) name() string                     { return "uuid" }
func (c uuidCodec) configure(*spectext.List) codec { return c }
func (uuidCodec) settings() []string               { return nil }
func (uuidCodec) size() int                        { return uuidSize }
func (uuidCodec) textLength() int                  { return uuidLength }

func (uuidCodec) info() Info {
	return Info{Fields: fields("high48+version4+middle12+variant2+low62"), textNotation: notation.UUID, Order: OrderNone, ReadOnly: true}
}

func (uuidCodec) parse(text string) (ID, error) { return byVersion(fromArray(uuid.Parse(text))) }

func (uuidCodec) fromBytes(b []byte) (ID, error) { return byVersion(fromArray(uuid.FromBytes(b))) }

func (uuidCodec) appendText(dst []byte, id ID) []byte {
	value := toArray[[uuidSize]byte](id)
	return encoding.AppendUUID(dst, &value)
}

func (uuidCodec) time(id ID) (time.Time, bool) { return toArray[uuid.ID](id).Time() }

func (uuidCodec) newAt(time.Time) (ID, error) {
	return ID{}, errors.New("uuid: this spec only reads IDs; use uuidv7")
}

const typeIDSuffix = 26

// A typeIDCodec is the codec of UUIDv7 with a TypeID's text, which may hold any UUID. If its
// prefix is empty, it reads IDs of every prefix and makes IDs with none.
type typeIDCodec struct {
	*arrayCodec[uuidv7.ID]
	prefix string
}

func prefixOf(c codec) string {
	typed, _ := c.(typeIDCodec)
	return typed.prefix
}

func (typeIDCodec) name() string { return "typeid" }

func (c typeIDCodec) configure(s *spectext.List) codec {
	spectext.Read(s, "prefix", &c.prefix, func(prefix string) (string, error) {
		_, err := typeid.FromUUID(prefix, uuid.ID{})
		return prefix, err
	})
	return c
}

func (c typeIDCodec) settings() []string {
	if c.prefix == "" {
		return nil
	}
	return []string{"prefix=" + c.prefix}
}

func (c typeIDCodec) textLength() int { return len(c.prefix) + min(len(c.prefix), 1) + typeIDSuffix }

func (c typeIDCodec) info() Info {
	info := c.arrayCodec.info()
	info.Prefix, info.textNotation = c.prefix, notation.Prefixed
	return info
}

func (c typeIDCodec) parse(text string) (ID, error) {
	typed, err := typeid.Parse(text)
	id, err := fromArray(typed.UUID(), err)
	switch {
	case err != nil || typed.Prefix() == c.prefix:
	case c.prefix == "":
		id.Kind = "typeid:prefix=" + typed.Prefix()
	default:
		err = invalid.Text(c.name(), text, fmt.Sprintf("the prefix is %q, want %q", typed.Prefix(), c.prefix))
	}
	return id, err
}

func (c typeIDCodec) fromBytes(b []byte) (ID, error) {
	value, err := uuid.FromBytes(b)
	return fromArray(value, invalid.Rename(c.name(), err))
}

func (c typeIDCodec) appendText(dst []byte, id ID) []byte {
	if c.prefix != "" {
		dst = append(append(dst, c.prefix...), '_')
	}
	value := toArray[[uuidSize]byte](id)
	return encoding.AppendBase32Lower(dst, &value)
}

func (typeIDCodec) time(id ID) (time.Time, bool) { return toArray[uuid.ID](id).Time() }

// A nanoIDCodec keeps an ID's text in its Kind.
type nanoIDCodec struct {
	unordered
	alphabet string // sorted, so that equal sets make equal codecs
	length   int
	widest   int  // the most bytes in a symbol
	standard bool // it is the alphabet and length of a nanoid.ID
}

func standardNanoIDs() nanoIDCodec {
	return nanoIDCodec{alphabet: nanoid.Alphabet, length: nanoid.Length, widest: 1, standard: true}
}

func (nanoIDCodec) name() string              { return "nanoid" }
func (c nanoIDCodec) size() int               { return c.length * c.widest }
func (c nanoIDCodec) textLength() int         { return c.length }
func (nanoIDCodec) time(ID) (time.Time, bool) { return time.Time{}, false }

func (c nanoIDCodec) configure(s *spectext.List) codec {
	spectext.Read(s, "alphabet", &c.alphabet, spectext.Text)
	spectext.Read(s, "length", &c.length, spectext.Between(1, 1<<16))
	if _, err := nanoid.NewCustom(c.alphabet, c.length, nil); err != nil {
		s.Fail(err)
		return standardNanoIDs()
	}
	if strings.ContainsFunc(c.alphabet, unicode.IsSpace) {
		s.Fail(errors.New("a spec's alphabet cannot have a space"))
	}
	symbols := []rune(c.alphabet)
	slices.Sort(symbols)
	c.alphabet, c.widest = string(symbols), utf8.RuneLen(symbols[len(symbols)-1])
	c.standard = c.alphabet == nanoid.Alphabet && c.length == nanoid.Length
	return c
}

func (c nanoIDCodec) settings() (list []string) {
	if c.alphabet != nanoid.Alphabet {
		list = append(list, "alphabet="+c.alphabet)
	}
	if c.length != nanoid.Length {
		list = append(list, fmt.Sprint("length=", c.length))
	}
	return list
}

func (c nanoIDCodec) info() Info {
	bits := int(float64(c.length) * math.Log2(float64(utf8.RuneCountInString(c.alphabet))))
	return Info{Fields: []Field{{Name: "random", Bits: bits}}, RandomBits: bits, Order: OrderNone, textNotation: notation.Characters, Alphabet: c.alphabet}
}

// zeroText stands for all bits zero: the lowest symbol in every place.
func (c nanoIDCodec) zeroText() string {
	lowest, _ := utf8.DecodeRuneInString(c.alphabet)
	return strings.Repeat(string(lowest), c.length)
}

func (c nanoIDCodec) parse(text string) (ID, error) {
	if c.standard {
		if _, err := nanoid.Parse(text); err != nil {
			return ID{}, err
		}
		return holdText(text, c.name()), nil
	}
	if n := utf8.RuneCountInString(text); n != c.length {
		return ID{}, invalid.Text(c.name(), text, fmt.Sprintf("length is %d, want %d", n, c.length))
	}
	for i, symbol := range text {
		if symbol == utf8.RuneError || !strings.ContainsRune(c.alphabet, symbol) {
			return ID{}, invalid.Byte(c.name(), text, i, "in the alphabet")
		}
	}
	return holdText(text, specOf(c).kind), nil
}

func holdText(text, spec string) ID {
	kind := make([]byte, 0, len(spec)+1+len(text)) // faster than +
	return ID{Kind: marshal.String(append(append(append(kind, spec...), ' '), text...))}
}

func holdStandard(typed nanoid.ID, spec string) ID {
	if typed.IsZero() {
		return holdText(typed.String(), spec)
	}
	return holdText(marshal.String(typed[:]), spec)
}

func (c nanoIDCodec) fromBytes(b []byte) (ID, error) { return c.parse(marshal.String(b)) }

func (nanoIDCodec) appendText(dst []byte, id ID) []byte {
	_, text := id.cutKind()
	return append(dst, text...)
}

func (c nanoIDCodec) newAt(time.Time) (ID, error) {
	return ID{}, fmt.Errorf("%s: %w", c.name(), ErrNoTime)
}

func (c nanoIDCodec) newGenerator(config *config, s Spec) (Generator[ID], error) {
	if c.standard {
		typed, err := nanoid.NewGenerator(&config.options)
		if err != nil {
			return nil, err
		}
		return adapt(typed, s, holdStandard), nil
	}
	typed, err := nanoid.NewCustom(c.alphabet, c.length, &config.options)
	if err != nil {
		return nil, err
	}
	return adapt(typed, s, holdText), nil
}

const (
	decimalDigits  = "0123456789"
	lowerCase      = "abcdefghijklmnopqrstuvwxyz"
	upperCase      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base36Digits   = decimalDigits + lowerCase
	base62Digits   = decimalDigits + upperCase + lowerCase
	sortableBase32 = "234567" + lowerCase
)

// foreign is a row in the table of formats, for a format that idkit reads and never makes.
// Such an ID has up to 16 bytes.
type foreign struct {
	Name   string
	Fields string // the first is time, and ends within the first 8 bytes
	Epoch  int64  // in Unix milliseconds
	Tick   time.Duration

	Alphabet string // "" means decimal digits
	Length   int    // 0 means that the text has no leading zeros
	AnyCase  bool
	Pieces   []radix.Piece // for a text that is not one number
}

// A foreignCodec is a foreign format with an epoch.
type foreignCodec struct {
	*foreignFormat
	scale timescale.Scale
}

type foreignFormat struct {
	readOnly
	row      foreign
	facts    Info // without those that depend on the epoch
	text     *radix.Codec
	pieces   *radix.Pieces // nil if the text is one number
	shift    int           // how many bits of the first word lie below the time
	longest  int           // the length of the greatest value's text
	greatest []byte        // the highest value that both the fields and the text can hold
}

func (row foreign) codec() foreignCodec {
	row.Alphabet = cmp.Or(row.Alphabet, decimalDigits)
	c := foreignCodec{foreignFormat: &foreignFormat{row: row, text: radix.New(row.Name, row.Alphabet, row.Length, row.AnyCase)}}
	info := Info{Fields: fields(row.Fields), Tick: row.Tick, Order: OrderByTick, ReadOnly: true, textNotation: notation.Unpadded}
	width := 0
	for _, f := range info.Fields {
		width += f.Bits
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(width))
	if row.Length > 0 {
		info.textNotation = notation.Padded
		if texts := new(big.Int).Exp(big.NewInt(int64(len(row.Alphabet))), big.NewInt(int64(row.Length)), nil); texts.Cmp(limit) < 0 {
			limit = texts
		}
	}
	c.greatest = limit.Sub(limit, big.NewInt(1)).FillBytes(make([]byte, (width+7)/8))
	if row.Pieces != nil {
		c.pieces = radix.NewPieces(row.Name, row.Alphabet, row.Pieces)
		c.greatest = c.pieces.Greatest(c.size())
	}
	c.longest = len(c.appendText(nil, holdBytes(c.greatest)))

	timeBits := info.Fields[0].Bits
	c.scale = timescale.Must(time.UnixMilli(row.Epoch), row.Tick, timeBits)
	c.shift = 64 - (8*len(c.greatest) - width) - timeBits
	if last := info.Fields[len(info.Fields)-1]; last.Name == "sequence" && c.size() == numberSize {
		info.Nodes = 1 << (width - timeBits - last.Bits)
		info.Rate = math.Ldexp(float64(time.Second)/float64(row.Tick), last.Bits)
	}
	c.facts = info
	return c
}

// holdBytes returns the ID with up to inlineSize bytes.
func holdBytes(b []byte) (id ID) {
	var inline [inlineSize]byte
	copy(inline[:], b)
	id.Hi, id.Lo = words(inline[:])
	return id
}

func (c foreignCodec) name() string    { return c.row.Name }
func (c foreignCodec) size() int       { return len(c.greatest) }
func (c foreignCodec) textLength() int { return c.longest }

func (c foreignCodec) configure(s *spectext.List) codec {
	epoch := c.scale.Epoch()
	spectext.Read(s, "epoch", &epoch, spectext.ParseAbsoluteTime)
	scale, err := timescale.New(epoch, c.row.Tick, c.scale.Bits())
	if err != nil {
		s.Fail(err)
		return c
	}
	return foreignCodec{c.foreignFormat, scale}
}

func (c foreignCodec) settings() []string {
	if epoch := c.scale.Epoch(); !epoch.Equal(time.UnixMilli(c.row.Epoch)) {
		return []string{"epoch=" + spectext.ShortTime(epoch)}
	}
	return nil
}

func (c foreignCodec) info() Info {
	info := c.facts
	info.Epoch = c.scale.Epoch()
	info.End, _ = c.time(holdBytes(c.greatest))
	return info
}

func (c foreignCodec) isNumber() bool {
	return c.size() == numberSize && c.row.Alphabet == decimalDigits
}

func (c foreignCodec) parse(text string) (ID, error) {
	if c.isNumber() { // as strict as the other 64-bit formats, and as fast
		n, err := encoding.ParseDecimal(text)
		if err != nil {
			return ID{}, invalid.Rename(c.name(), err)
		}
		return c.fromBytes(binary.BigEndian.AppendUint64(make([]byte, 0, numberSize), n))
	}
	var value [inlineSize]byte
	if c.pieces != nil {
		err := c.pieces.Parse(value[:c.size()], text)
		return holdBytes(value[:]), err
	}
	if err := c.text.Parse(value[:c.size()], text, 8*c.size()); err != nil {
		return ID{}, err
	}
	return c.fromBytes(value[:c.size()])
}

func (c foreignCodec) fromBytes(b []byte) (ID, error) {
	if err := marshal.CheckSize(c.name(), b, c.size()); err != nil {
		return ID{}, err
	}
	if c.pieces != nil && (b[0] > c.greatest[0] || !c.pieces.Fits(b)) {
		return ID{}, invalid.Text(c.name(), hex.EncodeToString(b), "a field is too large for its digits")
	}
	if bytes.Compare(b, c.greatest) > 0 {
		return ID{}, invalid.Text(c.name(), string(c.text.Append(nil, b)), fmt.Sprintf("the highest is %s", c.text.Append(nil, c.greatest)))
	}
	return holdBytes(b), nil
}

func (c foreignCodec) appendText(dst []byte, id ID) []byte {
	inline := id.inline()
	if c.pieces != nil {
		return c.pieces.Append(dst, inline[:c.size()])
	}
	return c.text.Append(dst, inline[:c.size()])
}

func (c foreignCodec) time(id ID) (time.Time, bool) {
	return c.scale.Time(int64(id.Hi >> c.shift)), true
}

func (c foreignCodec) bounds(from, to time.Time) (lowest, highest ID) {
	greatest := holdBytes(c.greatest)
	startOf := func(t time.Time) uint64 { return min(uint64(c.scale.Clamp(t)), greatest.Hi>>c.shift) << c.shift }
	below := ID{Hi: math.MaxUint64, Lo: math.MaxUint64}
	if c.pieces != nil {
		below = greatest
	}
	end := ID{Hi: startOf(to) | below.Hi&(1<<c.shift-1), Lo: below.Lo}.inline()
	if bytes.Compare(end[:c.size()], c.greatest) > 0 {
		return ID{Hi: startOf(from)}, greatest
	}
	return ID{Hi: startOf(from)}, holdBytes(end[:c.size()])
}

func (c foreignCodec) newAt(time.Time) (ID, error) {
	return ID{}, fmt.Errorf("%s: %w", c.name(), errReadOnly)
}

// startsWell is a quick test that refuses most texts of the same length in other formats.
func (c foreignCodec) startsWell(text string) bool {
	at := 0
	for _, p := range c.row.Pieces {
		if !strings.HasPrefix(text[at:], p.Before) {
			return false
		}
		at += len(p.Before) + p.Digits
	}
	return at > 0 || c.row.AnyCase || strings.IndexByte(c.row.Alphabet, text[0]) >= 0
}
