package dbbench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// statementGrace is how long a running statement may go on after a cancellation. If the
// client were killed at once, the server could commit a CREATE TABLE after our DROP.
const statementGrace = 5 * time.Second

// A session is one connection, held by a client program that reads SQL from a pipe.
// The client exits at the first error.
type session struct {
	client   *exec.Cmd
	in       io.WriteCloser
	out      *bufio.Scanner
	messages strings.Builder
}

func connect(ctx context.Context, a Address) (*session, error) {
	found := slices.IndexFunc(a.programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
	if found < 0 {
		return nil, fmt.Errorf("%s is not on PATH; install the database's command-line client", a.programs[0])
	}
	s := &session{client: exec.CommandContext(ctx, a.programs[found], a.args...)}
	s.client.Env, s.client.Stderr = append(os.Environ(), a.env...), &s.messages
	s.client.Cancel, s.client.WaitDelay = nil, statementGrace
	s.client.SysProcAttr = ownProcessGroup() // so that Ctrl-C does not reach it
	in, inErr := s.client.StdinPipe()
	out, outErr := s.client.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	s.in, s.out = in, bufio.NewScanner(out)
	return s, s.client.Start()
}

// run sends statements, and returns the lines that they print and how long they took.
func (s *session) run(ctx context.Context, statements string) (lines []string, took time.Duration, err error) {
	if ctx.Err() != nil {
		return nil, 0, context.Cause(ctx)
	}
	const done = "idkit-done"
	script := []byte(statements + "\nSELECT '" + done + "';\n")
	start := time.Now()
	_, _ = s.in.Write(script) // if the client has gone, its messages say why
	for s.out.Scan() {
		if s.out.Text() == done {
			return lines, time.Since(start), nil
		}
		lines = append(lines, s.out.Text())
	}
	s.close()
	if ctx.Err() != nil {
		return nil, 0, context.Cause(ctx)
	}
	return nil, 0, fmt.Errorf("%s ended with %v: %s", s.client.Args[0], s.client.ProcessState, lastMessages(s.messages.String()))
}

// lastMessages returns the client's error on one line. It leaves out the failed statement,
// which MariaDB's client prints in full between rows of dashes.
func lastMessages(messages string) string {
	parts := strings.Split(messages, "--------------")
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(parts[len(parts)-1]), " "))
}

// number runs statements whose last line of output is a number.
func (s *session) number(ctx context.Context, statements string) (n int64, took time.Duration, err error) {
	lines, took, err := s.run(ctx, statements)
	if err != nil {
		return 0, 0, err
	}
	if len(lines) > 0 {
		if _, err = fmt.Sscan(lines[len(lines)-1], &n); err == nil {
			return n, took, nil
		}
	}
	return 0, 0, fmt.Errorf("%s printed %.100q, want a number", s.client.Args[0], lines)
}

// close waits for the client to exit. It may be called twice.
func (s *session) close() {
	s.in.Close()
	_ = s.client.Wait() // run reports a failure
}
