package databases_test

import (
	"database/sql"
	"fmt"
	"log"
	"time"

	_ "modernc.org/sqlite"

	"github.com/idkit/idkit/ulid"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// open returns a new database in memory.
func open(schema string) *sql.DB {
	db := must(sql.Open("sqlite", ":memory:"))
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	must(db.Exec(schema))
	return db
}

// orders returns the items that a query finds, and the last one's ID.
func orders(db *sql.DB, query string, args ...any) (items []string, last ulid.ID) {
	rows := must(db.Query(query, args...))
	defer rows.Close()
	for rows.Next() {
		var item string
		check(rows.Scan(&last, &item))
		items = append(items, item)
	}
	check(rows.Err())
	return items, last
}

// A cursor pages through a table, but misses a row that commits behind it.
func Example_keysetPagination() {
	db := open(`CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT)`)
	defer db.Close()
	slow := ulid.New() // a transaction takes its ID now, and commits later
	for _, item := range []string{"tea", "rice", "salt", "oil", "figs"} {
		must(db.Exec(`INSERT INTO orders VALUES (?, ?)`, ulid.New(), item))
	}

	cursor := ulid.MinAt(time.Time{}) // below every ID that a generator makes
	readOn := func() {
		for {
			items, last := orders(db, `SELECT id, item FROM orders WHERE id > ? ORDER BY id LIMIT 2`, cursor)
			if len(items) == 0 {
				return
			}
			fmt.Println(items)
			cursor = last
		}
	}
	readOn()

	// ID order is not commit order: the reader gets the milk and never the honey.
	must(db.Exec(`INSERT INTO orders VALUES (?, 'honey')`, slow))
	must(db.Exec(`INSERT INTO orders VALUES (?, 'milk')`, ulid.New()))
	readOn()
	// Output:
	// [tea rice]
	// [salt oil]
	// [figs]
	// [milk]
}

// The primary key answers a question about time, with no created_at column.
func Example_timeRange() {
	db := open(`CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT)`)
	defer db.Close()
	march := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	april := march.AddDate(0, 1, 0)
	for item, at := range map[string]time.Time{
		"end of February": march.Add(-time.Millisecond),
		"start of March":  march,
		"end of March":    april.Add(-time.Millisecond),
		"start of April":  april,
	} {
		must(db.Exec(`INSERT INTO orders VALUES (?, ?)`, must(ulid.NewAt(at)), item))
	}

	items, _ := orders(db, `SELECT id, item FROM orders WHERE id >= ? AND id < ? ORDER BY id`, ulid.MinAt(march), ulid.MinAt(april))
	fmt.Printf("%q\n", items)
	// Output: ["start of March" "end of March"]
}
