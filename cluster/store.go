// Package cluster opens a store of nodes from its URL, so that configuration can choose it.
//
// It links the client of every store, and registers the database/sql drivers "pgx",
// "mysql" and "sqlite". A program that needs one kind of store is much smaller with
// that store's own constructor.
package cluster

import (
	"fmt"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/worker"
)

// OpenStore returns the store that url names, in any form that idkit-nodes takes, such as
// postgres://USER:PASSWORD@HOST/DATABASE. Call closeStore after closing the generators.
//
// It waits for the server only if the client must log in first, as with a password for
// etcd or ZooKeeper. No error quotes the URL, which may hold a password.
func OpenStore(url string) (store worker.Store, closeStore func() error, err error) {
	if store, closeStore, err = storeurl.Open(url, ""); err != nil {
		return nil, nil, fmt.Errorf("cluster: %w", err)
	}
	return store, closeStore, nil
}
