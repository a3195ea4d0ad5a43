package idkit

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/extra/scru128"
	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/format/radix"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

// table has a row for each format.
func table() []codec {
	v7 := &arrayCodec[uuidv7.ID]{
		Name: "uuidv7", Parse: uuidv7.Parse, FromBytes: uuidv7.FromBytes, Generate: generate(uuidv7.NewGenerator),
		Time: uuidv7.ID.Time, NewAt: uuidv7.NewAt, MinAt: uuidv7.MinAt, MaxAt: uuidv7.MaxAt,
		Info: Info{Fields: fields("time48+version4+rand_a12+variant2+rand_b62"), TextLength: uuidLength, textNotation: notation.UUID, Tick: time.Millisecond, RandomBits: 73, Order: OrderStrict},
	}
	return []codec{
		versionCodec{v7},
		&arrayCodec[ulid.ID]{
			Name: "ulid", Parse: ulid.Parse, FromBytes: ulid.FromBytes, Generate: generate(ulid.NewGenerator),
			Time: ulid.ID.Time, NewAt: ulid.NewAt, MinAt: ulid.MinAt, MaxAt: ulid.MaxAt,
			Info: Info{Fields: fields("time48+random80"), TextLength: 26, Tick: time.Millisecond, RandomBits: 80, Order: OrderStrict},
		},
		&arrayCodec[ksuid.ID]{
			Name: "ksuid", Parse: ksuid.Parse, FromBytes: ksuid.FromBytes, Generate: generate(ksuid.NewGenerator),
			Time: ksuid.ID.Time, NewAt: ksuid.NewAt, MinAt: ksuid.MinAt, MaxAt: ksuid.MaxAt,
			Info: Info{Fields: fields("time32+payload128"), TextLength: 27, Tick: time.Second, RandomBits: 127, Order: OrderStrict},
		},
		snowflakes("snowflake", snowflake.Twitter()),
		snowflakes("discord", snowflake.Discord()),
		tsids(tsid.DefaultLayout()),
		snowflakes("instagram", snowflake.Instagram()),
		snowflakes("sonyflake", snowflake.Sonyflake()),
		snowflakes("sonyflake2", snowflake.SonyflakeV2()),
		snowflakes("mastodon", snowflake.Mastodon()),
		snowflakes("baidu", snowflake.Baidu()),
		versionCodec{&arrayCodec[uuidv4.ID]{
			Name: "uuidv4", Parse: uuidv4.Parse, FromBytes: uuidv4.FromBytes, Generate: generate(uuidv4.NewGenerator),
			Info: Info{Fields: fields("random_a48+version4+random_b12+variant2+random_c62"), TextLength: uuidLength, textNotation: notation.UUID, RandomBits: 122, Order: OrderNone},
		}},
		&arrayCodec[objectid.ID]{
			Name: "objectid", Parse: objectid.Parse, FromBytes: objectid.FromBytes, Generate: generate(objectid.NewGenerator),
			Time: objectid.ID.Time, NewAt: objectid.NewAt, MinAt: objectid.MinAt, MaxAt: objectid.MaxAt,
			Info: Info{Fields: fields("time32+random40+sequence24"), TextLength: 24, Tick: time.Second, RandomBits: 64, Order: OrderByTick},
		},
		&arrayCodec[xid.ID]{
			Name: "xid", Parse: xid.Parse, FromBytes: xid.FromBytes, Generate: generate(xid.NewGenerator),
			Time: xid.ID.Time, NewAt: xid.NewAt, MinAt: xid.MinAt, MaxAt: xid.MaxAt,
			Info: Info{Fields: fields("time32+machine24+pid16+sequence24"), TextLength: 20, Tick: time.Second, RandomBits: 64, Order: OrderByTick},
		},
		&arrayCodec[pushid.ID]{
			Name: "pushid", Parse: pushid.Parse, FromBytes: pushid.FromBytes, Generate: generate(pushid.NewGenerator),
			Time: pushid.ID.Time, NewAt: pushid.NewAt, MinAt: pushid.MinAt, MaxAt: pushid.MaxAt,
			Info: Info{Fields: fields("time48+random72"), TextLength: 20, Tick: time.Millisecond, RandomBits: 72, Order: OrderStrict},
		},
		&arrayCodec[scru128.ID]{
			Name: "scru128", Parse: scru128.Parse, FromBytes: scru128.FromBytes, Generate: generate(scru128.NewGenerator),
			Time: scru128.ID.Time, NewAt: scru128.NewAt, MinAt: scru128.MinAt, MaxAt: scru128.MaxAt,
			Info: Info{Fields: fields("time48+counter_hi24+counter_lo24+entropy32"), TextLength: 25, Tick: time.Millisecond, RandomBits: 80, Order: OrderStrict},
		},
		standardNanoIDs(),
		typeIDCodec{arrayCodec: v7},
		uuidCodec{},
		foreign{Name: "linkedin", Fields: "time41+other22", Tick: time.Millisecond}.codec(),
		foreign{Name: "tiktok", Fields: "time31+other32", Tick: time.Second}.codec(),
		foreign{Name: "flake-idgen", Fields: "time42+datacenter5+worker5+sequence12", Tick: time.Millisecond}.codec(),
		foreign{Name: "yitter", Fields: "time51+worker6+sequence6", Epoch: 1582136402000, Tick: time.Millisecond}.codec(),
		foreign{Name: "tid", Fields: "time53+clock_id10", Tick: time.Microsecond, Alphabet: sortableBase32, Length: 13}.codec(),
		foreign{
			Name: "shortcode", Fields: "time41+shard13+sequence10", Epoch: snowflake.Instagram().Epoch().UnixMilli(), Tick: time.Millisecond,
			Alphabet: upperCase + lowerCase + decimalDigits + "-_",
		}.codec(),
		// Each generator chooses where its node ends and its counter starts.
		foreign{Name: "scru64", Fields: "time39+node_and_counter24", Tick: 256 * time.Millisecond, Alphabet: base36Digits, Length: 12, AnyCase: true}.codec(),
		foreign{Name: "timeflake", Fields: "time48+random80", Tick: time.Millisecond, Alphabet: base62Digits, Length: 22}.codec(),
		// Flake's time has 64 bits, but the top three stay zero for 70 million years.
		foreign{Name: "flake", Fields: "time61+worker48+sequence16", Tick: time.Millisecond, Alphabet: base62Digits}.codec(),
		foreign{
			Name: "upid", Fields: "time40+random64+prefix20+version4", Tick: 256 * time.Millisecond, Alphabet: sortableBase32, Length: 27,
			Pieces: []radix.Piece{
				{Digits: 4, From: 104, Bits: 20}, {Before: "_", Digits: 8, From: 0, Bits: 40},
				{Digits: 12, From: 40, Bits: 60}, {Digits: 1, From: 100, Bits: 4}, {Digits: 1, From: 124, Bits: 4},
			},
		}.codec(),
		// CUID defines no binary form, so each field gets the bits that its digits need.
		foreign{
			Name: "cuid", Fields: "time42+counter21+fingerprint21+random42", Tick: time.Millisecond, Alphabet: base36Digits, Length: 25,
			Pieces: []radix.Piece{
				{Before: "c", Digits: 8, From: 2, Bits: 42}, {Digits: 4, From: 44, Bits: 21},
				{Digits: 4, From: 65, Bits: 21}, {Digits: 8, From: 86, Bits: 42},
			},
		}.codec(),
	}
}

