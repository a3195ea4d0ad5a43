package counter

import (
	"context"
	"strconv"

	"github.com/idkit/idkit/internal/sqldb"
)

// This file reads a tag's [State] from a table of either kind, with the server's signs of a loss.

// confirm calls read. If the state seems to show a failover, confirm asks for the server's
// traits again, and repeats the read if they have changed. The traits decide how the history
// is computed. So two clients, one with old traits and one with new, would each take the
// other's checkpoint for a failover, and make the counter jump again and again.
func (c session) confirm(ctx context.Context, read func() (State, error)) error {
	used := c.table.traits.Load()
	state, err := read()
	if recorded := state.Checkpoint.History; err != nil || recorded == 0 || recorded == digest(state.History) {
		return err
	}
	if err := c.table.relearn(ctx, c, 0); err != nil || c.table.traits.Load() == used {
		return err
	}
	_, err = read()
	return err
}

// A serverCopy identifies a running server, and the copy of the table that it has.
type serverCopy struct{ instance, origin string }

// inspect reads the given columns into dst. They name the tag's row as c, its checkpoint's row
// as k, its stamp's row as s and the pulse's checkpoint as p, and are NULL where a row is missing.
// The state that inspect returns describes only the server.
func (c session) inspect(ctx context.Context, tag, columns string, dst ...any) (State, error) {
	key := c.table.key
	query := `SELECT ` + columns + `, {origin}, {server} FROM (SELECT 1 AS one) AS one LEFT JOIN %[1]s AS c ON c.` + key + ` = ?
		LEFT JOIN %[1]s AS k ON k.` + key + ` = ? LEFT JOIN %[1]s AS s ON s.` + key + ` = ? LEFT JOIN %[1]s AS p ON p.` + key + ` = ?`
	traits := c.table.traits.Load()
	state := State{Tag: tag, Risk: sentences(traits.Risk, traits.tableRisk)}
	var readOnly, commits bool
	dst = append(dst, &state.server.origin, &state.History, &state.server.instance, &state.Promoted, &readOnly, &commits, &state.serverTime)
	switch _, err := c.queryRow(ctx, query, append(c.table.originArgs(), tag, checkpointRow(tag), stampRow(tag), checkpointRow(pulseTag)), dst...); {
	case err != nil:
		return State{}, err
	case !commits:
		return State{}, errNoAutocommit
	case readOnly:
		return State{}, sqldb.ErrReadOnly
	}
	return state, nil
}

// originArgs returns the values for {origin}.
func (t *table) originArgs() []any {
	_, args := sqldb.OriginSQL(t.dialect, sqldb.Traits{}, t.name, "")
	return args
}

// compareOrigin sets the state's Evidence and Restore from its stamp and its server.
func (c session) compareOrigin(state *State) {
	next, change := sqldb.CompareOrigin(c.table.dialect, c.table.traits.Load().Traits, parseOrigin(state.Stamp.Evidence), state.server.origin)
	state.Evidence = formatOrigin(next)
	switch change {
	case sqldb.TableReplaced:
		state.Restore = Restored
	case sqldb.TableRebuilt:
		state.Restore = MaybeRestored
	case sqldb.SameTable:
	}
}

// withWitness returns the stamp to write in place of next. If next records the origin of a table
// that lacks its witness, withWitness inserts the witness with the given columns, and records the
// origin that includes it.
func (t *table) withWitness(ctx context.Context, store ledger, from State, next Stamp, columns string, values ...any) (Stamp, error) {
	if !sqldb.LacksWitness(from.server.origin) || next.Evidence != from.Evidence {
		return next, nil
	}
	if _, err := t.insert(ctx, from, witnessRow, columns, values...); err != nil {
		return next, err
	}
	witnessed, err := store.Load(ctx, from.Tag)
	next.Evidence = witnessed.Evidence
	return next, err
}

func formatOrigin(origin sqldb.Origin) string {
	if origin == 0 {
		return ""
	}
	return strconv.FormatInt(int64(origin), 10)
}

// parseOrigin returns 0, which is no origin, for the evidence of another kind of store.
func parseOrigin(evidence string) sqldb.Origin {
	n, _ := strconv.ParseInt(evidence, 10, 64)
	return sqldb.Origin(n)
}

// sentences joins two warnings, of which either may be empty.
func sentences(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}
