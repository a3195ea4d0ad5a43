package conformance_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/conformance/peers"
	"github.com/idkit/idkit/internal/judge"
)

type findings map[string]conformance.Verdict

// findingsOf leaves out passes and skips, so that an unfair finding shows too.
func findingsOf(report conformance.Report) findings {
	found := findings{}
	for _, result := range report.Checks {
		if result.Verdict == conformance.Warn || result.Verdict == conformance.Fail {
			found[result.Name] = result.Verdict
		}
	}
	return found
}

func followingRollbacks(f findings) findings {
	f["clock/rollback-1ms"], f["clock/rollback-1s"], f["clock/rollback-10s"] = conformance.Warn, conformance.Warn, conformance.Warn
	return f
}

func TestKnownFaultsOfThePeers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second or more")
	}
	const warn, fail = conformance.Warn, conformance.Fail
	for library, want := range map[string]findings{
		"google/uuid":        {"overflow/drift": warn, "encoding/invalid": warn},
		"oklog/ulid":         followingRollbacks(findings{"order/goroutines": fail, "encoding/invalid": warn, "overflow/counter": fail}),
		"bwmarrin/snowflake": {"clock/restart": warn, "encoding/invalid": warn},
		"segmentio/ksuid": followingRollbacks(findings{
			"encoding/invalid": fail, "overflow/range-start": warn, "overflow/range-end": warn, "order/within-tick": warn, "order/goroutines": warn,
		}),
	} {
		t.Run(library, func(t *testing.T) {
			subjects, err := peers.Subjects(library)
			require.NoError(t, err)
			if library == "bwmarrin/snowflake" {
				// Too slow to fill its counter, as under the race detector, it would spin in a bubble.
				assert.Equal(t, want, findingsOf(conformance.Check(subjects[0])))
				return
			}
			assert.Equal(t, want, findingsOf(judge.CheckInBubbles(t, judge.Subject(subjects[0]))))
		})
	}
}

func TestSuiteLinksNoPeer(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".").Output()
	require.NoError(t, err)
	assert.Regexp(t, `^((github.com/idkit/idkit|golang.org/x/\w+)\n)+$`, string(out))
}
