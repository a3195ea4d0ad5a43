package counter_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/idkit/idkit/counter"
)

func ExampleTags() {
	ctx := context.Background()
	// A program would use NewSQLStore, or the store for etcd or ZooKeeper.
	var store counter.Store = newMemoryStore("orders", 5000, 1000)
	tags, err := counter.NewTags(store, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer tags.Close()

	orders, err := tags.Get(ctx, "orders")
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(orders.Reserve(ctx, 50))
	fmt.Println(orders.Next())

	_, err = tags.Get(ctx, "refunds")
	fmt.Println(errors.Is(err, counter.ErrUnknownTag))
	// Output:
	// 5000 <nil>
	// 5050 <nil>
	// true
}
