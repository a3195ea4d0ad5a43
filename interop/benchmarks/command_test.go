//go:build integration && unix

package benchmarks_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
)

// password needs escaping in a URL. Every form of it starts with secret.
const secret, password, passwordInURL = "hunter2", "hunter2/@ x", "hunter2%2F%40%20x"

func buildIdkit(t testing.TB) string {
	program := filepath.Join(t.TempDir(), "idkit")
	out, err := exec.Command("go", "-C", "../..", "build", "-o", program, "./cmd/idkit").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

// A database has a user app, who needs a password, and a table keep.
type database struct {
	admin      *sql.DB
	url        string
	disconnect func(t *testing.T) // ends app's connections
}

func startPostgres(t *testing.T) database {
	rules, err := os.CreateTemp("", "hba") // the server's user cannot enter t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { os.Remove(rules.Name()) })
	fmt.Fprintln(rules, "host all postgres 127.0.0.1/32 trust\nhost all app 127.0.0.1/32 scram-sha-256")
	require.NoError(t, rules.Chmod(0o644))
	require.NoError(t, rules.Close())

	server := testserver.Postgres(t, "hba_file="+rules.Name(), "shared_buffers=1MB")
	server.Exec("CREATE USER app PASSWORD '"+password+"'", "GRANT CREATE ON SCHEMA public TO app", "CREATE TABLE keep (n int)")
	return database{server.Open(t), "postgres://app:" + passwordInURL + "@" + server.Addr() + "/postgres", func(*testing.T) {
		server.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'")
	}}
}

func prepareMySQL(t *testing.T, server *testserver.Database) database {
	server.Exec("CREATE USER app@'127.0.0.1' IDENTIFIED BY '"+password+"'", "GRANT ALL ON idkit.* TO app@'127.0.0.1'", "CREATE TABLE keep (n int)")
	// Without TLS, MariaDB's client can log in to MySQL only as a user whom the server has cached.
	app, err := sql.Open("mysql", "app:"+password+"@tcp("+server.Addr()+")/idkit")
	require.NoError(t, err)
	defer app.Close()
	require.NoError(t, app.Ping())

	admin := server.Open(t)
	return database{admin, "mysql://app:" + passwordInURL + "@" + server.Addr() + "/idkit", func(t *testing.T) {
		var id int
		require.NoError(t, admin.QueryRow("SELECT max(id) FROM information_schema.processlist WHERE user = 'app'").Scan(&id))
		server.Exec(fmt.Sprint("KILL ", id))
	}}
}

// tables counts the tables whose names start with prefix.
func (d database) tables(t *testing.T, prefix string) (n int) {
	assert.NoError(t, d.admin.QueryRow("SELECT count(*) FROM information_schema.tables WHERE table_name LIKE '"+prefix+"%'").Scan(&n))
	return n
}

// A run is one call of idkit bench.
type run struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	clientCalls    string // a file with the command line of each database client
}

func startBench(t *testing.T, idkit string, args ...string) *run {
	bin := t.TempDir()
	r := &run{Cmd: exec.CommandContext(t.Context(), idkit, append([]string{"bench", "--time", "50ms"}, args...)...), clientCalls: filepath.Join(bin, "calls")}
	for _, client := range []string{"psql", "mysql"} {
		script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >>'%s'\nexec '%s' \"$@\"\n", r.clientCalls, testserver.Program(t, client))
		require.NoError(t, os.WriteFile(filepath.Join(bin, client), []byte(script), 0o700))
	}
	r.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
	r.Stdout, r.Stderr, r.SysProcAttr = &r.stdout, &r.stderr, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, r.Start())
	return r
}

// finish checks the exit code, and all that must hold however a run ends.
func (r *run) finish(t *testing.T, d database, code int) {
	t.Helper()
	_ = r.Wait()
	require.Equal(t, code, r.ProcessState.ExitCode(), r.stderr.String())
	calls, err := os.ReadFile(r.clientCalls)
	require.NoError(t, err)
	assert.NotContains(t, r.stdout.String()+r.stderr.String()+string(calls), secret)
	assert.Zero(t, d.tables(t, "idkit_bench"))
	assert.Equal(t, 1, d.tables(t, "keep"))
}

type speed struct {
	Ns, Ratio float64
	Peer      string
}

type reportJSON struct {
	Server struct {
		Version string
	}
	Formats []struct {
		Format   string
		Database struct {
			Column         string
			IndexBytes     int64   `json:"index_bytes"`
			RowsPerSecond  float64 `json:"rows_per_second"`
			ReadsPerSecond float64 `json:"reads_per_second"`
			FitsCache      bool    `json:"fits_cache"`
			Growth         []struct{ Rows int }
		}
	}
	Subject struct {
		Format       string
		Next, Append speed
		Spaced       []speed
		Conformance  struct {
			Command string
			Checks  []struct{ Name, Verdict string }
		}
	}
}

func (r *run) report(t *testing.T) (report reportJSON) {
	require.NoError(t, json.Unmarshal(r.stdout.Bytes(), &report))
	return report
}

