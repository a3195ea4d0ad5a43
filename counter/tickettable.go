package counter

import (
	"cmp"
	"context"
	"database/sql"
	"math"

	"github.com/idkit/idkit/internal/sqldb"
)

// A ticketTable is the table of tickets on one server.
type ticketTable struct{ *table }

func newTicketTable(server TicketServer, name string) (ticketTable, error) {
	t, err := newTable(server.DB, server.Dialect, name, "tag")
	return ticketTable{t}, err
}

func (t ticketTable) create(ctx context.Context) error {
	return t.pool.CreateTable(ctx, t.quoted, `CREATE TABLE IF NOT EXISTS `+t.quoted+` (
		tag `+tagType(t.dialect)+` NOT NULL PRIMARY KEY,
		first_id bigint NOT NULL,
		step bigint NOT NULL,
		last_id bigint NOT NULL)`+tableOptions(t.dialect))
}

// A ticketRow is a row of the table. A tag's row records the step and, through first, the
// offset, so that a client with other settings is refused. Until an ID is issued, last is
// first - step. Checkpoints, stamps and allotments use the same three columns in rows of their
// own.
type ticketRow struct{ first, step, last int64 }

// offsetOf returns the offset, from 1 to the step, that issues id.
func offsetOf(id, step int64) int64 {
	if rest := id % step; rest > 0 {
		return rest
	}
	return id%step + step
}

// lastUpTo returns the highest number at the offset that is not above id.
func lastUpTo(id, offset, step int64) int64 { return id - (offsetOf(id, step)-offset+step)%step }

// plus adds a number that is not negative, and stops at the highest int64.
func plus(a, b int64) int64 { return min(a, math.MaxInt64-b) + b }

// A ticketState is a tag's row, together with a [State] that presents the row as a counter
// whose Next is the next ticket.
type ticketState struct {
	State
	row ticketRow
}

func inspectTickets(ctx context.Context, c session, tag string) (state ticketState, err error) {
	err = c.confirm(ctx, func() (State, error) {
		state, err = readTickets(ctx, c, tag)
		return state.State, err
	})
	return state, err
}

func readTickets(ctx context.Context, c session, tag string) (ticketState, error) {
	var row, checkpoint, stamp [3]sql.NullInt64
	var lost sql.NullInt64
	state, err := c.inspect(ctx, tag, "c.first_id, c.step, c.last_id, k.first_id, k.step, k.last_id, s.first_id, s.step, s.last_id, p.last_id",
		&row[0], &row[1], &row[2], &checkpoint[0], &checkpoint[1], &checkpoint[2], &stamp[0], &stamp[1], &stamp[2], &lost)
	if err != nil {
		return ticketState{}, err
	}
	state.Checkpoint = Checkpoint{History: checkpoint[0].Int64, Margin: checkpoint[1].Int64, Floor: checkpoint[2].Int64}
	state.Stamp = Stamp{
		Evidence: formatOrigin(sqldb.Origin(stamp[0].Int64)), History: uint32(stamp[1].Int64 >> 32), Rate: uint32(stamp[1].Int64), Time: stamp[2].Int64,
	}
	state.now = stampTime(lost.Int64)
	c.compareOrigin(&state)
	found := ticketRow{row[0].Int64, row[1].Int64, row[2].Int64}
	if state.Found = row[0].Valid; state.Found && found.step < 1 {
		return ticketState{}, refuse("its step is %d, want at least 1", found.step)
	}
	state.Record = Record{Next: plus(found.last, found.step), Step: found.step}
	return ticketState{state, found}, nil
}

func (t ticketTable) inspect(ctx context.Context, tag string) (state ticketState, err error) {
	err = t.do(ctx, func(c session) error {
		state, err = inspectTickets(ctx, c, tag)
		return err
	})
	return state, err
}

func (t ticketTable) Load(ctx context.Context, tag string) (State, error) {
	state, err := t.inspect(ctx, tag)
	return state.State, err
}

// Advance makes the next ticket the lowest at the row's offset that is not below
// next. It ignores the old value, because a busy row changes between any read and write.
func (t ticketTable) Advance(ctx context.Context, from State, next int64) (bool, error) {
	state, err := t.inspect(ctx, from.Tag)
	if err != nil || !state.Found {
		return false, err
	}
	row := state.row
	last := lastUpTo(next-1, offsetOf(row.first, row.step), row.step)
	return t.change(ctx, from, from.Tag, `UPDATE %s SET last_id = ? WHERE tag = ? AND first_id = ? AND last_id < ? AND {safe}`,
		last, from.Tag, row.first, last)
}

func (t ticketTable) SwapCheckpoint(ctx context.Context, from State, next Checkpoint) (bool, error) {
	return t.swap(ctx, from, checkpointRow(from.Tag), from.Checkpoint.ticketRow(), next.ticketRow())
}

