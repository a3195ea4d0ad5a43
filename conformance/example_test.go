package conformance_test

import (
	"fmt"
	"strings"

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

func ExampleCheckStream() {
	ids := strings.NewReader(`id
01FWHE4YDGFK1SHH6W1G60EECF
01FWHE4YDGFK1SHH6W1G60EECG
01fwhe4ydgfk1shh6w1g60eecf
`)
	report, err := conformance.CheckStream([]conformance.Input{{Reader: ids}}, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(report.Format, report.Count, report.Duplicates, report.Inversions, report.Failed())
	// Output: ulid 3 1 1 true
}
