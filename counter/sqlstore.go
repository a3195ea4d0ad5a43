package counter

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
)

const defaultSegmentTable = "leaf_alloc"

// SQLOptions configure a [SQLStore]. A zero field means the default.
type SQLOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Table is "table" or "schema.table", and is quoted. The default is leaf_alloc.
	Table string
}

// A SQLStore is a [Store] in a table like Leaf's leaf_alloc, which
// running Leaf servers may share. It opens no transaction, so a client that hangs
// holds no lock, and a pool of one connection is enough.
type SQLStore struct {
	table       *table
	createTable string
}

// NewSQLStore returns a store in db, which it does not contact and never closes.
// nil options mean the defaults.
func NewSQLStore(db *sql.DB, d Dialect, opts *SQLOptions) (*SQLStore, error) {
	if db == nil {
		return nil, errors.New("counter: the database is nil")
	}
	t, err := newTable(db, d, cmp.Or(cmp.Or(opts, &SQLOptions{}).Table, defaultSegmentTable), "biz_tag")
	if err != nil {
		return nil, fmt.Errorf("counter: %w", err)
	}
	onUpdate := ""
	if d == MySQL {
		onUpdate = " ON UPDATE CURRENT_TIMESTAMP" // Leaf relies on it
	}
	return &SQLStore{table: t, createTable: `CREATE TABLE IF NOT EXISTS ` + t.quoted + ` (
  biz_tag ` + tagType(d) + ` NOT NULL PRIMARY KEY,
  max_id bigint NOT NULL DEFAULT 1,
  step integer NOT NULL,
  description varchar(256),
  update_time timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP` + onUpdate + `
)` + tableOptions(d)}, nil
}

// Schema returns the statement that [SQLStore.CreateTable] runs, for a migration.
func (s *SQLStore) Schema() string { return s.createTable }

// CreateTable creates the table unless a query can find it already, in which case it
// needs no privilege to create. Many processes may call it at once.
func (s *SQLStore) CreateTable(ctx context.Context) error {
	err := persist(ctx, defaultTimeout, func(ctx context.Context) error {
		return s.table.pool.CreateTable(ctx, s.table.quoted, s.createTable)
	})
	if err != nil {
		return fmt.Errorf("counter: create table: %w", err)
	}
	return nil
}

// Load returns the tag's state. As with Leaf, the tag must match in letter case even where
// the table's collation ignores it. It fails on a read-only server.
func (s *SQLStore) Load(ctx context.Context, tag string) (state State, err error) {
	err = s.table.do(ctx, func(c session) error {
		return c.confirm(ctx, func() (State, error) {
			state, err = readSegments(ctx, c, tag)
			return state, err
		})
	})
	return state, err
}

// Advance sets the tag's max_id to next if it is still as in from, and reports whether it did.
func (s *SQLStore) Advance(ctx context.Context, from State, next int64) (bool, error) {
	old := from.Record.Next
	if next <= old {
		return false, refuse("a counter cannot go from %d to %d", old, next)
	}
	return s.table.change(ctx, from, from.Tag,
		`UPDATE %s SET max_id = ?, update_time = CURRENT_TIMESTAMP WHERE biz_tag = ? AND max_id = ? AND {safe}`, next, from.Tag, old)
}

// Create adds the tag, and changes nothing if it is there already. The step must
// be from 1 to 2^31-1.
func (s *SQLStore) Create(ctx context.Context, tag string, record Record) error {
	if err := checkTag(tag); err != nil {
		return err
	}
	if record.Next < 0 || record.Step < 1 || record.Step > math.MaxInt32 {
		return refuse("a counter cannot start at %d with a step of %d", record.Next, record.Step)
	}
	// Reading first refuses a tag that MySQL would store with other characters.
	if state, err := s.Load(ctx, tag); err != nil || state.Found {
		return err
	}
	if _, err := s.table.insert(ctx, State{}, tag, `max_id, step`, record.Next, record.Step); err != nil {
		return err
	}
	state, err := s.Load(ctx, tag) // the row that was there may be another tag's
	if err == nil && !state.Found {
		err = errors.New("the server did not add the tag")
	}
	return err
}

// Tags returns the table's tags.
func (s *SQLStore) Tags(ctx context.Context) ([]string, error) { return s.table.tags(ctx) }
