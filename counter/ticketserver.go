package counter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// A ticketServer is one tag's row on one server.
type ticketServer struct {
	TicketServer
	number    int // its place in the caller's list, from 1
	tag       string
	step, max int64
	table     ticketTable
	peers     []*ticketServer

	reviewing turn // held to use guard
	guard     *guard
	allotter  allotter

	leaveHeartbeat func()

	mu          sync.Mutex
	view        ticketView
	restUntil   time.Time // zero while it issues IDs
	unreachable bool
}

// A ticketView is what this process knows of a tag's row on one server.
type ticketView struct {
	highest  int64  // the highest committed ID that it has had from the server
	safe     bool   // the counter has been found safe under history and basis
	history  string // empty if the server does not tell, or the policy does not ask
	basis    drawBasis
	margin   int64     // the checkpoint's, as of the last review
	reviewed time.Time // when the checkpoint and the stamp were last read
}

// isRecent reports whether a draw may rely on the view. A view expires, because the basis that
// each draw checks does not show every restore.
func (v ticketView) isRecent() bool { return v.safe && time.Since(v.reviewed) < reviewPeriod }

func (s *ticketServer) prepare(opts *TicketOptions) (err error) {
	s.table, err = newTicketTable(s.TicketServer, opts.Table)
	s.view.highest = -s.step
	s.reviewing, s.allotter.turn = make(turn, 1), make(turn, 1)
	s.guard = &guard{
		reporter: &reporter{subject: fmt.Sprintf("tickets %q on server %d", s.tag, s.number), observer: opts.Observer},
		store:    s.table, rules: opts.lossRules(),
	}
	return err
}

func (s *ticketServer) joinHeartbeat() {
	s.guard.clock, s.leaveHeartbeat = joinHeartbeat(storeKey{db: s.DB, table: s.table.name}, s.table, s.guard.rules.policy)
}

func (s *ticketServer) blame(err error) error { return fmt.Errorf("server %d: %w", s.number, err) }

func (s *ticketServer) known() ticketView {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

func (s *ticketServer) update(change func(*ticketView)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.view)
}

// load reads the row, and refuses one whose IDs may belong to another server.
func (s *ticketServer) load(ctx context.Context) (ticketState, error) {
	state, err := s.table.inspect(ctx, s.tag)
	if err != nil {
		return state, err
	}
	return s.underPolicy(state), s.check(state)
}

// underPolicy leaves out of state what [IgnoreLoss] must not act on.
func (s *ticketServer) underPolicy(state ticketState) ticketState {
	if s.guard.rules.policy == IgnoreLoss {
		state.History, state.Checkpoint, state.Stamp, state.now = "", Checkpoint{}, Stamp{}, 0
	}
	return state
}

func (s *ticketServer) check(state ticketState) error {
	switch row := state.row; {
	case !state.Found:
		return ErrUnknownTag
	case row.step != s.step:
		return refuse("it was created with step %d, not %d", row.step, s.step)
	case offsetOf(row.first, s.step) != s.Offset:
		return refuse("it was created with offset %d, not %d", offsetOf(row.first, s.step), s.Offset)
	case offsetOf(row.last, s.step) != s.Offset:
		return refuse("its last ID, %d, is not at offset %d of step %d", row.last, s.Offset, s.step)
	}
	return nil
}

// fill draws dst's IDs within limit, and notes how the server did.
func (s *ticketServer) fill(ctx context.Context, limit time.Duration, dst []int64) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	last, err := s.draw(bounded, int64(len(dst)))
	if err == nil {
		err = s.allot(ctx, limit/2, last-int64(len(dst)-1)*s.step, last)
	}
	if errors.Is(err, ErrLostWrites) {
		err = refusal{unavailable(err, nil)}
	}
	if err == nil || !errors.Is(ctx.Err(), context.Canceled) {
		s.noteOutcome(err)
	}
	if err != nil {
		return err
	}
	for i := range dst {
		dst[i] = last - int64(len(dst)-1-i)*s.step
	}
	return nil
}

