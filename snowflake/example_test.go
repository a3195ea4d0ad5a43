package snowflake_test

import (
	"fmt"
	"log"
	"time"

	"github.com/idkit/idkit/snowflake"
)

func Example() {
	layout := snowflake.Twitter()
	g, err := snowflake.NewGenerator(layout, 7, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()
	id, err := g.Next()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(layout.Node(id))
	// Output: 7
}

func ExampleNewLayout() {
	epoch := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	layout, err := snowflake.NewLayout(epoch, time.Millisecond, "time40+datacenter8+worker6+sequence9")
	if err != nil {
		log.Fatal(err)
	}
	node, err := layout.NodeOf(map[string]int{"datacenter": 3, "worker": 17})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("node %d, %.0f IDs a second, until %s\n", node, layout.Rate(), layout.End().Format(time.DateOnly))
	// Output: node 209, 512000 IDs a second, until 2059-11-04
}

func ExampleLayout_Time() {
	fmt.Println(snowflake.Discord().Time(175928847299117063))
	// Output: 2016-04-30 11:18:25.796 +0000 UTC
}
