//go:build integration && unix

package testserver

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDatabasesKeepCommitsThroughAKill(t *testing.T) {
	for name, start := range map[string]func(testing.TB, ...string) *Database{"postgres": Postgres, "mariadb": MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			for _, statement := range []string{"CREATE TABLE kept (n int)", "INSERT INTO kept VALUES (7)"} {
				_, err := server.Open(t).Exec(statement)
				require.NoError(t, err)
			}
			for _, end := range []func(){server.Kill, server.Stop} {
				end()
				require.Error(t, server.Open(t).Ping())
				server.Start()
				var n int
				require.NoError(t, server.Open(t).QueryRow("SELECT n FROM kept").Scan(&n))
				assert.Equal(t, 7, n)
			}

			proxy := NewProxy(t, server.Addr())
			db, err := sql.Open(server.Driver(), server.DSNAt(proxy.Addr()))
			require.NoError(t, err)
			defer db.Close()
			for _, fault := range []func(){proxy.Cut, proxy.Stall, proxy.HoldReplies} {
				fault()
				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
				require.Error(t, db.PingContext(ctx))
				cancel()
				proxy.Restore()
				require.NoError(t, db.Ping())
			}
		})
	}
}

func TestCoordinatorsRestart(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *Server{"etcd": Etcd, "zookeeper": ZooKeeper} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			server.Kill()
			require.Error(t, server.ready(t.Context()))
			server.Start()
			require.NoError(t, server.ready(t.Context()))
		})
	}
}

func TestACrashedTestLeavesNothingBehind(t *testing.T) {
	if os.Getenv("TESTSERVER_CRASH") != "" {
		server := Etcd(t)
		os.Stdout.WriteString(server.addr + " " + server.dir)
		go panic("on purpose") // on another goroutine, so no cleanup runs
		select {}
	}
	Program(t, "etcd")
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "TESTSERVER_CRASH=1")
	out, err := cmd.Output()
	require.Error(t, err)
	addr, dir, ok := strings.Cut(string(out), " ")
	require.True(t, ok, "%s", out)
	require.Eventually(t, func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err) && probe(addr) == nil
	}, time.Minute, 50*time.Millisecond)
}
