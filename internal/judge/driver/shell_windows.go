package driver

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// shellCommand sets the command line itself, because cmd.exe does not unquote
// arguments as other programs do.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := groupCommand(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + command + `"`}
	return cmd
}

// groupCommand makes ending the program also end what it started.
func groupCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd
}
