package xid_test

import (
	"fmt"

	"github.com/idkit/idkit/extra/xid"
)

func Example() {
	fmt.Println(len(xid.New().String()))

	id := xid.MustParse("c8ajfrg1081g81d1mb1g")
	fmt.Printf("%v machine %x pid %d counter %d\n", id.Time(), id.Machine(), id.PID(), id.Sequence())
	// Output:
	// 20
	// 2022-02-22 19:22:22 +0000 UTC machine 010203 pid 1029 counter 10597059
}
