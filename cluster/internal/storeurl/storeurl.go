// Package storeurl opens the stores of nodes and counters from one string. No error
// quotes that string, which may hold a password.
package storeurl

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/worker"
)

// ErrLogin means that the URL is well formed, but the server was not found or did
// not let the client in.
var ErrLogin = errors.New("cannot connect")

// ErrNoCounters means that the kind of store holds only nodes.
var ErrNoCounters = errors.New("this kind of store holds nodes only, and no counters")

var (
	errUnknown = errors.New("unknown store")
	errNoTable = errors.New("only a SQL store has a table")
)

// A Client is a connection to a store. A SQL store sets DB and Dialect, and any
// other sets nodes and, if its [Kind] says that it has them, counters.
type Client struct {
	DB      *sql.DB
	Dialect worker.Dialect

	nodes    func() (worker.Store, error)
	counters func() (counter.Store, error)
	close    func() error // nil if there is nothing to close
}

// Open returns the node store that url names, and what closes its client. table is
// for SQL stores; empty means the default.
func Open(url, table string) (store worker.Store, closeClient func() error, err error) {
	client, err := Connect(url)
	if err != nil {
		return nil, nil, err
	}
	if store, err = client.Nodes(table); err != nil {
		return nil, nil, cmp.Or(err, client.Close())
	}
	return store, client.Close, nil
}

// Connect returns a client of the store that url names. It waits for the server only
// if the client must log in first.
func Connect(url string) (*Client, error) {
	kind, ok := KindOf(url)
	if !ok {
		return nil, unknown(Kinds())
	}
	_, text, _ := strings.Cut(url, ":")
	return kind.connect(text)
}

// ConnectShared is [Connect] for a store that several hosts can share.
func ConnectShared(url string) (*Client, error) {
	if kind, _ := KindOf(url); kind.Shared {
		return Connect(url)
	}
	return nil, unknown(SharedKinds())
}

func unknown(wanted []Kind) error {
	var schemes []string
	for _, kind := range wanted {
		schemes = append(schemes, kind.Scheme+":")
	}
	return fmt.Errorf("%w; want a URL that starts with one of %s", errUnknown, strings.Join(schemes, " "))
}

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

// Counters returns the store of segments, or [ErrNoCounters].
func (c *Client) Counters() (counter.Store, error) {
	switch {
	case c.DB != nil:
		return counter.NewSQLStore(c.DB, c.Dialect, nil)
	case c.counters == nil:
		return nil, ErrNoCounters
	}
	return c.counters()
}

// Close ends the connection.
func (c *Client) Close() error {
	if c.close == nil {
		return nil
	}
	return c.close()
}
