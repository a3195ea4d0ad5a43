package zookeeper

import (
	"context"

	"github.com/go-zookeeper/zk"
)

// Namespaces implements worker.NamespaceLister.
func (s *nodeStore) Namespaces(ctx context.Context) ([]string, error) {
	return detached(ctx, func() ([]string, error) {
		// Without a sync, this session's server may be behind the leader.
		if _, err := s.conn.Sync(s.root); err != nil {
			return nil, unless(err, zk.ErrNoNode)
		}
		names, _, err := s.conn.Children(s.root)
		return names, unless(err, zk.ErrNoNode)
	})
}
