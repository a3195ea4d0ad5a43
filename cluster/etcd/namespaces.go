package etcd

import (
	"context"
	"fmt"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Namespaces implements worker.NamespaceLister.
func (s *nodeStore) Namespaces(ctx context.Context) ([]string, error) {
	found, err := s.client.Get(clientv3.WithRequireLeader(ctx), s.prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
	if err != nil {
		return nil, fmt.Errorf("etcd: %w", err)
	}
	names := make([]string, len(found.Kvs))
	for i, kv := range found.Kvs {
		names[i], _, _ = strings.Cut(strings.TrimPrefix(string(kv.Key), s.prefix), "/")
	}
	return names, nil
}
