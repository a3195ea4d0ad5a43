//go:build integration && unix

package redis_test

import (
	"context"
	"crypto/tls"
	"os"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/redis"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/storetest"
)

// The ACL rules of docs/stores.md.
const (
	hash          = "idkit:nodes:v1"
	rules         = "~" + hash + " +eval +evalsha +info +time +hget +hgetall +hset +hincrby"
	clusterRules  = "+command +cluster|slots +cluster|myid +cluster|keyslot"
	sentinelRules = "allchannels +subscribe +ping +sentinel|get-master-addr-by-name +sentinel|master +sentinel|sentinels"
)

func TestTheManualHasTheTestedRules(t *testing.T) {
	page, err := os.ReadFile("../../docs/stores.md")
	require.NoError(t, err)
	for _, list := range []string{rules, clusterRules, sentinelRules} {
		assert.Contains(t, string(page), "`"+strings.ReplaceAll(list, "|", `\|`)+"`")
	}
}

func TestSuiteWithTLSAndTheLeastRules(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*site) (open func() worker.Store){
		"one server": func(s *site) func() worker.Store {
			s.secure(rules)
			addr := s.start().addr
			return func() worker.Store { return s.storeAt(addr) }
		},
		"sentinel": func(s *site) func() worker.Store { s.secure(rules); return s.startSentinels().open },
		"cluster": func(s *site) func() worker.Store {
			s.secure(rules + " " + clusterRules)
			return s.startCluster("15000").open
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBothProducts(t, func(t *testing.T, p product) {
				open := start(&site{t: t, product: p})
				skipFirstWait(t, open())
				storetest.Run(t, storetest.Subject{Open: func() (worker.Store, error) { return open(), nil }})
				names, err := worker.Namespaces(t.Context(), open(), nil)
				require.NoError(t, err)
				assert.Contains(t, names[0], "storetest-")
			})
		})
	}
}

func skipFirstWait(t *testing.T, store worker.Store) {
	require.NoError(t, worker.Resume(t.Context(), store, &worker.Options{Timeout: patience}))
}

// refusal returns why a store gives no node.
func refusal(t *testing.T, store worker.Store) string {
	t.Helper()
	_, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &worker.Options{FailoverWait: -1, Timeout: patience}), nil)
	require.Error(t, err)
	return err.Error()
}

func TestEvictionPolicies(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		s := &site{t: t, product: p}
		server := s.start()
		store := s.storeAt(server.addr)
		skipFirstWait(t, store)
		for _, policy := range []string{"allkeys-lru", "allkeys-lfu", "allkeys-random"} {
			server.do("CONFIG", "SET", "maxmemory-policy", policy)
			assert.Contains(t, refusal(t, store), `"`+policy+`" could drop the marks; set it to noeviction`)
			require.ErrorContains(t, store.Write(t.Context(), worker.Change{Namespace: "n", Key: "0"}), policy)
		}
		for i, policy := range []string{"noeviction", "volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"} {
			server.do("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", 0)
			require.NoError(t, store.Write(t.Context(), worker.Change{Namespace: "n", Key: "0", Version: uint64(i), Hold: time.Minute}))
			server.do("CONFIG", "SET", "maxmemory", 1) // evicts all that it may
			require.ErrorContains(t, store.Write(t.Context(), worker.Change{Namespace: "n", Key: "1"}), "raise its maxmemory")
		}
	})
}

func TestErrorsNameTheMend(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		plain, secure := &site{t: t, product: p}, &site{t: t, product: p}
		secure.secure(rules)
		primary, guarded := plain.start(), secure.start()
		with := func(o goredis.Options) string {
			o.DialTimeout, o.ReadTimeout = patience, patience
			return refusal(t, plain.store(goredis.NewClient(&o), nil))
		}

		assert.Contains(t, refusal(t, plain.storeAt(testserver.FreeAddr(t))), "connection refused; check the address, that the server is up")
		assert.Contains(t, refusal(t, plain.storeAt(guarded.addr)), "both sides use TLS")
		assert.Contains(t, with(goredis.Options{Addr: guarded.addr, TLSConfig: &tls.Config{}}), "certificate authority")
		assert.Contains(t, with(goredis.Options{Addr: guarded.Addr(), Username: "idkit", Password: "wrong"}), "check the user and the password")
		assert.Contains(t, refusal(t, plain.storeAt(plain.start("--requirepass", "secret").addr)), "check the user and the password")
		assert.Contains(t, refusal(t, plain.storeAt(plain.start("--replicaof", "127.0.0.1", port(primary.addr)).addr)), "connect to the primary")
		assert.Contains(t, refusal(t, plain.store(goredis.NewClusterClient(&goredis.ClusterOptions{Addrs: []string{primary.addr}}), nil)), "as a single server")

		sentinel := testserver.Sentinel(t, primary.Server, "main").Addr()
		assert.Contains(t, refusal(t, plain.storeAt(sentinel)), "name the primary")
		mistyped := &goredis.FailoverOptions{MasterName: "mian", SentinelAddrs: []string{sentinel}}
		assert.Contains(t, refusal(t, plain.store(goredis.NewFailoverClient(mistyped), &redis.NodeOptions{Failover: mistyped})), "the primary's name")

		for _, missing := range []string{"-evalsha", "-info", "-time", "-hget", "-hgetall", "-hset", "-hincrby", "resetkeys"} {
			guarded.do("ACL", "SETUSER", "idkit", "+@all", "allkeys", missing)
			assert.Contains(t, refusal(t, secure.storeAt(guarded.addr)), "the user needs the ACL rules "+rules, missing)
		}
	})
}

