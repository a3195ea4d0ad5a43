package snowflake

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/monotonic"
)

// A Layout says what an ID's bits mean: an epoch, a tick and named fields. It is
// immutable and works with ==. The zero Layout is not valid.
type Layout struct{ bits bitfield.Layout }

const sequenceStart = monotonic.StartSpread

// forIssuing does nothing here. Package tsid has a generated copy of this package's generator
// and backfill, and its forIssuing checks the environment.
func (l Layout) forIssuing() (Layout, error) { return l, nil }

// A Field is a named run of bits in a layout.
type Field struct {
	_ struct{}

	Name string
	Bits int
}

// NewLayout returns a custom layout. fields lists lower-case names and widths from
// the highest bits down, as in "time40+datacenter8+worker6+sequence9". The first
// must be time and one must be sequence; the others together are the node. There
// may be up to 8 fields and 64 bits, of which 31 for the sequence and 30 for the node.
func NewLayout(epoch time.Time, tick time.Duration, fields string) (Layout, error) {
	l, err := bitfield.New(epoch, tick, fields)
	if err != nil {
		return Layout{}, fmt.Errorf("%s: %w", name, err)
	}
	return Layout{l}, nil
}

func preset(epochMs int64, tick time.Duration, fields string) Layout {
	return marshal.Must(NewLayout(time.UnixMilli(epochMs), tick, fields))
}

var (
	twitter     = preset(1288834974657, time.Millisecond, "time41+datacenter5+worker5+sequence12")
	discord     = preset(1420070400000, time.Millisecond, "time42+worker5+process5+sequence12")
	instagram   = preset(1314220021721, time.Millisecond, "time41+shard13+sequence10")
	sonyflake   = preset(1409529600000, 10*time.Millisecond, "time39+sequence8+machine16")
	sonyflakeV2 = preset(1735689600000, 10*time.Millisecond, "time39+sequence8+machine16")
	mastodon    = preset(0, time.Millisecond, "time48+sequence16")
	baidu       = preset(1463673600000, time.Second, "time28+worker22+sequence13")
)

// Twitter returns time41+datacenter5+worker5+sequence12 in milliseconds, from
// 2010-11-04 to 2080-07-10. bwmarrin/snowflake and Leaf use it too.
func Twitter() Layout { return twitter }

// Discord returns time42+worker5+process5+sequence12 in milliseconds, from
// 2015-01-01 to 2084-09-06. It reads IDs up to 2154.
func Discord() Layout { return discord }

// Instagram returns time41+shard13+sequence10 in milliseconds, from 2011-08-24 to
// 2046-06-27. It reads IDs up to 2081.
func Instagram() Layout { return instagram }

// Sonyflake returns time39+sequence8+machine16 in ticks of 10 ms, from 2014-09-01
// to 2188-11-16.
func Sonyflake() Layout { return sonyflake }

// SonyflakeV2 returns the fields of [Sonyflake] from 2025-01-01 to 2199-03-19.
func SonyflakeV2() Layout { return sonyflakeV2 }

// Mastodon returns time48+sequence16 in milliseconds, from 1970 to the year 6429.
// It has one node, 0.
func Mastodon() Layout { return mastodon }

// Baidu returns time28+worker22+sequence13 in seconds, the default of Baidu's
// uid-generator. It ran from 2016-05-19 to 2024-11-20, so it serves to read IDs.
func Baidu() Layout { return baidu }

// String returns the layout as the settings of a spec, such as
// "epoch=2025-01-01T00:00:00Z,tick=10ms,layout=time39+sequence8+machine16".
// Leases store it, so it never changes.
func (l Layout) String() string { return l.bits.String() }

// Fields returns the fields from the highest bits down.
func (l Layout) Fields() []Field {
	var fields []Field
	for _, f := range l.bits.Fields() {
		fields = append(fields, Field{Name: f.Name, Bits: f.Bits})
	}
	return fields
}

// Bits returns the width of all fields together.
func (l Layout) Bits() int { return l.bits.Bits() }

// NodeOf returns the node that has the given value in each node field, such as
// {"datacenter": 3, "worker": 17}. A missing, unknown or oversized one is an error.
func (l Layout) NodeOf(fields map[string]int) (int, error) {
	node, err := l.bits.NodeOf(fields)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return node, nil
}

// Parse is like the package's [Parse], but refuses a value wider than the layout.
func (l Layout) Parse(s string) (ID, error) {
	id, err := Parse(s)
	if width := bits.Len64(uint64(id)); width > l.bits.Bits() {
		return 0, invalid.Text(name, s, fmt.Sprintf("it has %d bits, and the layout has %d", width, l.bits.Bits()))
	}
	return id, err
}
