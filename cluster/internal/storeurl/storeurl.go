// Package storeurl opens any of the node stores from one string.
package storeurl

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	"github.com/go-zookeeper/zk"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	_ "modernc.org/sqlite" // the driver "sqlite"

	"github.com/idkit/idkit/cluster/etcd"
	"github.com/idkit/idkit/cluster/zookeeper"
	"github.com/idkit/idkit/worker"
)

// Forms lists what [Open] takes.
const Forms = `folder:PATH
file:PATH
sqlite:PATH
postgres://USER@HOST:PORT/DATABASE
mysql:USER@tcp(HOST:PORT)/DATABASE
etcd://HOST:PORT[,HOST:PORT...][/PREFIX]
zookeeper://HOST:PORT[,HOST:PORT...][/ROOT]`

// Open returns the store that url names, and what closes its client. table is for
// SQL stores; empty means the default. Errors do not quote url, which may hold a
// password.
func Open(url, table string) (store worker.Store, closeClient func() error, err error) {
	scheme, rest, _ := strings.Cut(url, ":")
	hosts, root := strings.TrimPrefix(rest, "//"), ""
	if i := strings.IndexByte(hosts, '/'); i >= 0 {
		hosts, root = hosts[:i], hosts[i:]
	}
	switch {
	case rest == "":
	case scheme == "postgres" || scheme == "postgresql":
		return openSQL("pgx", url, worker.Postgres, table)
	case scheme == "mysql":
		return openSQL("mysql", rest, worker.MySQL, table)
	case scheme == "sqlite":
		return openSQL("sqlite", rest, worker.SQLite, table)
	case table != "":
		return nil, nil, errors.New("only a SQL store has a table")
	case scheme == "folder":
		return worker.NewFolderStore(rest), func() error { return nil }, nil
	case scheme == "file":
		return worker.NewFileStore(rest), func() error { return nil }, nil
	case scheme == "etcd" && hosts != "":
		return openEtcd(strings.Split(hosts, ","), root)
	case scheme == "zookeeper" && hosts != "":
		return openZooKeeper(strings.Split(hosts, ","), root)
	}
	return nil, nil, fmt.Errorf("unknown store; want one of\n%s", Forms)
}

func openSQL(driver, dsn string, dialect worker.Dialect, table string) (worker.Store, func() error, error) {
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return nil, nil, err
	}
	store, err := worker.NewSQLStore(db, dialect, &worker.SQLOptions{Table: table})
	return opened(store, db.Close, err)
}

func openEtcd(endpoints []string, prefix string) (worker.Store, func() error, error) {
	client, err := clientv3.New(clientv3.Config{
		Endpoints: endpoints, Logger: zap.NewNop(),
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 5 * time.Second,
	})
	if err != nil {
		return nil, nil, err
	}
	store, err := etcd.NewNodeStore(client, &etcd.NodeOptions{Prefix: prefix})
	return opened(store, client.Close, err)
}

func openZooKeeper(servers []string, root string) (worker.Store, func() error, error) {
	conn, _, err := zk.Connect(servers, 30*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, nil, err
	}
	store, err := zookeeper.NewNodeStore(conn, &zookeeper.NodeOptions{Root: root})
	return opened(store, func() error { conn.Close(); return nil }, err)
}

func opened(store worker.Store, closeClient func() error, err error) (worker.Store, func() error, error) {
	if err != nil {
		return nil, nil, cmp.Or(err, closeClient())
	}
	return store, closeClient, nil
}
