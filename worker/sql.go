package worker

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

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

// SQLOptions configure a [SQLStore]. nil means the defaults.
type SQLOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Table is the table's name, which a schema and a dot may precede. It is
	// quoted, so its case counts. The default is "idkit_nodes".
	Table string
}

// A SQLStore is a [Store] in one table. Holds lapse by the database's clock.
//
// Each call is one statement outside any transaction, so a stopped client blocks
// nobody and a pooler such as PgBouncer may stand between. It reports the server's
// [Lineage], so leases survive a failover to an asynchronous replica. Its own commits
// are flushed whatever PostgreSQL's synchronous_commit or SQLite's synchronous says,
// and it closes the pool's connections to a server that has turned read-only.
type SQLStore struct {
	pool    *sqldb.Pool
	dialect Dialect
	flavor  sqlFlavor
	name    string // of the table
	table   string // quoted
}

var errNoAutocommit = errors.New("autocommit is off, so writes would not be durable")

// sqlFlavor is what differs between the dialects.
type sqlFlavor struct {
	now        string // Unix milliseconds
	commits    string // 1 if a lone statement commits
	name, text string // column types
	engine     string
	insert     string // with the values for %s
}

func flavorOf(d Dialect) sqlFlavor {
	f := sqlFlavor{now: sqldb.NowMillis(d), commits: "1", name: "TEXT", text: "TEXT", insert: "INSERT INTO %s ON CONFLICT DO NOTHING"}
	if d == MySQL {
		f.commits = "@@autocommit"
		f.name, f.text = "VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin", "TEXT CHARACTER SET utf8mb4"
		f.engine = " ENGINE=InnoDB"
		// ON DUPLICATE KEY UPDATE would count the row as affected under CLIENT_FOUND_ROWS.
		f.insert = "INSERT IGNORE INTO %s"
	}
	return f
}

// NewSQLStore returns a store in db, which the caller closes after the generators.
// It does no I/O; [SQLStore.CreateTable] makes the table.
func NewSQLStore(db *sql.DB, d Dialect, opts *SQLOptions) (*SQLStore, error) {
	if db == nil {
		return nil, errors.New("worker: the database is nil")
	}
	name := cmp.Or(cmp.Or(opts, &SQLOptions{}).Table, "idkit_nodes")
	table, err := sqldb.QuoteTable(d, name)
	if err != nil {
		return nil, fmt.Errorf("worker: %w", err)
	}
	return &SQLStore{pool: sqldb.NewPool(db, d), dialect: d, flavor: flavorOf(d), name: name, table: table}, nil
}

func (s *SQLStore) statement(template string) string {
	return sqldb.Statement(s.dialect, template, s.table)
}

// Schema returns the statement that [SQLStore.CreateTable] runs, for a migration.
func (s *SQLStore) Schema() string {
	f := s.flavor
	return s.statement("CREATE TABLE IF NOT EXISTS %s (\n" +
		"  namespace " + f.name + " NOT NULL,\n" +
		"  name " + f.name + " NOT NULL,\n" +
		"  format INTEGER NOT NULL,\n" +
		"  version BIGINT NOT NULL,\n" +
		"  held_until BIGINT NOT NULL,\n" +
		"  record " + f.text + " NOT NULL,\n" +
		"  PRIMARY KEY (namespace, name)\n)" + f.engine)
}

// CreateTable makes the table unless it exists, which in PostgreSQL means anywhere on
// the search_path. If it exists, no privilege to create is needed. Many processes may
// call it at once.
func (s *SQLStore) CreateTable(ctx context.Context) error {
	if err := s.pool.CreateTable(ctx, s.table, s.Schema()); err != nil {
		return fmt.Errorf("worker: create the table: %w", err)
	}
	return nil
}

