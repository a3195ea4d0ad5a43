package conformance_test

import (
	"fmt"

	"github.com/segmentio/ksuid"

	"github.com/idkit/idkit/conformance"
)

func ExampleCheck() {
	report := conformance.Check(conformance.Subject{
		Name:   "segmentio/ksuid",
		Format: "ksuid",
		Parse: func(text string) ([]byte, error) {
			id, err := ksuid.Parse(text)
			return id.Bytes(), err
		},
	})
	for _, result := range report.Checks {
		if result.Verdict == conformance.Fail {
			fmt.Println(result.Name, result.Evidence[0])
		}
	}
	// Output:
	// encoding/invalid Parse reads "ERROR: connection timed out" as ERROV8fconnectioqftimegfout
}
