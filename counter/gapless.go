package counter

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/sqldb"
)

// drawIn takes one ID within a transaction. It uses no other connection, since the pool may
// have none free, and it never makes the counter jump.
func (s *ticketServer) drawIn(ctx context.Context, tx *sql.Tx) (int64, error) {
	s.leaveHeartbeat() // This tag needs no beats, and one can abort a serializable transaction on its table.
	ceiling, err := s.ceiling(1)
	if err != nil {
		return 0, err
	}
	if err := s.table.relearn(ctx, tx, sqldb.TraitsLifetime); err != nil {
		return 0, err
	}
	c, view := session{s.table.table, tx}, s.known()
	if s.Dialect == MySQL && s.table.traits.Load().ManyWriters {
		c.querier = unprepared{tx, s.table.quoted}
	}
	if view.safe {
		id, err := drawTickets(ctx, c, view.basis, s.drawArgs(1, view.highest, ceiling))
		// Check for lost writes if the last check is old, and in MySQL every time. There the draw
		// cannot test whether the table has been restored. Nor would a lower counter show a
		// restore, since IDs drawn in a transaction may roll back and so are not remembered.
		if err == nil && (!view.isRecent() || s.Dialect == MySQL && s.guard.rules.policy != IgnoreLoss) {
			// The check follows the draw, because two transactions that both read first and then
			// write could deadlock.
			_, err = s.reviewIn(ctx, c, view)
		}
		if !errors.Is(err, errStale) {
			return id, err
		}
	}
	state, err := s.reviewIn(ctx, c, view)
	switch {
	case err != nil:
		return 0, err
	case state.row.last > ceiling:
		return 0, s.exhausted(1)
	}
	return drawTickets(ctx, c, state.basis(s.guard.rules.policy), s.drawArgs(1, view.highest, ceiling))
}

// unprepared sends queries to MySQL with their arguments, which are strings, written in. If a
// Galera cluster aborts a transaction during a prepared SELECT, MariaDB loses the error and lets
// COMMIT succeed, so two callers would keep the same ID.
type unprepared struct {
	querier
	table string // quoted
}

func (u unprepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query = strings.ReplaceAll(query, u.table, "\x00") // The name may hold a question mark.
	for _, arg := range args {
		query = strings.Replace(query, "?", fmt.Sprintf("_utf8mb4 X'%x'", arg), 1)
	}
	return u.querier.QueryContext(ctx, strings.ReplaceAll(query, "\x00", u.table))
}

// reviewIn is like [ticketServer.review], but runs within a transaction and writes nothing.
func (s *ticketServer) reviewIn(ctx context.Context, c session, view ticketView) (ticketState, error) {
	state, err := inspectTickets(ctx, c, s.tag)
	if err == nil {
		err = s.check(state)
	}
	if err != nil {
		return state, err
	}
	if state = s.underPolicy(state); state.Checkpoint.Floor == floorUnknown {
		s.guard.warn(unconfirmed)
	}
	// If the row is below the floor, another client has begun a jump, which this call must not complete.
	unjumped := state.State
	unjumped.Checkpoint.Floor = 0
	reason := unjumped.doubt(view.history, max(plus(view.highest, s.step), state.Checkpoint.Floor))
	if reason == "" && state.History != view.history && max(state.Checkpoint.Floor, 0) < view.basis.floor {
		// A former primary has taken over again. Its checkpoint names it, because it never got the
		// raise that was made on the server in between.
		reason = fmt.Sprintf("the server has changed, and lacks the counter's raise to %d", view.basis.floor)
	}
	if reason != "" {
		s.update(func(v *ticketView) { v.safe = false })
		return state, s.guard.refuse(reason)
	}
	s.guard.lossIsMended()
	s.update(func(v *ticketView) {
		v.safe, v.history, v.basis, v.reviewed = true, state.History, state.basis(s.guard.rules.policy), time.Now()
	})
	return state, nil
}
