// Package storeurl opens the stores of nodes and counters from one string. No error
// quotes that string, which may hold a password.
package storeurl

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/worker"
)

// sharedForms are the stores that several hosts can share.
const sharedForms = `postgres://USER:PASSWORD@HOST:PORT/DATABASE
mysql://USER:PASSWORD@HOST:PORT/DATABASE
etcd://HOST:PORT[,HOST:PORT...][/ROOT]
zookeeper://HOST:PORT[,HOST:PORT...][/ROOT]`

// Forms lists what [Open] takes.
const Forms = "folder:PATH\nfile:PATH\nsqlite:PATH\n" + sharedForms

// ErrLogin means that the URL is well formed, but the server was not found or did
// not let the client in.
var ErrLogin = errors.New("cannot connect")

var errUnknown = errors.New("unknown store")

// A Client is a connection to a server or a SQLite file.
type Client struct {
	DB      *sql.DB // nil in etcd and ZooKeeper
	Dialect worker.Dialect

	nodes    func() (worker.Store, error)
	counters func() (counter.Store, error)
	close    func() error
}

// Open returns the node store that url names, and what closes its client. table is
// for SQL stores; empty means the default.
func Open(url, table string) (store worker.Store, closeClient func() error, err error) {
	switch scheme, path, _ := strings.Cut(url, ":"); {
	case scheme != "folder" && scheme != "file" || path == "":
	case table != "":
		return nil, nil, errNoTable
	case scheme == "folder":
		return worker.NewFolderStore(path), func() error { return nil }, nil
	default:
		return worker.NewFileStore(path), func() error { return nil }, nil
	}
	client, err := Connect(url, 0)
	if errors.Is(err, errUnknown) {
		return nil, nil, fmt.Errorf("%w; want one of\n%s", errUnknown, Forms)
	} else if err != nil {
		return nil, nil, err
	}
	if store, err = client.Nodes(table); err != nil {
		return nil, nil, cmp.Or(err, client.Close())
	}
	return store, client.Close, nil
}

// Connect is [ConnectShared], but also takes sqlite:PATH.
func Connect(url string, ttl time.Duration) (*Client, error) {
	if path, ok := strings.CutPrefix(url, "sqlite:"); ok && path != "" {
		return connectSQLite(path)
	}
	return ConnectShared(url, ttl)
}

// ConnectShared returns a client of a store that several hosts can share. It waits
// for the server only to log in to etcd or ZooKeeper. ttl is that of the leases; 0
// means the default.
func ConnectShared(url string, ttl time.Duration) (*Client, error) {
	switch scheme, rest, _ := strings.Cut(url, ":"); {
	case rest == "":
	case scheme == "postgres" || scheme == "postgresql":
		return connectPostgres(url)
	case scheme == "mysql":
		return connectMySQL(rest)
	case scheme == "etcd":
		return connectEtcd(rest)
	case scheme == "zookeeper":
		return connectZooKeeper(rest, ttl)
	}
	return nil, fmt.Errorf("%w; want %s", errUnknown, strings.ReplaceAll(sharedForms, "\n", " or "))
}

var errNoTable = errors.New("only a SQL store has a table")

// Nodes returns the store of nodes. table is for SQL; empty means the default.
func (c *Client) Nodes(table string) (worker.Store, error) {
	if c.DB != nil {
		return worker.NewSQLStore(c.DB, c.Dialect, &worker.SQLOptions{Table: table})
	}
	if table != "" {
		return nil, errNoTable
	}
	return c.nodes()
}

// Counters returns the store of segments.
func (c *Client) Counters() (counter.Store, error) {
	if c.DB != nil {
		return counter.NewSQLStore(c.DB, c.Dialect, nil)
	}
	return c.counters()
}

// Close ends the connection.
func (c *Client) Close() error { return c.close() }
