package tsid

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/marshal"
)

const (
	maxNodeBits = 20
	lowBits     = 22 // the node and the sequence together
)

// A Layout is an epoch and the number of node bits, neither of which an ID shows.
// Its fields are "time", "node" and "sequence". It is immutable and works with ==.
// The zero Layout is not valid.
type Layout struct{ bits bitfield.Layout }

var defaultLayout = marshal.Must(NewLayout(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), 10))

// DefaultLayout returns the Java libraries' default: the epoch 2020-01-01 and 10
// node bits.
func DefaultLayout() Layout { return defaultLayout }

// NewLayout returns the layout with the given epoch and 0 to 20 node bits.
func NewLayout(epoch time.Time, nodeBits int) (Layout, error) {
	if nodeBits < 0 || nodeBits > maxNodeBits {
		return Layout{}, fmt.Errorf("%s: the node has %d bits, want 0 to %d", name, nodeBits, maxNodeBits)
	}
	node := ""
	if nodeBits > 0 {
		node = fmt.Sprintf("+node%d", nodeBits)
	}
	l, err := bitfield.New(epoch, time.Millisecond, fmt.Sprintf("time42%s+sequence%d", node, lowBits-nodeBits))
	if err != nil {
		return Layout{}, fmt.Errorf("%s: %w", name, err)
	}
	return Layout{l}, nil
}

// String returns the layout as the settings of a spec, such as
// "epoch=2020-01-01T00:00:00Z,nodebits=10". Leases store it, so it never changes.
func (l Layout) String() string {
	return fmt.Sprintf("epoch=%s,nodebits=%d", l.Epoch().Format(time.RFC3339Nano), l.NodeBits())
}

// NodeBits returns the width of the node.
func (l Layout) NodeBits() int { return l.bits.NodeBits() }

// Parse is the package's [Parse]: every TSID fits every layout.
func (Layout) Parse(s string) (ID, error) { return Parse(s) }

// Epoch returns the start of tick 0, in UTC.
func (l Layout) Epoch() time.Time { return l.bits.Issued().Epoch() }

// Tick returns the length of one tick.
func (l Layout) Tick() time.Duration { return l.bits.Issued().Tick() }

// End returns the start of the last tick that a generator uses. It stops before
// the top bit would be set, so that every ID fits a BIGINT; later IDs from
// elsewhere are still read rightly.
func (l Layout) End() time.Time { return l.bits.Issued().End() }

// Nodes returns the number of nodes, which are numbered from 0.
func (l Layout) Nodes() int { return 1 << l.bits.NodeBits() }

// Rate returns the most IDs that one node can make in a second.
func (l Layout) Rate() float64 { return l.bits.Rate() }

// Time returns the start of id's tick, in UTC.
func (l Layout) Time(id ID) time.Time { return l.bits.Time(uint64(id)) }

// Node returns id's node.
func (l Layout) Node(id ID) int { return l.bits.Node(uint64(id)) }

// Sequence returns id's sequence.
func (l Layout) Sequence(id ID) int { return l.bits.Sequence(uint64(id)) }

// Field returns the named field of id, and whether the layout has it. The field
// "time" is in ticks since the epoch.
func (l Layout) Field(id ID, name string) (uint64, bool) { return l.bits.Field(uint64(id), name) }

// Compose builds an ID from its parts, and refuses one that does not fit. Nothing
// keeps the result apart from the IDs of a generator on that node.
func (l Layout) Compose(t time.Time, node, sequence int) (ID, error) {
	id, err := l.bits.Compose(t, node, sequence)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return ID(id), nil
}

// MinAt returns the lowest ID of t's tick, as a bound for a query. A time before
// the epoch or after [Layout.End] counts as that, so a bound always fits a BIGINT.
// It never returns the zero ID, which a database refuses.
func (l Layout) MinAt(t time.Time) ID { return ID(l.bits.MinAt(t)) }

// MaxAt returns the highest ID of t's tick, clamped like [Layout.MinAt].
func (l Layout) MaxAt(t time.Time) ID { return ID(l.bits.MaxAt(t)) }
