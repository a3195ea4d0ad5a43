package sqldb

import (
	"cmp"
	"context"
)

// CreateTable runs create unless a query can already find the table, whose name has
// been quoted. IF NOT EXISTS alone would not do. It needs the privilege to create,
// and PostgreSQL looks only in the first schema of search_path, where a new table
// would hide the live one.
func (p *Pool) CreateTable(ctx context.Context, table, create string) error {
	attempt := func(c Conn) error {
		if found, err := p.exists(ctx, c, table); found || err != nil {
			return err
		}
		_, err := c.ExecContext(ctx, create)
		return err
	}
	err := p.Do(ctx, attempt)
	if err != nil && p.dialect == Postgres {
		// IF NOT EXISTS fails there if a rival commits the table meanwhile.
		err = p.Do(ctx, attempt)
	}
	return err
}

// Exists reports whether a query can find the table, whose name has been quoted. Unlike such a
// query, it leaves no error in PostgreSQL's log.
func (p *Pool) Exists(ctx context.Context, table string) (found bool, err error) {
	err = p.Do(ctx, func(c Conn) error {
		found, err = p.exists(ctx, c, table)
		return err
	})
	return found, err
}

func (p *Pool) exists(ctx context.Context, c Conn, table string) (bool, error) {
	if p.dialect != Postgres {
		if p.dialect == MySQL {
			// With autocommit off, the query begins a transaction that would keep a lock on the table.
			defer c.ExecContext(ctx, "ROLLBACK") //nolint:errcheck // only a broken connection fails, and that frees the lock
		}
		// A name means one table here, so after any error it is safe to try creating it.
		return scanOne(ctx, c, "SELECT 1 FROM "+table+" WHERE 1 = 0") == nil, nil
	}
	rows, err := c.QueryContext(ctx, "SELECT 1 WHERE to_regclass($1) IS NOT NULL", table)
	if err != nil {
		return false, err
	}
	found := rows.Next()
	return found, cmp.Or(rows.Err(), rows.Close())
}
