//go:build integration && unix

package leasetest

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

// The tests in this file take minutes on default settings, so they run only when asked.
var (
	outage       = flag.Duration("outage", 0, "how long the store is away in TestSlowFailover")
	otherRelease = flag.String("other-release", "", "for TestRollingUpgrade: these tests, built from another commit with go test -c")
)

func TestSlowFailover(t *testing.T) {
	if *outage == 0 {
		t.Skip("needs -outage")
	}
	t.Parallel()
	for _, kind := range pairKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			pair := kind.start(t)
			require.NoError(t, sqlStore(t, pair.Open(t), kind.dialect).CreateTable(t.Context()))
			f, usual := newFleet(t), role{Store: kind.url(pair.DSN()), Defaults: true, Host: "shared"}
			holder := f.start(usual)
			node := holder.serves(1)
			time.Sleep(time.Minute)
			pair.HoldBack()

			// Only the holder is cut off, so a new process on its host finds its window over.
			pair.Front.Cut()
			time.Sleep(*outage)
			rival := f.start(role{Store: kind.url(pair.Primary.DSN()), Defaults: true, Host: usual.Host, Program: *otherRelease})
			assert.NotEqual(t, node, rival.serves(1))
			pair.FailOver()
			pair.Front.Restore()

			back := time.Now()
			assert.Equal(t, node, holder.serves(1))
			assert.Less(t, time.Since(back), 15*time.Second)
			t.Logf("the holder served again after %v", time.Since(back).Round(10*time.Millisecond))
			holder.serves(1000)
		})
	}
}

// Processes of the other release are replaced one by one, and then put back.
func TestRollingUpgrade(t *testing.T) {
	if *otherRelease == "" {
		t.Skip("needs -other-release")
	}
	t.Parallel()
	inSQL := func(kind pairKind, start func(testing.TB, ...string) *testserver.Database) func(*testing.T) string {
		return func(t *testing.T) string {
			db := start(t)
			require.NoError(t, sqlStore(t, db.Open(t), kind.dialect).CreateTable(t.Context()))
			return kind.url(db.DSN())
		}
	}
	for name, start := range map[string]func(*testing.T) (url string){
		"postgres":  inSQL(pairKind{dialect: worker.Postgres}, testserver.Postgres),
		"mariadb":   inSQL(pairKind{dialect: worker.MySQL}, testserver.MariaDB),
		"mysql":     inSQL(pairKind{dialect: worker.MySQL}, testserver.MySQL),
		"etcd":      func(t *testing.T) string { return "etcd://" + testserver.Etcd(t).Addr() },
		"zookeeper": func(t *testing.T) string { return "zookeeper://" + testserver.ZooKeeper(t).Addr() },
		"folder":    func(t *testing.T) string { return "folder:" + t.TempDir() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := start(t)
			f := newFleet(t)
			var running []*issuer
			for i, program := range []string{*otherRelease, *otherRelease, "", "", *otherRelease, *otherRelease} {
				if i == 4 {
					time.Sleep(time.Minute) // for the holders to be established
				}
				began := time.Now()
				p := f.start(role{Store: url, Defaults: true, Host: fmt.Sprint("host-", i%2), Program: program})
				p.serves(500)
				assert.Less(t, p.firstAt.Sub(began), 20*time.Second, "process %d waited as after a failover", i)
				if running = append(running, p); len(running) > 2 {
					running[0].kill()
					running = running[1:]
				}
			}
		})
	}
}