// Read implements [Store].
func (s *SQLStore) Read(ctx context.Context, q Query) (Snapshot, error) {
	snapshot, origin, err := s.read(ctx, q)
	if err != nil || snapshot.ReadOnly != nil || !sqldb.LacksWitness(origin) {
		return snapshot, err
	}
	// A denial is ignored so that a read-only account can read. It cannot record the origin either.
	err = s.Write(ctx, Change{Namespace: lineageNamespace, Key: witnessKey, Data: "{}"})
	if err != nil && !errors.Is(err, ErrConflict) && !errors.Is(err, fs.ErrPermission) {
		return Snapshot{}, err
	}
	snapshot, _, err = s.read(ctx, q)
	return snapshot, err
}

// The witness is a row that shows when PostgreSQL's rows have been reloaded: see [sqldb.Origin].
const (
	witnessKey = "witness"
	isWitness  = "namespace = '" + lineageNamespace + "' AND name = '" + witnessKey + "'"
)

// read also returns the value of [sqldb.OriginSQL], if the query is for the lineage.
func (s *SQLStore) read(ctx context.Context, q Query) (snapshot Snapshot, origin string, err error) {
	err = s.pool.Do(ctx, func(c sqldb.Conn) error {
		t := c.Traits
		originSQL, args := "''", []any(nil)
		if q.Namespace == lineageNamespace { // only this namespace needs the signs of a restore, which cost more to read
			originSQL, args = sqldb.OriginSQL(s.dialect, t, s.name, isWitness)
		}
		// The join gives one row, for the server's own columns, even if no entry matches.
		query, args := "SELECT c.*, n.name, n.format, n.version, n.held_until, n.record FROM (SELECT "+
			s.flavor.now+" AS ms, "+s.flavor.commits+" AS commits, "+t.ReadOnly+" AS replica, "+
			t.Identity+" AS server, "+t.Promoted+" AS promoted, "+t.AgeMillis+" AS age, "+originSQL+" AS origin"+
			") c LEFT JOIN %[1]s n ON n.namespace = ?", append(args, q.Namespace)
		if q.Key != "" {
			query, args = query+" AND n.name = ?", append(args, q.Key)
		}
		rows, err := c.QueryContext(ctx, s.statement(query), args...)
		if err != nil {
			return err
		}
		snapshot, origin, err = s.scanSnapshot(rows, t)
		if err = cmp.Or(err, rows.Close()); errors.Is(err, errNoAutocommit) {
			_, _ = c.ExecContext(ctx, "ROLLBACK") // the read has begun a transaction, which may hold locks
		}
		snapshot.FirmHolds, snapshot.Lineage.Risk = true, t.Risk
		return cmp.Or(err, snapshot.ReadOnly)
	})
	if class := sqldb.Classify(err); class == sqldb.Denied || class == sqldb.NoColumn {
		err = fmt.Errorf("%w; %s must be a table, not a view, and the account needs SELECT on all of it", err, s.table)
	}
	if err != nil && !errors.Is(err, sqldb.ErrReadOnly) {
		return Snapshot{}, "", err
	}
	return snapshot, origin, nil
}

func (s *SQLStore) scanSnapshot(rows *sql.Rows, t sqldb.Traits) (snapshot Snapshot, origin string, _ error) {
	for rows.Next() {
		var (
			now, commits, readOnly, promoted, age int64
			identity                              string
			key, data                             sql.NullString
			format, version, heldUntil            sql.NullInt64
		)
		err := rows.Scan(&now, &commits, &readOnly, &identity, &promoted, &age, &origin, &key, &format, &version, &heldUntil, &data)
		if err != nil {
			return Snapshot{}, "", err
		}
		if commits != 1 {
			return Snapshot{}, "", errNoAutocommit
		}
		if readOnly == 1 {
			snapshot.ReadOnly = sqldb.ErrReadOnly
		}
		snapshot.Now = time.UnixMilli(now)
		snapshot.Lineage = Lineage{ID: identity, Inherited: promoted == 1, Age: time.Duration(age) * time.Millisecond}
		snapshot.Lineage.Copy = s.compareCopy(t, identity, origin)
		if !key.Valid {
			continue
		}
		e := Entry{Key: key.String, Version: uint64(max(version.Int64, 1)), Data: data.String, Held: heldUntil.Int64 > now}
		if e.Damage = checkFormat(int(format.Int64), nil); e.Damage == nil && version.Int64 < 1 {
			e.Damage = fmt.Errorf("%w: its version is %d", ErrDamaged, version.Int64)
		}
		if e.Damage != nil && !errors.Is(e.Damage, ErrDamaged) {
			return Snapshot{}, "", fmt.Errorf("row %.80q: %w", key.String, e.Damage)
		}
		snapshot.Entries = append(snapshot.Entries, e)
	}
	return snapshot, origin, rows.Err()
}

