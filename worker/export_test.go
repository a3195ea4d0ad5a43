package worker

import (
	"context"
	"os"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A Stepper is the background work of a lease.
type Stepper struct {
	Step func(context.Context) time.Duration
	Wake <-chan struct{}
	// Granted returns the lease's newest window.
	Granted func() monotonic.Window
}

// Simulate puts the lease's goroutine and its randomness under the test's control.
func (l *Lease) Simulate(random func(int) int, drive func(Stepper) (stop func())) {
	if random != nil {
		l.random = random
	}
	l.drive = func(k *keeper) func() {
		return drive(Stepper{k.step, k.board.wake, func() monotonic.Window { return k.board.window }})
	}
}

// TakeLowest removes the chance from the lease's choice of a node, for tests that name nodes.
func (l *Lease) TakeLowest() *Lease {
	l.random = func(int) int { return 0 }
	return l
}

// RepairAt is one attempt of Repair by a host whose clock reads now.
func RepairAt(store Store, node int, now time.Time) error {
	return namespace{store: store, name: defaultNamespace, timeout: defaultTimeout}.repair(context.Background(), node, now)
}

// ReplaceSync makes a store in files call sync in place of [os.File.Sync].
func ReplaceSync(store Store, sync func(*os.File) error) { store.(*fileStore).disk = sync }

// DropLocks does to a store in files what the death of its process would.
func DropLocks(store Store) {
	if s, ok := store.(*fileStore); ok {
		for path, lock := range s.holds {
			_ = lock.release()
			delete(s.holds, path)
		}
	}
}
