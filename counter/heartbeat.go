package counter

import (
	"context"
	"database/sql"
	"reflect"
	"sync"
	"time"
	"weak"
)

// A heartbeat keeps a store's [pulse] beating for as long as a generator is open, whether or not
// it gets calls. All of a process's generators on one store share it.
type heartbeat struct {
	*pulse
	key     storeKey
	life    context.Context // ends when the last generator leaves
	end     context.CancelFunc
	beating turn // held during a beat in the background

	// heartbeats.mu guards these.
	users int
	timer *time.Timer
}

// A storeKey identifies a [Store], or a table of tickets.
type storeKey struct {
	store Store
	db    *sql.DB
	table string
}

// keyOf gives a store that cannot be a map's key a new key each time, so its generators beat apart.
func keyOf(store Store) storeKey {
	if !reflect.ValueOf(store).Comparable() {
		store = &struct{ Store }{store}
	}
	return storeKey{store: store}
}

// The pointers are weak, here and in the timers, so that a heartbeat also ends once its
// generators have been dropped without Close.
var heartbeats = struct {
	mu      sync.Mutex
	byStore map[storeKey]weak.Pointer[heartbeat]
}{byStore: map[storeKey]weak.Pointer[heartbeat]{}}

// joinHeartbeat returns the clock for a generator's guard, and does not contact the store. Once leave
// has returned, no beat is made on that generator's behalf. Only a counter that may jump needs
// beats while it is idle, so any other policy gets a pulse with no timer.
func joinHeartbeat(key storeKey, store ledger, policy LossPolicy) (_ clock, leave func()) {
	if policy != JumpOnLoss {
		return newPulse(store), func() {}
	}
	heartbeats.mu.Lock()
	defer heartbeats.mu.Unlock()
	h := heartbeats.byStore[key].Value()
	if h == nil {
		h = &heartbeat{pulse: newPulse(store), key: key, beating: make(turn, 1)}
		h.life, h.end = context.WithCancel(context.Background())
		self := weak.Make(h)
		heartbeats.byStore[key] = self
		h.timer = time.AfterFunc(reviewPeriod, func() { tick(key, self) })
	}
	h.users++
	return h, sync.OnceFunc(h.leave)
}

// tick makes a beat and schedules the next. It ignores a failure, since a missed beat can
// only make a jump longer, or turn it into a refusal.
func tick(key storeKey, self weak.Pointer[heartbeat]) {
	h := self.Value()
	if h != nil && !h.needless.Load() && h.beating.take(h.life) == nil {
		_ = h.renew(h.life)
		h.beating.release()
	}
	heartbeats.mu.Lock()
	defer heartbeats.mu.Unlock()
	switch {
	case heartbeats.byStore[key] != self:
	case h == nil:
		delete(heartbeats.byStore, key)
	default:
		h.timer.Reset(reviewPeriod)
	}
}

func (h *heartbeat) leave() {
	heartbeats.mu.Lock()
	h.users--
	last := h.users == 0
	if last {
		delete(heartbeats.byStore, h.key)
		h.timer.Stop()
		h.end()
	}
	heartbeats.mu.Unlock()
	if last {
		h.beating <- struct{}{} // It is never released, so no beat can follow.
	}
}
