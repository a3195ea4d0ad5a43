package storeurl

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver "sqlite"

	"github.com/idkit/idkit/worker"
)

// maxConnections is enough because each call is one short statement.
const maxConnections = 4

// hostTimeout is how long each of several PostgreSQL hosts has to accept a connection.
const hostTimeout = 2 * time.Second

func sqlClient(db *sql.DB, dialect worker.Dialect, connections int) *Client {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(time.Minute) // close an idle connection before a firewall forgets it
	return &Client{DB: db, Dialect: dialect, close: db.Close}
}

func connectSQLite(path string) (*Client, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	return sqlClient(db, worker.SQLite, 1), nil
}

func connectPostgres(text string) (*Client, error) {
	a, err := parseAddress(text)
	if err != nil {
		return nil, err
	}
	config, err := pgx.ParseConfig("postgres:" + text)
	if err != nil {
		return nil, errMalformed
	}
	if len(a.hosts) > 1 {
		// pgx would stay with the first host that answers, even a standby, and would
		// give all of a call's time to one that is frozen.
		if config.ValidateConnect == nil && !a.query.Has("target_session_attrs") {
			config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		}
		config.ConnectTimeout = cmp.Or(config.ConnectTimeout, hostTimeout)
	}
	return sqlClient(stdlib.OpenDB(*config), worker.Postgres, maxConnections), nil
}

// connectMySQL takes a URL, or the driver's own USER:PASSWORD@tcp(HOST:PORT)/DATABASE.
func connectMySQL(text string) (*Client, error) {
	config, err := mysqlConfig(text)
	if err != nil || !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, config.Net) {
		return nil, errMalformed
	}
	config.Logger = &mysql.NopLogger{} // the callers report errors
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, errMalformed
	}
	return sqlClient(sql.OpenDB(connector), worker.MySQL, maxConnections), nil
}

func mysqlConfig(text string) (*mysql.Config, error) {
	if !strings.HasPrefix(text, "//") || strings.Contains(text, ")/") {
		return mysql.ParseDSN(strings.TrimPrefix(text, "//"))
	}
	a, err := parseAddress(text)
	if err != nil || len(a.hosts) != 1 {
		return nil, errMalformed
	}
	config, err := mysql.ParseDSN("tcp(" + a.hosts[0] + ")/?" + a.query.Encode())
	if err == nil {
		config.User, config.Passwd, config.DBName = a.user, a.password, strings.TrimPrefix(a.path, "/")
	}
	return config, err
}
