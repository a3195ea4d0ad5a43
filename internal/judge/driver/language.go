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
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/judge/driver/faketime"
)

//go:embed drivers goserve/serve.go
var drivers embed.FS

const (
	twin = "IDKIT_TWIN=1"
	// SeededMathRand is the variable that gives math/rand's own generator a fixed seed.
	SeededMathRand = "GODEBUG=randautoseed=0"
)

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
	// TwinEnv makes all that two machines may share the same in each process: the process
	// ID, and the seeds of the language's non-cryptographic generators. It is nil if that cannot be done.
	TwinEnv []string
	// ShortReads means that the driver obeys [ShortReadsVariable].
	ShortReads bool
	// Note says what the driver cannot do on this machine.
	Note string

	// Clock is set if the IDs come from a server, whose clock all sessions share.
	Clock *faketime.Clock
	// Close stops that server, or a build in the background. It may be nil.
	Close func()

	// The rest is for Go. LiveArgs start a build whose standard library is not patched.
	LiveArgs []string
	// WithRaceDetector makes such a build with the race detector, once.
	WithRaceDetector func() (args []string, err error)
	Versions         []string
}

// A job is one driver being prepared.
type job struct {
	Code
	source, path string // the driver's text, and the file that holds it
	scratch      string // a folder for any other files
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
	{"go", "", []string{"go"}, prepareGo},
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
		return j.driver("-d", "disable_functions=random_bytes", "-d", "display_errors=stderr", "-d", "log_errors=0", "-d", "date.timezone=${TZ}", j.path), nil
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
	parseLine    = regexp.MustCompile(`(?m)^.*\{\{parse\}\}.*\n`)
	nodeLine     = regexp.MustCompile(`(?m)^.*` + NodeVariable + `.*\n`)
	javaImport   = regexp.MustCompile(`\bimport\s+(static\s+)?[\w.]+\*?\s*(;|$)`)
	mentionsNode = regexp.MustCompile(`\bnode\b`)
	// undefinedNode is how each language complains of the variable node.
	undefinedNode = regexp.MustCompile(`\bnode'? is not defined|(undefined:|variable( or method)?) .?node\b`)
	// packageName finds what JavaScript and Python code loads, and PHP's vendors and packages.
	packageName = regexp.MustCompile(`(?:require\(|import\(|from )\s*["']((?:@[\w.-]+/)?[\w.-]+)|(?m:(?:^|;)\s*(?:import|from) (\w+))|(\w+\\\w+)`)
)

// trim allows for people who end an expression with a semicolon out of habit.
func trim(code string) string { return strings.TrimRight(strings.TrimSpace(code), ";") }

// Validate returns an error for an unknown language or an empty expression.
func (c Code) Validate() error {
	_, err := find(c.Language)
	if err == nil && trim(c.Next) == "" {
		err = errors.New("the expression that makes an ID is empty")
	}
	return err
}

// Source returns the driver for c, as a start for a driver of one's own.
func (c Code) Source(ctx context.Context) (string, error) {
	if err := c.Validate(); err != nil {
		return "", err
	}
	if c.Language == "go" {
		return "", errors.New("the driver for Go needs a patched standard library, and cannot stand alone; to test more functions, use conformance.Run")
	}
	scratch, err := os.MkdirTemp("", "idkit-check")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	return c.source(c.takesNode(ctx, scratch)), nil
}

func (c Code) source(takesNode bool) string {
	l, _ := find(c.Language)
	template, _ := drivers.ReadFile("drivers/" + l.file) // Go has none
	if trim(c.Parse) == "" {
		template = parseLine.ReplaceAll(template, nil)
	}
	if !takesNode {
		template = nodeLine.ReplaceAll(template, nil)
	}
	setup, imports := strings.TrimSpace(c.Setup), ""
	if l.name == "java" { // which takes imports only above the class
		for _, statement := range javaImport.FindAllString(setup, -1) {
			imports += trim(statement) + ";\n"
		}
		setup = javaImport.ReplaceAllString(setup, "")
	}
	var packages []string
	for _, match := range packageName.FindAllStringSubmatch(c.Setup+"\n"+c.Next, -1) {
		packages = append(packages, strings.ReplaceAll(match[1]+match[2]+match[3], `\`, "/"))
	}
	slices.Sort(packages)
	return strings.NewReplacer(
		"{{imports}}\n", imports, "{{setup}}", trim(setup), "{{next}}", trim(c.Next), "{{parse}}", trim(c.Parse),
		"{{takes_node}}", strconv.FormatBool(takesNode), "{{packages}}", strings.Join(slices.Compact(packages), " "),
	).Replace(string(template))
}

// takesNode reports whether the code uses the variable node without defining it. Only
// the language can tell, so the code is tried once without the variable.
func (c Code) takesNode(ctx context.Context, scratch string) bool {
	if c.Language == "go" || c.Language == "psql" || !mentionsNode.MatchString(c.Setup+" "+c.Next) {
		return false
	}
	d, err := c.prepare(ctx, scratch, "", false)
	if err != nil {
		return undefinedNode.MatchString(err.Error())
	}
	child, err := Command{Args: d.Args, Dir: c.Dir, Env: d.Env}.Start(ctx, nil)
	if err != nil {
		return false
	}
	r, _ := child.Exchange(Request{Op: OpGenerate, Count: 1}, time.Minute) // the cause is on standard error
	child.Stop()
	return undefinedNode.MatchString(fmt.Sprint(r.Refusal(), " ", child.Stderr()))
}

// Prepare writes the driver for c into the folder scratch, and does what its language
// needs once for a run. libfaketime is that library's path, or empty.
func (c Code) Prepare(ctx context.Context, scratch, libfaketime string) (Driver, error) {
	if err := c.Validate(); err != nil {
		return Driver{}, err
	}
	return c.prepare(ctx, scratch, libfaketime, c.takesNode(ctx, scratch))
}

func (c Code) prepare(ctx context.Context, scratch, libfaketime string, takesNode bool) (_ Driver, err error) {
	l, _ := find(c.Language) // it has been validated
	if c.Program != "" {
		l.programs = []string{c.Program}
	}
	if c.Program, err = firstOnPath(l.programs); err != nil {
		return Driver{}, err
	}
	c.Env = slices.Concat(os.Environ(), []string{"TZ=UTC"}, c.Env)
	j := job{Code: c, source: c.source(takesNode), path: filepath.Join(scratch, l.file), scratch: scratch, libfaketime: libfaketime}
	if l.file != "" {
		if err := os.WriteFile(j.path, []byte(j.source), 0o600); err != nil {
			return Driver{}, err
		}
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
	return Driver{Args: append([]string{j.Program}, args...), Env: j.Env, TwinEnv: []string{twin}}
}

func (j job) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = j.Dir, j.Env
	return cmd
}

// run returns an error that quotes what cmd printed, if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.800s", filepath.Base(cmd.Path), err, strings.Join(strings.Fields(string(output)), " "))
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
	javac, err := firstOnPath([]string{filepath.Join(filepath.Dir(j.Program), "javac"), "javac"})
	if err == nil {
		err = run(j.command(ctx, javac, "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-cp", classPath, "-d", j.scratch, j.path))
	}
	d := j.driver("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", j.scratch+string(os.PathListSeparator)+classPath, "Driver")
	// Java seeds its weak generators from System.nanoTime.
	if d.TwinEnv = []string{"FAKETIME_DONT_FAKE_MONOTONIC=0"}; j.libfaketime == "" {
		d.TwinEnv = nil
	}
	return d, err
}
