package remote_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/idkit/idkit/remote"
	"github.com/idkit/idkit/snowflake"
)

func Example() {
	// This stands in for idkitd.
	replica := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "1212161655046340608\n1212161655046340609\n")
	}))

	g, err := remote.NewGenerator([]string{replica.URL}, snowflake.Parse, &remote.Options{BatchSize: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer replica.Close()
	defer g.Close()

	fmt.Println(g.Next())
	// Output: 1212161655046340608 <nil>
}
