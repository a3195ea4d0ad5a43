package monotonic

import "time"

// A Lease gives one generator a node and a window of time in which nobody else
// uses that node. Package worker has the implementations.
//
// A generator calls a Lease only off its hot path and never under its own lock.
// A window that has been granted is never taken back: the generator may use all
// of it, however late, until it calls Release.
type Lease interface {
	// Acquire claims a node and returns the first window. The generator's
	// constructor calls it once, and it may block on I/O. A second call must
	// fail, since a lease serves one generator. After a failure the lease holds
	// nothing new and Release is not called.
	Acquire(Terms) (Window, error)

	// Window returns the newest window at once, without I/O, even if it does not
	// cover the need. The error says why it does not, and is shown to the caller
	// of Next if the wait for a better one ends. It is called concurrently, and
	// may be called after Release.
	Window(Need) (Window, error)

	// Release ends the lease. The generator's Close calls it once, when no call
	// in flight can issue an ID any more.
	Release(Usage) error
}

// Terms tell a lease about the generator that it is to serve.
type Terms struct {
	_ struct{}

	// Layout identifies the arrangement of bits. Generators may share a set of
	// nodes only if theirs are equal.
	Layout   string
	Nodes    int           // nodes are numbered from 0 to Nodes-1
	Tick     time.Duration // the length of one tick
	MaxDrift time.Duration // the generator's; 0 if it allows none
	Clock    Clock         // the generator's; never nil

	// RegionMask and RegionBits limit the lease to the nodes for which
	// node&RegionMask == RegionBits, such as those of one datacenter.
	RegionMask, RegionBits int

	// Usage reports how far the generator has come. It is safe to call from any
	// goroutine, and from the lease's own methods.
	Usage func() Usage

	// Observer is the generator's, for the lease's own events. It may be nil.
	Observer func(Event)
}

// A Window lets a generator use Node for the ticks that start after After and
// no later than Until.
type Window struct {
	_ struct{}

	// Claim numbers the lease's claims in rising order. An extension keeps Claim,
	// Node and After, and moves Until.
	Claim        uint64
	Node         int
	After, Until time.Time

	// Standby marks a claim made in answer to Need.Rollback. The generator may
	// start a new order in it, below the IDs that it has issued.
	Standby bool

	// Patience is how long a call should wait for an extension once the window
	// has run out, if that is longer than Options.MaxWait.
	Patience time.Duration
}

// A Need says why a generator asks for its window.
type Need struct {
	_ struct{}

	// At is the start of the tick that the generator wants to use. It is zero
	// when the generator only reports its status.
	At time.Time

	// Rollback is set when the clock, now at At, has gone back past MaxDrift.
	// The generator waits for a standby window only if the answer has a Patience
	// and no error, so a lease that will bring none returns an error.
	Rollback bool
}

// Usage says how much of its windows a generator has used.
type Usage struct {
	_ struct{}

	// Claim is that of the window in use. The generator never returns to an
	// earlier one.
	Claim uint64

	// Last is the start of the tick of the newest ID, or zero before the first.
	// No ID made under Claim has a later tick.
	Last time.Time
}
