//go:build unix

package testserver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Etcd starts an etcd of one member. Its shortest lease is 2 s.
func Etcd(t testing.TB, flags ...string) *Server {
	t.Helper()
	return startEtcd(t, 1, func(_ int, peer string) string { return peer }, flags)[0]
}

// EtcdCluster starts an etcd of n members. A member answers, and so
// [Server.Start] returns, only while most of them run.
func EtcdCluster(t testing.TB, n int) []*Server {
	t.Helper()
	return startEtcd(t, n, func(_ int, peer string) string { return peer }, nil)
}

// startEtcd asks advertise for the URL by which the others reach a member's peer URL.
func startEtcd(t testing.TB, n int, advertise func(member int, peer string) string, flags []string) []*Server {
	t.Helper()
	program := Program(t, "etcd")
	members, peers := make([]*Server, n), make([]string, n)
	for i := range members {
		s, peer := newServer(t, "etcd"), "http://"+FreeAddr(t)
		name, client := fmt.Sprint("member", i), "http://"+s.addr
		advertised := advertise(i, peer)
		s.argv = append([]string{
			program, "--name", name, "--data-dir", s.path("data"),
			"--listen-client-urls", client, "--advertise-client-urls", client,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", advertised,
		}, flags...)
		s.ready = func(ctx context.Context) error {
			return ask(ctx, s.addr, "GET /health HTTP/1.0\r\nHost: localhost\r\n\r\n", `"health":"true"`)
		}
		members[i], peers[i] = s, name+"="+advertised
	}
	for _, s := range members {
		s.argv = append(s.argv, "--initial-cluster", strings.Join(peers, ","))
		s.launch()
	}
	for _, s := range members {
		s.Start()
	}
	return members
}

// ZooKeeper starts a standalone ZooKeeper that grants session timeouts from
// 400 ms to 60 s.
func ZooKeeper(t testing.TB) *Server {
	t.Helper()
	const jar = "/usr/share/java/zookeeper.jar"
	if _, err := os.Stat(jar); err != nil {
		missing(t, "ZooKeeper")
	}
	java := Program(t, "java")
	s := newServer(t, "zookeeper")
	config := strings.Join([]string{
		"dataDir=" + s.path("data"), "clientPortAddress=127.0.0.1", "clientPort=" + s.port(),
		"tickTime=200", "maxSessionTimeout=60000", "maxClientCnxns=0", "admin.enableServer=false",
		"forceSync=no", "preAllocSize=1024", "4lw.commands.whitelist=srvr,cons",
	}, "\n")
	require.NoError(t, os.WriteFile(s.path("zoo.cfg"), []byte(config), 0o600))
	s.argv = []string{
		java, "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-cp", jar + ":/usr/share/java/slf4j-simple.jar", "org.apache.zookeeper.server.ZooKeeperServerMain", s.path("zoo.cfg"),
	}
	s.ready = func(ctx context.Context) error { return ask(ctx, s.addr, "srvr", "Mode: standalone") }
	s.Start()
	return s
}

// ask sends a request and looks for want in the answer.
func ask(ctx context.Context, addr, request, want string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	if answer, _ := io.ReadAll(conn); !bytes.Contains(answer, []byte(want)) {
		return fmt.Errorf("the answer was %q", answer)
	}
	return nil
}
