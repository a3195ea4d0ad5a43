package counter

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

// restTime is how long a server that failed is passed over.
const restTime = time.Second

// Tickets issues IDs by asking a server for each call. It is safe for concurrent use.
//
// The IDs of one server rise strictly, across all its clients. Several servers
// are used in turn, and one that fails is passed over until it is back. They keep
// IDs unique but give up global order: a later ID can be far below an earlier one.
type Tickets struct {
	tag     string
	timeout time.Duration
	servers []*ticketServer
	turn    atomic.Uint64
	closed  atomic.Bool
}

// Next returns the next ID of the server whose turn it is.
func (t *Tickets) Next() (int64, error) { return t.NextContext(context.Background()) }

// NextContext is like [Tickets.Next], but gives up when ctx is done.
func (t *Tickets) NextContext(ctx context.Context) (int64, error) {
	var id [1]int64
	_, err := t.FillContext(ctx, id[:])
	return id[0], err
}

// Fill writes IDs to dst in order, all from one statement on one server. n is
// len(dst), or 0 if there is an error.
func (t *Tickets) Fill(dst []int64) (n int, err error) {
	return t.FillContext(context.Background(), dst)
}

// FillContext is like [Tickets.Fill], but gives up when ctx is done.
func (t *Tickets) FillContext(ctx context.Context, dst []int64) (n int, err error) {
	if t.closed.Load() {
		return 0, closed(t.tag)
	}
	if len(dst) == 0 {
		return 0, nil
	}
	if err := persist(ctx, t.timeout, func(ctx context.Context) error { return t.askAround(ctx, dst) }); err != nil {
		return 0, failure(t.tag, err)
	}
	return len(dst), nil
}

// askAround tries each server once. Its error is final only if every server's is.
func (t *Tickets) askAround(ctx context.Context, dst []int64) error {
	share := t.timeout / time.Duration(len(t.servers))
	var final, passing []error
	for _, s := range t.lineUp(share) {
		err := s.fill(ctx, share, dst)
		switch {
		case err == nil:
			return nil
		case isFinal(err):
			final = append(final, s.blame(err))
		default:
			passing = append(passing, s.blame(err))
		}
		if ctx.Err() != nil {
			return s.blame(err)
		}
	}
	if len(passing) > 0 {
		return errors.Join(passing...)
	}
	return errors.Join(final...)
}

// lineUp returns the servers in the order in which to try them: first the one whose
// turn it is, and last those that have failed within restTime.
func (t *Tickets) lineUp(share time.Duration) []*ticketServer {
	if len(t.servers) == 1 {
		return t.servers
	}
	start := (t.turn.Add(1) - 1) % uint64(len(t.servers))
	var up, resting []*ticketServer
	for _, s := range slices.Concat(t.servers[start:], t.servers[:start]) {
		if s.isUp() || len(up) == 0 && s.claimProbe(share) {
			up = append(up, s)
		} else {
			resting = append(resting, s)
		}
	}
	return append(up, resting...)
}

// NextTx returns the next ID within tx, a transaction on t's only server. If tx
// rolls back the ID is issued again, so committed IDs have no gaps, provided that
// nothing draws on the tag in any other way. Other callers wait until tx ends, and
// only ctx bounds that wait.
//
// It never jumps. After a failover it fails with [ErrLostWrites] until an operator
// calls [RaiseTickets], unless the policy is [IgnoreLoss].
func (t *Tickets) NextTx(ctx context.Context, tx *sql.Tx) (int64, error) {
	switch {
	case t.closed.Load():
		return 0, closed(t.tag)
	case tx == nil:
		return 0, failure(t.tag, errors.New("the transaction is nil"))
	case len(t.servers) > 1:
		return 0, failure(t.tag, fmt.Errorf("gapless IDs need one server, not %d", len(t.servers)))
	}
	id, err := t.servers[0].drawIn(ctx, tx)
	if err != nil {
		if !isFinal(err) {
			err = unavailable(err, nil)
		}
		return 0, failure(t.tag, err)
	}
	return id, nil
}

// Close makes later calls fail with [monotonic.ErrClosed], and ends t's use of the
// databases, which it leaves open. It never fails.
func (t *Tickets) Close() error {
	t.closed.Store(true)
	for _, s := range t.servers {
		s.leaveHeartbeat()
	}
	return nil
}
