package counter

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/sqldb"
)

// A table runs the statements of a table of segments or of tickets. In their
// templates, %s is the table's name, and these stand for SQL:
//
//	{commits}   whether a statement outside a transaction commits
//	{server}    the columns that describe the server
//	{instance}  see [sqldb.Traits.Instance]
//	{origin}    see [sqldb.OriginSQL]; it has placeholders of its own
//	{safe}      whether a write would last, and would be on the expected server;
//	            it must follow every other placeholder
type table struct {
	pool         *sqldb.Pool
	dialect      Dialect
	name, quoted string
	key          string // the column that holds the tag

	traits atomic.Pointer[tableTraits]
	stuck  sync.Map // in MySQL, the rows whose last write timed out or was cancelled
}

// tableTraits are the server's traits, and the statements that were made from them.
type tableTraits struct {
	sqldb.Traits
	tableRisk  string   // what is wrong with the table, as opposed to the server
	statements sync.Map // from statementKey to string
}

type statementKey struct {
	template string
	onServer bool
}

func newTable(db *sql.DB, d Dialect, name, key string) (*table, error) {
	quoted, err := sqldb.QuoteTable(d, name)
	if err != nil {
		return nil, err
	}
	return &table{pool: sqldb.NewPool(db, d), dialect: d, name: name, quoted: quoted, key: key}, nil
}

// ownRow names a row that the package keeps for a tag, and is a stored format. No
// tag starts with a space, and the digest fits any character set and collation.
func ownRow(kind, tag string) string {
	sum := sha256.Sum256([]byte(tag))
	return fmt.Sprintf(" idkit %s %x", kind, sum[:16])
}

func checkpointRow(tag string) string { return ownRow("checkpoint", tag) }

func stampRow(tag string) string { return ownRow("stamp", tag) }

const witnessRow = " idkit witness"

// MySQL can be set up so that a lone statement does not commit, and would then roll
// back IDs that have been issued.
var errNoAutocommit = refuse("the connection has autocommit off, so its writes would not last")

// do runs op on one connection.
func (t *table) do(ctx context.Context, op func(session) error) error {
	if err := t.learn(ctx); err != nil {
		return err
	}
	return t.pool.Do(ctx, func(c sqldb.Conn) error {
		t.useTraits(c.Traits)
		err := op(session{t, c})
		if errors.Is(err, errNoAutocommit) {
			// The query began a transaction, whose locks would stay with the idle connection.
			_, _ = c.ExecContext(ctx, "ROLLBACK")
		}
		return t.explain(err)
	})
}

// explain adds the remedy to an error that no retry would mend.
func (t *table) explain(err error) error {
	switch class := sqldb.Classify(err); class { //nolint:exhaustive // the others speak for themselves
	case sqldb.BadText:
		return fmt.Errorf("%w: the table's character set cannot hold it: %w", ErrUnknownTag, err)
	case sqldb.Denied:
		return refuse("%w; the account needs SELECT, INSERT and UPDATE on all of the table %s", err, t.quoted)
	case sqldb.NoColumn:
		return refuse("%w; add the missing column to the table %s, which cannot be a view (in a table of segments, description is a varchar(256))", err, t.quoted)
	}
	return err
}

// learn asks the server about itself, unless it has done so before.
func (t *table) learn(ctx context.Context) error {
	if t.traits.Load() != nil {
		return nil
	}
	traits, err := t.pool.Traits(ctx)
	if err != nil {
		return err
	}
	ask := func(query string, args ...any) (answer int64, err error) {
		err = t.pool.Do(ctx, func(c sqldb.Conn) error {
			answer, err = queryNumber(ctx, c, query, args...)
			return err
		})
		return answer, err
	}
	var tableRisk string
	switch {
	case t.dialect == MySQL: // Ask before any table is touched, which would begin a transaction.
		if commits, err := ask("SELECT @@autocommit = 1"); err != nil || commits == 0 {
			return cmp.Or(err, errNoAutocommit)
		}
	case t.dialect == Postgres && !strings.Contains(t.name, "."):
		tables, err := ask(`SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relname = $1 AND n.nspname = ANY (current_schemas(false))`, t.name)
		if err != nil {
			return err
		}
		if tables > 1 {
			tableRisk = fmt.Sprintf("%d schemas on search_path have a table %s, and the first "+
				"hides the counters of the others; name the table as schema.table", tables, t.quoted)
		}
	}
	t.traits.Store(&tableTraits{Traits: traits, tableRisk: tableRisk})
	return nil
}

// relearn follows a change in the server's traits, if the server was last asked at least
// maxAge ago. learn has succeeded.
func (t *table) relearn(ctx context.Context, q querier, maxAge time.Duration) error {
	traits, err := t.pool.Recheck(ctx, q, maxAge)
	if err == nil {
		t.useTraits(traits)
	}
	return err
}

