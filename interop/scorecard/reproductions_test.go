//go:build integration

package scorecard

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
)

// reproductionOf returns the path of the program that shows why an entry fails a
// check. The rollbacks of each size share one, and so do the checks of nodes.
func reproductionOf(id, check string) string {
	endings := map[string]string{"go": "_test.go", "node": ".cjs", "python": ".py", "ruby": ".rb", "php": ".php", "java": ".java"}
	_, name, _ := strings.Cut(check, "/")
	for _, shared := range []string{"rollback", "node"} {
		if strings.HasPrefix(name, shared) {
			name = shared
		}
	}
	return "reproductions/" + id + "-" + name + endings[languageOf(id)]
}

var expectedOutput = regexp.MustCompile(`(?m)^\s*(?://|#) Output: (.+)$`)

func TestEachFailureIsReproduced(t *testing.T) {
	wanted := map[string]bool{}
	for _, r := range readRows(t) {
		for _, result := range r.Checks {
			if result.Verdict == conformance.Fail {
				wanted[reproductionOf(r.ID, result.Name)] = true
			}
		}
	}
	paths, err := filepath.Glob("reproductions/*-*")
	require.NoError(t, err)
	require.ElementsMatch(t, slices.Collect(maps.Keys(wanted)), paths)

	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.NotContains(t, string(source), "idkit")
			want := expectedOutput.FindSubmatch(source)
			require.NotNil(t, want, "it has no Output comment")
			language := languageOf(filepath.Base(path))
			if language == "go" {
				return // it is an example, which go test runs
			}
			needLibraries(t)
			cmd := exec.CommandContext(t.Context(), runtimes[language].program, path)
			cmd.Env = append(os.Environ(), runtimes[language].env...)
			got, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", got)
			assert.Equal(t, string(want[1]), strings.TrimSpace(string(got)))
		})
	}
}
