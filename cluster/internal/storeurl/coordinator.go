package storeurl

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/etcd"
	"github.com/idkit/idkit/cluster/zookeeper"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/worker"
)

const loginTimeout = 5 * time.Second

// parseCoordinator reads the address of etcd or ZooKeeper, which may have the
// option "nodes" and those given.
func parseCoordinator(text string, options ...string) (address, error) {
	a, err := parseAddress(text)
	if err != nil || slices.Contains(a.hosts, "") {
		return address{}, errMalformed
	}
	if err := a.checkOptions(append(options, "nodes")...); err != nil {
		return address{}, err
	}
	a.path = cmp.Or(strings.TrimRight(a.path, "/"), "/idkit")
	return a, nil
}

// If the URL names no root, nodePath and counterPath give the defaults of packages etcd and
// zookeeper.
func (a address) nodePath() string    { return cmp.Or(a.query.Get("nodes"), path.Join(a.path, "nodes")) }
func (a address) counterPath() string { return path.Join(a.path, "counters") }

func connectEtcd(text string) (*Client, error) {
	a, err := parseCoordinator(text, "cacert", "cert", "key")
	if err != nil {
		return nil, err
	}
	config := clientv3.Config{
		Endpoints: a.hosts, Username: a.user, Password: a.password, Logger: zap.NewNop(),
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 5 * time.Second,
	}
	if a.user != "" {
		config.DialTimeout = loginTimeout
	}
	if config.TLS, err = tlsConfig(a.query); err != nil {
		return nil, err
	}
	client, err := etcd.Connect(config)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLogin, err)
	}
	return &Client{
		nodes: func() (worker.Store, error) {
			return etcd.NewNodeStore(client, &etcd.NodeOptions{Prefix: a.nodePath()})
		},
		counters: func() (counter.Store, error) {
			return etcd.NewCounterStore(client, &etcd.CounterOptions{Prefix: a.counterPath()})
		},
		close: client.Close,
	}, nil
}

// tlsConfig reads the files that etcdctl's flags of the same names take. It returns
// nil if none is named.
func tlsConfig(query url.Values) (*tls.Config, error) {
	var config *tls.Config
	if query.Has("cert") || query.Has("key") {
		pair, err := tls.LoadX509KeyPair(query.Get("cert"), query.Get("key"))
		if err != nil {
			return nil, fmt.Errorf("cert or key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	if query.Has("cacert") {
		authorities, err := os.ReadFile(query.Get("cacert"))
		if err != nil {
			return nil, fmt.Errorf("cacert: %w", err)
		}
		config = cmp.Or(config, &tls.Config{})
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("cacert: the file holds no PEM certificate")
		}
	}
	return config, nil
}

func connectZooKeeper(text string) (*Client, error) {
	a, err := parseCoordinator(text)
	if err != nil {
		return nil, err
	}
	// A hold ends with the session, so the session's timeout is a lease's default TTL.
	conn, _, err := zk.Connect(a.hosts, 30*time.Second, zk.WithDialer(zookeeper.Dial),
		zk.WithHostProvider(zookeeper.NewHostProvider()), zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLogin, err)
	}
	var acl []zk.ACL
	if a.user != "" {
		timeout := time.AfterFunc(loginTimeout, conn.Close)
		if err := conn.AddAuth("digest", []byte(a.user+":"+a.password)); !timeout.Stop() || err != nil {
			conn.Close()
			return nil, fmt.Errorf("%w: %w", ErrLogin, cmp.Or(err, zk.ErrConnectionClosed))
		}
		// The server turns this ACL into the logged-in user's digest. zk.DigestACL would need
		// SHA-1, which panics under fips140=only.
		acl = zk.AuthACL(zk.PermAll)
	}
	return &Client{
		nodes: func() (worker.Store, error) {
			return zookeeper.NewNodeStore(conn, &zookeeper.NodeOptions{Root: a.nodePath(), ACL: acl})
		},
		counters: func() (counter.Store, error) {
			return zookeeper.NewCounterStore(conn, &zookeeper.CounterOptions{Root: a.counterPath(), ACL: acl})
		},
		close: func() error { conn.Close(); return nil },
	}, nil
}
