package counter

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"
	"time"
	"weak"
)

// database/sql gives a free connection to any of its waiters, at random. Among hundreds of
// calls for tickets, a fetch of a segment or the renewal of a lease would seldom get one in
// time. So draws queue here instead, and leave one connection of the pool to other work.

type poolKey struct {
	db   weak.Pointer[sql.DB]
	size int // which the program can change
}

var poolQueues sync.Map // from poolKey to a chan struct{} that has a value for each draw under way

var errPoolBusy = errors.New("other calls for tickets are using the pool's connections")

// enterPool waits until a draw may use one of db's connections.
func enterPool(ctx context.Context, db *sql.DB) (leave func(), err error) {
	key := poolKey{weak.Make(db), db.Stats().MaxOpenConnections}
	if key.size <= 0 {
		return func() {}, nil
	}
	stored, found := poolQueues.Load(key)
	if !found {
		if stored, found = poolQueues.LoadOrStore(key, make(chan struct{}, max(key.size-1, 1))); !found {
			runtime.AddCleanup(db, func(key poolKey) { poolQueues.Delete(key) }, key)
		}
	}
	queue := stored.(chan struct{}) //nolint:forcetypeassert // nothing else is stored
	select {
	case queue <- struct{}{}: // Take a free place before any deadline is looked at, so that an idle pool is never reported as busy.
		return func() { <-queue }, nil
	default:
	}

	// Stop waiting when a quarter of the time is left. Under overload each call would otherwise
	// reach the front just as its time ran out, and none would succeed.
	var tooLate <-chan time.Time
	if deadline, ok := ctx.Deadline(); ok {
		tooLate = time.After(time.Until(deadline) * 3 / 4)
	}
	select {
	case queue <- struct{}{}:
		return func() { <-queue }, nil
	case <-tooLate:
		return nil, errPoolBusy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
