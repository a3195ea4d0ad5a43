//go:build integration

package conformance_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/conformance/peers"
)

var (
	scorecardFile = flag.String("scorecard", "", "write the scorecard to this `file`")
	peerVersions  = flag.String("versions", "", "lines of module and version, which a test binary does not hold")
)

var mainFormats = []string{"uuidv7", "ulid", "ksuid", "tsid:node=1", "snowflake:node=1"}

const scorecardIntro = `# Scorecard

What [the conformance suite](conformance.md) finds in the usual ID libraries, and in idkit.
` + "`make scorecard`" + ` writes this page; it ran with %s on %s/%s.

**FAIL** is a broken MUST or a broken claim of the library's own. **WARN** is a SHOULD or a hazard, and
is often a choice that the library documents. A dash was not tested: the library has no such function, or
the check does not apply. Go libraries that take no clock were run in synctest bubbles.
`

// TestScorecard is a test because only a test can have synctest bubbles.
func TestScorecard(t *testing.T) {
	if *scorecardFile == "" {
		t.Skip("scripts/scorecard runs this")
	}
	var goPeers, npmPeers, own []conformance.Report
	for _, library := range peers.Libraries() {
		subjects, err := peers.Subjects(library)
		require.NoError(t, err)
		for _, subject := range subjects {
			if library != "idkit" {
				subject.Name = library + " " + versionOf(t, library)
				goPeers = append(goPeers, conformance.CheckInBubbles(t, subject))
			} else if name, _, _ := strings.Cut(subject.Format, ":"); slices.Contains(mainFormats, subject.Format) {
				subject.Name = name
				own = append(own, conformance.CheckInBubbles(t, subject))
			}
		}
	}
	for _, subject := range []string{"uuid", "uuid-options", "uuidv7", "ulid", "ulid-monotonic"} {
		npmPeers = append(npmPeers, checkNPM(t, subject))
	}

	var page strings.Builder
	fmt.Fprintf(&page, scorecardIntro, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	writeMatrix(&page, "Go", goPeers)
	writeMatrix(&page, "npm", npmPeers)
	writeMatrix(&page, "idkit", own)
	for _, report := range append(goPeers, npmPeers...) {
		writeFindings(t, &page, report)
	}
	require.NoError(t, os.WriteFile(*scorecardFile, []byte(page.String()), 0o644))
}

func versionOf(t *testing.T, library string) string {
	for line := range strings.Lines(*peerVersions) {
		if path, version, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(path+"/", "github.com/"+library+"/") {
			return version
		}
	}
	require.FailNow(t, "no version of "+library)
	return ""
}

func writeMatrix(page *strings.Builder, title string, reports []conformance.Report) {
	row := func(name string, cell func(conformance.Report) string) {
		fmt.Fprintf(page, "| %s |", name)
		for _, report := range reports {
			fmt.Fprintf(page, " %s |", cell(report))
		}
		page.WriteString("\n")
	}
	fmt.Fprintf(page, "\n## %s\n\n", title)
	row("Check", func(r conformance.Report) string { return strings.TrimPrefix(r.Subject, "npm ") })
	row("---", func(conformance.Report) string { return "---" })
	row("RFC 9562 method", func(r conformance.Report) string { return strings.Replace(r.Method, "unknown", "-", 1) })
	for i, check := range reports[0].Checks {
		row(check.Name, func(r conformance.Report) string {
			switch result := r.Checks[i]; {
			case result.Verdict == conformance.Skip:
				return "-"
			case result.Verdict != conformance.Pass:
				return "**" + string(result.Verdict) + "**"
			case strings.HasPrefix(result.Detail, "not reached"):
				return "not reached"
			case check.Name == "overflow/counter" || strings.HasPrefix(check.Name, "clock/rollback"):
				return strings.TrimRight(strings.Fields(result.Detail)[0], ":,")
			}
			return "pass"
		})
	}
}

// writeFindings writes the report's warnings and failures, with one case of each.
func writeFindings(t *testing.T, page *strings.Builder, report conformance.Report) {
	var kept []conformance.Result
	for _, result := range report.Checks {
		if _, found := findingsOf(report)[result.Name]; found {
			result.Evidence = result.Evidence[:min(len(result.Evidence), 1)]
			kept = append(kept, result)
		}
	}
	if report.Checks = kept; len(kept) > 0 {
		var section strings.Builder
		require.NoError(t, report.WriteMarkdown(&section))
		// The tally would count only what is kept.
		heading, rest, _ := strings.Cut(section.String(), "\n\n")
		_, rest, _ = strings.Cut(rest, "\n\n")
		fmt.Fprintf(page, "\n%s\n\n%s", heading, rest)
	}
}
