// Code generated from ../snowflake/backfill.go; DO NOT EDIT.

package tsid

import (
	"time"

	"github.com/idkit/idkit/internal/format/bitfield"
)

// BackfillOptions configure a [Backfill].
type BackfillOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Sorted promises that no time is in an earlier tick than the one before it.
	// Memory then stays flat; otherwise it grows with each distinct tick.
	Sorted bool

	// After resumes a sorted backfill from the last ID that it issued.
	After ID
}

// A Backfill gives old rows IDs from their own times, which may repeat and come in
// any order. It never repeats an ID, and the same times in the same order give the
// same IDs again. It is safe for concurrent use.
type Backfill struct{ core *bitfield.Backfill }

// NewBackfill returns a backfill for one job. Nothing else may ever have used the
// node, or ever use it: worker.SetAside finds such a node and keeps it. nil options
// mean the defaults.
func NewBackfill(layout Layout, node int, opts *BackfillOptions) (*Backfill, error) {
	if opts == nil {
		opts = &BackfillOptions{}
	}
	layout, err := layout.forIssuing()
	if err != nil {
		return nil, err
	}
	core, err := layout.bits.NewBackfill(name, node, opts.Sorted, uint64(opts.After))
	if err != nil {
		return nil, err
	}
	return &Backfill{core}, nil
}

// NextAt returns the next ID of t's tick. A failed call changes nothing, and its
// error matches monotonic.ErrOverflow if the tick is full, monotonic.ErrTimeRange
// if the layout has no such tick, or monotonic.ErrClockRollback if a sorted backfill
// has passed it.
func (b *Backfill) NextAt(t time.Time) (ID, error) {
	id, err := b.core.NextAt(t)
	return ID(id), err
}
