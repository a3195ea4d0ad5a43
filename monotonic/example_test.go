package monotonic_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

// A format of your own only packs what the sequencer decides.
func ExampleNewSequencer() {
	epoch := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	sequencer, err := monotonic.NewSequencer(monotonic.Format{
		Name: "ticket", Epoch: epoch, Tick: time.Second, TickBits: 30,
		Bits: 8, Start: monotonic.StartZero, Nodes: 10, Node: 7,
	}, &monotonic.Options{Clock: monotonic.NewManualClock(epoch.Add(time.Hour))})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		stamp, err := sequencer.Next()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%010d-%03d-%d\n", stamp.Tick, stamp.Lo, stamp.Node)
	}
	// Output:
	// 0000003601-000-7
	// 0000003601-001-7
}

func ExampleManualClock() {
	clock := monotonic.NewManualClock(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	g, err := uuidv7.NewGenerator(&monotonic.Options{
		Clock:    clock,
		Observer: func(e monotonic.Event) { fmt.Println("event:", e.Kind, e.Gap) },
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := g.Next(); err != nil {
		log.Fatal(err)
	}
	clock.Advance(-time.Minute)
	_, err = g.Next()
	fmt.Println(errors.Is(err, monotonic.ErrClockRollback), err)
	// Output:
	// event: rollback 1m0s
	// true uuidv7: clock went back by 1m0s
}
