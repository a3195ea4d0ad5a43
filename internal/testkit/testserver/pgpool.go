//go:build unix

package testserver

import (
	"context"
	"fmt"
	"net"
	"syscall"
	"testing"
)

// Pgpool starts Pgpool-II in front of a pair of PostgreSQL servers.
func Pgpool(t testing.TB, pair *Pair) *Database {
	t.Helper()
	program := Program(t, "pgpool")
	d := &Database{newServer(t, "pgpool"), pair.Primary.driver, pair.Primary.prefix, pair.Primary.suffix}
	d.stop, d.abort = syscall.SIGINT, syscall.SIGQUIT
	d.dropRoot()
	_, controlPort, _ := net.SplitHostPort(FreeAddr(t))
	d.writeFile("pcp.conf", "")
	d.writeFile("pgpool.conf", fmt.Sprintf(`backend_clustering_mode = 'streaming_replication'
listen_addresses = '127.0.0.1'
port = %s
pcp_listen_addresses = '127.0.0.1'
pcp_port = %s
socket_dir = '%[3]s'
pcp_socket_dir = '%[3]s'
logdir = '%[3]s'
pid_file_name = '%[3]s/pid'
pool_passwd = ''
num_init_children = 8
sr_check_user = 'postgres'
load_balance_mode = off
backend_hostname0 = '127.0.0.1'
backend_port0 = %s
backend_hostname1 = '127.0.0.1'
backend_port1 = %s
`, d.port(), controlPort, d.dir, pair.Primary.port(), pair.Replica.port()))
	d.argv = []string{program, "-n", "-f", d.path("pgpool.conf"), "-F", d.path("pcp.conf")}
	d.ready = func(ctx context.Context) error { return d.exec(ctx, d.DSN(), "SELECT 1") }
	d.Start()
	return d
}
