package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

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
	{"time/sleep.go", `func when\(d Duration\) int64 \{`, "$0 idkitWait(d);"},
	{"time/sleep.go", `func sendTime\(c any, [^)]*\) \{`, "$0 if idkitClock.stopped.Load() { go idkitSendTime(c.(chan Time)); return };"},
	{"os/exec.go", `func Getpid\(\) int \{`, `$0 if Getenv("IDKIT_TWIN") != "" { return 1 };`},
	{"math/rand/rng.go", `(?m)^package rand$`, `$0; import "syscall"; var _, idkitTwin = syscall.Getenv("IDKIT_TWIN")`},
	{"math/rand/rng.go", `func \(rng \*rngSource\) Seed\(seed int64\) \{`, "$0 if idkitTwin { seed = 1 };"},
}

func goSource(path string) string {
	source, _ := drivers.ReadFile(path) // it is embedded
	return string(source)
}

func patchStandardLibrary(goroot string) (map[string]string, error) {
	files := map[string]string{"time/idkit.go": goSource("drivers/go/time.go.txt"), "crypto/rand/zz_idkit.go": goSource("drivers/go/entropy.go.txt")}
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
	calls := fmt.Sprintf("func main() { IdkitServe(IdkitLibrary{TakesNode: %t,\n", nodeType != "") +
		"Next: func() (any, error) { id, err := {{next}}; return id, err },\n"
	if parse = trim(parse); parse != "" {
		calls += "Parse: func(text string) []any { return func(values ...any) []any { return values }(/*line --parse:1:1*/" + parse + ") },\n"
	}
	if calls += "}) }\n"; nodeType != "" {
		calls += "var node = IdkitNode[" + nodeType + "]()\n"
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
	serve := strings.Replace(goSource("goserve/serve.go"), "\npackage goserve", "\npackage main", 1)
	plain := goprogram.Program{Setup: j.Setup, Next: j.Next, Files: map[string]string{"idkit_serve.go": serve}}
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

	d := Driver{LiveArgs: []string{live}, Env: j.Env, Versions: toolchain.Versions(live, j.Setup)}
	err = d.addBuilds(ctx, toolchain.GOROOT, givenTags(toolchain.GOFLAGS), func(ctx context.Context, flag string, standard map[string]string) (string, error) {
		variant := plain
		variant.Flags, variant.Standard = []string{flag}, standard
		return toolchain.Build(ctx, &variant, j.scratch)
	})
	if err != nil {
		d.Note = fmt.Sprintf("The standard library of %s could not be patched, so the clock and the random bytes were not set: %v.", toolchain.GOVERSION, err)
	}
	return d, nil
}

// PrepareTest makes a driver of the running test binary, whose package is in dir. With args
// and the variables in env added, that binary must call [goserve.IdkitServe].
func PrepareTest(ctx context.Context, dir, scratch string, args, env []string) (Driver, error) {
	self, err := os.Executable()
	if err != nil {
		return Driver{}, err
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasSuffix(info.Path, ".test") {
		return Driver{}, errors.New("this program does not name the package that it tests")
	}
	toolchain, err := goprogram.Find(ctx, "", dir, nil)
	if err != nil {
		return Driver{}, err
	}
	var flags []string
	var tags string
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-tags":
			tags = setting.Value
			fallthrough
		case "-ldflags", "-trimpath":
			flags = append(flags, setting.Key+"="+setting.Value)
		}
	}
	d := Driver{LiveArgs: append([]string{self}, args...), Env: slices.Concat(os.Environ(), []string{"TZ=UTC"}, env)}
	err = d.addBuilds(ctx, toolchain.GOROOT, tags, func(ctx context.Context, flag string, standard map[string]string) (string, error) {
		return toolchain.BuildTest(ctx, strings.TrimSuffix(info.Path, ".test"), append(slices.Clip(flags), flag), standard, scratch)
	})
	return d, err
}

// A rebuild compiles the driver with one more flag, and files of the standard library replaced.
type rebuild func(ctx context.Context, flag string, standard map[string]string) (executable string, err error)

// addBuilds completes a driver that has its LiveArgs. After an error it works, but has no clock.
func (d *Driver) addBuilds(ctx context.Context, goroot, tags string, build rebuild) error {
	d.Args = d.LiveArgs
	args := d.LiveArgs[1:]
	ctx, cancel := context.WithCancel(ctx)
	withRaceDetector := sync.OnceValues(func() ([]string, error) {
		executable, err := build(ctx, "-race", nil)
		return append([]string{executable}, args...), err
	})
	d.WithRaceDetector, d.Close = withRaceDetector, func() {
		cancel()
		_, _ = withRaceDetector() // this only waits until the build has left its folder
	}

	standard, err := patchStandardLibrary(goroot)
	if err != nil {
		return err
	}
	// The tag makes libraries that have their own way to read the clock, as idkit does, use package time.
	executable, err := build(ctx, "-tags=purego,"+tags, standard)
	if err != nil {
		return err
	}
	d.Args, d.TwinEnv, d.ShortReads = append([]string{executable}, args...), []string{twin, SeededMathRand}, true
	return nil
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
