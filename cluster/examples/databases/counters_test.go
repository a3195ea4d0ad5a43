package databases_test

import (
	"context"
	"fmt"

	"github.com/idkit/idkit/counter"
)

// Segments serve IDs from memory, one at a time or as a range.
func Example_segments() {
	ctx := context.Background()
	db := open(``)
	defer db.Close()
	store := must(counter.NewSQLStore(db, counter.SQLite, nil))
	// These two run once, as in a migration.
	check(store.CreateTable(ctx))
	check(counter.Create(ctx, store, "orders", nil))

	ids := must(counter.NewSegments(ctx, store, "orders", nil))
	defer ids.Close()

	fmt.Println(must(ids.Next()), must(ids.Reserve(ctx, 50)), must(ids.Next()))
	// Output: 1 2 52
}

// A number whose transaction rolls back is issued again.
func Example_gapless() {
	ctx := context.Background()
	db := open(`CREATE TABLE invoices (number INTEGER PRIMARY KEY)`)
	defer db.Close()
	servers := []counter.TicketServer{{DB: db, Dialect: counter.SQLite}}
	must(counter.NewTickets(ctx, servers, "invoices", &counter.TicketOptions{Create: true})) // once, as in a migration
	numbers := must(counter.NewTickets(ctx, servers, "invoices", nil))

	for _, paid := range []bool{true, false, true} {
		tx := must(db.BeginTx(ctx, nil))
		number := must(numbers.NextTx(ctx, tx))
		must(tx.Exec(`INSERT INTO invoices VALUES (?)`, number))
		if paid {
			check(tx.Commit())
		} else {
			check(tx.Rollback())
		}
		fmt.Println(number, paid)
	}
	// Output:
	// 1 true
	// 2 false
	// 2 true
}
