//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// idkitCommand runs the program that TestMain has put on the PATH.
func idkitCommand(t *testing.T, state string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "idkit", args...)
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+state)
	return cmd
}

func TestParallelRunsShareNoIDAndSpliceNoLine(t *testing.T) {
	const runs, each = 50, 10000
	state := t.TempDir()
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	var cmds []*exec.Cmd
	for range runs {
		cmd := idkitCommand(t, state, "new", "snowflake", "-n", "10000")
		cmd.Stdout, cmd.Stderr = w, os.Stderr
		require.NoError(t, cmd.Start())
		cmds = append(cmds, cmd)
	}
	require.NoError(t, w.Close())

	out, err := io.ReadAll(r)
	require.NoError(t, err)
	for _, cmd := range cmds {
		require.NoError(t, cmd.Wait())
	}
	seen := make(map[string]bool, runs*each)
	for line := range strings.Lines(string(out)) {
		if len(line) != 20 || seen[line] {
			t.Fatalf("%q is spliced or repeated", line)
		}
		seen[line] = true
	}
	assert.Equal(t, runs*each, len(seen))
}

func TestNewReleasesItsLeaseOnEveryWayOut(t *testing.T) {
	for name, test := range map[string]struct {
		stop func(*exec.Cmd, io.Closer) error
		code int
	}{
		"closed pipe": {func(_ *exec.Cmd, out io.Closer) error { return out.Close() }, 0},
		"SIGTERM":     {func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Signal(syscall.SIGTERM) }, 143},
	} {
		t.Run(name, func(t *testing.T) {
			state := t.TempDir()
			var stderr bytes.Buffer
			cmd := idkitCommand(t, state, "new", "snowflake", "-n", "1000000000")
			cmd.Stderr = &stderr
			out, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			_, err = bufio.NewReader(out).ReadString('\n')
			require.NoError(t, err)
			require.NoError(t, test.stop(cmd, out))
			_ = cmd.Wait() // the exit code is checked
			assert.Equal(t, test.code, cmd.ProcessState.ExitCode())
			assert.Empty(t, stderr.String())

			// Had the node not been released, its mark would be ahead.
			nodes, err := worker.List(t.Context(), worker.NewFolderStore(filepath.Join(state, "idkit", "nodes")),
				&worker.Options{Namespace: nodespace.Of(snowflake.Twitter().String())})
			require.NoError(t, err)
			require.Len(t, nodes, 1)
			assert.False(t, nodes[0].Mark.After(time.Now()))
			assert.False(t, nodes[0].Expires.After(time.Now()))
		})
	}
}

func TestAFullDiskIsAFailure(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("this system has no /dev/full")
	}
	defer full.Close()
	for _, args := range []string{"new", "inspect 1", "convert --to hex 1", "bounds ulid --from 0", "plan", "formats"} {
		cmd := idkitCommand(t, t.TempDir(), strings.Fields(args)...)
		cmd.Stdout = full
		_ = cmd.Run() // the exit code is checked
		assert.Equal(t, exitFailure, cmd.ProcessState.ExitCode(), args)
	}
}
