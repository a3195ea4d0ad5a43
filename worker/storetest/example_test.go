package storetest_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/storetest"
)

func ExampleCheck() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	fmt.Println(storetest.Check(context.Background(), storetest.Subject{
		Open: func() (worker.Store, error) { return worker.NewFolderStore(dir), nil },
	}))
	// Output: <nil>
}
