package idkit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

// A Spec is a parsed spec: a format, its layout and its generator's settings. It
// is immutable, works with ==, and can be a flag or a field of a configuration.
//
// The zero Spec stands for a 64-bit number of unknown layout, and makes no IDs.
type Spec struct {
	kind    string // the Kind of its IDs
	format  codec  // nil in the zero Spec
	tuning  tuning
	node    int
	hasNode bool
	region  nodespace.Region

	// defaultNodeBits says that a TSID's spec sets nodebits to the default value, which the
	// layout alone cannot show. It matters because the environment may not override node bits
	// that a spec sets.
	defaultNodeBits bool
}

// ParseSpec reads a format's name and then, after a colon, settings separated by commas, as in
// "snowflake:epoch=2025-01-01,node=7". docs/specs.md lists the names and settings, which may
// be in any letter case. Errors match [ErrInvalidSpec]. The error for an unknown name or key
// lists the known ones.
//
// Only [New] finds out whether a format can honour a generator's setting, such as method.
func ParseSpec(text string) (Spec, error) {
	if spec, ok := presets()[text]; ok {
		return spec, nil
	}
	spec, err := parseSpec(text)
	if err != nil {
		return Spec{}, specError{fmt.Errorf("idkit: spec %.120q: %w", text, err)}
	}
	return spec, nil
}

// MustParseSpec is [ParseSpec] for constants: it panics on an error.
func MustParseSpec(text string) Spec { return marshal.Must(ParseSpec(text)) }

func parseSpec(text string) (Spec, error) {
	name, list, _ := strings.Cut(text, ":")
	preset, ok := presets()[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return Spec{}, fmt.Errorf("unknown format %.40q; the formats are %s", name, strings.Join(formatNames(), ", "))
	}
	s := spectext.Split(list)
	c := preset.codec().configure(s)
	spec := specOf(c)
	if layout, ok := spec.TSIDLayout(); ok && layout.NodeBits() == tsid.DefaultLayout().NodeBits() {
		spec.defaultNodeBits = spectext.Read(spectext.Split(list), "nodebits", new(string), spectext.Text)
	}
	if info := c.info(); info.Tick > 0 && !info.ReadOnly {
		spec.tuning.read(s)
		if info.Nodes > 0 {
			spec.readNode(s, info)
			spec.readAbove(s)
		}
	}
	return spec, s.Finish()
}

func specOf(c codec) Spec {
	kind := c.name()
	if settings := c.settings(); len(settings) > 0 {
		kind += ":" + strings.Join(settings, ",")
	}
	return Spec{kind: kind, format: c}
}

func (s Spec) codec() codec {
	if s.format == nil {
		return numberCodec{}
	}
	return s.format
}

// Name returns the format's name. A layout of one's own is named "snowflake",
// and the zero Spec "number".
func (s Spec) Name() string { return s.codec().name() }

// String returns the spec's one canonical spelling, or "" for the zero Spec.
func (s Spec) String() string {
	if s == (Spec{}) {
		return ""
	}
	list := s.codec().settings()
	if s.defaultNodeBits {
		list = append(list, fmt.Sprint("nodebits=", tsid.DefaultLayout().NodeBits()))
	}
	if s.hasNode {
		list = append(list, fmt.Sprint("node=", s.node))
	}
	if s.region.Mask != 0 {
		list = append(list, s.spellRegion())
	}
	if above := s.tuning.above; above != 0 {
		list = append(list, "above="+ID{Kind: s.kind, Hi: above}.String())
	}
	if list = slices.Concat(list, s.tuning.settings()); len(list) == 0 {
		return s.Name()
	}
	return s.Name() + ":" + strings.Join(list, ",")
}

// MarshalText returns the text of [Spec.String].
func (s Spec) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads text as [ParseSpec] does, and empty text as the zero Spec. On
// failure it leaves s alone.
func (s *Spec) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*s = Spec{}
		return nil
	}
	spec, err := ParseSpec(string(text))
	if err == nil {
		*s = spec
	}
	return err
}

// Info returns the spec's facts.
func (s Spec) Info() Info {
	c := s.codec()
	info := c.info()
	info.Size, info.TextLength = c.size(), c.textLength()
	info.Fields, info.textNotation = slices.Clone(info.Fields), cmp.Or(info.textNotation, notation.Padded)
	for _, f := range info.Fields {
		info.Bits += f.Bits
	}
	info.NeedsNode = info.NeedsNode && !s.hasNode
	if s.tuning.method == monotonic.None {
		info.Order = OrderByTick
	}
	return info
}

// Node returns the node that the spec sets, and false if it sets none.
func (s Spec) Node() (int, bool) { return s.node, s.hasNode }

