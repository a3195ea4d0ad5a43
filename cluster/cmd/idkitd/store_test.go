//go:build integration && unix

package main

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testcert"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

const password = "s3cret/@ #pass"

func login(scheme, password, rest string) string {
	return scheme + "://" + url.UserPassword("app", password).String() + "@" + rest
}

// requireServes takes an ID of each kind that needs the store.
func requireServes(t *testing.T, storeURL string) {
	t.Helper()
	r := startReplica(t, "--store", storeURL, "--log-level", "debug")
	for _, generator := range []string{"snowflake", "segment", "ticket"} {
		status, answer := r.call(http.MethodPost, "/v1/ids:generate", `{"generator":"`+generator+`"}`)
		require.Equal(t, http.StatusOK, status, "%s: %s", generator, answer)
	}
	r.stop()
	assert.NotContains(t, r.log(), "s3cret")
}

func requireFailsToStart(t *testing.T, storeURL string) {
	t.Helper()
	cmd := command(t, "idkitd", "--listen", "127.0.0.1:0", "--store", storeURL, "--request-timeout", "2s")
	var log strings.Builder
	cmd.Stderr = &log
	var exit *exec.ExitError
	require.ErrorAs(t, testserver.StartProcess(t, cmd).Wait(), &exit)
	assert.Equal(t, 1, exit.ExitCode(), log.String())
	assert.NotContains(t, log.String(), "s3cret")
}

// privateConfig returns the path of a file with these settings and a mask key.
func privateConfig(t *testing.T, yaml string) string {
	dir := t.TempDir()
	config := filepath.Join(dir, "idkitd.yaml")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "keys"), []byte(strings.Repeat("5a", 32)), 0o600))
	require.NoError(t, os.WriteFile(config, []byte("mask-key-file: keys\n"+yaml), 0o600))
	return config
}

func TestAccountThatCannotCreateTables(t *testing.T) {
	t.Parallel()
	db := testserver.MariaDB(t)
	requireServes(t, "mysql:"+db.DSN())
	for _, statement := range []string{
		"CREATE USER app@'127.0.0.1' IDENTIFIED BY '" + password + "'", "GRANT SELECT, INSERT, UPDATE ON idkit.* TO app@'127.0.0.1'",
	} {
		_, err := db.Open(t).Exec(statement)
		require.NoError(t, err)
	}
	requireServes(t, login("mysql", password, db.Addr()+"/idkit"))
	requireFailsToStart(t, login("mysql", password+"x", db.Addr()+"/idkit"))

	db.Exec("REVOKE INSERT ON idkit.* FROM app@'127.0.0.1'")
	config := privateConfig(t, "default-generator: ulid\nrange-generator: none\ngenerators: {segment: {spec: segment, private: true}}")
	r := startReplica(t, "--store", login("mysql", password, db.Addr()+"/idkit"), "--config", config)
	status, _ := r.take("segment")
	assert.Equal(t, http.StatusServiceUnavailable, status, "the tag cannot be marked as private")
	assert.Contains(t, r.log(), "INSERT")
}

func TestZooKeeperWithAPassword(t *testing.T) {
	t.Parallel()
	addr := testserver.ZooKeeper(t).Addr()
	requireServes(t, login("zookeeper", password, addr+"/shop/ids"))
	requireFailsToStart(t, login("zookeeper", password+"x", addr+"/shop/ids"))
}

// The session bounds how long a crashed replica holds its node.
func TestALongWindowDoesNotLengthenZooKeepersSession(t *testing.T) {
	t.Parallel()
	addr := testserver.ZooKeeper(t).Addr()
	startReplica(t, "--store", "zookeeper://"+addr, "--lease-window", "10m")

	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "cons")
	require.NoError(t, err)
	connections, err := io.ReadAll(conn)
	require.NoError(t, err)
	timeouts := regexp.MustCompile(`\bto=\d+`).FindAllString(string(connections), -1)
	assert.Equal(t, []string{"to=30000"}, slices.Compact(timeouts), "%s", connections)
}

func TestEtcdWithTLSAndAPassword(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t)
	admin, err := clientv3.New(clientv3.Config{Endpoints: []string{server.Addr()}, Logger: zap.NewNop()})
	require.NoError(t, err)
	defer admin.Close()
	for _, user := range []string{"root", "app"} {
		_, err = admin.UserAdd(t.Context(), user, password)
		require.NoError(t, err)
		_, err = admin.UserGrantRole(t.Context(), user, "root")
		require.NoError(t, err)
	}
	_, err = admin.AuthEnable(t.Context())
	require.NoError(t, err)

	cert := testcert.New(t)
	options := url.Values{"cacert": {cert.CertFile}, "cert": {cert.CertFile}, "key": {cert.KeyFile}}
	secure := terminateTLS(t, cert, server.Addr()) + "?" + options.Encode()
	requireServes(t, login("etcd", password, secure))
	requireFailsToStart(t, login("etcd", password+"x", secure))
}

// terminateTLS returns an address that demands cert of its clients, and leads to target.
func terminateTLS(t *testing.T, cert testcert.Cert, target string) string {
	pair, err := tls.LoadX509KeyPair(cert.CertFile, cert.KeyFile)
	require.NoError(t, err)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{pair}, ClientCAs: cert.Pool, ClientAuth: tls.RequireAndVerifyClientCert, NextProtos: []string{"h2"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", target); err == nil {
				go pipe(server, client)
				go pipe(client, server)
			}
		}
	}()
	return listener.Addr().String()
}

func TestOutageLongerThanTheWindow(t *testing.T) { onEachStore(t, testLongOutage) }

func testLongOutage(t *testing.T, kind storeurl.Kind, db store) {
	storeURL := strings.Replace(db.urlAt(db.Addr()), "postgres@", "postgres:s3cret@", 1)
	r := startReplica(t, "--store", storeURL, "--lease-window", "1s", "--request-timeout", "2s")
	_, before := r.call(http.MethodPost, "/v1/ids:generate", "")

	segmentsDown, segmentsUp := http.StatusServiceUnavailable, http.StatusOK
	if !kind.Counters {
		segmentsDown, segmentsUp = http.StatusNotFound, http.StatusNotFound
		assert.Contains(t, r.log(), "serving no counters")
	}

	db.Kill()
	r.await("/readyz", http.StatusServiceUnavailable)
	for generator, want := range map[string]int{"snowflake": http.StatusServiceUnavailable, "segment": segmentsDown, "ulid": http.StatusOK} {
		status, answer := r.call(http.MethodPost, "/v1/ids:generate", `{"generator":"`+generator+`"}`)
		assert.Equal(t, want, status)
		assert.NotContains(t, string(answer), "127.0.0.1")
	}
	requireFailsToStart(t, storeURL)

	db.Start()
	r.await("/readyz", http.StatusOK)
	r.await("/api/segment/get/segment", segmentsUp)
	_, after := r.call(http.MethodPost, "/v1/ids:generate", "")
	assert.Regexp(t, `^\d{19}$`, string(after))
	assert.Greater(t, string(after), string(before))
	assert.NotContains(t, r.log(), "s3cret")
}

func TestDrainDelayAndSecondSignal(t *testing.T) {
	t.Parallel()
	r := startReplica(t, "--drain-delay", "1h")
	r.Signal(syscall.SIGTERM)
	r.await("/readyz", http.StatusServiceUnavailable)
	r.requireSnowflake()
	r.Signal(syscall.SIGTERM)
	assert.ErrorContains(t, r.Wait(), "terminated")
}
