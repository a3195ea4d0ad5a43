//go:build unix

package testserver

import (
	"cmp"
	"os"
	"strconv"
	"testing"
)

// Galera starts a new cluster of MariaDB servers, which has the default name.
func Galera(t testing.TB, size int) (members []*Database) {
	t.Helper()
	const provider = "/usr/lib/galera/libgalera_smm.so"
	if _, err := os.Stat(provider); err != nil {
		missing(t, "Galera")
	}
	var first string // the first member starts the cluster, and the others join it
	for range size {
		addr, transfer := FreeAddr(t), FreeAddr(t)
		members = append(members, MariaDB(t, "--wsrep-on", "--wsrep-provider="+provider, "--binlog-format=ROW",
			"--innodb-flush-log-at-trx-commit=1", "--wsrep-cluster-address=gcomm://"+first, "--wsrep-node-address="+addr,
			"--wsrep-sst-method=rsync", "--wsrep-sst-receive-address="+FreeAddr(t),
			"--wsrep-provider-options=gcache.size=8M;gmcast.listen_addr=tcp://"+addr+";ist.recv_addr="+transfer+";ist.recv_bind="+transfer+
				";evs.suspect_timeout=PT60S;evs.inactive_timeout=PT120S;evs.install_timeout=PT90S"))
		first = cmp.Or(first, addr)
	}
	return members
}

// MySQLGroup starts MySQL servers in a new replication group, of which all take writes.
func MySQLGroup(t testing.TB, size int) (members []*Database) {
	t.Helper()
	for i := range size {
		d := MySQL(t, "--server-id="+strconv.Itoa(i+1), "--gtid-mode=ON", "--enforce-gtid-consistency=ON",
			"--innodb-flush-log-at-trx-commit=1", "--report-host=127.0.0.1", "--plugin-load-add=group_replication.so",
			"--group-replication-group-name=6f1c2a4e-0d3b-4c57-9a18-52e7b0c4d9f3", "--group-replication-start-on-boot=OFF",
			"--group-replication-single-primary-mode=OFF", "--group-replication-member-expel-timeout=600",
			"--group-replication-recovery-get-public-key=ON", "--group-replication-ssl-mode=DISABLED",
			"--group-replication-communication-stack=MYSQL") // The other stack listens on every interface.
		members = append(members, d)
		d.Exec("CREATE USER member IDENTIFIED BY 'member'", "GRANT ALL ON *.* TO member", "RESET BINARY LOGS AND GTIDS",
			"SET GLOBAL group_replication_local_address = '"+d.addr+"', GLOBAL group_replication_group_seeds = '"+members[0].addr+"'",
			"SET GLOBAL group_replication_bootstrap_group = "+strconv.FormatBool(i == 0),
			"START GROUP_REPLICATION USER = 'member', PASSWORD = 'member'")
	}
	for _, d := range members {
		d.await("SELECT COUNT(*) = " + strconv.Itoa(size) + " AND NOT @@read_only FROM performance_schema.replication_group_members WHERE member_state = 'ONLINE'")
	}
	return members
}
