// Package goprogram builds a program around a user's Go expression. The program is
// compiled as a package of the user's module, so it sees that module's requirements
// and internal packages, but its files exist only in an overlay: nothing in the
// module is written. The module need not require idkit.
package goprogram

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// oldestGo is the first release in which a file can raise its module's language version.
const oldestGo = "go1.21"

// A Program is the user's code and the harness that calls it. All of it is in
// package main, so the harness should start its own names with "idkit".
type Program struct {
	Setup string // the user's imports and top-level declarations
	Next  string // the user's expression, which gives an ID, or an ID and an error

	// Calls is the part of the harness that follows Setup in its file, and so cannot
	// import anything. In it {{next}} stands for two values, as in "id, err := {{next}}".
	Calls string
	// Files is the rest of the harness: the source of each file, by its name.
	Files map[string]string
	// Standard replaces or adds files of the standard library, by their paths below GOROOT/src.
	Standard map[string]string
	Flags    []string // for go build

	givesError bool // Next has turned out to have two values
}

// A Toolchain is the go command, as the module in one folder selects it.
type Toolchain struct {
	GOROOT, GOVERSION, GOMOD, GOMODCACHE, GOFLAGS, GOEXE string

	dir string
	env []string
}

// Find asks the go command about the module in dir. An empty program means "go", an
// empty dir the current folder, and a nil env this process's variables.
func Find(ctx context.Context, program, dir string, env []string) (*Toolchain, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	t := &Toolchain{dir: dir, env: env}
	out, err := t.command(ctx, cmp.Or(program, "go"), "env", "-json").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	if err = cmp.Or(err, json.Unmarshal(out, t)); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	if t.language() != "" && version.Compare(t.language(), oldestGo) < 0 {
		return nil, fmt.Errorf("the go command is %s, and must be %s or later; the module's own go line may be older", t.GOVERSION, oldestGo)
	}
	return t, nil
}

func (t *Toolchain) language() string { return regexp.MustCompile(`go1\.\d+`).FindString(t.GOVERSION) }

func (t *Toolchain) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = t.dir, t.env
	// The overlay's paths must spell the folder as the go command does, links and all.
	cmd.Env = append(cmd.Environ(), "PWD="+t.dir)
	return cmd
}

// inModuleCache reports whether path is where the go command allows no overlay.
func (t *Toolchain) inModuleCache(path string) bool {
	return t.GOMODCACHE != "" && strings.HasPrefix(path, t.GOMODCACHE+string(filepath.Separator))
}

// Build compiles p in a new folder below the absolute path scratch, and returns the
// executable's path. An error quotes the compiler, which names the flags --setup and
// --next as the places of the user's code.
func (t *Toolchain) Build(ctx context.Context, p *Program, scratch string) (string, error) {
	executable, err := t.build(ctx, p, scratch)
	if err != nil && !p.givesError && strings.Contains(err.Error(), "multiple-value") {
		p.givesError = true
		return t.build(ctx, p, scratch)
	}
	return executable, err
}

func (t *Toolchain) build(ctx context.Context, p *Program, scratch string) (string, error) {
	folder := filepath.Join(t.dir, "idkit_program")
	if t.inModuleCache(folder) {
		folder = filepath.Join(scratch, "idkit_program")
	}
	sources := map[string]string{filepath.Join(folder, "idkit_expression.go"): p.expressionFile()}
	for name, source := range p.Files {
		sources[filepath.Join(folder, name)] = source
	}
	if t.language() != "" {
		for path, source := range sources {
			// This lifts the file above the module's go line.
			sources[path] = "//go:build " + t.language() + "\n\n" + source
		}
	}
	return t.compile(ctx, compilation{
		command: []string{"build"}, flags: p.Flags, targets: slices.Sorted(maps.Keys(sources)), sources: sources, standard: p.Standard,
	}, scratch)
}

// BuildTest is like Build for the test binary of a package. standard is as in [Program].
func (t *Toolchain) BuildTest(ctx context.Context, importPath string, flags []string, standard map[string]string, scratch string) (string, error) {
	return t.compile(ctx, compilation{
		command: []string{"test", "-c", "-vet=off"}, flags: flags, targets: []string{importPath}, standard: standard,
	}, scratch)
}

// A compilation is one run of the go command.
type compilation struct {
	command, flags, targets []string
	sources, standard       map[string]string // by absolute path, and by path below GOROOT/src
}

