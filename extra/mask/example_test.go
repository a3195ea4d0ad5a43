package mask_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit/extra/mask"
	"github.com/idkit/idkit/snowflake"
)

func ExampleKeyring() {
	keys, err := mask.KeyringFromFile("testdata/example.keys")
	if err != nil {
		log.Fatal(err)
	}
	token, err := keys.Mask("order", snowflake.ID(175928847299117063).Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(token)

	raw, err := keys.Unmask("order", token)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(snowflake.FromBytes(raw))
	// Output:
	// m1fra5g1np2njaqphh3c34trm5mz1kqrswvna6p28
	// 175928847299117063 <nil>
}
