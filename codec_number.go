package idkit

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

const (
	numberSize   = 8
	numberLength = 20
)

func numberID(n uint64) ID { return ID{Hi: n} }

// isNumber reports whether c's IDs are 64-bit numbers. The size alone cannot tell, since a
// NanoID of 8 characters has 8 bytes too.
func isNumber(c codec) bool {
	switch c := c.(type) {
	case numberCodec, snowflakeCodec, tsidCodec:
		return true
	case foreignCodec:
		return c.isNumber()
	}
	return false
}

// numberCodec is a 64-bit number of unknown layout.
type numberCodec struct{ readOnly }

func (numberCodec) name() string                     { return numberShape }
func (c numberCodec) configure(*spectext.List) codec { return c }
func (numberCodec) settings() []string               { return nil }
func (numberCodec) size() int                        { return numberSize }
func (numberCodec) textLength() int                  { return numberLength }
func (numberCodec) time(ID) (time.Time, bool)        { return time.Time{}, false }

func (numberCodec) info() Info {
	return Info{Fields: fields("number64"), textNotation: notation.Unpadded, Order: OrderNone, ReadOnly: true}
}

func (numberCodec) parse(text string) (ID, error) { return fromNumber(encoding.ParseDecimal(text)) }

func (c numberCodec) fromBytes(b []byte) (ID, error) {
	return fromNumber(marshal.Uint64[uint64](c.name(), b))
}

func (numberCodec) appendText(dst []byte, id ID) []byte {
	return encoding.AppendDecimal(dst, id.Hi)
}

func (numberCodec) newAt(time.Time) (ID, error) {
	return ID{}, errors.New("number: the layout is unknown")
}

// layout is what the layouts of Snowflakes and TSIDs have in common.
type layout[T ~uint64] interface {
	comparable
	Epoch() time.Time
	Tick() time.Duration
	End() time.Time
	Nodes() int
	Rate() float64
	Parse(s string) (T, error)
	Time(id T) time.Time
	MinAt(t time.Time) T
	MaxAt(t time.Time) T
}

// laidOut has the methods that the codecs of Snowflakes and TSIDs share, which depend only on
// the layout.
type laidOut[T ~uint64, L layout[T]] struct {
	layout L
	prefix numberPrefix
}

func (laidOut[T, L]) size() int                      { return numberSize }
func (c laidOut[T, L]) time(id ID) (time.Time, bool) { return c.layout.Time(T(id.Hi)), true }

func (c laidOut[T, L]) info() Info {
	l := c.layout
	return Info{Tick: l.Tick(), Epoch: l.Epoch(), End: l.End(), Order: OrderStrict, Nodes: l.Nodes(), Rate: l.Rate(), Prefix: string(c.prefix)}
}

func (c laidOut[T, L]) bounds(from, to time.Time) (lowest, highest ID) {
	return numberID(uint64(c.layout.MinAt(from))), numberID(uint64(c.layout.MaxAt(to)))
}

func (laidOut[T, L]) newAt(time.Time) (ID, error) {
	return ID{}, errors.New("idkit: a 64-bit ID for a past time needs a backfill generator, on a node of its own")
}

// A snowflakeCodec is named after the preset that has its layout, if one has.
type snowflakeCodec struct {
	laidOut[snowflake.ID, snowflake.Layout]
	preset string
	digits int
}

func snowflakes(preset string, layout snowflake.Layout) snowflakeCodec {
	c := snowflakeCodec{preset: preset, digits: len(strconv.FormatUint(1<<layout.Bits()-1, 10))}
	c.layout = layout
	return c
}

func (c snowflakeCodec) textLength() int { return c.prefix.textLength(c.digits) }

func (c snowflakeCodec) parse(text string) (ID, error) {
	if c.prefix != "" {
		return c.prefix.parse(c, text)
	}
	return fromNumber(c.layout.Parse(text))
}

func (c snowflakeCodec) name() string {
	if c.preset == "" {
		return "snowflake"
	}
	return c.preset
}

func (c snowflakeCodec) configure(s *spectext.List) codec {
	epoch, tick, fields := c.layout.Epoch(), c.layout.Tick(), c.spellFields()
	spectext.Read(s, "epoch", &epoch, spectext.ParseAbsoluteTime)
	spectext.Read(s, "tick", &tick, spectext.Duration)
	spectext.Read(s, "layout", &fields, spectext.Text)
	layout, err := snowflake.NewLayout(epoch, tick, strings.ToLower(fields))
	if err != nil {
		s.Fail(err)
		return c
	}
	c = snowflakes("", layout)
	for _, spec := range Formats() {
		if preset, ok := spec.codec().(snowflakeCodec); ok && preset.layout == layout {
			c = preset
			break
		}
	}
	// If the layout has a field named "prefix", the setting prefix is that field's value.
	if !slices.ContainsFunc(layout.Fields(), func(f Field) bool { return f.Name == "prefix" }) {
		c.prefix.read(s)
	}
	return c
}

func (c snowflakeCodec) settings() []string {
	if c.preset != "" {
		return c.prefix.appendSetting(nil)
	}
	list := []string{"epoch=" + spectext.ShortTime(c.layout.Epoch())}
	if tick := c.layout.Tick(); tick != time.Millisecond {
		list = append(list, "tick="+spectext.SpellDuration(tick))
	}
	return c.prefix.appendSetting(append(list, "layout="+c.spellFields()))
}

func (c snowflakeCodec) spellFields() string {
	var parts []string
	for _, f := range c.layout.Fields() {
		parts = append(parts, fmt.Sprint(f.Name, f.Bits))
	}
	return strings.Join(parts, "+")
}

