package storeurl

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/idkit/idkit/cluster/redis"
	"github.com/idkit/idkit/worker"
)

func connectRedis(text string) (*Client, error) { return redisClient(text, nil) }

func connectRedisTLS(text string) (*Client, error) {
	return redisClient(text, &tls.Config{})
}

// redisClient uses defaultTLS unless the URL names files for TLS.
func redisClient(text string, defaultTLS *tls.Config) (*Client, error) {
	a, err := parseAddress(text)
	if err != nil || slices.Contains(a.hosts, "") {
		return nil, errMalformed
	}
	if err := a.checkOptions("sentinel", "sentinel-user", "sentinel-password", "cluster", "prefix", "cacert", "cert", "key"); err != nil {
		return nil, err
	}
	o := goredis.UniversalOptions{
		Username: a.user, Password: a.password, ContextTimeoutEnabled: true, MasterName: a.query.Get("sentinel"),
		SentinelUsername: a.query.Get("sentinel-user"), SentinelPassword: a.query.Get("sentinel-password"),
	}
	if o.Password == "" { // redis-cli reads a lone word before the @ as the password
		o.Username, o.Password = "", a.user
	}
	if o.TLSConfig, err = tlsConfig(a.query); err != nil {
		return nil, err
	}
	o.TLSConfig = cmp.Or(o.TLSConfig, defaultTLS)
	defaultPort := "6379"
	if o.MasterName != "" {
		defaultPort = "26379"
	}
	for _, host := range a.hosts {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host += ":" + defaultPort
		}
		o.Addrs = append(o.Addrs, host)
	}
	if o.DB, err = strconv.Atoi(cmp.Or(strings.Trim(a.path, "/"), "0")); err != nil || o.DB < 0 {
		return nil, errors.New("the path of a Redis URL is the number of a database, such as /0")
	}

	var client goredis.UniversalClient
	opts := &redis.NodeOptions{Prefix: a.query.Get("prefix")}
	switch cluster := a.query.Has("cluster"); {
	case cluster && (a.query.Get("cluster") != "true" || o.DB != 0 || o.MasterName != ""):
		return nil, errors.New("a Redis Cluster takes ?cluster=true, and neither a database nor a sentinel")
	case cluster:
		client = goredis.NewClusterClient(o.Cluster())
	case o.MasterName != "":
		opts.Failover = o.Failover()
		client = goredis.NewFailoverClient(opts.Failover)
	case len(o.Addrs) > 1 || a.query.Has("sentinel") || o.SentinelUsername+o.SentinelPassword != "":
		return nil, errors.New("add ?sentinel=NAME for sentinels that watch the primary NAME, or ?cluster=true for a Cluster")
	default:
		client = goredis.NewClient(o.Simple())
	}
	return &Client{nodes: func() (worker.Store, error) { return redis.NewNodeStore(client, opts) }, close: client.Close}, nil
}

// SilenceClients keeps go-redis off standard error, for a program that reports errors
// itself. That affects the whole process, so only a main function may call it.
func SilenceClients() { goredis.SetLogger(silentLogger{}) }

type silentLogger struct{}

func (silentLogger) Printf(context.Context, string, ...any) {}
