package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// Traits are SQL expressions that describe a server, and what is wrong with its
// settings. Put the expressions in the statement that they concern, because the
// next statement may reach another server. None holds a ? or a %.
type Traits struct {
	// Identity is text of up to 128 bytes that names the server's history of
	// writes. It changes when a replica is promoted, and stays through a restart. It
	// is empty if the server will not tell, or is replicated by consensus and so loses
	// no write. It means nothing on a read-only server. It is stored, and a client that
	// computed other text for the same server would take that for a failover.
	Identity string

	// Cluster tells apart clusters that have the same Identity, such as two of Galera
	// with the default name. It is the same on every member, and empty on most servers.
	// A change from one value that is not empty to another may have lost writes.
	Cluster string

	// Instance is text that changes whenever Identity or Cluster does, and may change at a
	// restart too. It is for a frequent statement, since it can be cheaper to evaluate.
	Instance string

	// Promoted is 1 if the server may once have been a replica, and otherwise 0.
	// Such a server may have lost even the first record of an identity.
	Promoted string

	// AgeMillis is a time for which the server has certainly had its identity, or 0.
	AgeMillis string

	// ReadOnly is 1 on a replica or a demoted primary, and otherwise 0.
	ReadOnly string

	// Durable is a condition that is always true. In a statement that writes, it
	// makes PostgreSQL flush the commit even under synchronous_commit = off.
	Durable string

	// Risk says how the server can lose a write with no change of identity. It is
	// empty if there is no known way.
	Risk string

	// ManyWriters says that one Identity covers several servers, any of which may get the
	// next statement. What each keeps for itself, such as a table's creation time, differs.
	ManyWriters bool

	// session is the setting that statements need on this server, if any.
	session setting
}

// TraitsLifetime is how long traits are used before the server is asked again. Its settings
// choose the expressions, and can change, as when Group Replication is turned on. Clients
// that went on using different ones would each take the other's record for a failover.
const TraitsLifetime = 10 * time.Second

type answer struct {
	traits Traits
	asked  time.Time
}

// A Querier is a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Traits asks the server, unless it remembers an answer that has not expired.
func (p *Pool) Traits(ctx context.Context) (t Traits, err error) {
	if p.dialect == SQLite { // It has no replicas, and Do makes its commits durable.
		return p.traitsWithin(ctx, nil, TraitsLifetime)
	}
	if known := p.answer.Load(); known.isYounger(TraitsLifetime) {
		return known.traits, nil
	}
	err = p.Do(ctx, func(c Conn) error {
		t = c.Traits
		return nil
	})
	return t, err
}

// Recheck is like [Pool.Traits], which has succeeded, for a caller that may be in a
// transaction. It asks on q if the last answer is at least maxAge old.
//
// In PostgreSQL a function that the server refused would abort the transaction. So there an
// expired answer is returned while another connection gets a new one, for later calls.
func (p *Pool) Recheck(ctx context.Context, q Querier, maxAge time.Duration) (Traits, error) {
	if p.dialect != Postgres {
		return p.traitsWithin(ctx, q, maxAge)
	}
	known := p.answer.Load()
	if !known.isYounger(TraitsLifetime) && p.refreshing.CompareAndSwap(false, true) {
		go p.refresh(context.WithoutCancel(ctx))
	}
	return known.traits, nil
}

// refresh may have to wait for a connection until the caller's transaction ends. If it
// fails, the answer stays expired, and the next Recheck tries again.
func (p *Pool) refresh(ctx context.Context) {
	defer p.refreshing.Store(false)
	ctx, cancel := context.WithTimeout(ctx, TraitsLifetime)
	defer cancel()
	_, _ = p.Traits(ctx)
}

func (p *Pool) traitsWithin(ctx context.Context, q Querier, maxAge time.Duration) (Traits, error) {
	if known := p.answer.Load(); known.isYounger(maxAge) {
		return known.traits, nil
	}
	return p.ask(ctx, q)
}

func (a *answer) isYounger(age time.Duration) bool { return a != nil && time.Since(a.asked) < age }

// expire makes the next operation ask the server again.
func (p *Pool) expire() {
	if known := p.answer.Load(); known != nil {
		p.answer.CompareAndSwap(known, &answer{traits: known.traits})
	}
}

func (p *Pool) ask(ctx context.Context, q Querier) (Traits, error) {
	t, asked := Traits{Identity: "''", Cluster: "''", Promoted: "0", AgeMillis: "0", ReadOnly: "0", Durable: "1 = 1"}, time.Now()
	var err error
	switch p.dialect {
	case Postgres:
		err = t.askPostgres(ctx, q)
	case MySQL:
		err = t.askMySQL(ctx, q)
	case SQLite:
		t.session = fullSync
	}
	if err != nil {
		return Traits{}, err
	}
	t.Instance = cmp.Or(t.Instance, t.Identity)
	p.answer.Store(&answer{t, asked})
	return t, nil
}

func scanOne(ctx context.Context, c Querier, query string, dst ...any) error {
	rows, err := c.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dst...); err != nil {
			return err
		}
	}
	return rows.Err()
}