// withoutRunID hides that line of INFO from scripts, as Dragonfly has none.
type withoutRunID struct{}

func (withoutRunID) DialHook(next goredis.DialHook) goredis.DialHook { return next }
func (withoutRunID) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return next
}

func (withoutRunID) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, cmd goredis.Cmder) error {
		if args := cmd.Args(); cmd.Name() == "eval" {
			args[1] = strings.Replace(args[1].(string), "redis.pcall('INFO')", "(string.gsub(redis.call('INFO'), 'run_id', ''))", 1)
		}
		return next(ctx, cmd)
	}
}

func TestAServerThatLacksWhatTheScriptNeedsIsNamed(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		s := &site{t: t, product: p}
		for _, command := range []string{"INFO", "TIME"} {
			server := s.start("--rename-command", command, "HIDDEN")
			assert.Regexp(t, "cannot call "+command+".*Redis Cloud, ElastiCache Serverless", refusal(t, s.storeAt(server.addr)))
		}
		client := goredis.NewClient(&goredis.Options{Addr: s.start().addr, ReadTimeout: patience})
		client.AddHook(withoutRunID{})
		assert.Regexp(t, "no run_id.*Dragonfly", refusal(t, s.store(client, nil)))
	})
}

func TestOnlyALoggedServerTakesAReservation(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		s := &site{t: t, product: p}
		reserve := func(store worker.Store) error {
			return worker.Reserve(t.Context(), store, snowflake.Twitter(), "old", []int{0}, nil)
		}
		require.ErrorContains(t, reserve(s.storeAt(s.start().addr)), "set appendonly to yes")

		server := s.start("--appendonly", "yes")
		require.ErrorIs(t, reserve(s.storeAt(server.addr)), worker.ErrLostWrites, "a new server looks like a flushed one")
		skipFirstWait(t, s.storeAt(server.addr))
		require.NoError(t, reserve(s.storeAt(server.addr)))
		server.Kill()
		server.Start()
		server.await("loading:0", "INFO", "persistence")
		assert.Equal(t, 1, startHolder(t, s.storeAt(server.addr), "new", 2).Status().Node)
	})
}

// The form of the hash is frozen.
func TestStoredForm(t *testing.T) {
	t.Parallel()
	s := &site{t: t, product: testserver.Redis}
	server := s.start()
	store := s.storeAt(server.addr)
	server.do("HSET", hash, "generation", "G", "revision", 9, "orders/7", `3 99999999999999 TOKEN {"a": 1}`, "other/7", "damage")
	snapshot, err := store.Read(t.Context(), worker.Query{Namespace: "orders"})
	require.NoError(t, err)
	assert.Equal(t, []worker.Entry{{Key: "7", Version: 3, Data: `{"a": 1}`, Held: true}}, snapshot.Entries)
	assert.EqualValues(t, 9, snapshot.Lineage.Revision)

	change := worker.Change{Namespace: "orders", Key: "7", Version: 3, Previous: "another's", Data: "next"}
	require.ErrorIs(t, store.Write(t.Context(), change), worker.ErrConflict)
	change.Previous = `{"a": 1}`
	require.NoError(t, store.Write(t.Context(), change))
	assert.Regexp(t, `^4 0 \w+ next$`, server.do("HGET", hash, "orders/7"))
	assert.EqualValues(t, -1, server.do("TTL", hash))

	other := &worker.Options{Namespace: "other"}
	_, err = worker.List(t.Context(), store, other)
	require.ErrorIs(t, err, worker.ErrDamaged)
	require.NoError(t, worker.SetAsideDamaged(t.Context(), store, 7, other))
}

func TestAWriteThatGoRedisRepeatsIsNoConflict(t *testing.T) {
	t.Parallel()
	s := &site{t: t, product: testserver.Redis}
	server := s.start()
	proxy := testserver.NewProxy(t, server.addr)
	store := s.store(goredis.NewClient(&goredis.Options{Addr: proxy.Addr(), MaxRetries: 100, ReadTimeout: patience}), nil)
	require.NoError(t, store.Write(t.Context(), worker.Change{Namespace: "n", Key: "0"}))

	proxy.HoldReplies()
	done := make(chan error)
	go func() {
		done <- store.Write(t.Context(), worker.Change{Namespace: "n", Key: "0", Version: 1, Data: "second"})
	}()
	server.await("second", "HGET", hash, "n/0")
	proxy.Cut()
	proxy.Restore()
	require.NoError(t, <-done)
	assert.Regexp(t, `^2 `, server.do("HGET", hash, "n/0"))

	proxy.Stall()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := store.Read(ctx, worker.Query{Namespace: "n"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
