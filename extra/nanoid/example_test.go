package nanoid_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit/extra/nanoid"
)

func ExampleNew() {
	fmt.Println(len(nanoid.New().String()))
	// Output: 21
}

func ExampleNewCustom() {
	codes, err := nanoid.NewCustom("23456789ABCDEFGHJKMNPQRSTUVWXYZ", 12, nil)
	if err != nil {
		log.Fatal(err)
	}
	code, err := codes.Next()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d characters, %.1f bits\n", len(code), codes.Bits())

	_, err = codes.Parse("7KQ2M9XW4O8B")
	fmt.Println(err)
	// Output:
	// 12 characters, 59.5 bits
	// nanoid: parse "7KQ2M9XW4O8B": byte 9 ("O") is not in the alphabet
}
