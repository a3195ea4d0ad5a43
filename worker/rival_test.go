package worker_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// startStepped returns a generator whose lease does its background work only when
// step is called. It is like a process that is paused in between.
func startStepped(t *testing.T, lease *worker.Lease) (g *snowflake.Generator, step func()) {
	t.Helper()
	lease.Simulate(nil, func(s worker.Stepper) func() {
		step = func() { s.Step(context.Background()) }
		return func() {}
	})
	g = start(t, lease, nil)
	return g, step
}

// failedWrites is a store whose writes fail, and are not made, while on is set.
type failedWrites struct {
	worker.Store
	on bool
}

func (s *failedWrites) Write(ctx context.Context, c worker.Change) error {
	if s.on {
		return errDown
	}
	return s.Store.Write(ctx, c)
}

// The rival's claim has the version that the holder's failed write would have had.
func TestRivalsWriteIsNotTakenForAnUnacknowledgedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &failedWrites{Store: newStore()}
		old, step := startStepped(t, worker.NewLease(store, nil))
		store.on = true
		step()
		store.on = false
		time.Sleep(time.Minute)
		rival, _ := startStepped(t, worker.NewLease(store, nil))
		require.Equal(t, 0, rival.Status().Node)

		step()
		assert.Equal(t, 1, layout.Node(next(t, old)))
	})
}

// A store that has been emptied gives the same versions again.
func TestRivalsWriteOfTheSameVersionIsNotAdopted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		old, step := startStepped(t, worker.NewLease(store, nil))
		time.Sleep(time.Minute)
		store.Store = newStore()
		startStepped(t, worker.NewLease(store, nil))

		step()
		assert.Equal(t, 1, layout.Node(next(t, old)))
	})
}
