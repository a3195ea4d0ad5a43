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

// A Program is built, and ready to time the expression.
type Program struct {
	// Notes name the versions that are in the program.
	Notes []string

	code       driver.Code
	executable string
	scratch    string
}

// Build compiles the program in the folder scratch, which the caller removes.
func Build(ctx context.Context, code driver.Code, scratch string) (*Program, error) {
	g := goCommand{program: code.Program, dir: code.Dir}
	work, err := writeWorkspace(ctx, g, scratch)
	if err != nil {
		return nil, err
	}
	toolchain, err := goprogram.Find(ctx, code.Program, code.Dir, append(os.Environ(), "GOWORK="+work))
	if err != nil {
		return nil, err
	}
	source := goprogram.Program{
		Setup: code.Setup, Next: code.Next, Calls: nextCalls, Files: map[string]string{"idkit_main.go": mainFile},
		Flags: []string{"-mod=readonly"}, // a vendor folder would lack idkit
	}
	if parse := strings.TrimRight(code.Parse, "; \t\r\n"); parse != "" {
		source.Calls += strings.NewReplacer("{{inputs}}", strconv.Itoa(workload.Inputs), "{{parse}}", parse).Replace(parseCalls)
	}
	p := &Program{code: code, scratch: scratch}
	p.executable, err = toolchain.Build(ctx, &source, scratch)
	if err != nil && strings.Contains(err.Error(), "undefined: node") {
		source.Calls += "const node = 1\n" // a constant suits any type of integer
		p.executable, err = toolchain.Build(ctx, &source, scratch)
	}
	if err != nil {
		return nil, err
	}
	p.Notes = append([]string{"It was built with " + strings.Join(toolchain.Versions(p.executable, code.Setup), ", ") + "."}, upgrades(ctx, g, p.executable)...)
	return p, nil
}

// Time runs the program.
func (p *Program) Time(ctx context.Context, request harness.Request) (reply harness.Reply, err error) {
	request.ReplyFile = filepath.Join(p.scratch, "reply.json")
	argument, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	var messages firstBytes
	program := exec.CommandContext(ctx, p.executable, string(argument))
	program.Dir, program.Stderr = p.code.Dir, &messages
	if err := program.Run(); err != nil {
		return reply, fmt.Errorf("timing your function ended with %w: %s", err, strings.TrimSpace(string(messages)))
	}
	text, err := os.ReadFile(request.ReplyFile)
	if err != nil {
		return reply, fmt.Errorf("your function's program exited before the timing was done: %w", err)
	}
	return reply, json.Unmarshal(text, &reply)
}

// firstBytes keeps the start of what is written, since a function may log at every call.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const limit = 2000
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