// A registry is the table, made on first use.
type registry struct {
	specs  []Spec
	byName map[string]Spec
}

var formats = sync.OnceValue(func() *registry {
	r := &registry{byName: map[string]Spec{}}
	for _, c := range table() {
		r.specs = append(r.specs, specOf(c))
		r.byName[c.name()] = specOf(c)
	}
	r.byName["twitter"] = r.byName["snowflake"]
	return r
})

func presets() map[string]Spec { return formats().byName }

// Formats returns the spec of each format's name, with no settings. Later
// versions may list more.
func Formats() []Spec { return slices.Clone(formats().specs) }

func formatNames() (names []string) {
	for _, spec := range formats().specs {
		names = append(names, spec.Name())
	}
	return names
}

// fields reads a trusted layout such as "time48+random80", leaving out empty fields.
func fields(layout string) (list []Field) {
	parsed, err := bitfield.ParseFields(layout)
	if err != nil {
		panic(err)
	}
	for _, f := range parsed {
		if f.Bits > 0 {
			list = append(list, Field{Name: f.Name, Bits: f.Bits})
		}
	}
	return list
}

// Info holds the facts of a [Spec].
type Info struct {
	_ struct{}

	Bits       int     // the width of the value
	Size       int     // the most bytes that [ID.Bytes] returns
	TextLength int     // in characters; the most, for a decimal number
	Fields     []Field // from the highest bits down; they add up to Bits

	textNotation
	Prefix   string // that of a TypeID, Snowflake or TSID, if the spec sets one
	Alphabet string // a NanoID's, in order

	// Tick is the resolution of the time, or 0 if the format holds none. Epoch and
	// End are the starts of the first and the last tick that a generator uses.
	Tick       time.Duration
	Epoch, End time.Time

	// RandomBits are drawn for the first ID of a tick by the default method. They
	// keep generators apart, and do not say how hard an ID is to guess.
	RandomBits int

	Order    Order
	ReadOnly bool // whether [New] refuses the spec because idkit only reads its IDs

	Nodes     int     // how many nodes the layout has, or 0 if the format has none
	NeedsNode bool    // whether [New] needs [WithNode] or [WithLease] as well, or a TSID's node from the environment
	Rate      float64 // the most IDs that one node can make in a second, or 0 without nodes
}

// A Field is a named run of bits in an ID.
type Field = snowflake.Field

// textNotation is embedded in Info, where only package notation can read it.
type textNotation = notation.Notation

// An Order says how the IDs of one generator sort.
type Order int

const (
	// OrderStrict means that each ID is above the last, as package monotonic promises.
	OrderStrict Order = iota + 1
	// OrderByTick means that IDs of one tick may be out of order.
	OrderByTick
	// OrderNone means that IDs sort at random.
	OrderNone
)

// String returns "strict", "by tick" or "none".
func (o Order) String() string {
	if o < OrderStrict || o > OrderNone {
		return strconv.Itoa(int(o))
	}
	return [...]string{"strict", "by tick", "none"}[o-1]
}
