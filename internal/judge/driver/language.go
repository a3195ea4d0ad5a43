// Package driver starts and talks to drivers: programs that call an ID library on
// the suite's behalf. The built-in ones are source files in drivers/, with places
// for the user's setup and expressions.
package driver

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/judge/driver/faketime"
)

//go:embed drivers
var drivers embed.FS

// Code is what the user supplies, and where it runs.
type Code struct {
	Language string // one of [Languages]
	// Setup runs once in each process, before the expressions. For psql it runs once.
	Setup string
	// Next makes an ID. Its value is converted to a string.
	Next string
	// Parse, which is optional, reads the variable text. Its value is the ID's bytes,
	// or converts to the ID's text, or is true. It refuses by throwing, or with false
	// or null.
	Parse string

	Program string // the interpreter; empty means the usual one on PATH
	Dir     string
	Env     []string // added to this process's
}

// A Driver is ready to be started any number of times.
type Driver struct {
	Args []string
	Env  []string // the whole environment
	// Clock is set if the IDs come from a server, whose clock all sessions share.
	Clock *faketime.Clock
	// Close stops that server. It is nil if there is none.
	Close func()
}

// A job is one driver being prepared.
type job struct {
	Code
	source, path string // the driver's text, and the file that holds it
	libfaketime  string
}

type language struct {
	name, file string
	programs   []string // the interpreter's usual names
	prepare    func(context.Context, job) (Driver, error)
}

// Node.js and Python look for modules beside a script, so they get the source as
// an argument, which makes them look in the working directory.
var languages = []language{
	{"node", "driver.mjs", []string{"node"}, func(_ context.Context, j job) (Driver, error) {
		return j.driver("--input-type=module", "--eval", j.source), nil
	}},
	{"python", "driver.py", []string{"python3", "python"}, func(_ context.Context, j job) (Driver, error) {
		return j.driver("-c", j.source), nil
	}},
	{"ruby", "driver.rb", []string{"ruby"}, func(_ context.Context, j job) (Driver, error) {
		return j.driver(j.path), nil
	}},
	{"php", "driver.php", []string{"php"}, func(_ context.Context, j job) (Driver, error) {
		return j.driver("-d", "disable_functions=random_bytes", "-d", "display_errors=stderr", "-d", "log_errors=0", j.path), nil
	}},
	{"java", "Driver.java", []string{"java"}, prepareJava},
	{"psql", "driver.sh", []string{"psql"}, preparePostgres},
}

// Languages returns the languages that have a driver.
func Languages() []string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = l.name
	}
	return names
}

func find(name string) (language, error) {
	i := slices.IndexFunc(languages, func(l language) bool { return l.name == name })
	if i < 0 {
		return language{}, fmt.Errorf("unknown language %.64q; the languages are %s", name, strings.Join(Languages(), ", "))
	}
	return languages[i], nil
}

var (
	parseLine  = regexp.MustCompile(`(?m)^.*\{\{parse\}\}.*\n`)
	javaImport = regexp.MustCompile(`\bimport\s+(static\s+)?[\w.]+\*?\s*(;|$)`)
)

// Source returns the driver for c.
func (c Code) Source() (string, error) {
	l, err := find(c.Language)
	if err != nil {
		return "", err
	}
	// People end an expression with a semicolon out of habit.
	trim := func(code string) string { return strings.TrimRight(strings.TrimSpace(code), ";") }
	if trim(c.Next) == "" {
		return "", errors.New("the expression that makes an ID is empty")
	}
	template, err := drivers.ReadFile("drivers/" + l.file)
	if err != nil {
		return "", err
	}
	if trim(c.Parse) == "" {
		template = parseLine.ReplaceAll(template, nil)
	}
	setup, imports := strings.TrimSpace(c.Setup), ""
	if l.name == "java" { // which takes imports only above the class
		for _, statement := range javaImport.FindAllString(setup, -1) {
			imports += trim(statement) + ";\n"
		}
		setup = javaImport.ReplaceAllString(setup, "")
	}
	return strings.NewReplacer(
		"{{imports}}\n", imports, "{{setup}}", trim(setup), "{{next}}", trim(c.Next), "{{parse}}", trim(c.Parse),
	).Replace(string(template)), nil
}

// Prepare writes the driver for c into dir and does what its language needs once
// for a run. libfaketime is that library's path, or empty.
func (c Code) Prepare(ctx context.Context, dir, libfaketime string) (Driver, error) {
	source, err := c.Source()
	if err != nil {
		return Driver{}, err
	}
	l, _ := find(c.Language) // Source has checked the name
	if c.Program != "" {
		l.programs = []string{c.Program}
	}
	if c.Program, err = firstOnPath(l.programs); err != nil {
		return Driver{}, err
	}
	c.Env = append(os.Environ(), c.Env...)
	j := job{Code: c, source: source, path: filepath.Join(dir, l.file), libfaketime: libfaketime}
	if err := os.WriteFile(j.path, []byte(source), 0o600); err != nil {
		return Driver{}, err
	}
	return l.prepare(ctx, j)
}

func firstOnPath(programs []string) (string, error) {
	var first error
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err == nil {
			return filepath.Abs(path)
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

func (j job) driver(args ...string) Driver {
	return Driver{Args: append([]string{j.Program}, args...), Env: j.Env}
}

func (j job) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = j.Dir, j.Env
	return cmd
}

// run returns an error that quotes what cmd printed, if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.600s", filepath.Base(cmd.Path), err, strings.Join(strings.Fields(string(output)), " "))
	}
	return nil
}

// prepareJava compiles the driver once, because a run starts it about 30 times.
func prepareJava(ctx context.Context, j job) (Driver, error) {
	classPath := "."
	for _, variable := range j.Env {
		if value, ok := strings.CutPrefix(variable, "CLASSPATH="); ok && value != "" {
			classPath = value
		}
	}
	dir := filepath.Dir(j.path)
	javac, err := firstOnPath([]string{filepath.Join(filepath.Dir(j.Program), "javac"), "javac"})
	if err == nil {
		err = run(j.command(ctx, javac, "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-cp", classPath, "-d", dir, j.path))
	}
	return j.driver("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", dir+string(os.PathListSeparator)+classPath, "Driver"), err
}
