package snowflake

import (
	"fmt"
	"time"
)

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

// Node returns id's node. If the layout has several node fields, it joins them in order.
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

// MinAt returns the lowest ID of t's tick, as a bound for a query. A time before the epoch
// counts as the epoch, and one after [Layout.End] as that end, so a bound always fits a
// BIGINT. It never returns the zero ID, which cannot be passed to a database.
func (l Layout) MinAt(t time.Time) ID { return ID(l.bits.MinAt(t)) }

// MaxAt returns the highest ID of t's tick, clamped like [Layout.MinAt].
func (l Layout) MaxAt(t time.Time) ID { return ID(l.bits.MaxAt(t)) }
