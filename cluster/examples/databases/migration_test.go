package databases_test

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// A table moves from UUIDv4 to Snowflake by dual write and backfill.
func Example_migration() {
	ctx, layout := context.Background(), snowflake.Twitter()
	db := open(`CREATE TABLE orders (uuid TEXT PRIMARY KEY, created_at INTEGER, item TEXT)`)
	defer db.Close()
	for _, year := range []int{2023, 2019, 2021, 2021, 2021} {
		created := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		must(db.Exec(`INSERT INTO orders VALUES (?, ?, 'old')`, uuidv4.New(), created.UnixMilli()))
	}

	// 1. Add the new column, and a row in which the job keeps its place.
	must(db.Exec(`ALTER TABLE orders ADD COLUMN id INTEGER; CREATE UNIQUE INDEX orders_id ON orders (id);
		CREATE TABLE progress (last_id INTEGER); INSERT INTO progress VALUES (0)`))
	nodes := must(worker.NewSQLStore(db, worker.SQLite, nil))
	check(nodes.CreateTable(ctx))

	// 2. Write both IDs from now on.
	live := must(snowflake.NewLeased(layout, worker.NewLease(nodes, nil), nil))
	must(db.Exec(`INSERT INTO orders VALUES (?, ?, 'new', ?)`, uuidv4.New(), time.Now().UnixMilli(), must(live.Next())))
	check(live.Close())

	// 3. Backfill on a node of the job's own. Each batch could be a new process.
	node := must(worker.SetAside(ctx, nodes, layout, "orders-backfill", nil))
	for more := true; more; {
		more = backfillBatch(db, layout, node)
	}

	// 4. Read by the new ID, which sorts old and new rows by time.
	rows := must(db.Query(`SELECT id, item FROM orders ORDER BY id`))
	defer rows.Close()
	for rows.Next() {
		var id snowflake.ID
		var item string
		check(rows.Scan(&id, &item))
		if layout.Node(id) == node {
			fmt.Println(item, layout.Time(id).Year(), "sequence", layout.Sequence(id))
		} else {
			fmt.Println(item, "from a leased node")
		}
	}
	check(rows.Err())
	// Output:
	// old 2019 sequence 0
	// old 2021 sequence 0
	// old 2021 sequence 1
	// old 2021 sequence 2
	// old 2023 sequence 0
	// new from a leased node
}

// backfillBatch gives IDs to the oldest rows that have none, and reports whether
// there were any. The IDs and the job's place commit together.
func backfillBatch(db *sql.DB, layout snowflake.Layout, node int) bool {
	tx := must(db.Begin())
	var last snowflake.ID
	check(tx.QueryRow(`SELECT last_id FROM progress`).Scan(&last))
	backfill := must(snowflake.NewBackfill(layout, node, &snowflake.BackfillOptions{Sorted: true, After: last}))

	batch := map[uuidv4.ID]snowflake.ID{}
	rows := must(tx.Query(`SELECT uuid, created_at FROM orders WHERE id IS NULL ORDER BY created_at, uuid LIMIT 2`))
	defer rows.Close()
	for rows.Next() {
		var old uuidv4.ID
		var created int64
		check(rows.Scan(&old, &created))
		last = must(backfill.NextAt(time.UnixMilli(created)))
		batch[old] = last
	}
	check(rows.Err())
	for old, id := range batch {
		must(tx.Exec(`UPDATE orders SET id = ? WHERE uuid = ?`, id, old))
	}
	must(tx.Exec(`UPDATE progress SET last_id = ?`, last))
	check(tx.Commit())
	return len(batch) > 0
}
