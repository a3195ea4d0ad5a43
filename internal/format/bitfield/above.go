package bitfield

import (
	"cmp"
	"fmt"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// defaultMaxDrift is that of [monotonic.Options].
const defaultMaxDrift = 10 * time.Second

// waitAbove returns once the clock has reached the tick of opts.Above. That is enough,
// because a generator with a node uses only ticks after the one in which it starts.
func (l *Layout) waitAbove(opts *monotonic.Options) error {
	if opts.Above>>l.TimeShift > uint64(l.issued.Last()) {
		return fmt.Errorf("%w: the existing ID %d is above every ID of this layout; check the layout's fields", monotonic.ErrTimeRange, opts.Above)
	}
	clock, start := opts.Clock, l.Time(opts.Above)
	if clock == nil {
		clock = monotonic.SystemClock()
	}
	// In a running fleet, the ID may come from a host whose clock is a little ahead.
	if ahead := start.Sub(clock.Now()); ahead > 0 && ahead <= cmp.Or(opts.MaxDrift, defaultMaxDrift) {
		clock.Sleep(ahead + time.Millisecond)
	}
	if now := clock.Now(); now.Before(start) {
		return fmt.Errorf("%w: new IDs would be below the existing ID %d, which this layout dates %s, while the clock reads %s; "+
			"check the epoch (%s), the tick and the fields against those that made it, and then the clock",
			monotonic.ErrTimeRange, opts.Above, start.Format(time.RFC3339Nano), now.UTC().Format(time.RFC3339), l.scale.Epoch().Format(time.RFC3339Nano))
	}
	return nil
}
