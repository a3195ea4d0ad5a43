//go:build unix

package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/idkit/idkit/internal/judge/driver/faketime"
)

// preparePostgres starts an empty server for this run. The suite never uses a
// server that exists, because it sets the server's clock and runs the setup there.
func preparePostgres(ctx context.Context, j job) (driver Driver, err error) {
	s := &server{job: j}
	if s.bin, err = serverPrograms(j.Program); err != nil {
		return driver, err
	}
	if s.dir, err = os.MkdirTemp("", "idkit-pg"); err != nil {
		return driver, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	// A variable such as PGHOSTADDR or PGSERVICE would send psql to another server.
	s.Env = slices.DeleteFunc(s.Env, func(variable string) bool { return strings.HasPrefix(variable, "PG") })
	s.Env = append(s.Env, "PGHOST="+s.dir, "PGPORT=5432", "PGUSER=postgres", "PGDATABASE=postgres", "PSQL="+filepath.Join(s.bin, "psql"))
	if err = s.start(ctx); err != nil {
		return driver, err
	}
	if err = run(s.command(ctx, "/bin/sh", j.path, "setup")); err != nil {
		return driver, fmt.Errorf("the setup: %w", err)
	}
	return Driver{Args: []string{"/bin/sh", j.path}, Env: s.Env, TwinEnv: []string{twin}, Clock: s.clock, Close: s.close}, nil
}

// serverPrograms returns the folder of the server that belongs to psql. Debian's
// psql is a wrapper, whose newest server is taken.
func serverPrograms(psql string) (string, error) {
	if target, err := filepath.EvalSymlinks(psql); err == nil {
		psql = target
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb") // the pattern is valid
	slices.Reverse(debian)
	initdb, err := firstOnPath(append([]string{filepath.Join(filepath.Dir(psql), "initdb")}, debian...))
	if err != nil {
		return "", errors.New("the suite starts a PostgreSQL server of its own, and finds no initdb beside psql: install the server, or name a psql that has one")
	}
	return filepath.Dir(initdb), nil
}

// A server listens only on a Unix socket in its own private folder.
type server struct {
	job
	bin, dir string
	owner    *syscall.Credential
	clock    *faketime.Clock
	process  *exec.Cmd
	exited   chan struct{}
}

func (s *server) program(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := s.command(ctx, filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner, Setpgid: true}
	return cmd
}

// leaveRoot gives the server to the user nobody, because PostgreSQL refuses root.
func (s *server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, int(uid), int(gid))
}

func (s *server) start(ctx context.Context) error {
	if err := s.leaveRoot(); err != nil {
		return err
	}
	data := filepath.Join(s.dir, "data")
	if err := run(s.program(ctx, "initdb", "-D", data, "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")); err != nil {
		return err
	}
	// close ends the server, in a way that lets it release its shared memory.
	cmd := s.program(context.WithoutCancel(ctx), "postgres", "-D", data, "-k", s.dir,
		"-c", "listen_addresses=", "-c", "fsync=off", "-c", "autovacuum=off", "-c", "shared_buffers=16MB", "-c", "dynamic_shared_memory_type=mmap")
	if s.libfaketime != "" {
		var err error
		if s.clock, err = faketime.New(s.libfaketime, s.dir); err != nil {
			return err
		}
		cmd.Env = slices.Concat(cmd.Env, s.clock.Env())
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process, s.exited = cmd, make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says why it ended
		close(s.exited)
	}()
	return s.await(ctx, log.Name())
}

func (s *server) await(ctx context.Context, log string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for s.program(ctx, "pg_isready").Run() != nil {
		select {
		case <-s.exited:
			text, _ := os.ReadFile(log) // without it the message is only shorter
			return fmt.Errorf("the PostgreSQL server exited: %.600s", text)
		case <-ctx.Done():
			return fmt.Errorf("waiting for the PostgreSQL server: %w", ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

func (s *server) close() {
	if s.process != nil {
		if s.clock != nil {
			_ = s.clock.Release() // the server times its shutdown, but mostly has no need to
		}
		_ = s.process.Process.Signal(syscall.SIGQUIT) // it may have exited
		<-s.exited
		faketime.Tidy(s.process.Process.Pid)
	}
	_ = os.RemoveAll(s.dir) // it is in the system's folder for temporary files
}
