package uuidv7_test

import (
	"fmt"
	"log"
	"time"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

func Example() {
	first, second := uuidv7.New(), uuidv7.New()
	fmt.Println(first.Compare(second))

	id, err := uuidv7.Parse("017F22E2-79B0-7CC3-98C4-DC0C0C07398F")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, id.Time())
	// Output:
	// -1
	// 017f22e2-79b0-7cc3-98c4-dc0c0c07398f 2022-02-22 19:22:22 +0000 UTC
}

func ExampleNewGenerator() {
	g, err := uuidv7.NewGenerator(&uuidv7.Options{Method: monotonic.Precision, Rollback: monotonic.RollbackRefuse})
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()
	fmt.Println(g.Fill(make([]uuidv7.ID, 1000)))
	// Output: 1000 <nil>
}

// The IDs of one day, for WHERE id >= $1 AND id < $2.
func ExampleMinAt() {
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	fmt.Println(uuidv7.MinAt(day))
	fmt.Println(uuidv7.MinAt(day.AddDate(0, 0, 1)))
	// Output:
	// 019ca6b1-dc00-7000-8000-000000000000
	// 019cabd8-3800-7000-8000-000000000000
}
