package tsid_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit/tsid"
)

func Example() {
	layout := tsid.DefaultLayout()
	g, err := tsid.NewGenerator(layout, 7, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()
	id, err := g.Next()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(layout.Node(id), len(id.String()))
	// Output: 7 13
}

func ExampleParse() {
	id, err := tsid.Parse("07w8ywhp00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, uint64(id), tsid.DefaultLayout().Time(id))
	// Output: 07W8YWHP00000 284042217914368000 2022-02-22 19:22:22 +0000 UTC
}
