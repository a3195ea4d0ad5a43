package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/idkit/idkit/internal/nodespace"
)

// A namespace reads and writes one namespace's records.
type namespace struct {
	store   Store
	name    string
	timeout time.Duration
	random  func(n int) int
}

// A view is a snapshot with its records parsed.
type view struct {
	layout    string // empty until one is recorded
	seed      int    // of the layout's record
	slots     []slot // in order of node
	whole     bool   // they are all that the namespace has
	storeNow  time.Time
	locks     bool
	firmHolds bool
	costly    bool
	volatile  string
	lineage   Lineage
	readOnly  error
}

func (n namespace) snapshot(ctx context.Context, key string) (Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, n.timeout)
	defer cancel()
	snapshot, err := n.store.Read(ctx, Query{Namespace: n.name, Key: key})
	if err != nil {
		return Snapshot{}, fmt.Errorf("read the store: %w", err)
	}
	return snapshot, nil
}

// read returns the entry under key, or all if key is empty. It fails if one is damaged.
func (n namespace) read(ctx context.Context, key string) (view, error) {
	v, err := n.readWithDamage(ctx, key)
	if err = cmp.Or(err, v.damageError()); err != nil {
		return view{}, err
	}
	return v, nil
}

// readWithDamage does not fail for a node's damaged record, but says so in its slot.
func (n namespace) readWithDamage(ctx context.Context, key string) (view, error) {
	snapshot, err := n.snapshot(ctx, key)
	if err != nil {
		return view{}, err
	}
	v := view{
		slots: make([]slot, 0, len(snapshot.Entries)), storeNow: snapshot.Now.UTC(),
		locks: snapshot.Locks, lineage: snapshot.Lineage, readOnly: snapshot.ReadOnly,
		whole: key == "", firmHolds: snapshot.FirmHolds, costly: snapshot.CostlyWrites, volatile: snapshot.Volatile,
	}
	for _, e := range snapshot.Entries {
		if e.Key == layoutKey {
			var r layoutRecord
			r, err = parseLayout(e.Data)
			v.layout, v.seed, err = r.Layout, r.Seed, cmp.Or(e.Damage, err)
		} else {
			var s slot
			s, err = parseSlot(e)
			v.slots = append(v.slots, s)
		}
		if err != nil {
			return view{}, fmt.Errorf("entry %.80q: %w", e.Key, err)
		}
	}
	slices.SortFunc(v.slots, func(a, b slot) int { return cmp.Compare(a.node, b.node) })
	return v, nil
}

func (v *view) find(node int) (i int, found bool) {
	return sort.Find(len(v.slots), func(i int) int { return cmp.Compare(node, v.slots[i].node) })
}

func (v *view) slot(node int) slot {
	if i, found := v.find(node); found {
		return v.slots[i]
	}
	return slot{node: node}
}

// update replaces a slot of v with a newer reading.
func (v *view) update(s slot) {
	if i, found := v.find(s.node); found {
		v.slots[i] = s
	}
}

// write stores s under a new token if the entry still has s's version. It gives
// s that token, and the next version, whether or not it succeeds.
func (n namespace) write(ctx context.Context, s *slot, hold time.Duration) error {
	data, err := s.seal()
	if err != nil {
		return err
	}
	change := Change{Key: strconv.Itoa(s.node), Version: s.version, Previous: s.data, Data: data, Hold: hold, OverDamage: s.unreadable}
	s.version, s.data = s.version+1, data
	return n.put(ctx, change)
}

func (n namespace) put(ctx context.Context, c Change) error {
	ctx, cancel := context.WithTimeout(ctx, n.timeout)
	defer cancel()
	c.Namespace = n.name
	if err := n.store.Write(ctx, c); err != nil {
		return fmt.Errorf("write to the store: %w", err)
	}
	return nil
}

// resolve changes n to the namespace that has its nodes. The default namespace records
// only a layout, and keeps its nodes in the namespace named after that layout, which
// idkitd also uses. Otherwise the two would hand out the same nodes from one store. An
// empty layout means the one recorded.
func (n *namespace) resolve(ctx context.Context, layout string) error {
	if n.name != defaultNamespace {
		return nil
	}
	v, err := n.read(ctx, layoutKey)
	if layout = cmp.Or(layout, v.layout); err != nil || layout == "" {
		return err
	}
	if v.layout == "" {
		if err := n.agreeWithService(ctx, layout); err != nil {
			return err
		}
	}
	if err := n.bind(ctx, &v, layout); err != nil {
		return err
	}
	n.name = nodespace.Of(layout)
	return nil
}

// bind records the layout if the namespace has none, and refuses a different one.
func (n namespace) bind(ctx context.Context, v *view, layout string) error {
	if v.layout == "" && len(v.slots) > 0 {
		// A listing need not be atomic, so it can miss a layout that was written just before the nodes.
		again, err := n.read(ctx, layoutKey)
		if err != nil {
			return err
		}
		if v.layout, v.seed = again.layout, again.seed; v.layout == "" {
			return fmt.Errorf("%w: it has nodes, but the entry %q is missing", ErrDamaged, layoutKey)
		}
	}
	switch {
	case v.layout == "":
		return n.putLayout(ctx, layout)
	case nodespace.Of(v.layout) == nodespace.Of(layout):
		return nil
	}
	return fmt.Errorf("it has the layout %q, not %q; keep the recorded layout, since a new one can repeat its IDs in any "+
		"namespace; only IDs that are never stored or compared with these may use another namespace", v.layout, layout)
}

func (n namespace) putLayout(ctx context.Context, layout string) error {
	data, err := json.Marshal(layoutRecord{Format: storedFormat, Layout: layout, Seed: n.random(math.MaxInt32)})
	if err != nil {
		return err
	}
	return n.put(ctx, Change{Key: layoutKey, Data: string(data)})
}

// wrap prefixes an error that leaves the package.
func (n namespace) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("worker: namespace %q: %w", n.name, err)
}
