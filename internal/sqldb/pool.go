package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// ErrReadOnly is for an operation to return when [Traits.ReadOnly] was 1.
var ErrReadOnly = errors.New("the server is read-only, as a replica or a demoted primary is")

// maxAttempts ends the retries of a call that has no deadline, after about 5 s.
const maxAttempts = 60

// A Pool runs operations on the connections of a user's pool.
type Pool struct {
	db      *sql.DB
	dialect Dialect
	answer  atomic.Pointer[answer]
	pooled  atomic.Bool // a pooler has been seen to mix up prepared statements
}

// NewPool does no I/O.
func NewPool(db *sql.DB, d Dialect) *Pool { return &Pool{db: db, dialect: d} }

// Do calls op with one connection, and calls it again after an error that shows
// that its last statement changed nothing and may succeed later:
//
//   - The server is read-only. The connection is closed, since the pool would keep it
//     for ever while new ones reach the new primary. Do gives up once a new connection
//     is read-only too.
//   - SQLite is locked, or the server ended the statement for a serialization failure
//     or a deadlock.
//   - A pooler in transaction mode has mixed up pgx's prepared statements. From then on
//     none is prepared, which is slower.
//
// In SQLite the connection has synchronous = EXTRA while op runs.
func (p *Pool) Do(ctx context.Context, op func(Conn) error) error {
	stale := p.db.Stats().OpenConnections
	for attempt := 1; ; attempt++ {
		pooled := p.pooled.Load()
		err := p.try(ctx, pooled, op)
		switch {
		case err == nil || attempt == maxAttempts:
			return err
		case isPooler(err) && !pooled:
			p.pooled.Store(true)
			continue
		case isReadOnly(err) && stale > 0:
			stale--
			continue
		case !isContention(err):
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(backoff(attempt)):
		}
	}
}

// backoff grows to about 100 ms, and is random. In SQLite each try takes a lock that can
// make another process's commit fail, so frequent tries would let none of them succeed.
func backoff(attempt int) time.Duration {
	limit := time.Millisecond << min(attempt, 7)
	return limit/2 + rand.N(limit/2)
}

func (p *Pool) try(ctx context.Context, pooled bool, op func(Conn) error) error {
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	c := Conn{conn: conn}
	switch p.dialect {
	case Postgres:
		if pooled {
			c.options = unprepared(conn)
		}
	case SQLite:
		restore, err := syncFully(ctx, c)
		if err != nil {
			return err
		}
		defer restore()
	case MySQL:
	}
	if err = op(c); err != nil && isReadOnly(err) {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which makes the pool close it
	}
	return explainPooler(err)
}

// syncFully raises SQLite's synchronous setting, which belongs to the connection.
// Below EXTRA, a power cut can undo a commit in one journal mode or another.
func syncFully(ctx context.Context, c Conn) (restore func(), err error) {
	var level int
	if err := scanOne(ctx, c, "PRAGMA synchronous", &level); err != nil {
		return nil, err
	}
	if _, err := c.ExecContext(ctx, "PRAGMA synchronous = EXTRA"); err != nil {
		return nil, err
	}
	return func() {
		// If this fails, the user's commits are only slower.
		_, _ = c.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = "+strconv.Itoa(level))
	}, nil
}

// sqlState returns the code of an error from pgx or lib/pq, or "".
func sqlState(err error) string {
	var coded interface{ SQLState() string }
	if errors.As(err, &coded) {
		return coded.SQLState()
	}
	return ""
}

// mentions reports whether err has one of the texts. The MySQL and SQLite drivers
// have no method that gives a code, and this module does not import them.
func mentions(err error, texts ...string) bool {
	for _, text := range texts {
		if strings.Contains(err.Error(), text) {
			return true
		}
	}
	return false
}

func isReadOnly(err error) bool {
	return errors.Is(err, ErrReadOnly) || sqlState(err) == "25006" || mentions(err, "Error 1290", "Error 1792", "Error 1836")
}

func isContention(err error) bool {
	state := sqlState(err)
	return state == "40001" || state == "40P01" ||
		mentions(err, "Error 1213", "database is locked", "database table is locked", "database schema is locked")
}

// isPassing reports whether PostgreSQL's error is one of the moment, such as a timeout
// or a lack of memory, and says nothing of what the server allows.
func isPassing(err error) bool {
	state := sqlState(err)
	return isContention(err) || isPooler(err) || strings.HasPrefix(state, "53") || strings.HasPrefix(state, "57")
}

// isPooler reports whether a prepared statement was missing or already there.
func isPooler(err error) bool { return sqlState(err) == "42P05" || sqlState(err) == "26000" }

func explainPooler(err error) error {
	if isPooler(err) {
		return fmt.Errorf("%w; behind a pooler such as PgBouncer, add default_query_exec_mode=exec to pgx's "+
			"connection string, or binary_parameters=yes to lib/pq's", err)
	}
	return err
}
