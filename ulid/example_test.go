package ulid_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit/ulid"
)

func Example() {
	first, second := ulid.New(), ulid.New()
	fmt.Println(first.String() < second.String())

	id, err := ulid.Parse("01arz3ndektsv4rrffq69g5fav")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, id.Time())
	// Output:
	// true
	// 01ARZ3NDEKTSV4RRFFQ69G5FAV 2016-07-30 23:54:10.259 +0000 UTC
}

func ExampleID_LossyUUIDv7() {
	id := ulid.MustParse("01ARZ3NDEKTSV4RRFFQ69G5FAV")
	fmt.Printf("%x\n", id.UUID())
	fmt.Println(id.LossyUUIDv7())
	// Output:
	// 01563e3ab5d3d6764c61efb99302bd5b
	// 01563e3a-b5d3-7676-8c61-efb99302bd5b
}
