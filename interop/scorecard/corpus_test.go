//go:build integration

package scorecard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/goprogram"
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
	remark                         string // on conformance.Run
}

var corpusEdit = regexp.MustCompile(`(?m)^- (.*)\n((?:\+.*\n)+)`)

func readCorpus(t *testing.T, kind string) (specimens []specimen) {
	text, err := os.ReadFile("corpus/" + kind + ".txt")
	require.NoError(t, err)
	for _, section := range strings.Split(string(text), "\n== ")[1:] {
		s := specimen{sound: kind == "sound", remark: regexp.MustCompile(`(?m)^Run .*`).FindString(section)}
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

// subjectProgram judges a Go generator as conformance.Run does, in a process that no other has spoilt.
const subjectProgram = `package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/idkit/idkit/internal/judge"
)

func main() {
	testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "Test", F: func(t *testing.T) {
		s := judge.Subject{Format: %q, MonotonicClock: %t, Policy: judge.Policy{Only: %#v}}
		if s.Format == "snowflake" {
			s.NewGenerator = func(env judge.Env) (judge.Generator, error) { return judge.Generator{Next: newGen(env.Node()).next}, nil }
		} else {
			s.Next = newGen(0).next
		}
		json.NewEncoder(os.Stdout).Encode(judge.CheckInBubbles(t, s))
		os.Exit(0)
	}}}, nil, nil)
}`

func (s specimen) checkSubject(t *testing.T) (report judge.Report) {
	toolchain, err := goprogram.Find(t.Context(), "", "", nil)
	require.NoError(t, err)
	harness := fmt.Sprintf(subjectProgram, s.format, strings.Contains(s.remark, "MonotonicClock"), s.policy().Only)
	executable, err := toolchain.Build(t.Context(), &goprogram.Program{Setup: withImports(s.source), Files: map[string]string{"main.go": harness}}, t.TempDir())
	require.NoError(t, err)
	out, err := exec.CommandContext(t.Context(), executable).Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, &report))
	return report
}

func TestCorpus(t *testing.T) {
	needLibraries(t)
	for _, s := range append(readCorpus(t, "sound"), readCorpus(t, "faulty")...) {
		if !*all && !slices.Contains(corpusInCI, s.name) {
			continue
		}
		ways := map[string]func(*testing.T) judge.Report{"expression": s.checkExpression}
		if s.language == "go" && !strings.HasPrefix(s.remark, "Run misses it") {
			ways["Run"] = s.checkSubject
		}
		for way, check := range ways {
			t.Run(s.name+"/"+way, func(t *testing.T) {
				t.Parallel()
				report := check(t)
				got := report.Result(s.check)
				assert.Equal(t, s.verdict, got.Verdict, "%s: %s", s.check, got.Detail)
				for _, result := range report.Checks {
					if result.Verdict == judge.Fail || result.Verdict == judge.Warn {
						t.Logf("%s %s: %s %q", result.Verdict, result.Name, result.Detail, result.Evidence)
					}
				}
				assert.False(t, s.sound && report.Failed(), "a sound generator fails")
			})
		}
	}
}

func TestCorpusInCIExists(t *testing.T) {
	specimens := append(readCorpus(t, "sound"), readCorpus(t, "faulty")...)
	for _, name := range corpusInCI {
		assert.True(t, slices.ContainsFunc(specimens, func(s specimen) bool { return s.name == name }), name)
	}
}
