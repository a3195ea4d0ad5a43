package uuidv4_test

import (
	"fmt"

	"github.com/idkit/idkit/extra/uuidv4"
)

func Example() {
	fmt.Println(len(uuidv4.New().String()))
	fmt.Println(uuidv4.Parse("{919108F7-52D1-4320-9BAC-F847DB4148A8}"))
	// Output:
	// 36
	// 919108f7-52d1-4320-9bac-f847db4148a8 <nil>
}