// draw takes n IDs and returns the last. That is one statement, unless the row, its
// checkpoint or the server has changed since the last review.
func (s *ticketServer) draw(ctx context.Context, n int64) (last int64, err error) {
	ceiling, err := s.ceiling(n)
	if err != nil {
		return 0, err
	}
	err = untilFresh(ctx, func() error {
		for reviewed := false; ; reviewed = true {
			view := s.known()
			if view.isRecent() {
				if last, err = s.drawOn(ctx, view, n, ceiling); !errors.Is(err, errStale) || reviewed {
					return err
				}
			}
			if err := s.reviewUnlessDone(ctx, view); err != nil {
				return err
			}
			if s.known().highest > ceiling {
				return s.exhausted(n)
			}
		}
	})
	if err == nil {
		s.noteDraw(ctx, last)
	}
	return last, err
}

func (s *ticketServer) drawOn(ctx context.Context, view ticketView, n, ceiling int64) (last int64, err error) {
	leave, err := enterPool(ctx, s.DB)
	if err != nil {
		return 0, err
	}
	defer leave()
	err = s.table.write(ctx, s.tag, func(c session) (err error) {
		last, err = drawTickets(ctx, c, view.basis, s.drawArgs(n, view.highest, ceiling))
		return err
	})
	return last, err
}

// reviewUnlessDone reviews the row, unless another call has done so since the caller read the
// view old.
func (s *ticketServer) reviewUnlessDone(ctx context.Context, old ticketView) error {
	if err := s.reviewing.take(ctx); err != nil {
		return err
	}
	defer s.reviewing.release()
	if view := s.known(); view.isRecent() && view.reviewed.After(old.reviewed) {
		return nil
	}
	return s.review(ctx)
}

// ceiling returns the highest last ID from which n more can be drawn.
func (s *ticketServer) ceiling(n int64) (int64, error) {
	if n-1 > (s.max-s.Offset)/s.step {
		return 0, s.exhausted(n)
	}
	return s.max - (n-1)*s.step - s.step, nil
}

func (s *ticketServer) drawArgs(n, floor, ceiling int64) []any {
	return []any{n * s.step, s.tag, s.step, s.Offset, floor, ceiling}
}

func (s *ticketServer) exhausted(n int64) error {
	return fmt.Errorf("%w: %d more would pass %d", ErrExhausted, n, s.max)
}

// noteDraw remembers an ID, and brings the checkpoint's margin up to date if the rate has risen.
func (s *ticketServer) noteDraw(ctx context.Context, last int64) {
	s.mu.Lock()
	s.view.highest = max(s.view.highest, last)
	view := s.view
	s.mu.Unlock()
	if s.guard.rules.policy == IgnoreLoss || 2*s.guard.meter.observe(last) <= view.margin {
		return
	}
	select {
	case s.reviewing <- struct{}{}:
		_ = s.review(ctx) // These IDs are safe. If the error lasts, the next call gets it.
		s.reviewing.release()
	default:
	}
}

// review makes the row safe to draw on, or says why it is not. s.reviewing is held.
func (s *ticketServer) review(ctx context.Context) error {
	seen := plus(s.known().highest, s.step)
	state, err := s.load(ctx)
	if err != nil {
		return err
	}
	if err := s.guard.review(ctx, state.State, seen); err != nil {
		if errors.Is(err, ErrLostWrites) {
			s.update(func(v *ticketView) { v.safe = false })
		}
		return err
	}
	if state.lowest() > state.Record.Next {
		return stale(s.table.Advance(ctx, state.State, state.lowest()))
	}
	margin, err := s.guard.recordUse(ctx, state.State, state.row.last)
	if err != nil {
		return err
	}
	s.update(func(v *ticketView) {
		v.safe, v.history, v.basis = true, state.History, state.basis(s.guard.rules.policy)
		v.highest, v.margin, v.reviewed = max(v.highest, state.row.last), margin, time.Now()
	})
	return nil
}

// noteOutcome has calls pass over the server for restTime after any failure.
func (s *ticketServer) noteOutcome(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.restUntil, s.unreachable = time.Time{}, err != nil && !isFinal(err)
	if err != nil {
		s.restUntil = time.Now().Add(restTime)
	}
}

func (s *ticketServer) isUp() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.restUntil.IsZero()
}

func (s *ticketServer) isReachable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.unreachable
}

// claimProbe reports whether this call may try a server that failed. Only one call at
// a time may, so that the others do not wait for a server that is still down. limit is
// how long the try can take.
func (s *ticketServer) claimProbe(limit time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if now.Before(s.restUntil) {
		return false
	}
	s.restUntil = now.Add(limit + restTime)
	return true
}
