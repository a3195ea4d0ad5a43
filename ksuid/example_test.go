package ksuid_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit/ksuid"
)

func Example() {
	first, second := ksuid.New(), ksuid.New()
	fmt.Println(first.String() < second.String())

	id, err := ksuid.Parse("0ujtsYcgvSTl8PAuAdqWYSMnLOv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %x\n", id.Time(), id.Payload())
	// Output:
	// true
	// 2017-10-10 04:00:47 +0000 UTC b5a1cd34b5f99d1154fb6853345c9735
}
