package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/retry"
)

// retries end a call that has no deadline after about 5 s. In SQLite each try takes a lock
// that can make another process's commit fail, so frequent tries would let none succeed.
var retries = retry.Policy{First: 2 * time.Millisecond, Longest: 128 * time.Millisecond, Attempts: 60}

// A Pool runs operations on the connections of a user's pool.
type Pool struct {
	db      *sql.DB
	dialect Dialect
	answer  atomic.Pointer[answer]
	pooled  atomic.Bool // a pooler has been seen to mix up prepared statements

	refreshing atomic.Bool // see [Pool.Recheck]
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
//   - The server lacks something that the traits rely on, because they came from another
//     server. It is asked for its own, so op should take them from its [Conn].
//
// While op runs, SQLite flushes each commit, and a member of a Galera cluster or of a
// replication group catches up with the others before each statement.
func (p *Pool) Do(ctx context.Context, op func(Conn) error) error {
	stale := p.db.Stats().OpenConnections
	var pooled, askedAgain bool
	again := func(err error) bool {
		switch Classify(err) {
		case Pooler:
			p.pooled.Store(true)
			return !pooled
		case ReadOnly:
			stale--
			return stale >= 0
		case Unsupported, Denied:
			p.expire()
			askedAgain = !askedAgain
			return askedAgain
		case Contention:
			return true
		default:
			return false
		}
	}
	return retries.Do(ctx, again, func() error {
		pooled = p.pooled.Load()
		return explainPooler(p.try(ctx, pooled, op))
	})
}

func (p *Pool) try(ctx context.Context, pooled bool, op func(Conn) error) (err error) {
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if Classify(err) == ReadOnly {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which makes the pool close it
		}
		conn.Close()
	}()
	c := Conn{conn: conn}
	if pooled {
		c.options = unprepared(conn)
	}
	if c.Traits, err = p.traitsWithin(ctx, c, TraitsLifetime); err != nil {
		return err
	}
	restore, err := c.Traits.session.apply(ctx, c)
	if err != nil {
		return err
	}
	defer restore()
	return op(c)
}

func explainPooler(err error) error {
	if Classify(err) == Pooler {
		return fmt.Errorf("%w; behind a pooler such as PgBouncer, add default_query_exec_mode=exec to pgx's "+
			"connection string, or binary_parameters=yes to lib/pq's", err)
	}
	return err
}
