package monotonic

import (
	"errors"
	"fmt"

	"github.com/idkit/idkit/internal/format/timescale"
)

// Generators wrap these errors with the details; test for them with [errors.Is].
var (
	// ErrClockRollback means that the clock went back further than the generator
	// allows. Calls succeed again when it has caught up.
	ErrClockRollback = errors.New("clock went back")

	// ErrOverflow means that the tick has no ID left and the generator may not, or
	// could not, move to the next.
	ErrOverflow = errors.New("counter is full")

	// ErrTimeRange means that a time is before the format's epoch or after its end.
	ErrTimeRange = timescale.ErrRange

	// ErrNoLease means that the generator holds no node for the present time.
	ErrNoLease = errors.New("no lease on a node")

	// ErrLostWrites means that a store may have lost writes, as in a failover or a restore.
	// Packages worker and counter have it under the same name, and say what follows.
	ErrLostWrites = errors.New("the store may have lost writes")

	// ErrClosed means that the generator has been closed.
	ErrClosed = errors.New("generator is closed")
)

// refusal explains why attempt a issued nothing. leaseErr is the lease's own
// account, if it gave one.
func (s *Sequencer) refusal(a *attempt, leaseErr error) error {
	var err error
	switch scale := s.rules.scale; a.action {
	case tooFarBack, refuseRollback:
		err = fmt.Errorf("%w by %v", ErrClockRollback, scale.Duration(a.behind))
		if _, outside := scale.At(a.at); outside != nil {
			err = fmt.Errorf("%w: %w", err, outside)
		}
	case refuseOverflow:
		if err = ErrOverflow; s.rules.overflow == OverflowWait {
			err = fmt.Errorf("%w: the clock stands still, so no new tick comes", err)
		}
	case needWindow:
		err = ErrNoLease
		if leaseErr != nil {
			err = fmt.Errorf("%w: %w", err, leaseErr)
		}
	default:
		if _, err = scale.At(a.at); err == nil {
			err = fmt.Errorf("%w: its last tick is used up", ErrTimeRange)
		}
	}
	return fmt.Errorf("%s: %w", s.name, err)
}
