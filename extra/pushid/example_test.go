package pushid_test

import (
	"fmt"

	"github.com/idkit/idkit/extra/pushid"
)

func Example() {
	earlier := pushid.New().String()
	fmt.Println(earlier < pushid.New().String())
	fmt.Println(pushid.MustParse("-MwXsbak0123456789ab").Time())
	// Output:
	// true
	// 2022-02-22 19:22:22 +0000 UTC
}
