//go:build unix

package testserver

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"
)

// BackUp copies the data of a server that has no peers, which it stops meanwhile. The
// function returned starts the server again on that copy.
func (s *Server) BackUp() (restore func()) {
	s.t.Helper()
	s.Stop()
	s.prepare("cp", "-a", s.path("data"), s.path("backup"))
	s.Start()
	return func() { s.restore("cp", "-a", s.path("backup"), s.path("data")) }
}

// SnapshotEtcd is like [Server.BackUp] for an etcd of one member, and uses etcdctl as
// an operator would. The restored cluster has a new token, unless the flags give one.
func (s *Server) SnapshotEtcd(flags ...string) (restore func()) {
	s.t.Helper()
	etcdctl := Program(s.t, "etcdctl")
	s.prepare(etcdctl, "--endpoints", s.addr, "snapshot", "save", s.path("snapshot"))
	argv := append([]string{etcdctl, "snapshot", "restore", s.path("snapshot"), "--initial-cluster-token", "restored"}, flags...)
	for _, flag := range []string{"--name", "--data-dir", "--initial-cluster", "--initial-advertise-peer-urls"} {
		argv = append(argv, flag, s.argv[slices.Index(s.argv, flag)+1])
	}
	return func() { s.restore(argv...) }
}

// Dump saves the database as an operator would, with pg_dump or mariadb-dump. The function
// returned loads the dump into the same running server, in place of its tables.
func (d *Database) Dump() (load func()) {
	d.t.Helper()
	file := d.path("dump")
	if d.driver == "pgx" {
		bin := postgresBin(d.t)
		d.prepare(filepath.Join(bin, "pg_dump"), "--format=custom", "--file="+file, d.DSN())
		return func() { d.prepare(filepath.Join(bin, "pg_restore"), "--clean", "--dbname="+d.DSN(), file) }
	}
	client := func(program, action string) {
		d.prepare(Program(d.t, program), "--no-defaults", "--host=127.0.0.1", "--port="+d.port(), "--user=root", action, "idkit")
	}
	client("mariadb-dump", "--result-file="+file)
	return func() { client("mariadb", "--execute=source "+file) }
}

// DumpRows saves a PostgreSQL database's rows with pg_dump --data-only and the given flags. The
// function returned deletes the rows of the tables, which stay in their files, and loads the dump.
func (d *Database) DumpRows(tables []string, flags ...string) (load func()) {
	d.t.Helper()
	bin, file := postgresBin(d.t), d.path("rows")
	d.prepare(append([]string{filepath.Join(bin, "pg_dump"), "--format=custom", "--data-only", "--file=" + file, "--dbname=" + d.DSN()}, flags...)...)
	return func() {
		for _, table := range tables {
			d.Exec("DELETE FROM " + table)
		}
		d.prepare(filepath.Join(bin, "pg_restore"), "--dbname="+d.DSN(), file)
	}
}

func (s *Server) restore(argv ...string) {
	s.t.Helper()
	s.Stop()
	require.NoError(s.t, os.RemoveAll(s.path("data")))
	s.prepare(argv...)
	s.Start()
}
