package bitfield

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A Backfill makes IDs for given times, with a sequence that counts up within each tick. It
// reads no clock and no entropy, so the same calls give the same IDs. Users rerun jobs across
// versions, so those IDs must never change.
type Backfill struct {
	name   string
	layout Layout
	node   int

	mu   sync.Mutex
	used map[int64]uint32 // sequences taken in each tick; nil if sorted
	last uint64           // the last ID, if sorted
}

// NewBackfill returns a backfill on the node. If it is sorted and after is not 0, it resumes
// above the ID after.
func (l *Layout) NewBackfill(name string, node int, sorted bool, after uint64) (*Backfill, error) {
	if err := l.checkBackfill(node, sorted, after); err != nil {
		return nil, fmt.Errorf("%s: backfill: %w", name, err)
	}
	b := &Backfill{name: name, layout: *l, node: node, last: after}
	if !sorted {
		b.used = map[int64]uint32{}
	}
	return b, nil
}

func (l *Layout) checkBackfill(node int, sorted bool, after uint64) error {
	switch {
	case l.count == 0:
		return errEmpty
	case after == 0:
	case !sorted:
		return errors.New("only a sorted backfill can resume; rerun an unsorted one from its first row")
	case after>>l.TimeShift > uint64(l.issued.Last()):
		return fmt.Errorf("cannot resume after %d, which is past the layout's end", after)
	case l.Node(after) != node:
		return fmt.Errorf("cannot resume after %d, which is from node %d, not %d", after, l.Node(after), node)
	}
	return checkRange(nodeField, node, uint8(l.NodeBits()))
}

// NextAt returns the lowest ID of t's tick that b has not issued.
func (b *Backfill) NextAt(t time.Time) (uint64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	id, err := b.nextAt(t)
	if err != nil {
		return 0, fmt.Errorf("%s: backfill: %w", b.name, err)
	}
	return id, nil
}

func (b *Backfill) nextAt(t time.Time) (uint64, error) {
	l := &b.layout
	tick, err := l.issued.At(t)
	if err != nil {
		return 0, err
	}
	sequence := uint64(b.used[tick])
	switch lastTick := int64(b.last >> l.TimeShift); {
	case b.last == 0:
	case tick < lastTick:
		return 0, fmt.Errorf("%w: the input must be sorted, but %s comes after %s",
			monotonic.ErrClockRollback, t.UTC().Format(time.RFC3339Nano), l.Time(b.last).Format(time.RFC3339Nano))
	case tick == lastTick:
		sequence = uint64(l.Sequence(b.last)) + 1
	}
	if tick == 0 && b.node == 0 {
		sequence = max(sequence, 1) // the zero ID means "not set"
	}
	if sequence > mask(l.SequenceBits) {
		return 0, fmt.Errorf("%w: the tick at %s has no ID left of its %d",
			monotonic.ErrOverflow, l.issued.Time(tick).Format(time.RFC3339Nano), sequence)
	}
	id := l.Pack(tick, b.node, sequence)
	if b.used != nil {
		b.used[tick] = uint32(sequence + 1)
	} else {
		b.last = id
	}
	return id, nil
}