func TestBenchOnADatabase(t *testing.T) {
	idkit := buildIdkit(t)
	for name, start := range map[string]func(*testing.T) database{
		"PostgreSQL": startPostgres,
		"MySQL":      func(t *testing.T) database { return prepareMySQL(t, testserver.MySQL(t)) },
		"MariaDB":    func(t *testing.T) database { return prepareMySQL(t, testserver.MariaDB(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := start(t)
			t.Run("every format", func(t *testing.T) { testEveryFormat(t, idkit, d, name) })
			t.Run("random keys", func(t *testing.T) { testRandomKeys(t, idkit, d) })
			if name == "PostgreSQL" {
				t.Run("with a subject", func(t *testing.T) { testWholeReport(t, idkit, d) })
			}
			t.Run("early ends", func(t *testing.T) { testEarlyEnds(t, idkit, d) })
		})
	}
}

func testEveryFormat(t *testing.T, idkit string, d database, server string) {
	r := startBench(t, idkit, "--database", d.url, "--rows", "105", "--json")
	r.finish(t, d, 0)
	assert.Regexp(t, `^idkit: in \w+://app@127.* creates tables named idkit_bench_\w+\*.*\nidkit: inserting 105 rows of uuidv7 \(1 of `, r.stderr.String())
	report := r.report(t)
	assert.Regexp(t, "^"+server+` \d+\.`, report.Server.Version)
	assert.Greater(t, len(report.Formats), 10)
	for _, f := range report.Formats {
		assert.Positive(t, min(f.Database.RowsPerSecond, f.Database.ReadsPerSecond, float64(f.Database.IndexBytes)), f.Format)
		assert.True(t, f.Database.FitsCache)
		require.Len(t, f.Database.Growth, 10)
		assert.Equal(t, 105, f.Database.Growth[9].Rows)
	}
}

func testRandomKeys(t *testing.T, idkit string, d database) {
	r := startBench(t, idkit, "uuidv4", "uuidv7", "snowflake", "--database", d.url, "--rows", "36000", "--json")
	r.finish(t, d, 0)
	report := r.report(t)
	random, ordered, number := report.Formats[0].Database, report.Formats[1].Database, report.Formats[2].Database
	assert.Greater(t, random.IndexBytes, ordered.IndexBytes)
	assert.Greater(t, ordered.IndexBytes, number.IndexBytes)
	assert.Equal(t, "bigint", number.Column)
	assert.Equal(t, !strings.HasPrefix(d.url, "postgres"), random.FitsCache, "only PostgreSQL's cache is too small")
}

// manualsArguments are those of the manual's command. This module requires gofrs/uuid.
func manualsArguments(url, html string) []string {
	return []string{
		"uuidv4", "uuidv7", "snowflake", "--database", url, "--html", html,
		"--lang", "go", "--setup", `import "github.com/gofrs/uuid/v5"`, "--next", "uuid.NewV7()",
	}
}

func testWholeReport(t *testing.T, idkit string, d database) {
	file := filepath.Join(t.TempDir(), "report.html")
	r := startBench(t, idkit, append(manualsArguments(d.url, file), "--rows", "1000", "--json")...)
	r.finish(t, d, 0)
	subject := r.report(t).Subject
	assert.Equal(t, "uuidv7", subject.Format)
	require.Len(t, subject.Spaced, 3)
	for _, s := range []speed{subject.Next, subject.Append} {
		assert.Positive(t, min(s.Ns, s.Ratio))
		assert.Equal(t, "idkit", s.Peer)
	}
	assert.Contains(t, subject.Conformance.Checks, struct{ Name, Verdict string }{"layout/timestamp", "PASS"})
	assert.Regexp(t, `^idkit check .*NewV7`, subject.Conformance.Command)

	page, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)your function.*github.com/gofrs/uuid/v5 v5\..*primary key in PostgreSQL 18.*Odds of a duplicate.*layout/timestamp`, string(page))
	assert.NotContains(t, string(page), secret)
}

func testEarlyEnds(t *testing.T, idkit string, d database) {
	startFilling := func() *run {
		r := startBench(t, idkit, "uuidv7", "--database", d.url, "--rows", "1000000000")
		require.Eventually(t, func() bool { return d.tables(t, "idkit_bench%uuidv7") == 1 }, time.Minute, 20*time.Millisecond)
		return r
	}

	// A terminal sends Ctrl-C to the whole group, and an impatient user presses it again and again.
	r := startFilling()
	for range 20 {
		_ = syscall.Kill(-r.Process.Pid, syscall.SIGINT)
		if time.Sleep(2 * time.Millisecond); d.tables(t, "idkit_bench") == 0 {
			break
		}
	}
	_ = r.Wait()
	require.Zero(t, d.tables(t, "idkit_bench"), r.stderr.String())

	r = startFilling()
	require.NoError(t, r.Process.Signal(syscall.SIGTERM))
	r.finish(t, d, 128+int(syscall.SIGTERM))
	assert.Contains(t, r.stderr.String(), "stopping once the table is dropped")

	r = startFilling()
	d.disconnect(t)
	r.finish(t, d, 1)
	assert.Regexp(t, `(?i)ended with exit status \d: .*(connection|gone away)`, r.stderr.String())
	assert.Less(t, r.stderr.Len(), 1000, "the failed statement is not repeated")

	// A missing privilege shows before the timing, and leaves no table even if it is DROP.
	revoke := "REVOKE DROP ON idkit.* FROM app@'127.0.0.1'"
	if strings.HasPrefix(d.url, "postgres") {
		revoke = "REVOKE CREATE ON SCHEMA public FROM app"
	}
	_, err := d.admin.Exec(revoke)
	require.NoError(t, err)
	r = startBench(t, idkit, "uuidv7", "--database", d.url, "--time", "1h")
	r.finish(t, d, 1)
	assert.Regexp(t, "must be able to create.*denied", r.stderr.String())
	assert.NotContains(t, r.stderr.String(), "left behind")

	r = startBench(t, idkit, "--database", strings.Replace(d.url, "%20x", "wrong", 1))
	r.finish(t, d, 1)
	assert.Regexp(t, "authentication failed|Access denied", r.stderr.String())
}
