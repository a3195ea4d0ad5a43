// Package catalog holds idkitd's generators and the stores behind them. A generator
// is opened by its first request, so one that is never used holds no node.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/extra/mask"
	"github.com/idkit/idkit/internal/retry"
	"github.com/idkit/idkit/monotonic"
)

// Options are what a [Catalog] needs beside its configuration.
type Options struct {
	Masks   *mask.Keyring
	Metrics *metrics.Collector
	Log     *slog.Logger
	Clock   monotonic.Clock // nil means the system's
}

// A Catalog is the generators of one server. It is safe for concurrent use.
type Catalog struct {
	Options
	config     *config.Config
	stores     *stores
	generators []*Generator // by name
	byName     map[string]*Generator
	leaf       leafTags

	waiting     atomic.Pointer[error] // why Start has not finished
	storeEvents recentEvents
}

// New returns a catalog that holds no node yet. It fails for a wrong setting, or
// with storeurl.ErrLogin.
func New(cfg *config.Config, opts Options) (*Catalog, error) {
	stores, err := newStores(cfg)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Options: opts, config: cfg, stores: stores, byName: map[string]*Generator{}}
	for _, settings := range cfg.Sorted() {
		g := newGenerator(c, settings)
		c.generators, c.byName[g.Name] = append(c.generators, g), g
	}
	c.leaf.open.create = c.openLeaf
	return c, nil
}

// Start checks the layouts, and opens the generators with a fixed node and the default one.
// If the store may have lost writes and must be waited for, it returns nil and keeps trying
// until ctx is done. The catalog is not ready meanwhile.
func (c *Catalog) Start(ctx context.Context) error {
	if err := c.recordLayouts(ctx); err != nil {
		return err
	}
	err := c.openFirst(ctx)
	if errors.Is(err, monotonic.ErrLostWrites) {
		c.Log.Warn("waiting for the store, and not ready", "reason", err)
		c.waiting.Store(&err)
		go c.keepOpening(ctx)
	} else if err != nil {
		return err
	}
	c.markPrivateTags(ctx)
	go c.startHeartbeats(ctx)
	return nil
}

func (c *Catalog) openFirst(ctx context.Context) error {
	for _, g := range c.generators {
		if g.Fixed || g.Name == c.config.DefaultGenerator {
			if _, err := g.source.get(ctx); err != nil {
				return fmt.Errorf("generator %s: %w", g.Name, err)
			}
		}
	}
	return nil
}

func (c *Catalog) keepOpening(ctx context.Context) {
	for retry.Sleep(ctx, time.Second) {
		err := c.openFirst(ctx)
		if err == nil {
			c.waiting.Store(nil)
			c.Log.Info("the wait for the store is over")
			return
		}
		c.waiting.Store(&err)
	}
}

// Get returns the generator with this name in any letter case, or nil.
func (c *Catalog) Get(name string) *Generator { return c.byName[strings.ToLower(name)] }

// All returns the generators by name.
func (c *Catalog) All() []*Generator { return c.generators }

// Unready returns a generator that cannot issue now and why, or nil. It looks at
// the default one and at the operator's own that are in use, so that no request for
// some other format can take the replica out of service. Counters do not count:
// they are shared, so one that is used up would take out every replica.
func (c *Catalog) Unready() (*Generator, error) {
	if err := c.waiting.Load(); err != nil {
		return c.byName[c.config.DefaultGenerator], *err
	}
	for _, g := range c.generators {
		s, _ := g.source.peek()
		if format, ok := s.(*formatSource); ok && (!g.Builtin || g.Name == c.config.DefaultGenerator) {
			if err := format.status().Err; err != nil {
				return g, err
			}
		}
	}
	return nil, nil
}

// Close releases every node, all at once since each may wait for the store.
func (c *Catalog) Close() error {
	errs := make([]error, len(c.generators))
	var closing sync.WaitGroup
	for i, g := range c.generators {
		closing.Go(func() {
			if s, ok := g.source.seal(); ok {
				errs[i] = s.Close()
			}
		})
	}
	if tags, ok := c.leaf.open.seal(); ok {
		tags.Close()
	}
	closing.Wait()
	return errors.Join(errors.Join(errs...), c.stores.close())
}

// storeTimeout leaves a request that has waited for the store the time to say so.
func storeTimeout(cfg *config.Config) time.Duration {
	return min(cfg.RequestTimeout/2, 3*time.Second)
}