// compareCopy returns the [Lineage.Copy] of a table with the given origin, or nil if the
// server tells none. The recorded text is the origin and the server's identity, since the
// origins on two servers cannot be compared.
func (s *SQLStore) compareCopy(t sqldb.Traits, identity, origin string) func(string) (string, bool) {
	if origin == "" {
		return nil
	}
	return func(recorded string) (string, bool) {
		number, server, _ := strings.Cut(recorded, " ")
		old, _ := strconv.ParseInt(number, 10, 64) // other text gives 0, which stands for no origin
		moved := server != "" && identity != "" && server != identity
		if moved {
			old = 0
		}
		present, change := sqldb.CompareOrigin(s.dialect, t, sqldb.Origin(old), origin)
		replaced := moved || change != sqldb.SameTable
		if !replaced && recorded != "" {
			return recorded, false // On a server with many writers, the present origin holds the time.
		}
		return fmt.Sprint(present, " ", identity), replaced
	}
}

// Write implements [Store].
func (s *SQLStore) Write(ctx context.Context, c Change) error {
	if err := checkAddress(c.Namespace, c.Key); err != nil {
		return err
	}
	t, err := s.pool.Traits(ctx)
	if err != nil {
		return err
	}
	// The first parameter is 1 for a hold, and the second its length.
	heldUntil := "? * (" + s.flavor.now + " + ?)"
	hold := (max(c.Hold, 0) + time.Millisecond - 1).Milliseconds()
	args := []any{min(hold, 1), hold, c.Data, c.Namespace, c.Key, storedFormat}
	// Evaluating t.Durable makes the commit durable. This INSERT has no WHERE, so a CASE
	// evaluates it.
	statement := fmt.Sprintf(s.flavor.insert, "%s (held_until, record, namespace, name, format, version) "+
		"VALUES ("+heldUntil+", ?, ?, ?, ?, CASE WHEN "+t.Durable+" THEN 1 END)")
	switch {
	case c.OverDamage:
		statement = "UPDATE %s SET held_until = " + heldUntil + ", record = ?, format = ?, version = ? " +
			"WHERE namespace = ? AND name = ? AND (format < 1 OR version < 1) AND " + t.Durable
		args = append(args[:3], storedFormat, int64(c.Version+1), c.Namespace, c.Key)
	case c.Version != 0:
		statement = "UPDATE %s SET version = version + 1, held_until = " + heldUntil + ", record = ? " +
			"WHERE namespace = ? AND name = ? AND format = ? AND version = ? AND " + t.Durable
		args = append(args, int64(c.Version))
		if c.Previous != "" {
			statement, args = statement+" AND record = ?", append(args, c.Previous)
		}
	}
	err = s.pool.Do(ctx, func(conn sqldb.Conn) error {
		result, err := conn.ExecContext(ctx, s.statement(statement), args...)
		if err != nil {
			return err
		}
		changed, err := result.RowsAffected()
		if err == nil && changed != 1 {
			return ErrConflict
		}
		return err
	})
	if sqldb.Classify(err) == sqldb.Denied {
		return fmt.Errorf("%w (%w)", err, fs.ErrPermission)
	}
	return err
}