func (t ticketTable) SwapStamp(ctx context.Context, from State, next Stamp) (bool, error) {
	next, err := t.withWitness(ctx, t, from, next, `first_id, step, last_id`, 0, 1, 0)
	if err != nil {
		return false, err
	}
	return t.swap(ctx, from, stampRow(from.Tag), from.Stamp.ticketRow(), next.ticketRow())
}

// ticketRow fits the checkpoint into the table's three columns, in a stored format.
func (c Checkpoint) ticketRow() ticketRow { return ticketRow{c.History, c.Margin, c.Floor} }

// ticketRow fits the stamp into the table's three columns, in a stored format.
func (s Stamp) ticketRow() ticketRow {
	return ticketRow{int64(parseOrigin(s.Evidence)), int64(s.History)<<32 | int64(s.Rate), s.Time}
}

// swap replaces a row if it still equals old. The zero row stands for a missing one.
func (t ticketTable) swap(ctx context.Context, from State, name string, old, next ticketRow) (bool, error) {
	if old == (ticketRow{}) {
		return t.insert(ctx, from, name, `first_id, step, last_id`, next.first, next.step, next.last)
	}
	return t.change(ctx, from, name, `UPDATE %s SET first_id = ?, step = ?, last_id = ?
		WHERE tag = ? AND first_id = ? AND step = ? AND last_id = ? AND {safe}`,
		next.first, next.step, next.last, name, old.first, old.step, old.last)
}

// read returns a row, or the zero row if it is missing.
func (t ticketTable) read(ctx context.Context, name string) (row ticketRow, err error) {
	err = t.do(ctx, func(c session) error {
		commits := true
		_, err := c.queryRow(ctx, `SELECT first_id, step, last_id, {commits} FROM %s WHERE tag = ?`, []any{name},
			&row.first, &row.step, &row.last, &commits)
		if !commits {
			return errNoAutocommit
		}
		return err
	})
	return row, err
}

// A drawBasis is the server and the checkpoint under which a counter was found safe.
// The server alone is not enough: one that is demoted and promoted again keeps its
// identity, and only the checkpoint shows that another was the primary in between.
type drawBasis struct {
	server         serverCopy
	checkpointRow  string // empty if the policy asks for no basis
	history, floor int64
}

func (s ticketState) basis(policy LossPolicy) drawBasis {
	if policy == IgnoreLoss {
		return drawBasis{}
	}
	return drawBasis{s.server, checkpointRow(s.Tag), cmp.Or(digest(s.History), s.Checkpoint.History), max(s.Checkpoint.Floor, 0)}
}

// drawTemplate returns a statement that both moves and reads the counter, so that it
// does not matter which connection of a pool runs it.
func drawTemplate(d Dialect, onBasis bool) string {
	where := ` WHERE tag = ? AND step = ? AND (last_id - ?) %% step = 0 AND last_id BETWEEN ? AND ? AND {safe}`
	if onBasis {
		// MySQL lets an UPDATE read its own table only through a derived table that it cannot merge.
		where += ` AND ({instance}) = ? AND (SELECT n FROM (SELECT COUNT(*) AS n FROM %[1]s AS k
			WHERE k.tag = ? AND (k.first_id NOT IN (0, ?) OR k.last_id > ?)) AS newer) = 0`
		if d == Postgres { // MySQL is too slow at finding a table's origin, so there only reviews check it.
			where += ` AND {origin} = ?`
		}
	}
	if d == MySQL {
		return `UPDATE %s SET last_id = LAST_INSERT_ID(last_id + ?)` + where
	}
	return `UPDATE %s SET last_id = last_id + ?` + where + ` RETURNING last_id`
}

// drawTickets returns the last ID drawn. It returns errStale if the row did not meet
// the conditions, or if the basis no longer holds.
func drawTickets(ctx context.Context, c session, basis drawBasis, args []any) (last int64, err error) {
	onBasis := basis != drawBasis{}
	statement := c.table.statement(drawTemplate(c.table.dialect, onBasis), false)
	if onBasis {
		args = append(args, basis.server.instance, basis.checkpointRow, basis.history, basis.floor)
		if c.table.dialect == Postgres {
			args = append(append(args, c.table.originArgs()...), basis.server.origin)
		}
	}
	if c.table.dialect != MySQL {
		moved, err := queryRow(ctx, c.querier, statement, args, &last)
		return last, staleUnless(moved, err)
	}
	result, err := c.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	switch changed, err := result.RowsAffected(); {
	case err != nil:
		return 0, err
	case changed != 1:
		return 0, errStale
	}
	if last, err = result.LastInsertId(); err == nil && last < 1 {
		err = refuse("the server did not pass on LAST_INSERT_ID")
	}
	return last, err
}
