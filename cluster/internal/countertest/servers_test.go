//go:build integration && unix

package countertest

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	_ "modernc.org/sqlite"

	"github.com/idkit/idkit/cluster/etcd"
	"github.com/idkit/idkit/cluster/zookeeper"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

// patience is for what must succeed, on a loaded machine.
const patience = time.Minute

var (
	quiet    = log.New(io.Discard, "", 0)
	dialects = map[string]counter.Dialect{"pgx": counter.Postgres, "mysql": counter.MySQL, "sqlite": counter.SQLite}
)

func TestMain(m *testing.M) {
	_ = mysql.SetLogger(quiet)
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if kind := os.Getenv(kindVariable); kind != "" {
		runClient(kind, os.Getenv(addressVariable))
	}
	os.Exit(m.Run())
}

// A backend is a running store. kind is a driver's name, "etcd" or "zookeeper".
type backend struct {
	kind    string
	server  *testserver.Server // nil for SQLite
	address string
	at      func(addr string) string // the address by way of a proxy

	database  *testserver.Database // only for PostgreSQL
	isMariaDB bool
}

func start(t *testing.T, kind string) backend {
	b := backend{kind: kind, at: func(addr string) string { return addr }}
	switch kind {
	case "sqlite": // with no busy timeout, so that every clash of locks is an error
		b.address = filepath.Join(t.TempDir(), "ids.db") + "?_pragma=synchronous(off)"
		return b
	case "pgx":
		db := testserver.Postgres(t)
		b.server, b.at, b.database = db.Server, db.DSNAt, db
	case "mariadb":
		db := testserver.MariaDB(t)
		b.kind, b.server, b.at, b.isMariaDB = "mysql", db.Server, db.DSNAt, true
	case "mysql":
		db := testserver.MySQL(t)
		b.server, b.at = db.Server, db.DSNAt
	case "etcd":
		b.server = testserver.Etcd(t)
	case "zookeeper":
		b.server = testserver.ZooKeeper(t)
	}
	b.address = b.at(b.server.Addr())
	return b
}

func (b backend) proxied(t *testing.T) (backend, *testserver.Proxy) {
	proxy := testserver.NewProxy(t, b.server.Addr())
	b.address = b.at(proxy.Addr())
	return b, proxy
}

func (b backend) isSQL() bool { return dialects[b.kind] != 0 }

func (b backend) pool() (*sql.DB, error) {
	db, err := sql.Open(b.kind, b.address)
	if err == nil {
		db.SetMaxOpenConns(2)
	}
	return db, err
}

func (b backend) db(t *testing.T) *sql.DB {
	db, err := b.pool()
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func (b backend) connect() (store counter.Store, disconnect func(), err error) {
	switch b.kind {
	case "etcd":
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{b.address}, Logger: zap.NewNop()})
		if err != nil {
			return nil, nil, err
		}
		store, err = etcd.NewCounterStore(client, nil)
		return store, func() { client.Close() }, err
	case "zookeeper":
		conn, _, err := zk.Connect([]string{b.address}, 10*time.Second, zk.WithLogger(quiet))
		if err != nil {
			return nil, nil, err
		}
		store, err = zookeeper.NewCounterStore(conn, nil)
		return store, conn.Close, err
	}
	db, err := b.pool()
	if err != nil {
		return nil, nil, err
	}
	store, err = counter.NewSQLStore(db, dialects[b.kind], nil)
	return store, func() { db.Close() }, err
}

func (b backend) store(t *testing.T) counter.Store {
	store, disconnect, err := b.connect()
	require.NoError(t, err)
	t.Cleanup(disconnect)
	if inSQL, ok := store.(*counter.SQLStore); ok {
		require.NoError(t, createTable(t.Context(), inSQL))
	}
	return store
}

// createTable tries again if a loaded machine has used up CreateTable's fixed time limit.
func createTable(ctx context.Context, store *counter.SQLStore) error {
	for range 10 {
		if err := store.CreateTable(ctx); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return store.CreateTable(ctx)
}

func exec(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

func load(t *testing.T, db *sql.DB, sample string) {
	script, err := os.ReadFile(filepath.Join("testdata", sample))
	require.NoError(t, err)
	exec(t, db, strings.Split(strings.TrimSpace(string(script)), ";\n")...)
}

func next(t *testing.T, g interface{ Next() (int64, error) }) int64 {
	t.Helper()
	id, err := g.Next()
	require.NoError(t, err)
	return id
}

// TestStores runs the cases in order on one server of each kind.
func TestStores(t *testing.T) {
	for _, kind := range []string{"mysql", "pgx", "mariadb", "sqlite", "etcd", "zookeeper"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			b := start(t, kind)
			for _, c := range []struct {
				name    string
				applies bool
				run     func(*testing.T, backend)
			}{
				{"first tags", !b.isSQL(), testFirstTags},
				{"frozen samples", b.isSQL(), testFrozenSamples},
				{"frozen key", !b.isSQL(), testFrozenKey},
				{"segment range", true, testSegmentRange},
				{"suite", true, testSuite},
				{"list and raise", true, testListAndRaise},
				{"restore elsewhere", kind == "pgx" || !b.isSQL(), testRestoreElsewhere},
				{"changed kind", b.isSQL(), testChangedKind},
				{"tickets starve nothing", kind == "pgx", testTicketsStarveNothing},
				{"frozen stamp", kind == "pgx", testFrozenStamp},
				{"segment outage", b.server != nil, testSegmentOutage},
				{"lost acknowledgement", b.isSQL() && b.server != nil, testLostAcknowledgement},
				{"beside Leaf", b.kind == "mysql", testBesideLeaf},
				{"autocommit off", b.kind == "mysql", testAutocommitOff},
				{"commit refused", kind == "sqlite", testCommitRefused},
				{"quoted names", b.isSQL(), testQuotedNames},
				{"ticket settings", b.isSQL(), testTicketSettings},
				{"ticket range", b.isSQL(), testTicketRange},
				{"failover", b.isSQL() && b.server != nil, testFailover},
				{"gapless", b.isSQL(), testGapless},
				{"takeover", b.isSQL(), testTakeOver},
				{"takeover reads no cache", kind == "mysql", testTakeOverReadsNoCache},
				{"counter set back", b.isSQL(), testCounterSetBack},
				{"frozen checkpoint", b.isSQL() && b.server != nil, testFrozenCheckpoint},
				{"rolling replacement", b.isSQL(), testRollingReplacement},
				{"added server comes back empty", b.isSQL(), testAddedServerComesBackEmpty},
				{"no description", b.isSQL(), testNoDescription},
				{"grants", b.isSQL() && b.server != nil, testGrants},
				{"isolation levels", b.isSQL() && b.server != nil, testIsolationLevels},
				{"locked row", b.isSQL() && b.server != nil, testLockedRow},
				{"risky settings", b.isSQL() && b.server != nil, testRiskySettingsAreReported},
				{"narrow character set", b.kind == "mysql", testNarrowCharacterSet},
				{"new schema", kind == "pgx", testNewSchemaHidesNothing},
				{"PgBouncer", kind == "pgx", testPgBouncer},
				{"synchronous", kind == "sqlite", testSQLiteSyncsEachWrite},
				{"narrow ACL", kind == "zookeeper", testZnodesCannotBeCreated},
				{"eight processes", true, testEightProcesses},
			} {
				if c.applies {
					t.Run(c.name, func(t *testing.T) { c.run(t, b) })
				}
			}
		})
	}
}
