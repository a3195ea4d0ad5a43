package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/worker"
)

// setUpTimeout bounds the first contact with a store.
const setUpTimeout = 5 * time.Second

// createTimeout bounds the creation of one counter. No request waits for that.
const createTimeout = 30 * time.Second

// stores are where nodes and counters are kept. Neither is touched until it is used.
type stores struct {
	nodes    lazy[worker.Store]
	counters lazy[*counterStore]
	clients  []*storeurl.Client
}

type counterStore struct {
	segments counter.Store
	tickets  counter.TicketServer // its DB is nil unless the store is SQL
	marks    *marks
}

func newStores(cfg *config.Config) (*stores, error) {
	if cfg.Store == "" {
		return embeddedStores(cfg.Data)
	}
	s := &stores{}
	// Each has a client of its own, so that a flood of tickets cannot starve a lease.
	for range 2 {
		client, err := storeurl.ConnectShared(cfg.Store)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("store: %w", err), s.close())
		}
		s.clients = append(s.clients, client)
	}
	s.nodes.create = func() (worker.Store, error) { return openNodes(s.clients[0]) }
	s.counters.create = func() (*counterStore, error) { return openCounters(s.clients[1], nil) }
	return s, nil
}

// embeddedStores keeps both in dir, which by default holds idkit new's lock files.
func embeddedStores(dir string) (*stores, error) {
	folder, err := filepath.Abs(filepath.Join(dir, "nodes"))
	if dir == "" {
		folder, err = worker.DefaultFolder()
	}
	if err != nil {
		return nil, fmt.Errorf("set data: %w", err)
	}
	dir = filepath.Dir(folder)
	file := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(dir, "counters.db")), "/"),
		// A commit that a power cut undid would be issued again. So would one that was
		// only in the -wal file when that was lost or not copied, so each is checkpointed.
		RawQuery: "_pragma=busy_timeout(1000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)" +
			"&_pragma=wal_autocheckpoint(1)",
	}
	client, err := storeurl.Connect("sqlite:" + file.String())
	if err != nil {
		return nil, err
	}
	s := &stores{clients: []*storeurl.Client{client}}
	s.nodes.create = func() (worker.Store, error) { return worker.NewFolderStore(folder), nil }
	s.counters.create = func() (*counterStore, error) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		return openCounters(client, &marks{folder: filepath.Join(folder, ".counters")})
	}
	return s, nil
}

func openNodes(client *storeurl.Client) (worker.Store, error) {
	store, err := client.Nodes("")
	if table, ok := store.(*worker.SQLStore); ok && err == nil {
		err = setUp(table.CreateTable)
	}
	return store, err
}

func openCounters(client *storeurl.Client, marks *marks) (*counterStore, error) {
	store, err := client.Counters()
	if table, ok := store.(*counter.SQLStore); ok && err == nil {
		if err = setUp(table.CreateTable); marks != nil {
			store = markedSegments{table, marks}
		}
	}
	return &counterStore{store, counter.TicketServer{DB: client.DB, Dialect: client.Dialect}, marks}, err
}

func setUp(create func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), setUpTimeout)
	defer cancel()
	return create(ctx)
}

func (s *stores) close() (err error) {
	s.nodes.seal()
	s.counters.seal()
	for _, client := range s.clients {
		err = errors.Join(err, client.Close())
	}
	return err
}
