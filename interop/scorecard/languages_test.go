//go:build integration

package scorecard

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/vectors"
)

// Each of these reads the cases as JSON, and prints a line for each.
const (
	typeScriptMain = `
const { parseUUID, parseInt64 } = require("./snippet.js");
for (const { Kind, Prefix, Text } of JSON.parse(require("fs").readFileSync(0))) {
  try { console.log(String((Kind == "typeid" ? parseUUID : parseInt64)(Prefix, Text))); } catch { console.log("refused"); }
}`
	pythonMain = `
import json, sys
for case in json.load(sys.stdin):
    try: print((parse_uuid if case["Kind"] == "typeid" else parse_int64)(case["Prefix"], case["Text"]))
    except ValueError: print("refused")`
)

type typedCase struct{ Kind, Prefix, Text, want string }

func typedCases() (cases []typedCase) {
	for _, kind := range []string{"typeid", "typed-int64"} {
		for _, row := range vectors.Load[struct{ Text, Prefix, UUID, Int64 string }](kind) {
			if row.Prefix != "" { // a typed ID always has one
				cases = append(cases, typedCase{kind, row.Prefix, row.Text, row.UUID + row.Int64}, typedCase{kind, "other", row.Text, "refused"})
			}
		}
		for _, row := range vectors.Invalid(kind) {
			cases = append(cases, typedCase{kind, "order", row.Text, "refused"})
		}
	}
	return cases
}

func TestTypedIDsInOtherLanguages(t *testing.T) {
	needLibraries(t)
	page, err := os.ReadFile("../../docs/other-languages.md")
	require.NoError(t, err)
	snippet := func(language string) []byte {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1]
	}
	cases, dir := typedCases(), t.TempDir()
	input, err := json.Marshal(cases)
	require.NoError(t, err)
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(input)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	require.NoError(t, os.Symlink(nodeModules(), filepath.Join(dir, "node_modules")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "snippet.ts"), snippet("ts"), 0o600))
	run("node", "node_modules/typescript/bin/tsc", "--strict", "--skipLibCheck", "--target", "es2020", "--lib", "es2020", "--module", "commonjs", "snippet.ts")

	for language, out := range map[string]string{
		"TypeScript": run("node", "-e", typeScriptMain),
		"Python":     run(runtimes["python"].program, "-c", string(snippet("python"))+pythonMain),
	} {
		got := strings.Fields(out)
		require.Len(t, got, len(cases), out)
		for i, c := range cases {
			assert.Equal(t, c.want, got[i], "%s reads %q with the prefix %s", language, c.Text, c.Prefix)
		}
	}
}
