package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed" // for the script
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/idkit/idkit/worker"
)

//go:embed nodes.lua
var script string

// NodeOptions configure [NewNodeStore]. nil means the defaults.
type NodeOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Prefix names the one hash that holds all nodes, which is PREFIX:v1. The default
	// is "idkit:nodes".
	Prefix string

	// Failover is required with Sentinel: the options that the client was made from.
	// The store asks those sentinels which server is the primary, and go-redis has no
	// other way to reach them.
	Failover *goredis.FailoverOptions
}

// NewNodeStore returns a store for package worker. It does not contact the server.
// The client comes from NewClient, NewFailoverClient or NewClusterClient, and the
// caller closes it after the generators.
//
// Every call fails while the server's maxmemory-policy starts with "allkeys".
func NewNodeStore(client goredis.UniversalClient, opts *NodeOptions) (worker.Store, error) {
	opts = cmp.Or(opts, &NodeOptions{})
	s := &nodeStore{client: client, script: goredis.NewScript(script), hash: cmp.Or(opts.Prefix, "idkit:nodes") + ":v1"}
	var viaSentinel bool
	switch c := client.(type) {
	case *goredis.Client:
		if c == nil {
			return nil, errClient
		}
		viaSentinel = c.Options().Addr == "FailoverClient" // go-redis gives no other sign
	case *goredis.ClusterClient:
		if c == nil {
			return nil, errClient
		}
		if viaSentinel = c.Options().ClusterSlots != nil; !viaSentinel {
			s.cluster = c
		}
	default:
		return nil, errClient
	}
	if viaSentinel != (opts.Failover != nil) {
		return nil, errors.New("redis: set NodeOptions.Failover if the client uses Sentinel, and only then")
	}
	if viaSentinel {
		s.sentinels = new(*opts.Failover)
	}
	return s, nil
}

// A Ring is refused because it moves a key to another server while the first still
// serves it to other clients.
var errClient = errors.New("redis: the client must come from NewClient, NewFailoverClient or NewClusterClient")

type nodeStore struct {
	client goredis.UniversalClient
	script *goredis.Script
	hash   string

	// At most one of these is set. It can tell whether a server is still the primary.
	cluster   *goredis.ClusterClient
	sentinels *goredis.FailoverOptions
}

func (s *nodeStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	prefix := q.Namespace + "/"
	reply, err := s.run(ctx, "read", prefix, q.Key)
	if err != nil {
		return worker.Snapshot{}, err
	}
	revision, revisionErr := strconv.ParseUint(reply[1], 10, 64)
	now, nowErr := strconv.ParseInt(reply[2], 10, 64)
	if cmp.Or(revisionErr, nowErr) != nil {
		return worker.Snapshot{}, fmt.Errorf(`redis: %w: the field "revision" of the hash %q is not a number`, worker.ErrDamaged, s.hash)
	}
	snapshot := worker.Snapshot{
		Now: time.UnixMilli(now), FirmHolds: true,
		// An empty server may be one that has restarted.
		Lineage: worker.Lineage{ID: reply[0], Inherited: true, Revision: revision},
	}
	if reply[3] != "1" {
		snapshot.Volatile = "set appendonly to yes on every server"
	}
	for pair := range slices.Chunk(reply[4:], 2) {
		entry := parseEntry(pair[1], now)
		entry.Key = strings.TrimPrefix(pair[0], prefix)
		snapshot.Entries = append(snapshot.Entries, entry)
	}
	return snapshot, nil
}

var entryForm = regexp.MustCompile(`(?s)^(\d+) (\d+) \S+ (.*)$`)

// parseEntry gives a value of any other form version 1 and no data, as the script
// does. Package worker then reports that node as damaged, and can replace its record.
func parseEntry(value string, nowMillis int64) worker.Entry {
	parts := entryForm.FindStringSubmatch(value)
	if parts == nil {
		return worker.Entry{Version: 1}
	}
	version, _ := strconv.ParseUint(parts[1], 10, 64) // too large a number gives the largest
	heldUntil, _ := strconv.ParseInt(parts[2], 10, 64)
	return worker.Entry{Version: version, Data: parts[3], Held: nowMillis < heldUntil}
}

func (s *nodeStore) Write(ctx context.Context, c worker.Change) error {
	holdMillis := int64((max(c.Hold, 0) + time.Millisecond - 1) / time.Millisecond)
	reply, err := s.run(ctx, "write", c.Namespace+"/"+c.Key, c.Version, c.Previous, holdMillis, c.Data)
	switch {
	case err != nil:
		return err
	case len(reply) == 0:
		return worker.ErrConflict
	case s.sentinels != nil:
		return confirmWithSentinels(ctx, s.sentinels, reply[0])
	case s.cluster != nil:
		return confirmWithCluster(ctx, s.cluster, reply[1], reply[2])
	}
	return nil
}

// Namespaces serves [worker.Namespaces].
func (s *nodeStore) Namespaces(ctx context.Context) ([]string, error) {
	reply, err := s.run(ctx, "read", "", "")
	if err != nil {
		return nil, err
	}
	var names []string
	for pair := range slices.Chunk(reply[4:], 2) {
		if name, _, ok := strings.Cut(pair[0], "/"); ok {
			names = append(names, name)
		}
	}
	return names, nil
}

// run runs the script. It returns when ctx ends, which go-redis by default does not.
func (s *nodeStore) run(ctx context.Context, operation string, args ...any) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("redis: %w", err)
	}
	done := make(chan *goredis.Cmd, 1)
	go func() {
		done <- s.script.Run(ctx, s.client, []string{s.hash}, append([]any{operation, rand.Text(), s.cluster != nil}, args...)...)
	}()
	select {
	case <-ctx.Done():
		return nil, s.explain(ctx.Err())
	case cmd := <-done:
		reply, err := cmd.StringSlice()
		return reply, s.explain(err)
	}
}
