package counter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/sqldb"
)

// An allotment is what one ticket server records about the offset of another: which server
// issues the IDs at that offset, and the highest ID that it may issue.
//
// A client hands out a ticket only when the other servers that it can reach have an allotment
// that covers the ticket. A server that takes over an offset starts above the allotment and
// becomes its holder. So it repeats no ID of the old server, even if the old server has lost
// its data or still has clients.
type allotment struct {
	holder int64 // identifies the server that holds the offset by that server's first ID
	offset int64
	limit  int64 // the highest ID that the server may issue; below holder while its row is being created
}

func allotmentRow(tag string, offset int64) string {
	return ownRow("offset "+strconv.FormatInt(offset, 10), tag)
}

// ticketRow fits the allotment into the table's three columns, in a stored format.
func (a allotment) ticketRow() ticketRow { return ticketRow{a.holder, a.offset, a.limit} }

// readAllotment returns the zero allotment if s has none for the offset.
func (s *ticketServer) readAllotment(ctx context.Context, offset int64) (allotment, error) {
	row, err := s.table.read(ctx, allotmentRow(s.tag, offset))
	return allotment{holder: row.first, offset: row.step, limit: row.last}, err
}

func (s *ticketServer) swapAllotment(ctx context.Context, old, next allotment) (bool, error) {
	return s.table.swap(ctx, State{}, allotmentRow(s.tag, next.offset), old.ticketRow(), next.ticketRow())
}

// An allotment grows by a block of tickets at a time. The block doubles while it
// lasts less than blockTime, so a busy server costs about one extra write in that time.
const (
	leastBlock = 32
	mostBlock  = 1 << 20
	blockTime  = time.Second
)

// An allotter is what one client remembers of the allotments that it has obtained for one
// server.
type allotter struct {
	limit atomic.Int64 // tickets up to this are allotted

	turn    turn // held to use the fields below
	block   int64
	grown   time.Time
	retryAt time.Time
	retired bool
}

var errReplaced = refuse("another server has taken over its offset; take it off the list")

// allot returns nil if the tickets from first to last may be handed out. It waits up to limit
// for each of the other servers, and goes on without those that fail, since a server must be
// able to carry on alone.
func (s *ticketServer) allot(ctx context.Context, limit time.Duration, first, last int64) error {
	r := &s.allotter
	if len(s.peers) == 0 || last <= r.limit.Load() {
		return nil
	}
	if err := r.turn.take(ctx); err != nil {
		return err
	}
	defer r.turn.release()
	if last <= r.limit.Load() {
		return nil
	}
	if time.Now().Before(r.retryAt) || !slices.ContainsFunc(s.peers, (*ticketServer).isReachable) {
		return r.verdict()
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	row, err := s.table.read(bounded, s.tag)
	switch {
	case err != nil:
		return err
	case row.first == 0 || first < row.first:
		return errStale // The row has been deleted or made anew since the draw.
	}
	r.adapt()
	if err := cmp.Or(s.extend(ctx, limit, row.first, last, plus(last, r.block*s.step)), ctx.Err()); err != nil {
		return err
	}
	return r.verdict()
}

func (r *allotter) verdict() error {
	if r.retired {
		return errReplaced
	}
	return nil
}

func (r *allotter) adapt() {
	if time.Since(r.grown) < blockTime {
		r.block = min(2*r.block, mostBlock)
	} else {
		r.block = max(r.block/2, leastBlock)
	}
	r.grown = time.Now()
}

// extend asks each of the other servers to allot this server's tickets up to want, unless the
// allotment there covers need already. It fails only if the account lacks a SQL privilege, or
// if ctx is done. holder is this server's first ID. The caller holds s.allotter.turn, or s is
// not in use yet.
func (s *ticketServer) extend(ctx context.Context, limit time.Duration, holder, need, want int64) error {
	r := &s.allotter
	var limits []int64
	for _, peer := range s.peers {
		if !peer.isReachable() {
			continue
		}
		bounded, cancel := context.WithTimeout(ctx, limit)
		allotted, err := peer.grant(bounded, allotment{holder, s.Offset, want}, need)
		timedOut := bounded.Err() != nil
		cancel()
		switch {
		case err == nil:
			limits = append(limits, allotted)
		case errors.Is(err, errReplaced):
			s.guard.warn("it is no longer used: " + err.Error())
			r.retired = true
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case timedOut:
			peer.noteOutcome(err)
		case sqldb.Classify(err) == sqldb.Denied:
			return peer.blame(err)
		}
	}
	if len(limits) == 0 {
		r.retryAt = time.Now().Add(restTime)
		return nil
	}
	r.retired = false
	r.limit.Store(slices.Min(limits))
	return nil
}

// grant stores want on this server, unless the allotment that it keeps for that
// offset covers need already. It returns the allotment's limit.
func (s *ticketServer) grant(ctx context.Context, want allotment, need int64) (limit int64, err error) {
	err = untilFresh(ctx, func() error {
		held, err := s.readAllotment(ctx, want.offset)
		switch {
		case err != nil:
			return err
		case held.holder > want.holder:
			return errReplaced
		case held.holder == want.holder && held.limit >= need:
			limit = held.limit
			return nil
		}
		want.limit = max(want.limit, held.limit)
		limit = want.limit
		return staleUnless(s.swapAllotment(ctx, held, want))
	})
	return limit, err
}