func (t *Toolchain) compile(ctx context.Context, c compilation, scratch string) (string, error) {
	work, err := os.MkdirTemp(scratch, "go")
	if err != nil {
		return "", err
	}
	executable := filepath.Join(work, "program"+t.GOEXE)
	args := slices.Concat(c.command, []string{"-buildvcs=false", "-o", executable})
	if !strings.Contains(t.GOFLAGS, "-ldflags") {
		args = append(args, "-ldflags=-s -w") // which halves the time to link
	}
	if args = append(args, c.flags...); strings.Contains(t.GOFLAGS, "-mod=mod") {
		args = append(args, "-mod=readonly")
	}
	root := t.GOROOT
	if len(c.standard) > 0 && t.inModuleCache(root) {
		// A downloaded toolchain is reached through a link. Without -trimpath, the
		// link's new path would make every build miss the cache.
		root, args = filepath.Join(work, "goroot"), append(args, "-trimpath")
		if err := os.Symlink(t.GOROOT, root); err != nil {
			return "", err
		}
	}
	sources := map[string]string{}
	maps.Copy(sources, c.sources)
	for name, source := range c.standard {
		sources[filepath.Join(root, "src", name)] = source
	}
	overlay, err := writeOverlay(work, sources)
	if err != nil {
		return "", err
	}

	cmd := t.command(ctx, filepath.Join(root, "bin", "go"), slices.Concat(args, []string{"-overlay", overlay}, c.targets)...)
	// A build that is cancelled leaves its temporary files, so they go below scratch too.
	cmd.Env = append(cmd.Environ(), "GOROOT="+root, "GOTOOLCHAIN=local", "GOTMPDIR="+work)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", cmp.Or(ctx.Err(), t.buildError(string(output), err))
	}
	return executable, nil
}

var (
	packageClause = regexp.MustCompile(`(?m)\A(\s*//.*\n)*\s*package \w+;?`)
	// compilerNoise is the package's heading, and the folder before a flag's name.
	compilerNoise = regexp.MustCompile(`(?m)^# .*\n|^\S*[/\\](--\w+:)`)
)

func (p *Program) expressionFile() string {
	next := strings.TrimRight(p.Next, "; \t\r\n")
	if expression, err := parser.ParseExpr(next); err == nil {
		next = next[:expression.End()-1] // a comment after it would swallow the parenthesis
	}
	if next = "(/*line --next:1:1*/" + next + ")"; !p.givesError {
		next += ", error(nil)"
	}
	return header(p.Setup) + "\n//line idkit_expression.go:1\n" + strings.ReplaceAll(p.Calls, "{{next}}", next)
}

// header returns a file that holds only setup, which may have been pasted from a whole file.
func header(setup string) string {
	setup = packageClause.ReplaceAllString(strings.TrimPrefix(setup, "\ufeff"), "")
	return "package main\n//line --setup:1:1\n" + setup
}

func writeOverlay(work string, sources map[string]string) (string, error) {
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(work, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[path], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	text, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings always marshal
	path := filepath.Join(work, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}

func (t *Toolchain) buildError(output string, cause error) error {
	text := strings.Join(strings.Fields(compilerNoise.ReplaceAllString(output, "$1")), " ")
	if strings.Contains(text, "no required module provides") || strings.Contains(text, "cannot find module") {
		text += " (run this in the library's module, or in one that requires it)"
	}
	return fmt.Errorf("go build: %.800s", cmp.Or(text, cause.Error()))
}

// Versions names the modules that setup imports from, each with the version that is
// in the executable, and then the release of Go.
func (t *Toolchain) Versions(executable, setup string) (versions []string) {
	info, err := buildinfo.ReadFile(executable)
	if err != nil {
		return []string{t.GOVERSION}
	}
	file, _ := parser.ParseFile(token.NewFileSet(), "", header(setup), parser.ImportsOnly) // it has compiled
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		var module, release string
		for _, m := range append(info.Deps, &info.Main) {
			if strings.HasPrefix(path+"/", m.Path+"/") && len(m.Path) > len(module) {
				module, release = m.Path, cmp.Or(m.Replace, m).Version
			}
		}
		if release == "" || release == "(devel)" {
			release = "(working copy)"
		}
		if entry := module + " " + release; module != "" && !slices.Contains(versions, entry) {
			versions = append(versions, entry)
		}
	}
	return append(versions, t.GOVERSION)
}
