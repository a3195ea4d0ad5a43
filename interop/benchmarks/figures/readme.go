package main

import (
	"fmt"
	"regexp"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// The README sets UUIDv7 beside two peers. These are its rows of times, and its columns.
var (
	readmeRows = map[workload.Op]string{
		workload.Next1PerMs:   "ns for an ID at 1 call a millisecond",
		workload.Next100PerMs: "ns for an ID at 100 calls a millisecond",
		workload.Next:         "ns for an ID in a hot loop",
	}
	readmeLibraries = []string{workload.Ours, "std-uuid", "google-uuid"}
)

func (m measurements) rewriteReadme(text string) (string, error) {
	for op, label := range readmeRows {
		old := regexp.MustCompile(`(?m)^\| ` + label + ` \|.*$`)
		if !old.MatchString(text) {
			return "", fmt.Errorf("want a row %q", label)
		}
		result, _ := m.speeds.Find("uuidv7", op)
		row := "| " + label + " |"
		for _, library := range readmeLibraries {
			if t, ok := result.Of(library); ok {
				row += " " + bench.Figure(t.Ns) + " |"
			} else {
				row += " not measured |" // the standard uuid, before Go 1.27
			}
		}
		text = old.ReplaceAllLiteralString(text, row)
	}
	return text, nil
}
