// Package subject times a user's Go expression. It builds a program that holds the
// expression, idkit and the peers, and runs that. Nothing in the user's module is written.
package subject

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/bench/harness"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/goprogram"
	"github.com/idkit/idkit/internal/judge/driver"
)

// mainFile declares only names that start with idkit, since the user's are in its package.
const mainFile = `package main

import (
	idkitRuntime "runtime"

	idkitBridge "` + bridgeModule + `"
)

var idkitSubject idkitBridge.Subject

func idkitKeep[T any](value T) { idkitRuntime.KeepAlive(&value) }

func idkitKeepAll(values ...any) { idkitRuntime.KeepAlive(&values) }

func main() { idkitBridge.Main(idkitSubject) }
`

const nextCalls = `
func idkitNext() (any, error) { idkitID, idkitErr := {{next}}; return idkitID, idkitErr }

func idkitNextLoop(idkitCalls int) error {
	for range idkitCalls {
		idkitID, idkitErr := {{next}}
		if idkitErr != nil {
			return idkitErr
		}
		idkitKeep(idkitID)
	}
	return nil
}

func init() { idkitSubject.Next, idkitSubject.NextLoop = idkitNext, idkitNextLoop }
`

const parseCalls = `
func idkitParseLoop(idkitCalls int, idkitTexts *[{{inputs}}]string) {
	for idkitCall := range uint(idkitCalls) {
		text := idkitTexts[idkitCall%{{inputs}}]
		_ = text
		idkitKeepAll(/*line --parse:1:1*/{{parse}})
	}
}

func init() { idkitSubject.ParseLoop = idkitParseLoop }
`

// A Program times a user's expression.
type Program struct {
	// Notes name the versions that are in the program, once it is built.
	Notes []string

	code       driver.Code
	scratch    string
	toolchain  *goprogram.Toolchain
	executable string
}

// New finds what building needs, including the source of idkit's release, which is this
// program's version. It writes only in the folder scratch, which the caller removes.
func New(ctx context.Context, code driver.Code, release, scratch string) (*Program, error) {
	work, err := writeWorkspace(ctx, goCommand{code.Program, code.Dir}, release, scratch)
	if err != nil {
		return nil, err
	}
	toolchain, err := goprogram.Find(ctx, code.Program, code.Dir, append(os.Environ(), "GOWORK="+work))
	if err != nil {
		return nil, fmt.Errorf("your function is timed in one program with idkit, which needs Go %s or later: %w", idkitGo, err)
	}
	return &Program{code: code, scratch: scratch, toolchain: toolchain}, nil
}

// Build compiles the program. Its error assumes that the user's code compiles on its own.
func (p *Program) Build(ctx context.Context) (err error) {
	code := p.code
	source := goprogram.Program{
		Setup: code.Setup, Next: code.Next, Calls: nextCalls, Files: map[string]string{"idkit_main.go": mainFile},
		Flags: []string{"-mod=readonly"}, // a vendor folder would lack idkit
	}
	if parse := strings.TrimRight(code.Parse, "; \t\r\n"); parse != "" {
		source.Calls += strings.NewReplacer("{{inputs}}", strconv.Itoa(workload.Inputs), "{{parse}}", parse).Replace(parseCalls)
	}
	p.executable, err = p.toolchain.Build(ctx, &source, p.scratch)
	if err != nil && strings.Contains(err.Error(), "undefined: node") {
		source.Calls += "const node = 1\n" // a constant suits any type of integer
		p.executable, err = p.toolchain.Build(ctx, &source, p.scratch)
	}
	if err != nil {
		return fmt.Errorf("your function does not build together with idkit and the peers: %w\n"+
			"That build reads no vendor folder, so the go command must be able to download every module, "+
			"and no replace line may hold a peer at an older version than idkit requires", err)
	}
	built := "It was built with " + strings.Join(p.toolchain.Versions(p.executable, code.Setup), ", ") + "."
	p.Notes = append([]string{built}, upgrades(ctx, goCommand{code.Program, code.Dir}, p.executable)...)
	return nil
}

// Time runs the program.
func (p *Program) Time(ctx context.Context, request harness.Request) (reply harness.Reply, err error) {
	request.ReplyFile = filepath.Join(p.scratch, "reply.json")
	defer os.Remove(request.ReplyFile)
	argument, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	var messages lastLines
	program := exec.CommandContext(ctx, p.executable, string(argument))
	program.Dir, program.Stderr = p.code.Dir, &messages
	program.Env = append(os.Environ(), "GOTRACEBACK=none") // so that a panic's message comes last
	if err := program.Run(); err != nil {
		return reply, fmt.Errorf("timing your function ended with %w%s", err, messages)
	}
	text, err := os.ReadFile(request.ReplyFile)
	if err != nil {
		return reply, fmt.Errorf("your function exited before the timing was done%s", messages)
	}
	return reply, json.Unmarshal(text, &reply)
}

// lastLines keeps the end of what is written, since a function may log at every call.
type lastLines []byte

func (l *lastLines) Write(p []byte) (int, error) {
	const limit = 1000
	*l = append(*l, p...)
	*l = (*l)[max(len(*l)-limit, 0):]
	return len(p), nil
}

// String returns the last three lines, each after a line break.
func (l lastLines) String() string {
	lines := strings.FieldsFunc(string(l), func(r rune) bool { return r == '\n' })
	return strings.Join(append([]string{""}, lines[max(len(lines)-3, 0):]...), "\n")
}
