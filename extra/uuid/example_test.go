package uuid_test

import (
	"fmt"

	"github.com/idkit/idkit/extra/uuid"
)

func ExampleID_Time() {
	for _, text := range []string{"c232ab00-9414-11ec-b3c8-9f6bdeced846", "919108f7-52d1-4320-9bac-f847db4148a8"} {
		id := uuid.MustParse(text)
		if at, ok := id.Time(); ok {
			fmt.Println("version", id.Version(), "was made at", at)
		} else {
			fmt.Println("version", id.Version(), "holds no time")
		}
	}
	// Output:
	// version 1 was made at 2022-02-22 19:22:22 +0000 UTC
	// version 4 holds no time
}
