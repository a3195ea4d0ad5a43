package objectid_test

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/extra/objectid"
)

func Example() {
	id := objectid.MustParse("621537ee0102030405a1b2c3")
	fmt.Println(id.Time(), objectid.New().Compare(id))

	// Documents from 2026 on have an _id of at least this.
	fmt.Println(objectid.MinAt(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
	// Output:
	// 2022-02-22 19:22:22 +0000 UTC 1
	// 6955b9000000000000000000
}
