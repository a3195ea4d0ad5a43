package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/internal/speclayout"
	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/retry"
	"github.com/idkit/idkit/worker"
)

// Leases keep generators apart only within one layout and namespace. So the store
// records both under each generator's name, and a replica with others is refused.

// ErrLayoutChanged means that a generator's settings differ from those under which it,
// or a Go program on the same store, has issued IDs.
var ErrLayoutChanged = errors.New("it could repeat IDs that have been issued")

// A layoutRecord is a stored format. Package worker keeps the same entry in each namespace,
// without Namespace, so it reads a generator's namespace as one that has no nodes yet.
type layoutRecord struct {
	Format    int    `json:"format"`
	Layout    string `json:"layout"`
	Namespace string `json:"namespace,omitempty"` // where the generator's nodes are
}

const (
	layoutKey        = "layout"
	layoutFormat     = 1
	defaultNamespace = "default"
)

var onConflict = retry.Policy{First: 5 * time.Millisecond, Longest: 100 * time.Millisecond}

// recordLayouts finds a changed layout at start-up, where it stops a rollout. It leaves any
// other error for a generator's first request, which makes the same check.
func (c *Catalog) recordLayouts(ctx context.Context) error {
	for _, g := range c.generators {
		if g.Builtin || g.Layout() == "" {
			continue
		}
		if err := c.recordLayout(ctx, g.Generator); errors.Is(err, ErrLayoutChanged) {
			return fmt.Errorf("generator %s: %w", g.Name, err)
		} else if err != nil {
			c.Log.Warn("the layouts were not checked against the store", "generator", g.Name, "error", err)
			break
		}
	}
	return nil
}

// recordLayoutAgain is for a store that may have lost the record, as Redis does at a restart.
func (c *Catalog) recordLayoutAgain(g *config.Generator) {
	if err := c.recordLayout(context.Background(), g); err != nil {
		c.Log.Error("the layout was not recorded again after a loss of writes", "generator", g.Name, "error", err)
	}
}

// recordLayout records the generator's layout unless the store has one, and refuses a different one.
func (c *Catalog) recordLayout(ctx context.Context, g *config.Generator) error {
	layout, err := speclayout.Of(g.Spec)
	if err != nil {
		return err
	}
	own := layoutRecord{layoutFormat, layout.String(), g.Pool.Namespace}
	if own.Namespace == defaultNamespace {
		own.Namespace = g.Layout()
	}
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout)
	defer cancel()
	store, err := c.stores.nodes.get(ctx)
	if err != nil {
		return err
	}
	return onConflict.Do(ctx, func(err error) bool { return errors.Is(err, worker.ErrConflict) }, func() error {
		switch recorded, err := readLayout(ctx, store, nodespace.OfGenerator(g.Name)); {
		case err != nil:
			return err
		case recorded.Layout != "":
			return own.checkAgainst(recorded)
		}
		if err := own.checkNew(ctx, store, g); err != nil {
			return err
		}
		data, err := json.Marshal(own)
		if err != nil {
			return err
		}
		return store.Write(ctx, worker.Change{Namespace: nodespace.OfGenerator(g.Name), Key: layoutKey, Data: string(data)})
	})
}

func (own layoutRecord) checkAgainst(recorded layoutRecord) error {
	const remedy = "restore the setting, or give the generator a new name if its IDs are never stored or compared with the old ones"
	switch {
	case nodespace.Of(recorded.Layout) != nodespace.Of(own.Layout):
		return fmt.Errorf("%w: its layout was %q, with its nodes in the namespace %s, and is now %q; %s",
			ErrLayoutChanged, recorded.Layout, recorded.Namespace, own.Layout, remedy)
	case recorded.Namespace != own.Namespace:
		return fmt.Errorf("%w: its namespace was %s, and is now %s; %s", ErrLayoutChanged, recorded.Namespace, own.Namespace, remedy)
	}
	return nil
}

// checkNew compares a generator that has no record with what leases have recorded.
func (own layoutRecord) checkNew(ctx context.Context, store worker.Store, g *config.Generator) error {
	inUse, err := readLayout(ctx, store, own.Namespace)
	switch {
	case err != nil:
		return err
	case inUse.Layout != "": // The namespace has been in use, so it decides.
		inUse.Namespace = own.Namespace
		return own.checkAgainst(inUse)
	case g.Name != nodespace.SharedGenerator:
		return nil
	}
	programs, err := readLayout(ctx, store, defaultNamespace)
	if err != nil || !nodespace.AreDifferentSnowflakes(programs.Layout, own.Layout) {
		return err
	}
	return fmt.Errorf("%w: a Go program has the layout %q in the namespace default, with its nodes in the namespace %s, and this "+
		"generator has %q; give it the program's layout, or make a generator of another name the default-generator",
		ErrLayoutChanged, programs.Layout, nodespace.Of(programs.Layout), own.Layout)
}

// readLayout returns the zero record if the namespace has none.
func readLayout(ctx context.Context, store worker.Store, namespace string) (r layoutRecord, err error) {
	snapshot, err := store.Read(ctx, worker.Query{Namespace: namespace, Key: layoutKey})
	if err != nil {
		return r, fmt.Errorf("read the store: %w", err)
	}
	for _, e := range snapshot.Entries {
		if e.Damage != nil || json.Unmarshal([]byte(e.Data), &r) != nil || r.Format != layoutFormat || r.Layout == "" {
			return r, fmt.Errorf("the entry %s of the namespace %s: %w, or is from a later release", layoutKey, namespace, worker.ErrDamaged)
		}
	}
	return r, snapshot.ReadOnly
}
