package counter

import (
	"context"
	"strings"

	"github.com/idkit/idkit/internal/sqldb"
)

// Segments and tickets are kept in two tables. A program that changes a tag from one kind to
// the other, or back, would carry on from a counter that knows nothing of the IDs issued
// meanwhile. So at start-up a generator of either kind looks for its tag in the other kind's
// table. It can do so only if both tables have their default names.

// NextTicket returns the tag's next ticket in the table idkit_tickets, or 0 if there is none.
func (s *SQLStore) NextTicket(ctx context.Context, tag string) (int64, error) {
	last, err := s.table.readSibling(ctx, defaultSegmentTable, defaultTicketTable,
		`SELECT MAX(last_id) FROM %s WHERE tag = ? AND last_id >= first_id`, tag)
	if last == 0 {
		return 0, err
	}
	return plus(last, 1), err
}

// nextSegment returns where the tag's next segment starts in the table leaf_alloc, or 0.
func (t ticketTable) nextSegment(ctx context.Context, tag string) (int64, error) {
	return t.readSibling(ctx, defaultTicketTable, defaultSegmentTable, `SELECT MAX(max_id) FROM %s WHERE biz_tag = ?`, tag)
}

// readSibling reads a number from the table other in t's schema, if t is named own. It returns 0
// if that table is missing, or is closed to this account and so belongs to another program.
func (t *table) readSibling(ctx context.Context, own, other, template, tag string) (n int64, err error) {
	schema, ok := strings.CutSuffix(t.name, own)
	if !ok || schema != "" && !strings.HasSuffix(schema, ".") {
		return 0, nil
	}
	quoted, err := sqldb.QuoteTable(t.dialect, schema+other)
	if err != nil {
		return 0, err
	}
	err = t.do(ctx, func(c session) (err error) {
		if t.dialect == Postgres { // PostgreSQL would log an error at each start for a query of a missing table
			if n, err = queryNumber(ctx, c, `SELECT count(to_regclass($1))`, quoted); n == 0 {
				return err
			}
		}
		n, err = queryNumber(ctx, c, sqldb.Statement(t.dialect, template, quoted), tag)
		return err
	})
	if class := sqldb.Classify(err); class == sqldb.NoTable || class == sqldb.NoColumn || class == sqldb.Denied || class == sqldb.BadText {
		return 0, nil
	}
	return n, err
}

// behindOtherKind is the error for a counter that would repeat the IDs of its tag's other kind.
func behindOtherKind(other string, reached int64, exists bool) error {
	remedy := "set First to"
	if exists {
		remedy = "raise this counter to"
	}
	return refuse("the tag has reached %d as %s, whose IDs would be issued again: stop the clients that use it that way, and %s "+
		"at least the value that it has reached; if the two number different things, set Independent", reached, other, remedy)
}
