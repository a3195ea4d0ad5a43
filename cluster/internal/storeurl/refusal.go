package storeurl

import (
	"errors"

	"github.com/go-zookeeper/zk"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/idkit/idkit/internal/sqldb"
)

// IsOutOfReach reports whether a call failed because its table is missing or the account lacks
// a permission, and not because the server is in trouble.
func IsOutOfReach(err error) bool {
	class := sqldb.Classify(err)
	return class == sqldb.NoTable || class == sqldb.Denied || errors.Is(err, rpctypes.ErrPermissionDenied) || errors.Is(err, zk.ErrNoAuth)
}
