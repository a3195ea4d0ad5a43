package counter

import "sync"

// An outage lets the generators of one store back off together, so that ten thousand tags
// try a store that is down no more often than one does.
type outage struct {
	probing turn // held by the one generator that is waiting to try the store

	mu       sync.Mutex
	failures int
	ended    chan struct{}
}

func newOutage() *outage { return &outage{probing: make(turn, 1), ended: make(chan struct{})} }

// over returns a channel that the next call of end closes.
func (o *outage) over() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.ended
}

// countFailure returns the number of failures since the last call of end, with this one.
func (o *outage) countFailure() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failures++
	return o.failures
}

// end is called when the store has answered a generator whose fetches had been failing.
func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.ended)
	o.failures, o.ended = 0, make(chan struct{})
}