// SnowflakeLayout returns the layout of a Snowflake, and false for other formats.
func (s Spec) SnowflakeLayout() (snowflake.Layout, bool) {
	c, ok := s.codec().(snowflakeCodec)
	return c.layout, ok
}

// TSIDLayout returns the layout of a TSID, and false for other formats.
func (s Spec) TSIDLayout() (tsid.Layout, bool) {
	c, ok := s.codec().(tsidCodec)
	return c.layout, ok
}

// issuingLayout is TSIDLayout for making IDs, where it matters whether the spec gave the node bits.
func (s Spec) issuingLayout() tsid.Layout {
	layout, _ := s.TSIDLayout()
	if s.defaultNodeBits || layout.NodeBits() != tsid.DefaultLayout().NodeBits() {
		return layout.KeepNodeBits()
	}
	return layout
}

// Parse reads text as an ID of the given spec. To read many, use [Spec.Parse].
func Parse(spec, text string) (ID, error) {
	s, err := ParseSpec(spec)
	if err != nil {
		return ID{}, err
	}
	return s.Parse(text)
}

// Parse reads text with the format's own parser, and refuses a value wider than
// the layout. Errors match encoding.ErrInvalid.
func (s Spec) Parse(text string) (ID, error) { return s.own(s.codec().parse(text)) }

// FromBytes returns the ID with the given [ID.Bytes], if it is valid in this spec.
// It is also the lossless conversion between formats of one size, such as from a
// UUID to a ULID or from a bare number to a layout.
func (s Spec) FromBytes(b []byte) (ID, error) { return s.own(s.codec().fromBytes(b)) }

// own sets id's Kind to this spec's, unless the codec has already set one.
func (s Spec) own(id ID, err error) (ID, error) {
	if err != nil {
		return ID{}, err
	}
	if id.Kind == "" {
		id.Kind = s.kind
	}
	return id, nil
}

// NewAt returns an ID with t's tick and random bits. It affects no generator. A time
// outside the format's range gives [monotonic.ErrTimeRange].
//
// [Spec.NewBackfill] also keeps the order within a tick, and serves Snowflakes and TSIDs,
// which have too few random bits to be made this way.
func (s Spec) NewAt(t time.Time) (ID, error) { return s.own(s.codec().newAt(t)) }

// Bounds returns the lowest ID of from's tick and the highest of to's, for a query with
// BETWEEN. A time outside the format's range counts as its first or last tick, and the lowest
// is never the zero ID. It fails if to is before from, or if the format does not sort by time.
func (s Spec) Bounds(from, to time.Time) (lowest, highest ID, err error) {
	c := s.codec()
	switch {
	case c.info().Tick == 0:
		return ID{}, ID{}, fmt.Errorf("%s: %w", c.name(), ErrNoTime)
	case to.Before(from):
		return ID{}, ID{}, fmt.Errorf("%s: the range ends before it starts", c.name())
	}
	lowest, highest = c.bounds(from, to)
	if lowest.IsZero() {
		raw := make([]byte, c.size())
		marshal.AvoidZero(raw)
		lowest = holdBytes(raw)
	}
	lowest, _ = s.own(lowest, nil)
	highest, _ = s.own(highest, nil)
	return lowest, highest, nil
}

var (
	// ErrInvalidSpec is matched by the error for any text that [ParseSpec] refuses.
	ErrInvalidSpec = errors.New("invalid spec")

	// ErrNoTime is matched by the error for bounds, a backfill or an ID of a given
	// time in a format that holds no time.
	ErrNoTime = errors.New("the format holds no time")
)

var errReadOnly = errors.New("this spec only reads IDs; name a format that makes them, such as uuidv7 or uuidv4")

// A specError matches ErrInvalidSpec without adding to the message.
type specError struct{ error }

func (e specError) Unwrap() []error { return []error{ErrInvalidSpec, e.error} }

// Region returns the node fields that the spec sets while it leaves others to a
// lease, as "snowflake:datacenter=3" does. It returns nil if the spec sets none of
// them, or all.
func (s Spec) Region() map[string]int { return s.region.Values(s.layoutText()) }

func (s Spec) spellRegion() string { return s.region.Spell(s.layoutText()) }

func (s Spec) layoutText() string {
	if layout, ok := s.SnowflakeLayout(); ok {
		return layout.String()
	}
	return ""
}

// confine keeps c's node or lease to the spec's region.
func (c *config) confine(s Spec) error {
	switch {
	case s.region == nodespace.Region{}:
	case c.hasNode && !s.region.Has(c.node):
		return fmt.Errorf("the spec sets %s, and node %d does not have that", s.spellRegion(), c.node)
	case !c.hasNode && !c.leased:
		return fmt.Errorf("the spec sets only %s; set the other node fields too, or use WithLease", s.spellRegion())
	case c.lease != nil:
		c.lease = s.region.Confine(c.lease)
	}
	return nil
}
