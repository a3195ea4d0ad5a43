// Command orders shows idkit in a small program. It takes its ID format from a
// flag, and the format may change while the table has rows.
//
//	orders -format snowflake add tea
//	orders -format uuidv7 add milk
//	orders -format snowflake:node=1023 import 2021-05-06=coffee 2021-05-06=sugar
//	orders -after 01a2ad26-f307-734e-bbfa-6aa2426e07fb list
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	_ "modernc.org/sqlite"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/worker"
)

// A text column holds every format that idkit.ID reads by its shape.
type key = idkit.Text[idkit.ID]

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		slog.Error("orders", "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var (
		spec  idkit.Spec
		after idkit.ID
	)
	flags := flag.NewFlagSet("orders", flag.ContinueOnError)
	path := flags.String("db", "orders.db", "the SQLite `file`")
	flags.TextVar(&spec, "format", idkit.MustParseSpec("uuidv7"), "the `spec` of new IDs")
	flags.TextVar(&after, "after", idkit.ID{}, "list the page after this `ID`")
	if err := flags.Parse(args); err != nil {
		return err
	}

	db, err := sql.Open("sqlite", *path+"?_pragma=busy_timeout(5000)")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, item TEXT NOT NULL)"); err != nil {
		return err
	}

	switch flags.Arg(0) {
	case "add":
		id, err := newID(ctx, db, spec)
		if err != nil {
			return err
		}
		return insert(ctx, db, id, flags.Arg(1))
	case "import":
		return importOld(ctx, db, spec, flags.Args()[1:])
	case "list":
		return list(ctx, db, after, out)
	}
	return errors.New("want add ITEM, import DATE=ITEM... or list")
}

func insert(ctx context.Context, db *sql.DB, id idkit.ID, item string) error {
	if _, err := db.ExecContext(ctx, "INSERT INTO orders VALUES (?, ?)", key{ID: id}, item); err != nil {
		return err
	}
	slog.Info("added an order", "id", id)
	return nil
}

// importOld gives old orders IDs from their dates. Each import of Snowflakes needs
// a node of its own.
func importOld(ctx context.Context, db *sql.DB, spec idkit.Spec, orders []string) error {
	backfill, err := spec.NewBackfill()
	if err != nil {
		return err
	}
	for _, order := range orders {
		date, item, _ := strings.Cut(order, "=")
		made, err := time.Parse(time.DateOnly, date)
		if err != nil {
			return err
		}
		id, err := backfill.NextAt(made)
		if err != nil {
			return err
		}
		if err := insert(ctx, db, id, item); err != nil {
			return err
		}
	}
	return nil
}

// newID leases a node from the same database if the format needs one. A server
// would keep its generator.
func newID(ctx context.Context, db *sql.DB, spec idkit.Spec) (idkit.ID, error) {
	store, err := worker.NewSQLStore(db, worker.SQLite, nil)
	if err != nil {
		return idkit.ID{}, err
	}
	g, err := idkit.Open(ctx, spec.String(), store)
	if err != nil {
		return idkit.ID{}, err
	}
	id, err := g.Next()
	return id, errors.Join(err, g.Close())
}

// list prints one page. Its last ID is the next page's cursor. The first page has none.
func list(ctx context.Context, db *sql.DB, after idkit.ID, out io.Writer) error {
	const pageSize = 3
	var cursor any = "" // below every text
	if !after.IsZero() {
		cursor = key{ID: after}
	}
	rows, err := db.QueryContext(ctx, "SELECT id, item FROM orders WHERE id > ? ORDER BY id LIMIT ?", cursor, pageSize)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id key
		var item string
		if err := rows.Scan(&id, &item); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s %q\n", id.ID, item)
	}
	return rows.Err()
}
