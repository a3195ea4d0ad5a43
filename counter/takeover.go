package counter

import (
	"context"
	"database/sql"
	"regexp"
	"strconv"
	"strings"
)

// highestIssued returns an ID at or above all that an old ticket table has issued.
// Its rows alone do not tell: writers commit out of order, roll back and delete,
// so the database's own counter can be ahead of them. name is the table as the
// user gave it, and table is that name quoted.
func highestIssued(ctx context.Context, s TicketServer, name, table string) (int64, error) {
	inRows, err := queryNumber(ctx, s.DB, "SELECT MAX(id) FROM "+table)
	if err != nil {
		return 0, err
	}
	schema, bare, qualified := strings.Cut(name, ".")
	if !qualified {
		schema, bare = "", name
	}
	var inCounter int64
	switch s.Dialect {
	case Postgres:
		inCounter, err = postgresSequence(ctx, s.DB, table)
	case MySQL:
		inCounter, err = autoIncrement(ctx, s.DB, schema, bare, table)
	case SQLite:
		inCounter, err = sqliteSequence(ctx, s.DB, schema, bare)
	}
	return max(inRows, inCounter), err
}

// queryNumber returns 0 for NULL or no row.
func queryNumber(ctx context.Context, db *sql.DB, query string, args ...any) (int64, error) {
	var n sql.NullInt64
	_, err := queryRow(ctx, db, query, args, &n)
	return n.Int64, err
}

// postgresSequence reads the sequence itself, which fails without the right to it
// where pg_sequence_last_value would give NULL.
func postgresSequence(ctx context.Context, db *sql.DB, table string) (int64, error) {
	var sequence sql.NullString // quoted by the server
	_, err := queryRow(ctx, db, `SELECT COALESCE((SELECT d.refobjid::regclass::text FROM pg_attribute a
		JOIN pg_attrdef def ON def.adrelid = a.attrelid AND def.adnum = a.attnum
		JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = def.oid AND d.refclassid = 'pg_class'::regclass
		JOIN pg_sequence s ON s.seqrelid = d.refobjid
		WHERE a.attrelid = $1::text::regclass AND a.attname = 'id'), pg_get_serial_sequence($1::text, 'id'))`, []any{table}, &sequence)
	if err != nil {
		return 0, err
	}
	if !sequence.Valid {
		return 0, refuse("its column id has no sequence, so what it has issued is not known; use First")
	}
	return queryNumber(ctx, db, "SELECT CASE WHEN is_called THEN last_value ELSE last_value - 1 END FROM "+sequence.String)
}

// autoIncrement asks in two ways, since MySQL caches the first for a day and some
// SQL modes hide the second.
func autoIncrement(ctx context.Context, db *sql.DB, schema, bare, table string) (int64, error) {
	next, err := queryNumber(ctx, db, `SELECT MAX(auto_increment) FROM information_schema.tables
		WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?`, schema, bare)
	if err != nil {
		return 0, err
	}
	var definition string
	if _, err := queryRow(ctx, db, "SHOW CREATE TABLE "+table, nil, new(string), &definition); err != nil {
		return 0, err
	}
	if match := regexp.MustCompile(`\n\) ENGINE=\w+ AUTO_INCREMENT=(\d+)`).FindStringSubmatch(definition); match != nil {
		shown, err := strconv.ParseInt(match[1], 10, 64)
		if err != nil {
			return 0, refusal{err}
		}
		next = max(next, shown)
	}
	return next - 1, nil
}

func sqliteSequence(ctx context.Context, db *sql.DB, schema, bare string) (int64, error) {
	prefix := ""
	if schema != "" {
		prefix = `"` + strings.ReplaceAll(schema, `"`, `""`) + `".`
	}
	// The table exists only once some table has used AUTOINCREMENT.
	tables, err := queryNumber(ctx, db, "SELECT count(*) FROM "+prefix+"sqlite_master WHERE name = 'sqlite_sequence'")
	if err != nil || tables == 0 {
		return 0, err
	}
	return queryNumber(ctx, db, "SELECT seq FROM "+prefix+"sqlite_sequence WHERE name = ? COLLATE NOCASE", bare)
}