func (t *table) useTraits(traits sqldb.Traits) {
	if old := t.traits.Load(); traits != old.Traits {
		t.traits.Store(&tableTraits{Traits: traits, tableRisk: old.tableRisk})
	}
}

// statement fills in a template. learn has succeeded.
func (t *table) statement(template string, onServer bool) string {
	traits, key := t.traits.Load(), statementKey{template, onServer}
	if known, ok := traits.statements.Load(key); ok {
		return known.(string) //nolint:forcetypeassert // nothing else is stored
	}
	commits := "1 = 1"
	if t.dialect == MySQL {
		commits = "@@autocommit = 1"
	}
	safe := commits + " AND " + traits.Durable
	if t.dialect == MySQL { // where an administrator can write to a read-only server
		safe += " AND (" + traits.ReadOnly + ") = 0"
	}
	if onServer { // Some failovers, such as Aurora's, change only the instance.
		safe += " AND (" + traits.Identity + ") = ? AND ? IN ('', " + traits.Instance + ")"
	}
	server := strings.Join([]string{traits.Identity, traits.Instance, traits.Promoted, traits.ReadOnly, commits, sqldb.NowMillis(t.dialect)}, ", ")
	origin, _ := sqldb.OriginSQL(t.dialect, traits.Traits, t.name, t.key+" = '"+witnessRow+"'")
	filled := strings.NewReplacer("{commits}", commits, "{server}", server, "{instance}", traits.Instance, "{origin}", origin,
		"{safe}", safe).Replace(template)
	statement := sqldb.Statement(t.dialect, filled, t.quoted)
	traits.statements.Store(key, statement)
	return statement
}

// write runs op, which changes one row.
//
// MySQL and MariaDB go on waiting for a row's lock after the client has given up, and
// each such wait holds a connection. So once a write has been given up, later ones
// first test the lock with a query that the server ends by itself.
func (t *table) write(ctx context.Context, row string, op func(session) error) error {
	return t.do(ctx, func(c session) error {
		if _, stuck := t.stuck.Load(row); stuck {
			probe := `/*M! SET STATEMENT max_statement_time = 0.25 FOR */ SELECT /*+ MAX_EXECUTION_TIME(250) */ 1 FROM %s WHERE ` +
				t.key + ` = ? AND {commits} FOR UPDATE`
			if _, err := c.queryRow(ctx, probe, []any{row}, new(int)); err != nil {
				return fmt.Errorf("its row may be locked by another transaction: %w", err)
			}
			t.stuck.Delete(row)
		}
		err := op(c)
		if err != nil && ctx.Err() != nil && t.dialect == MySQL {
			t.stuck.Store(row, struct{}{})
		}
		return err
	})
}

// change runs a statement on a row, and reports whether it changed it. The statement has effect
// only on the server that gave from, unless from is zero.
func (t *table) change(ctx context.Context, from State, row, template string, args ...any) (changed bool, err error) {
	onServer := from.History != "" || from.server.instance != ""
	if onServer {
		args = append(args, from.History, from.server.instance)
	}
	err = t.write(ctx, row, func(c session) error {
		changed, err = exec(ctx, c.querier, t.statement(template, onServer), args...)
		return err
	})
	return changed, err
}

// insert adds a row unless it is there, and reports whether it did.
func (t *table) insert(ctx context.Context, from State, row, columns string, values ...any) (bool, error) {
	template := `INSERT INTO %s (` + t.key + `, ` + columns + `) SELECT ?` + strings.Repeat(", ?", len(values)) +
		` FROM (SELECT 1 AS one) AS one WHERE {safe}`
	if t.dialect != MySQL {
		template += ` ON CONFLICT (` + t.key + `) DO NOTHING`
	}
	added, err := t.change(ctx, from, row, template, append([]any{row}, values...)...)
	if sqldb.Classify(err) == sqldb.Duplicate { // ON DUPLICATE KEY would count as a change under clientFoundRows
		return false, nil
	}
	return added, err
}

// tags returns the table's tags, and leaves out the rows that [ownRow] names.
func (t *table) tags(ctx context.Context) (tags []string, err error) {
	err = t.do(ctx, func(c session) error {
		rows, err := c.QueryContext(ctx, t.statement(`SELECT `+t.key+` FROM %s`, false))
		if err != nil {
			return err
		}
		defer rows.Close()
		for tags = nil; rows.Next(); {
			var tag string
			if err := rows.Scan(&tag); err != nil {
				return err
			}
			if checkTag(tag) == nil {
				tags = append(tags, tag)
			}
		}
		return rows.Err()
	})
	return tags, err
}

// A session is a table on one connection or in one transaction.
type session struct {
	table *table
	querier
}

func (c session) queryRow(ctx context.Context, template string, args []any, dst ...any) (bool, error) {
	return queryRow(ctx, c.querier, c.table.statement(template, false), args, dst...)
}
