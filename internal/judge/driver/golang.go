package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/idkit/idkit/internal/goprogram"
)

// A Go program takes no preloaded library, so its clock is set by compiling it against
// a patched standard library. The driver is built up to three times: as it is, for the
// checks on the system clock; with the patches; and with the race detector.

// An edit changes one file of the standard library.
type edit struct{ file, pattern, replacement string }

var goEdits = []edit{
	{"time/time.go", `sec, nsec, mono := (\w+\(\))`, "sec, nsec, mono := idkitNow($1)"},
	{"time/time.go", `runtimeNano\(\) ?- ?startNano`, "idkitNano()-startNano"},
	{"time/sleep.go", `(?m)^func Sleep\(d Duration\)$`, ""},
	{"os/exec.go", `func Getpid\(\) int \{`, `$0 if Getenv("IDKIT_TWIN") != "" { return 1 };`},
	{"math/rand/rng.go", `(?m)^package rand$`, `$0; import "syscall"; var _, idkitTwin = syscall.Getenv("IDKIT_TWIN")`},
	{"math/rand/rng.go", `func \(rng \*rngSource\) Seed\(seed int64\) \{`, "$0 if idkitTwin { seed = 1 };"},
}

func goSource(name string) string {
	source, _ := drivers.ReadFile("drivers/go/" + name + ".go.txt") // it is embedded
	return string(source)
}

func patchStandardLibrary(goroot string) (map[string]string, error) {
	files := map[string]string{"time/idkit.go": goSource("time"), "crypto/rand/zz_idkit.go": goSource("entropy")}
	for _, e := range goEdits {
		if files[e.file] == "" {
			source, err := os.ReadFile(filepath.Join(goroot, "src", e.file))
			if err != nil {
				return nil, err
			}
			files[e.file] = string(source)
		}
		pattern := regexp.MustCompile(e.pattern)
		if !pattern.MatchString(files[e.file]) {
			return nil, fmt.Errorf("its %s is not as the suite expects", e.file)
		}
		files[e.file] = pattern.ReplaceAllString(files[e.file], e.replacement)
	}
	return files, nil
}

// goCalls returns the code that calls the user's expressions. nodeType is empty if they take no node.
func goCalls(parse, nodeType string) string {
	calls := fmt.Sprintf("const idkitTakesNode = %t\nfunc idkitNext() (any, error) { id, err := {{next}}; return id, err }\n", nodeType != "")
	if nodeType != "" {
		calls += "var node = idkitNode[" + nodeType + "]()\n"
	}
	if parse = trim(parse); parse != "" {
		calls += `func init() { idkitHandlers["parse"] = func(q idkitRequest) idkitReply { text := q.Text; ` +
			"return idkitParsed(text, func(values ...any) []any { return values }(/*line --parse:1:1*/" + parse + ")...) } }\n"
	}
	return calls
}

// wantedNodeType finds the integer type that the compiler wanted node to have.
var wantedNodeType = regexp.MustCompile(`cannot use node \(variable of type int\) as (u?int(?:8|16|32|64)?|byte) value`)

func prepareGo(ctx context.Context, j job) (Driver, error) {
	toolchain, err := goprogram.Find(ctx, j.Program, j.Dir, j.Env)
	if err != nil {
		return Driver{}, err
	}
	plain := goprogram.Program{Setup: j.Setup, Next: j.Next, Files: map[string]string{"idkit_serve.go": goSource("serve")}}
	build := func(nodeType string) (string, error) {
		plain.Calls = goCalls(j.Parse, nodeType)
		return toolchain.Build(ctx, &plain, j.scratch)
	}
	live, err := build("")
	if err != nil && undefinedNode.MatchString(err.Error()) {
		if live, err = build("int"); err != nil && wantedNodeType.MatchString(err.Error()) {
			live, err = build(wantedNodeType.FindStringSubmatch(err.Error())[1])
		}
	}
	if err != nil {
		return Driver{}, err
	}

	d := Driver{Args: []string{live}, LiveArgs: []string{live}, Env: j.Env, Versions: toolchain.Versions(live, j.Setup)}
	d.WithRaceDetector = func() ([]string, error) {
		watched := plain
		watched.Flags = []string{"-race"}
		executable, err := toolchain.Build(ctx, &watched, j.scratch)
		return []string{executable}, err
	}
	patched := plain
	patched.Files = map[string]string{"idkit_serve.go": goSource("serve"), "idkit_patched.go": goSource("patched")}
	// The tag makes libraries that have their own way to read the clock, as idkit does, use package time.
	patched.Flags = []string{"-tags=purego," + givenTags(toolchain.GOFLAGS)}
	if patched.Standard, err = patchStandardLibrary(toolchain.GOROOT); err == nil {
		var executable string
		if executable, err = toolchain.Build(ctx, &patched, j.scratch); err == nil {
			d.Args, d.TwinEnv, d.ShortReads = []string{executable}, []string{twin, SeededMathRand}, true
		}
	}
	if err != nil {
		d.Note = fmt.Sprintf("The standard library of %s could not be patched, so the clock and the random bytes were not set: %v.", toolchain.GOVERSION, err)
	}
	return d, ctx.Err()
}

// givenTags returns the build tags in GOFLAGS, which a -tags flag would replace.
func givenTags(goflags string) (tags string) {
	for flag := range strings.FieldsSeq(goflags) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok {
			tags = value
		}
	}
	return tags
}
