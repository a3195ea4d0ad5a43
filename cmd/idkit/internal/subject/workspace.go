package subject

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	idkitModule = "github.com/idkit/idkit"
	idkitGo     = "1.26.0" // the go line of idkit's module

	// The program is in the user's module, so it cannot import idkit's internal packages.
	// The bridge is a module of one file whose path allows that.
	bridgeModule = idkitModule + "/benchbridge"
	bridgeSource = `package benchbridge

import "` + idkitModule + `/internal/bench/harness"

type Subject = harness.Subject

func Main(s Subject) { harness.Main(s) }
`
)

// A goCommand is the go command as the user runs it in their module.
type goCommand struct{ program, dir string }

func (g goCommand) output(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, cmp.Or(g.program, "go"), args...)
	cmd.Dir = g.dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("go %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// A module is as go list describes it.
type module struct{ Path, Version, Dir, GoMod, GoVersion string }

func (g goCommand) modules(ctx context.Context, paths ...string) (modules []module, err error) {
	out, err := g.output(ctx, append([]string{"list", "-mod=readonly", "-m", "-e", "-json"}, paths...)...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var m module
		err = decoder.Decode(&m)
		modules = append(modules, m)
	}
	return modules, err
}

// writeWorkspace writes a go.work that joins the user's modules, idkit and the bridge,
// and returns its path.
func writeWorkspace(ctx context.Context, g goCommand, release, scratch string) (string, error) {
	modules, err := g.modules(ctx)
	if err != nil {
		return "", err
	}
	modules = slices.DeleteFunc(modules, func(m module) bool { return m.GoMod == "" }) // outside any module
	if !slices.ContainsFunc(modules, func(m module) bool { return m.Path == idkitModule }) {
		source, err := findSource(ctx, goCommand{g.program, scratch}, release)
		if err != nil {
			return "", err
		}
		modules = append(modules, module{Dir: source})
	}
	bridge := filepath.Join(scratch, "bridge")
	goLine, uses := idkitGo, ""
	for _, m := range append(modules, module{Dir: bridge}) {
		uses += fmt.Sprintf("use %q\n", m.Dir)
		if version.Compare("go"+m.GoVersion, "go"+goLine) > 0 {
			goLine = m.GoVersion
		}
	}
	replacements, err := g.workspaceReplacements(ctx)
	if err != nil {
		return "", err
	}
	work := filepath.Join(scratch, "go.work")
	return work, errors.Join(
		os.Mkdir(bridge, 0o700),
		os.WriteFile(filepath.Join(bridge, "go.mod"), []byte("module "+bridgeModule+"\ngo "+idkitGo+"\n"), 0o600),
		os.WriteFile(filepath.Join(bridge, "bridge.go"), []byte(bridgeSource), 0o600),
		os.WriteFile(work, []byte("go "+goLine+"\n"+uses+replacements), 0o600))
}

// workspaceReplacements returns the replace lines of the user's own go.work, if there is one.
func (g goCommand) workspaceReplacements(ctx context.Context) (lines string, err error) {
	out, err := g.output(ctx, "env", "GOWORK")
	path := strings.TrimSpace(string(out))
	if err != nil || path == "" || path == "off" {
		return "", err
	}
	var work struct{ Replace []struct{ Old, New module } }
	if out, err = g.output(ctx, "work", "edit", "-json"); err == nil {
		err = json.Unmarshal(out, &work)
	}
	for _, r := range work.Replace {
		if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
			r.New.Path = filepath.Join(filepath.Dir(path), r.New.Path)
		}
		lines += fmt.Sprintf("replace %s %s => %q %s\n", r.Old.Path, r.Old.Version, r.New.Path, r.New.Version)
	}
	return lines, err
}

// findSource returns a folder with idkit's source: the one that IDKIT_SOURCE names, the
// one that this program was built from, or a download of its release.
func findSource(ctx context.Context, g goCommand, release string) (string, error) {
	isSource := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "internal", "bench", "harness"))
		return err == nil
	}
	if dir := os.Getenv("IDKIT_SOURCE"); dir != "" {
		if !isSource(dir) {
			return "", fmt.Errorf("IDKIT_SOURCE is %s, which is not a clone of this version of idkit", dir)
		}
		return filepath.Abs(dir)
	}
	_, thisFile, _, _ := runtime.Caller(0) // not absolute under -trimpath
	if dir := filepath.Join(thisFile, "../../../../.."); filepath.IsAbs(dir) && isSource(dir) {
		return dir, nil
	}
	return downloadSource(ctx, g, release)
}

func downloadSource(ctx context.Context, g goCommand, release string) (string, error) {
	// A module's version can always be downloaded, unlike some that git describes.
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		release = info.Main.Version
	}
	download := struct{ Dir, Error string }{Error: "this build has no version to download"}
	if release != "(devel)" {
		out, err := g.output(ctx, "mod", "download", "-json", idkitModule+"@"+release)
		if json.Unmarshal(out, &download) != nil && err != nil {
			return "", err
		}
	}
	if download.Dir == "" {
		return "", fmt.Errorf("timing your function needs idkit's source; set IDKIT_SOURCE to a clone of %s (%s)", idkitModule, download.Error)
	}
	return download.Dir, nil
}

// upgrades returns a note for each of the user's dependencies that idkit's own
// requirements have raised to a later version in the executable.
func upgrades(ctx context.Context, g goCommand, executable string) (notes []string) {
	info, err := buildinfo.ReadFile(executable)
	if err != nil {
		return nil
	}
	built, paths := map[string]string{}, []string{}
	for _, dep := range info.Deps {
		if dep.Replace == nil && dep.Path != idkitModule {
			built[dep.Path], paths = dep.Version, append(paths, dep.Path)
		}
	}
	theirs, _ := g.modules(ctx, paths...) // it fails outside a module, where nothing is selected
	for _, m := range theirs {
		if m.Version != "" && m.Version != built[m.Path] {
			notes = append(notes, fmt.Sprintf("Your module has %s %s, but %s was timed, since idkit requires that.", m.Path, m.Version, built[m.Path]))
		}
	}
	return notes
}
