package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/internal/terminal"
)

const (
	exitOK        = 0
	exitFailure   = 1
	exitWrongCall = 2
)

// errReported makes a command exit 1 in silence, having said why itself.
var errReported = errors.New("failed")

// A signalError ends a command that caught a signal in order to clean up. The
// exit code is the one that a shell would report had it not.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return e.signal.String() }

type wrongCallError struct{ error }

func (e wrongCallError) Unwrap() error { return e.error }

// wrongCall marks an error from a command's RunE as the caller's mistake, which
// exits 2. Any other exits 1. What cobra refuses before RunE needs no mark.
func wrongCall(err error) error { return wrongCallError{err} }

func wrongCallf(format string, args ...any) error { return wrongCall(fmt.Errorf(format, args...)) }

// execute runs the command that args name and returns the exit code.
func execute(root *cobra.Command, args []string) int {
	started := false
	for _, cmd := range root.Commands() {
		run := cmd.RunE
		if run == nil {
			continue
		}
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			return run(cmd, args)
		}
	}
	root.SetArgs(protectIDs(root, args))
	cmd, err := root.ExecuteC()
	_, wrong := errors.AsType[wrongCallError](err)
	stopped, signalled := errors.AsType[signalError](err)
	switch {
	case signalled:
		return 128 + int(stopped.signal)
	case err == nil || isClosedOutput(err):
		return exitOK
	case errors.Is(err, errReported):
		return exitFailure
	case started && !wrong:
		warn(cmd, err)
		return exitFailure
	}
	// cobra's suggestions come on several lines.
	warn(cmd, errors.New(strings.Join(strings.FieldsFunc(err.Error(), isBreak), " ")))
	fmt.Fprintf(cmd.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitWrongCall
}

func isBreak(r rune) bool { return r == '\n' || r == '\t' }

// warn prints err on standard error, each of its lines escaped and prefixed.
func warn(cmd *cobra.Command, err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(cmd.ErrOrStderr(), "idkit:", terminal.Escape(strings.TrimPrefix(line, "idkit: ")))
	}
}

// isClosedOutput reports whether err means that the reader of standard output
// has gone, as head does. A broken pipe to anything else is a real failure.
func isClosedOutput(err error) bool {
	write, ok := errors.AsType[*fs.PathError](err)
	if !ok || write.Path != os.Stdout.Name() {
		return false
	}
	if runtime.GOOS == "windows" {
		const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232)
		return errors.Is(write, brokenPipe) || errors.Is(write, noData)
	}
	return errors.Is(write, syscall.EPIPE)
}
