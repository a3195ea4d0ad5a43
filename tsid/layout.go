package tsid

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/monotonic"
)

//go:generate go run ../internal/format/twin ../snowflake/generator.go ../snowflake/backfill.go ../snowflake/parts.go

const (
	maxNodeBits = 20
	lowBits     = 22 // the node and the sequence together

	sequenceStart = monotonic.StartRandom
)

// A Layout is an epoch and the number of node bits, neither of which an ID shows.
// Its fields are "time", "node" and "sequence". It is immutable and works with ==.
// The zero Layout is not valid.
type Layout struct {
	bits bitfield.Layout
	kept bool // see KeepNodeBits
}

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
	return Layout{bits: l}, nil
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
