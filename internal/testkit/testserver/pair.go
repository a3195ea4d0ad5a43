//go:build unix

package testserver

import (
	"database/sql"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Pair is a primary and its asynchronous replica. Clients connect through a
// proxy, which moves to the replica when that is promoted. A Pair is good for one
// promotion, unless it is reversed. Call its methods from the goroutine of the test
// that started it.
type Pair struct {
	Primary, Replica *Database
	Front            *Proxy // what clients connect to

	t        testing.TB
	link     *Proxy // carries the replication
	client   string // the start of the clients' DSN
	position string // a query for how far the primary has written
	reached  string // a query for whether the replica has applied the position %s
	readOnly []string
	promote  []string
	follow   []string // makes a demoted primary a replica, in MySQL and MariaDB
}

// PostgresPair starts PostgreSQL with a streaming standby. Both get the settings.
func PostgresPair(t testing.TB, settings ...string) *Pair {
	t.Helper()
	p := newPair(t, Postgres(t, settings...))
	p.Replica = startPostgres(t, settings, "pg_basebackup", "--dbname="+p.Primary.DSNAt(p.link.Addr()),
		"--checkpoint=fast", "--write-recovery-conf")
	p.client = p.Primary.prefix
	p.position = "SELECT pg_current_wal_flush_lsn()::text"
	p.reached = "SELECT pg_last_wal_replay_lsn() >= '%s'"
	p.readOnly = []string{"ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()"}
	p.promote = []string{"SELECT pg_promote()"}
	return p
}

// MySQLPair starts MySQL 9 with a replica. Both get the flags.
func MySQLPair(t testing.TB, flags ...string) *Pair {
	t.Helper()
	flags = append([]string{"--gtid-mode=ON", "--enforce-gtid-consistency=ON"}, flags...)
	p := newPair(t, MySQL(t, append(flags, "--server-id=1")...))
	p.Replica = MySQL(t, append(flags, "--server-id=2", "--read-only")...)
	p.position = "SELECT @@GLOBAL.gtid_executed"
	p.reached = "SELECT GTID_SUBSET('%s', @@GLOBAL.gtid_executed)"
	p.replicate("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %s, SOURCE_USER = 'root', " +
		"SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_SSL = 0")
	return p
}

// MariaDBPair starts MariaDB with a replica. Both get the flags.
func MariaDBPair(t testing.TB, flags ...string) *Pair {
	t.Helper()
	flags = append([]string{"--log-bin=binlog"}, flags...)
	p := newPair(t, MariaDB(t, append(flags, "--server-id=1")...))
	p.Replica = MariaDB(t, append(flags, "--server-id=2", "--read-only")...)
	p.position = "SELECT @@gtid_binlog_pos"
	p.reached = "SELECT MASTER_GTID_WAIT('%s', 0) = 0"
	p.replicate("CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = 'root', " +
		"MASTER_USE_GTID = slave_pos, MASTER_CONNECT_RETRY = 1")
	p.follow = append([]string{"SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos"}, p.follow...)
	return p
}

func newPair(t testing.TB, primary *Database) *Pair {
	t.Helper()
	return &Pair{t: t, Primary: primary, Front: NewProxy(t, primary.addr), link: NewProxy(t, primary.addr)}
}

// replicate finishes a pair of MySQL or MariaDB servers. Clients log in as a user
// with rights to one database only, since read_only does not stop root.
func (p *Pair) replicate(changeSource string) {
	p.t.Helper()
	_, port, _ := net.SplitHostPort(p.link.Addr())
	p.follow = []string{fmt.Sprintf(changeSource, port), "START REPLICA"}
	p.Replica.Exec(p.follow...)
	p.Primary.Exec("CREATE USER app@'127.0.0.1'", "GRANT ALL ON idkit.* TO app@'127.0.0.1'")
	p.client = "app@tcp("
	p.readOnly = []string{"SET GLOBAL read_only = ON"}
	p.promote = []string{"STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF"}
	p.CatchUp()
}

// Driver returns the name of the database/sql driver.
func (p *Pair) Driver() string { return p.Primary.driver }

// DSN returns the data source name for clients, which leads to Front.
func (p *Pair) DSN() string { return p.client + p.Front.Addr() + p.Primary.suffix }

// Open returns a client's pool that is closed when t ends.
func (p *Pair) Open(t testing.TB) *sql.DB {
	t.Helper()
	return open(t, p.Driver(), p.DSN())
}

// CatchUp waits until the replica has applied all that the primary has committed.
func (p *Pair) CatchUp() {
	p.t.Helper()
	primary := p.Primary.Open(p.t)
	defer primary.Close()
	var position string
	require.NoError(p.t, primary.QueryRow(p.position).Scan(&position))
	p.Replica.await(fmt.Sprintf(p.reached, position))
}

// await waits until a query gives true.
func (d *Database) await(query string) {
	d.t.Helper()
	db := d.Open(d.t)
	defer db.Close()
	for deadline := time.Now().Add(startLimit); ; time.Sleep(20 * time.Millisecond) {
		var reached bool
		require.NoError(d.t, db.QueryRow(query).Scan(&reached))
		if reached {
			return
		}
		require.False(d.t, time.Now().After(deadline), "%s stays false:\n%s", query, d.logTail())
	}
}

// HoldBack lets the replica catch up and then cuts it off, so that a failover
// loses whatever is written from now on.
func (p *Pair) HoldBack() {
	p.t.Helper()
	p.CatchUp()
	p.link.Cut()
}

// FailOver kills the primary, promotes the replica and sends clients to it.
func (p *Pair) FailOver() {
	p.t.Helper()
	p.Primary.process.end(p.Primary.abort)
	p.moveClients()
}

// SwitchOver promotes the replica as planned maintenance does, and loses nothing.
// The old primary turns read-only and keeps its connections; only new connections
// reach the new one.
func (p *Pair) SwitchOver() {
	p.t.Helper()
	p.Primary.Exec(p.readOnly...)
	if p.Driver() == "pgx" {
		time.Sleep(200 * time.Millisecond) // Sessions learn of a reload by a signal, a moment later.
	}
	p.CatchUp()
	p.moveClients()
}

// Reverse makes the old primary a replica of the new one, after SwitchOver, and swaps
// Primary and Replica. It is for MySQL and MariaDB.
func (p *Pair) Reverse() {
	p.t.Helper()
	require.NotEmpty(p.t, p.follow, "a PostgreSQL pair cannot be reversed")
	p.Primary, p.Replica = p.Replica, p.Primary
	p.link.Redirect(p.Primary.addr)
	p.Replica.Exec(p.follow...)
}

func (p *Pair) moveClients() {
	p.t.Helper()
	p.Replica.Exec(p.promote...)
	p.Front.Redirect(p.Replica.addr)
}
