//go:build integration && unix

package redis_test

import (
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/redis"
	"github.com/idkit/idkit/internal/testkit/testcert"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

// patience is how long anything may take on a loaded machine.
const patience = 90 * time.Second

// A product starts Redis or Valkey.
type product func(testing.TB, ...string) *testserver.Server

var products = map[string]product{"redis": testserver.Redis, "valkey": testserver.Valkey}

func onBothProducts(t *testing.T, test func(*testing.T, product)) {
	t.Parallel()
	for name, start := range products {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start)
		})
	}
}

// A server has a plain port for the test's own commands. Stores connect to addr.
type server struct {
	*testserver.Server
	t     *testing.T
	admin *goredis.Client
	addr  string
}

func (s *server) do(args ...any) any {
	s.t.Helper()
	reply, err := s.admin.Do(s.t.Context(), args...).Result()
	require.NoError(s.t, err)
	return reply
}

// await repeats a command until it succeeds with the given text in its reply.
func (s *server) await(text string, args ...any) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		cmd := s.admin.Do(s.t.Context(), args...)
		return cmd.Err() == nil && strings.Contains(cmd.String(), text)
	}, patience, 50*time.Millisecond, "%v never showed %q", args, text)
}

// A site starts servers that have the same settings.
type site struct {
	t       *testing.T
	product product
	args    []string
	cert    testcert.Cert
	tls     *tls.Config // nil for no TLS
	user    string      // who is also the password
}

// secure makes stores use TLS with a client certificate, and an account with the given rules.
func (s *site) secure(rules string) {
	s.cert, s.user = testcert.New(s.t), "idkit"
	pair, err := tls.LoadX509KeyPair(s.cert.CertFile, s.cert.KeyFile)
	require.NoError(s.t, err)
	s.tls = &tls.Config{RootCAs: s.cert.Pool, Certificates: []tls.Certificate{pair}}
	s.args = append(s.args, strings.Fields("--user idkit on >idkit "+rules)...)
}

// tlsSettings returns lines of a configuration, and the address that they open.
func (s *site) tlsSettings() (lines []string, addr string) {
	if s.tls == nil {
		return nil, ""
	}
	addr = testserver.FreeAddr(s.t)
	return []string{
		"tls-port " + port(addr), "tls-cert-file " + s.cert.CertFile, "tls-key-file " + s.cert.KeyFile,
		"tls-ca-cert-file " + s.cert.CertFile, "tls-replication yes", "tls-cluster yes",
	}, addr
}

func port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}

func (s *site) adopt(started *testserver.Server, addr string) *server {
	admin := goredis.NewClient(&goredis.Options{Addr: started.Addr(), ReadTimeout: patience})
	s.t.Cleanup(func() { admin.Close() })
	if addr == "" {
		addr = started.Addr()
	}
	return &server{started, s.t, admin, addr}
}

func (s *site) start(args ...string) *server {
	lines, addr := s.tlsSettings()
	for _, line := range lines {
		name, value, _ := strings.Cut(line, " ")
		args = append(args, "--"+name, value)
	}
	return s.adopt(s.product(s.t, slices.Concat(s.args, args, []string{"--repl-diskless-sync-delay", "0"})...), addr)
}

func (s *site) store(client goredis.UniversalClient, opts *redis.NodeOptions) worker.Store {
	s.t.Cleanup(func() { client.Close() })
	store, err := redis.NewNodeStore(client, opts)
	require.NoError(s.t, err)
	return store
}

func (s *site) storeAt(addr string) worker.Store {
	return s.store(goredis.NewClient(&goredis.Options{
		Addr: addr, TLSConfig: s.tls, Username: s.user, Password: s.user, DialTimeout: patience, ReadTimeout: patience,
	}), nil)
}

// A group is servers that fail over.
type group struct {
	primary, replica *server
	others           []*server // the sentinels, or a Cluster's other primaries
	open             func() worker.Store
	failover         goredis.FailoverOptions
}

func (s *site) startSentinels() *group {
	g := &group{primary: s.start()}
	g.replica = s.start("--replicaof", "127.0.0.1", port(g.primary.addr))
	g.primary.await("state=online", "INFO", "replication")
	g.failover = goredis.FailoverOptions{MasterName: "main", TLSConfig: s.tls, Username: s.user, Password: s.user}
	for range 3 {
		lines, addr := s.tlsSettings()
		if s.tls != nil {
			g.failover.MasterName, g.failover.SentinelUsername, g.failover.SentinelPassword = "secure", "watcher", "watcher"
			lines = append(lines, "sentinel monitor secure 127.0.0.1 "+port(g.primary.addr)+" 2", "user watcher on >watcher "+sentinelRules)
		}
		sentinel := s.adopt(testserver.Sentinel(s.t, g.primary.Server, "main", lines...), addr)
		g.others, g.failover.SentinelAddrs = append(g.others, sentinel), append(g.failover.SentinelAddrs, sentinel.addr)
	}
	for _, sentinel := range g.others {
		sentinel.await("3 usable", "SENTINEL", "CKQUORUM", g.failover.MasterName)
	}
	g.open = func() worker.Store {
		opts := g.failover
		return s.store(goredis.NewFailoverClient(&opts), &redis.NodeOptions{Failover: &opts})
	}
	return g
}

// startCluster starts three primaries. The first has nearly all slots, and a replica.
func (s *site) startCluster(nodeTimeout string) *group {
	var all []*server
	var addrs []string
	for i := range 4 {
		bus := port(testserver.FreeAddr(s.t))
		member := s.start("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", nodeTimeout, "--cluster-replica-validity-factor", "0")
		member.do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		for _, earlier := range all {
			earlier.do("CLUSTER", "MEET", "127.0.0.1", port(member.addr), bus)
		}
		all, addrs = append(all, member), append(addrs, member.addr)
	}
	g := &group{primary: all[0], replica: all[1], others: all[2:]}
	g.primary.do("CLUSTER", "ADDSLOTSRANGE", 2, 16383)
	for slot, other := range g.others {
		other.do("CLUSTER", "ADDSLOTS", slot)
	}
	id := g.primary.do("CLUSTER", "MYID")
	g.replica.await("OK", "CLUSTER", "REPLICATE", id)
	g.replica.await("master_link_status:up", "INFO", "replication")
	for _, member := range all {
		member.await("cluster_state:ok", "CLUSTER", "INFO")
		member.await("slave", "CLUSTER", "REPLICAS", id)
	}
	g.open = func() worker.Store {
		return s.store(goredis.NewClusterClient(&goredis.ClusterOptions{Addrs: addrs, TLSConfig: s.tls, Username: s.user, Password: s.user}), nil)
	}
	return g
}

// stopReplication lets the replica catch up, and then keeps all later writes from it.
func (g *group) stopReplication() {
	g.primary.do("SET", "caught-up", "yes")
	g.primary.do("WAIT", 1, 0)
	g.replica.do("CONFIG", "SET", "masterauth", "wrong")
	g.replica.do("CLIENT", "KILL", "TYPE", "master")
}
