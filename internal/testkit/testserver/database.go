//go:build unix

package testserver

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Database is a SQL server with one empty database and no passwords.
type Database struct {
	*Server
	driver         string
	prefix, suffix string // of the DSN, around the address
}

// Driver returns the name of the database/sql driver.
func (d *Database) Driver() string { return d.driver }

// DSN returns the data source name for Driver.
func (d *Database) DSN() string { return d.DSNAt(d.addr) }

// DSNAt is like DSN with another address, such as a [Proxy]'s.
func (d *Database) DSNAt(addr string) string { return d.prefix + addr + d.suffix }

// Open returns a pool that is closed when t ends.
func (d *Database) Open(t testing.TB) *sql.DB {
	t.Helper()
	return open(t, d.driver, d.DSN())
}

func open(t testing.TB, driver, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// Exec runs statements as the administrator, and fails the test if one fails.
func (d *Database) Exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		if err := d.exec(context.Background(), d.DSN(), statement); err != nil {
			d.t.Fatalf("%s: %v\n%s", statement, err, d.logTail())
		}
	}
}

func (d *Database) exec(ctx context.Context, dsn, statement string) error {
	db, err := sql.Open(d.driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

// Postgres starts PostgreSQL 18. Settings such as "fsync=on" override the cheap
// defaults.
func Postgres(t testing.TB, settings ...string) *Database {
	t.Helper()
	return startPostgres(t, settings, "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")
}

// startPostgres starts a server on the data that one of PostgreSQL's programs makes.
func startPostgres(t testing.TB, settings []string, program string, args ...string) *Database {
	t.Helper()
	bin := postgresBin(t)
	d := &Database{newServer(t, "postgres"), "pgx", "postgres://postgres@", "/postgres?sslmode=disable"}
	d.stop, d.abort = syscall.SIGINT, syscall.SIGQUIT
	d.dropRoot()
	d.prepare(append([]string{filepath.Join(bin, program), "-D", d.path("data"), "--no-sync"}, args...)...)
	d.argv = []string{filepath.Join(bin, "postgres"), "-D", d.path("data")}
	for _, setting := range append([]string{
		"listen_addresses=127.0.0.1", "port=" + d.port(), "unix_socket_directories=", "fsync=off",
		"shared_buffers=16MB", "dynamic_shared_memory_type=mmap", "io_method=sync", "jit=off",
	}, settings...) {
		d.argv = append(d.argv, "-c", setting)
	}
	d.ready = func(ctx context.Context) error { return d.exec(ctx, d.DSN(), "SELECT 1") }
	d.Start()
	return d
}

// cacheDir is where scripts/install-servers puts what it takes from conda-forge.
func cacheDir() string {
	switch {
	case os.Getenv("IDKIT_CACHE") != "":
		return os.Getenv("IDKIT_CACHE")
	case os.Geteuid() == 0:
		return "/var/cache/idkit"
	case os.Getenv("XDG_CACHE_HOME") != "":
		return os.ExpandEnv("$XDG_CACHE_HOME/idkit")
	}
	return os.ExpandEnv("$HOME/.cache/idkit")
}

// postgresBin looks where scripts/install-servers does.
func postgresBin(t testing.TB) string {
	t.Helper()
	for _, program := range []string{cacheDir() + "/postgresql-18/bin/postgres", "/usr/lib/postgresql/18/bin/postgres", "postgres"} {
		cmd := exec.Command(program, "--version")
		if version, _ := cmd.Output(); bytes.Contains(version, []byte("(PostgreSQL) 18.")) {
			path, err := filepath.EvalSymlinks(cmd.Path)
			require.NoError(t, err)
			return filepath.Dir(path)
		}
	}
	missing(t, "PostgreSQL 18")
	return ""
}

// dropRoot has the server run as nobody if this process is root, which PostgreSQL
// and PgBouncer refuse to run as.
func (s *Server) dropRoot() {
	s.t.Helper()
	if os.Geteuid() == 0 {
		s.user = nobody(s.t)
		require.NoError(s.t, os.Chown(s.dir, int(s.user.Uid), int(s.user.Gid)))
	}
}

func nobody(t testing.TB) *syscall.Credential {
	t.Helper()
	u, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.ParseInt(u.Uid, 10, 64)
	require.NoError(t, err)
	gid, err := strconv.ParseInt(u.Gid, 10, 64)
	require.NoError(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// MariaDB starts MariaDB. Flags such as "--sql-mode=ANSI" override the cheap
// defaults.
func MariaDB(t testing.TB, flags ...string) *Database {
	t.Helper()
	server, install := Program(t, "mariadbd"), Program(t, "mariadb-install-db")
	d := &Database{newServer(t, "mariadb"), "mysql", "root@tcp(", ")/idkit"}
	common := []string{
		"--no-defaults", "--datadir=" + d.path("data"), "--tmpdir=" + d.dir, "--skip-name-resolve",
		"--innodb-buffer-pool-size=32M", "--innodb-log-file-size=16M", "--innodb-use-native-aio=0",
		"--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=2", "--debug-no-sync",
	}
	if slices.Contains(flags, "--wsrep-on") {
		d.dropRoot() // Galera copies data through an rsync daemon, which would not write as root.
	} else if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	d.prepare(append(append([]string{install}, common...), "--auth-root-authentication-method=normal", "--skip-test-db")...)
	d.argv = append(append([]string{server}, common...), "--bind-address=127.0.0.1", "--port="+d.port(),
		"--socket="+d.path("socket"), "--pid-file="+d.path("pid"), "--character-set-server=utf8mb4")
	d.argv = append(d.argv, flags...)
	d.ready = func(ctx context.Context) error {
		return d.exec(ctx, d.prefix+d.addr+")/", "CREATE DATABASE IF NOT EXISTS idkit")
	}
	d.Start()
	return d
}
