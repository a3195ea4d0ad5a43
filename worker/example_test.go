package worker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// scratch stands in for a durable folder, such as /var/lib/app.
func scratch() string {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

func ExampleNewLease() {
	dir := scratch()
	defer os.RemoveAll(dir)
	store, layout := worker.NewFolderStore(dir), snowflake.Twitter()

	// Datacenter 3 has the 32 nodes from 96.
	opts := &worker.Options{Region: map[string]int{"datacenter": 3}}
	for range 2 {
		g, err := snowflake.NewLeased(layout, worker.NewLease(store, opts), nil)
		if err != nil {
			fmt.Println(err)
			return
		}
		defer g.Close()
		id, err := g.Next()
		fmt.Println("datacenter", layout.Node(id)/32, err)
	}
	// Output:
	// datacenter 3 <nil>
	// datacenter 3 <nil>
}

func ExampleNewFixed() {
	dir := scratch()
	defer os.RemoveAll(dir)

	store := worker.NewFileStore(filepath.Join(dir, "node"))
	lease := worker.NewFixed(store, 7, &worker.Options{Host: "web-7"})
	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer g.Close()

	nodes, err := worker.List(context.Background(), store, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, n := range nodes {
		fmt.Println(n.Node, n.Held, n.Host)
	}
	// Output: 7 true web-7
}

func ExampleSetAside() {
	dir := scratch()
	defer os.RemoveAll(dir)
	store := worker.NewFolderStore(dir)

	for _, job := range []string{"backfill-orders", "backfill-users", "backfill-orders"} {
		fmt.Println(worker.SetAside(context.Background(), store, snowflake.Twitter(), job, nil))
	}
	// Output:
	// 1023 <nil>
	// 1022 <nil>
	// 1023 <nil>
}
