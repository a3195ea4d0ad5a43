//go:build integration

package scorecard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/judge"
)

// corpusInCI has the cases that run without -all.
var corpusInCI = []string{
	"sequence-of-13-bits", "no-lock", "constant-seed", "seed-from-process-id", "short-read-ignored", "local-time",
	"java-no-lock", "js-carry-inside-counter", "js-math-random", "sql-own-function-in-seconds", "one-id-a-tick",
}

// A specimen is one generator of the corpus. corpus/faulty.txt describes the files.
type specimen struct {
	name, format, language, source string
	check                          string
	verdict                        judge.Verdict
	sound                          bool
	remark                         string // on conformance.Run with -short
}

var corpusEdit = regexp.MustCompile(`(?m)^- (.*)\n((?:\+.*\n)+)`)

func readCorpus(t *testing.T, kind string) (specimens []specimen) {
	text, err := os.ReadFile("corpus/" + kind + ".txt")
	require.NoError(t, err)
	for _, section := range strings.Split(string(text), "\n== ")[1:] {
		s := specimen{sound: kind == "sound", remark: regexp.MustCompile(`(?m)^With -short .*`).FindString(section)}
		var generator string
		_, err := fmt.Sscan(section, &s.name, &generator, &s.check, &s.verdict)
		require.NoError(t, err)
		s.format, s.language, _ = strings.Cut(generator, ".")
		if s.format == "nanoid" {
			s.format += ":alphabet=0123456789abcdefghijklmnopqrstuvwxyz"
		}
		source, err := os.ReadFile("corpus/generators/" + generator + ".txt")
		require.NoError(t, err)
		s.source = string(source)
		for _, edit := range corpusEdit.FindAllStringSubmatch(section, -1) {
			require.Contains(t, s.source, edit[1], s.name)
			lines := regexp.MustCompile(`(?m)^\+ ?`).ReplaceAllString(edit[2], "")
			s.source = strings.Replace(s.source, edit[1], strings.TrimSuffix(lines, "\n"), 1)
		}
		specimens = append(specimens, s)
	}
	return specimens
}

// withImports adds the imports that Go code needs, since an edit may change them.
func withImports(source string) string {
	imports := ""
	for _, spec := range []string{
		`atomic "sync/atomic"`, `binary "encoding/binary"`, `crand "crypto/rand"`, `errors "errors"`, `fmt "fmt"`, `os "os"`, `rand "math/rand"`,
		`randv2 "math/rand/v2"`, `sha256 "crypto/sha256"`, `strconv "strconv"`, `sync "sync"`, `time "time"`,
	} {
		if regexp.MustCompile(`\b` + strings.Fields(spec)[0] + `\.[A-Z]`).MatchString(source) {
			imports += "import " + spec + "\n"
		}
	}
	return imports + source
}

// policy runs every check on a sound generator, and on a faulty one only that which must flag it.
func (s specimen) policy() judge.Policy {
	if s.sound {
		return judge.Policy{}
	}
	return judge.Policy{Only: []string{s.check}}
}

func (s specimen) checkExpression(t *testing.T) judge.Report {
	next := map[string]string{"php": "$g->next()", "psql": "uuidv7()"}[s.language]
	code := expression(s.language, s.source, cmp.Or(next, "g.next()"))
	if s.language == "go" {
		node := map[bool]string{true: "node", false: "0"}[s.format == "snowflake"]
		code.Setup = withImports(s.source) + "var g = newGen(" + node + ")"
	}
	report, err := judge.CheckExpression(t.Context(), code, &judge.DriverOptions{Format: s.format, Policy: s.policy()})
	require.NoError(t, err)
	return report
}

// subjectTest judges a Go generator as conformance.Run does, and writes the report to a file.
const subjectTest = `package specimen

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/idkit/idkit/internal/judge"
)

func Test(t *testing.T) {
	s := judge.Subject{Format: %q, MonotonicClock: %t && testing.Short(), Policy: judge.Policy{Only: %#v}}
	if s.Format == "snowflake" {
		s.NewGenerator = func(env judge.Env) (judge.Generator, error) { return judge.Generator{Next: newGen(env.Node()).next}, nil }
	} else {
		s.Next = newGen(0).next
	}
	text, _ := json.Marshal(judge.CheckInTest(t, s))
	os.WriteFile("report.json", text, 0o600)
}`

// buildTest returns a function that runs the generator's test, in a module of its own, with a flag.
func (s specimen) buildTest(t *testing.T) func(flag string) judge.Report {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":      "module github.com/idkit/idkit/specimen\ngo 1.26.0\n",
		"go.work":     fmt.Sprintf("go 1.26.0\nuse .\nuse %q\n", root),
		"gen.go":      "package specimen\n" + withImports(s.source),
		"gen_test.go": fmt.Sprintf(subjectTest, s.format, strings.Contains(s.remark, "MonotonicClock"), s.policy().Only),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"))
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	run("go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "specimen.test")
	return func(flag string) (report judge.Report) {
		out := run(filepath.Join(dir, "specimen.test"), "-test.v", flag)
		require.Equal(t, flag == "-test.short=true", strings.Contains(out, "synctest bubbles"), out)
		text, err := os.ReadFile(filepath.Join(dir, "report.json"))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &report))
		return report
	}
}

func (s specimen) assertJudged(t *testing.T, way string, report judge.Report) {
	got := report.Result(s.check)
	assert.Equal(t, s.verdict, got.Verdict, "%s, %s: %s", way, s.check, got.Detail)
	for _, result := range report.Checks {
		if result.Verdict == judge.Fail || result.Verdict == judge.Warn {
			t.Logf("%s, %s %s: %s %q", way, result.Verdict, result.Name, result.Detail, result.Evidence)
		}
	}
	assert.False(t, s.sound && report.Failed(), "%s fails a sound generator", way)
}

func TestCorpus(t *testing.T) {
	needLibraries(t)
	for _, s := range append(readCorpus(t, "sound"), readCorpus(t, "faulty")...) {
		if !*all && !slices.Contains(corpusInCI, s.name) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			byExpression := s.checkExpression(t)
			if s.assertJudged(t, "--lang", byExpression); s.language != "go" {
				return
			}
			runTest := s.buildTest(t)
			byRun := runTest("-test.short=false")
			s.assertJudged(t, "Run", byRun)
			assert.Equal(t, row{Report: byExpression}.verdicts(), row{Report: byRun}.verdicts(), "--lang go and Run differ")

			switch {
			case strings.Contains(s.remark, "is skipped"):
				assert.Equal(t, judge.Skip, runTest("-test.short=true").Result(s.check).Verdict)
			case s.remark == "" || strings.Contains(s.remark, "MonotonicClock"):
				s.assertJudged(t, "Run with -short", runTest("-test.short=true"))
			}
		})
	}
}

func TestCorpusInCIExists(t *testing.T) {
	specimens := append(readCorpus(t, "sound"), readCorpus(t, "faulty")...)
	for _, name := range corpusInCI {
		assert.True(t, slices.ContainsFunc(specimens, func(s specimen) bool { return s.name == name }), name)
	}
}
