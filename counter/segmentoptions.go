package counter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// SegmentOptions configure [Segments] and [Tags]. A zero field means the default.
type SegmentOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Create adds the tag at start-up if it is missing, with First as its first ID
	// (default 1) and Step as its smallest segment (default 1,000). A tag that is
	// there keeps its own, and one that is deleted later is not made again. A program
	// whose database outlives it should call [Create] once instead.
	Create      bool
	First, Step int64

	// Independent says that [Tickets] with the same tag in the same database number
	// something else. Otherwise the generator does not start while they are ahead of it.
	Independent bool

	// Max is the highest ID to issue. The default, and the most, is 2^63-2, since
	// the store must hold the ID after it.
	Max int64

	// Period is how long a segment should last. The step doubles, up to MaxStep,
	// if the last one lasted less, and halves, down to the tag's own step, if it
	// lasted twice as long. The defaults are Leaf's: 15 minutes and 1,000,000.
	Period  time.Duration
	MaxStep int64

	// Timeout bounds each request to the store, and how long a call waits when it
	// finds no IDs in memory. Once the store has failed for that long, such a call
	// fails at once. The default is 3 s.
	Timeout time.Duration

	// OnLoss says what to do when the store may have lost writes. The default is to
	// jump ahead by Margin, whose default covers a minute of the counter's recent rate
	// and is at least 1,000,000. The jump grows with the time that the store may have lost.
	// Past four hours of that, a counter jumps only if Margin is set.
	//
	// No rate foretells a single large [Segments.Reserve], so set MinMargin to twice the
	// largest. The margin is then at least that, and still follows the rate above it.
	OnLoss            LossPolicy
	Margin, MinMargin int64

	// Observer is told of lost writes, of jumps, and once of a setting that can lose
	// writes unnoticed. It must return quickly, and must not call the generator. The default
	// logs a warning with [log/slog].
	Observer func(monotonic.Event)
}

// resolve checks the options and fills in the defaults.
func (o *SegmentOptions) resolve(store Store) (SegmentOptions, error) {
	r := *cmp.Or(o, &SegmentOptions{})
	r.First, r.Step = cmp.Or(r.First, 1), cmp.Or(r.Step, 1000)
	r.Max = min(cmp.Or(r.Max, math.MaxInt64), math.MaxInt64-1)
	r.Period, r.MaxStep = cmp.Or(r.Period, 15*time.Minute), cmp.Or(r.MaxStep, 1_000_000)
	r.Timeout = cmp.Or(r.Timeout, defaultTimeout)
	switch {
	case store == nil:
		return r, errors.New("counter: the store is nil")
	case min(r.First, r.Step, r.Max, r.MaxStep) < 0 || min(r.Period, r.Timeout) < 0:
		return r, errors.New("counter: no option may be negative")
	case r.First > r.Max:
		return r, fmt.Errorf("counter: the first ID, %d, is above the highest, %d", r.First, r.Max)
	case r.Step > math.MaxInt32:
		return r, fmt.Errorf("counter: the step is %d, want at most %d", r.Step, math.MaxInt32)
	}
	if err := r.lossRules().check(); err != nil {
		return r, fmt.Errorf("counter: %w", err)
	}
	return r, nil
}

func (o *SegmentOptions) lossRules() lossRules {
	return lossRules{policy: o.OnLoss, margin: o.Margin, minMargin: o.MinMargin, max: o.Max}
}

// adapt returns the step that follows one whose segment lasted so long.
func (o *SegmentOptions) adapt(step int64, lasted time.Duration) int64 {
	switch {
	case lasted < o.Period:
		return step + min(step, o.MaxStep-step)
	case lasted/2 >= o.Period:
		return step / 2
	}
	return step
}