func (c snowflakeCodec) info() Info {
	info := c.laidOut.info()
	info.Fields, info.NeedsNode = fields(c.spellFields()), true
	if c.prefix == "" {
		info.textNotation = notation.Unpadded
	}
	return info
}

func (c snowflakeCodec) fromBytes(b []byte) (ID, error) {
	n, err := marshal.Uint64[uint64](c.name(), b)
	if width := bits.Len64(n); width > c.layout.Bits() {
		reason := fmt.Sprintf("it has %d bits, and the layout has %d", width, c.layout.Bits())
		return ID{}, invalid.Text(c.name(), strconv.FormatUint(n, 10), reason)
	}
	return fromNumber(n, err)
}

func (c snowflakeCodec) appendText(dst []byte, id ID) []byte {
	if c.prefix != "" {
		return marshal.AppendPrefixed64(dst, string(c.prefix), id.Hi)
	}
	return encoding.AppendDecimal(dst, id.Hi)
}

func (c snowflakeCodec) newGenerator(config *config, s Spec) (_ Generator[ID], err error) {
	var typed *snowflake.Generator
	if config.leased {
		typed, err = snowflake.NewLeased(c.layout, config.lease, &config.options)
	} else {
		typed, err = snowflake.NewGenerator(c.layout, config.node, &config.options)
	}
	if err != nil {
		return nil, err
	}
	return adaptNumbers(typed, s), nil
}

type tsidCodec struct{ laidOut[tsid.ID, tsid.Layout] }

func tsids(layout tsid.Layout) (c tsidCodec) {
	c.layout = layout
	return c
}

func (tsidCodec) name() string                   { return "tsid" }
func (c tsidCodec) textLength() int              { return c.prefix.textLength(tsidLength) }
func (tsidCodec) fromBytes(b []byte) (ID, error) { return fromNumber(tsid.FromBytes(b)) }

func (c tsidCodec) parse(text string) (ID, error) {
	if c.prefix != "" {
		return c.prefix.parse(c, text)
	}
	return fromNumber(c.layout.Parse(text))
}

func (c tsidCodec) appendText(dst []byte, id ID) []byte {
	if c.prefix != "" {
		return marshal.AppendPrefixed64(dst, string(c.prefix), id.Hi)
	}
	return encoding.AppendBase32Uint64(dst, id.Hi)
}

func (c tsidCodec) configure(s *spectext.List) codec {
	epoch, nodeBits := c.layout.Epoch(), c.layout.NodeBits()
	spectext.Read(s, "epoch", &epoch, spectext.ParseAbsoluteTime)
	spectext.Read(s, "nodebits", &nodeBits, spectext.Between(0, 20))
	layout, err := tsid.NewLayout(epoch, nodeBits)
	if err != nil {
		s.Fail(err)
		return c
	}
	c.layout = layout
	c.prefix.read(s)
	return c
}

func (c tsidCodec) settings() (list []string) {
	preset := tsid.DefaultLayout()
	if epoch := c.layout.Epoch(); !epoch.Equal(preset.Epoch()) {
		list = append(list, "epoch="+spectext.ShortTime(epoch))
	}
	if nodeBits := c.layout.NodeBits(); nodeBits != preset.NodeBits() {
		list = append(list, fmt.Sprint("nodebits=", nodeBits))
	}
	return c.prefix.appendSetting(list)
}

func (c tsidCodec) info() Info {
	info, nodeBits := c.laidOut.info(), c.layout.NodeBits()
	info.RandomBits, info.NeedsNode = 22-nodeBits, true
	info.Fields = fields(fmt.Sprintf("time42+node%d+sequence%d", nodeBits, info.RandomBits))
	return info
}

func (c tsidCodec) newGenerator(config *config, s Spec) (_ Generator[ID], err error) {
	var typed *tsid.Generator
	switch layout := s.issuingLayout(); {
	case config.leased:
		typed, err = tsid.NewLeased(layout, config.lease, &config.options)
	case config.hasNode:
		typed, err = tsid.NewGenerator(layout, config.node, &config.options)
	default:
		typed, err = tsid.NewFromEnv(layout, &config.options)
	}
	if err != nil {
		return nil, err
	}
	c.layout = typed.Layout() // the environment may have chosen the node bits
	return adaptNumbers(typed, specOf(c)), nil
}

// A numberPrefix, unless it is empty, gives a 64-bit ID the text of a typed.Int64. The
// number, its layout and what a database stores stay the same.
type numberPrefix string

func (p *numberPrefix) read(s *spectext.List) {
	spectext.Read(s, "prefix", p, func(text string) (numberPrefix, error) {
		if !marshal.ValidPrefix(text) {
			return "", marshal.PrefixError("idkit", text, len(text))
		}
		return numberPrefix(text), nil
	})
}

func (p numberPrefix) appendSetting(list []string) []string {
	if p == "" {
		return list
	}
	return append(list, "prefix="+string(p))
}

func (p numberPrefix) textLength(unprefixed int) int {
	if p == "" {
		return unprefixed
	}
	return len(p) + 1 + marshal.Prefixed64Digits
}

func (p numberPrefix) parse(c codec, text string) (ID, error) {
	switch prefix, n, ok := marshal.CutPrefixed64(text); {
	case !ok:
		return ID{}, invalid.Text(c.name(), text, "want "+string(p)+"_ and then 64 bits in 13 digits of lower-case base32")
	case prefix != string(p):
		return ID{}, invalid.Text(c.name(), text, fmt.Sprintf("the prefix is %.64q, want %q", strings.Clone(prefix), p))
	default:
		return c.fromBytes(numberID(n).Bytes())
	}
}
