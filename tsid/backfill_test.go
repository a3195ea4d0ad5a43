package tsid_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/tsid"
)

// This job was stopped after its first row, and resumes from that row's ID.
func ExampleBackfill() {
	backfill, err := tsid.NewBackfill(tsid.DefaultLayout(), 1023, &tsid.BackfillOptions{
		Sorted: true,
		After:  tsid.MustParse("03NSNW803ZW00"),
	})
	if err != nil {
		log.Fatal(err)
	}
	created := time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)
	id, err := backfill.NextAt(created)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, tsid.DefaultLayout().Time(id))

	_, err = backfill.NextAt(created.Add(-time.Hour))
	fmt.Println("out of order:", errors.Is(err, monotonic.ErrClockRollback))
	// Output:
	// 03NSNW803ZW01 2021-01-01 00:00:00 +0000 UTC
	// out of order: true
}
