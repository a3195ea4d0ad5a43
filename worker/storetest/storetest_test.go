package storetest_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/internal/memstore"
	"github.com/idkit/idkit/worker/storetest"
)

func TestFolderStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "not", "yet")
	storetest.Run(t, storetest.Subject{Open: func() (worker.Store, error) { return worker.NewFolderStore(path), nil }})
}

func TestFileStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "not", "yet")
	storetest.Run(t, storetest.Subject{Open: func() (worker.Store, error) { return worker.NewFileStore(path), nil }})
}

// faulty is a sound store with a fault on the way in or out.
type faulty struct {
	worker.Store
	write    func(context.Context, worker.Store, worker.Change) error
	snapshot func(*worker.Snapshot)
}

func (f faulty) Write(ctx context.Context, c worker.Change) error {
	if f.write == nil {
		return f.Store.Write(ctx, c)
	}
	return f.write(ctx, f.Store, c)
}

func (f faulty) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	s, err := f.Store.Read(ctx, q)
	if f.snapshot != nil {
		f.snapshot(&s)
	}
	return s, err
}

func changing(change func(*worker.Change)) faulty {
	return faulty{write: func(ctx context.Context, s worker.Store, c worker.Change) error {
		change(&c)
		return s.Write(ctx, c)
	}}
}

func TestCheckNamesTheBrokenRule(t *testing.T) {
	for rule, store := range map[string]faulty{
		"":                                  {},
		"versions count writes":             changing(func(c *worker.Change) { c.Version = 0 }),
		"a wrong version changes nothing":   changing(func(c *worker.Change) { c.Version = uint64(uint32(c.Version)) }),
		"data is kept exactly":              changing(func(c *worker.Change) { c.Data = c.Data[:min(len(c.Data), 1000)] }),
		"keys and namespaces are apart":     changing(func(c *worker.Change) { c.Key = c.Key[:1] }),
		"a hold is renewed and freed":       changing(func(c *worker.Change) { c.Hold = max(c.Hold, time.Second) }),
		"a hold lapses and its entry stays": changing(func(c *worker.Change) { c.Hold *= 1000 }),
		"generators get nodes of their own": {snapshot: func(s *worker.Snapshot) { s.Entries = nil }},
		"the clock is right":                {snapshot: func(s *worker.Snapshot) { s.Now = s.Now.Add(time.Hour) }},
		"one racer wins each version": {write: func(ctx context.Context, s worker.Store, c worker.Change) error {
			if err := s.Write(ctx, c); !errors.Is(err, worker.ErrConflict) {
				return err
			}
			return nil
		}},
		"an ended context stops a call": {write: func(ctx context.Context, s worker.Store, c worker.Change) error {
			return s.Write(context.WithoutCancel(ctx), c)
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(25 * 365 * 24 * time.Hour) // the bubble starts before the epoch
			store.Store = memstore.New(time.Now)
			err := storetest.Check(t.Context(), storetest.Subject{Open: func() (worker.Store, error) { return store, nil }})
			if rule == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, rule)
			}
		})
	}
}
