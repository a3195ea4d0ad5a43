package counter

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// create adds the tag to the servers that lack it. All must be up, or two clients
// that each reach one could give both the same offset.
func create(ctx context.Context, found []finding, opts *TicketOptions) error {
	below := opts.First - 1
	for _, f := range found {
		if f.err != nil && !f.isMissing() {
			return fmt.Errorf("creating the tag needs every server: %w", f.server.blame(f.err))
		}
		below = max(below, f.oldHigh)
	}
	for _, f := range found {
		if f.segments > below+1 {
			return behindOtherKind("segments", f.segments, false)
		}
		// A server that has lost its row would otherwise start again from the bottom.
		if row := f.state.row; f.hasIssued() && row.last > below {
			return needsFirst(fmt.Sprintf("server %d has reached %d", f.server.number, row.last))
		}
	}
	for _, f := range found {
		if f.isMissing() {
			if err := f.add(ctx, found, below, opts.Timeout); err != nil {
				return f.server.blame(err)
			}
		}
	}
	return nil
}

func needsFirst(reason string) error {
	return fmt.Errorf("%w on some servers, but %s: to add or replace a server, set First above every ID issued", ErrUnknownTag, reason)
}

// add takes over the offset's allotments, and then inserts the server's row.
func (f finding) add(ctx context.Context, found []finding, below int64, limit time.Duration) error {
	s := f.server
	last, err := f.startAbove(found, below)
	if err != nil {
		return err
	}
	first := last + s.step
	return persist(ctx, limit, func(ctx context.Context) error {
		claim := allotment{first, s.Offset, first - 1}
		for _, other := range found {
			if held := other.allotted[s.Offset]; other.server != s && held != claim {
				switch won, err := other.server.swapAllotment(ctx, held, claim); {
				case err != nil:
					return err
				case !won:
					return refusal{errStale} // Only a new survey can help.
				}
			}
		}
		if err := s.guard.open(ctx, f.state.State); err != nil {
			return err
		}
		_, err := s.table.insert(ctx, State{}, s.tag, `first_id, step, last_id`, first, s.step, last)
		return err
	})
}

// startAbove returns the last_id to store for a new server. It is chosen so that the server's
// first ID is the lowest at its offset that exceeds both the parameter below and every
// allotment for that offset.
func (f finding) startAbove(found []finding, below int64) (last int64, err error) {
	s, above := f.server, below
	// If no server has the tag, its rows were deleted in order to start again.
	if slices.ContainsFunc(found, func(f finding) bool { return !f.isMissing() }) {
		for _, other := range found {
			held := other.allotted[s.Offset]
			if held.holder > below && held.limit >= held.holder {
				return 0, needsFirst(fmt.Sprintf("offset %d has been in use from %d, and may have reached %d", s.Offset, held.holder, held.limit))
			}
			above = max(above, held.limit)
		}
	}
	if last = lastUpTo(above, s.Offset, s.step); last > s.max-s.step {
		return 0, s.exhausted(1)
	}
	return last, nil
}
