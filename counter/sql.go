package counter

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/idkit/idkit/internal/sqldb"
)

// A Dialect is a kind of SQL. It is the same type in every package of idkit.
type Dialect = sqldb.Dialect

// The dialects.
const (
	Postgres = sqldb.Postgres
	MySQL    = sqldb.MySQL // and MariaDB
	SQLite   = sqldb.SQLite
)

// A querier is a connection or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// queryRow scans a statement's only row, and reports whether it had one. Unlike
// sql.Row it reads on to the end: UPDATE ... RETURNING gives its row before it
// commits, and the commit can still fail.
func queryRow(ctx context.Context, q querier, query string, args []any, dst ...any) (found bool, err error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	for rows.Next() {
		if found {
			return false, refuse("the table has two rows where it must have one; it needs its primary key")
		}
		if err := rows.Scan(dst...); err != nil {
			return false, cmp.Or[error](ctx.Err(), refusal{err})
		}
		found = true
	}
	if err := rows.Err(); err != nil {
		return false, err
	}
	return found, rows.Close()
}

// tagType is a column type under which two tags are equal only if their bytes are.
func tagType(d Dialect) string {
	if d == MySQL {
		return "varchar(128) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
	}
	return "varchar(128)"
}

func tableOptions(d Dialect) string {
	if d == MySQL {
		return " ENGINE=InnoDB"
	}
	return ""
}

// exec runs a statement, and reports whether it changed one row.
func exec(ctx context.Context, q querier, statement string, args ...any) (bool, error) {
	result, err := q.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return err == nil && changed == 1, err
}
