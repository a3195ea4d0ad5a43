package monotonic

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/format/timescale"
)

// A sharedNode keeps apart the sequencers of this process that have the same fixed node.
//
// One of them at a time is the holder, and only the holder issues. When another gets a call,
// it stops the holder's quiet and busy paths, copies the holder's tick and counter, and
// becomes the holder. So each sequencer keeps its own options, and one that is alone pays
// nothing on those two paths.
//
// The node remembers the spans of time in which it has issued. After the clock has leapt
// ahead and returned, a new sequencer can therefore use the time in between. When the
// clock reaches a used span, that counts as a rollback from the span's end.
type sharedNode struct {
	mu     sync.Mutex // taken before the mu of any sequencer
	holder *Sequencer // nil before the first call
	used   []span     // in rising order; the holder's may be out of date until sync
	held   int        // the index of the holder's span
	queue  queue
}

// A span is the ticks from first to last. It is empty if last is first-1.
type span struct{ first, last int64 }

const (
	// spanGap is the longest pause within a span. The holder's fast paths serve for that
	// long at a time, so that they cannot follow a leap of the clock unrecorded.
	spanGap = time.Second

	maxSpans = 64
)

type nodeKey struct {
	name              string
	scale             timescale.Scale
	bits, nodes, node int
}

// sharedNodes maps a nodeKey to its *sharedNode. An entry is never removed, since its
// ticks stay used after the last sequencer has been closed.
var sharedNodes sync.Map

// shareNode returns the process's node for key. A new one counts the present tick as used,
// since the process before this one may have issued in it.
func shareNode(key nodeKey, now int64) *sharedNode {
	node, _ := sharedNodes.LoadOrStore(key, &sharedNode{used: []span{{now, now}}})
	return node.(*sharedNode)
}

// lock takes the locks that the slow path needs.
func (s *Sequencer) lock() {
	if s.shared != nil {
		s.shared.mu.Lock()
	}
	s.mu.Lock()
}

func (s *Sequencer) unlock() {
	s.mu.Unlock()
	if s.shared != nil {
		s.shared.mu.Unlock()
	}
}

// admit makes s the holder, with a window that covers any tick that a call could use
// when the clock reads now. The fast paths of s must have been stopped.
func (n *sharedNode) admit(s *Sequencer, now int64) {
	st, holder := &s.state, n.holder
	at := max(now, st.last, st.highest) // s never goes back, whatever the others do
	switch {
	case now > s.rules.scale.Last(), st.highest-now > s.rules.maxBehind:
		return // the call will be refused, so it must not disturb the holder
	case holder == s && at < st.window.final:
		return
	case holder != nil && holder != s:
		holder.mu.Lock()
		defer holder.mu.Unlock()
		holder.stopFastPaths()
	}
	n.sync()
	n.trim()
	gap := gapTicks(s)
	from, to, joined := n.near(at, gap)
	n.used, n.held = slices.Replace(n.used, from, to, joined), from

	switch {
	case holder == s && st.last == joined.last:
	case holder != nil && holder.state.last == joined.last && s.canCountOnFrom(holder):
		h := &holder.state
		st.last, st.due, st.keepUntil, st.barred, st.overflown = h.last, h.due, h.keepUntil, h.barred, h.overflown
		st.highest, s.counter = max(st.highest, h.highest), holder.counter
	default:
		st.bar(joined.last)
		st.highest = max(st.highest, joined.last)
		// Calls that fell asleep in another span must not be served from this one, or their IDs
		// could be out of order.
		n.queue.waiting = nil
	}
	st.window.final = max(at, joined.last) + gap
	n.holder = s
}

// canCountOnFrom reports whether s may go on in the holder's tick, from the holder's counter.
func (s *Sequencer) canCountOnFrom(holder *Sequencer) bool {
	isBarred := s.state.barred && s.state.last >= holder.state.last && !holder.state.barred // by Options.Above
	return !isBarred && s.state.last <= holder.state.last &&
		s.scheme.method == holder.scheme.method && s.scheme.counterBits == holder.scheme.counterBits
}

// preview shows Status what admit would do, without making s the holder. It applies the
// changes that Status needs to trial, which is a copy of the state of s.
func (n *sharedNode) preview(s *Sequencer, trial *state, now int64) {
	if holder := n.holder; holder != nil && holder != s {
		holder.mu.Lock()
		defer holder.mu.Unlock()
		holder.syncState()
	}
	n.sync()
	_, _, joined := n.near(max(now, trial.last, trial.highest), gapTicks(s))
	trial.highest, trial.window.final = max(trial.highest, joined.last), math.MaxInt64
}

func gapTicks(s *Sequencer) int64 { return max(int64(spanGap/s.rules.scale.Tick()), 1) }

// sync extends the holder's span to the tick that it has reached.
func (n *sharedNode) sync() {
	if n.holder != nil {
		held := &n.used[n.held]
		held.last = max(held.last, n.holder.state.last)
	}
}

// near finds the spans used[from:to] that are within gap of the tick at, and joins them.
// If there are none, joined is an empty span that starts there. Either way, the next
// span starts more than gap after both at and joined.
func (n *sharedNode) near(at, gap int64) (from, to int, joined span) {
	for from < len(n.used) && n.used[from].last < at-gap {
		from++
	}
	joined = span{at, at - 1}
	for to = from; to < len(n.used) && n.used[to].first <= max(at, joined.last)+gap; to++ {
		joined = span{min(joined.first, n.used[to].first), n.used[to].last}
	}
	return from, to, joined
}

// trim bounds the memory, by counting the shortest pause between two spans as used.
func (n *sharedNode) trim() {
	if len(n.used) <= maxSpans {
		return
	}
	pause := func(i int) int64 { return n.used[i].first - n.used[i-1].last }
	shortest := 1
	for i := 2; i < len(n.used); i++ {
		if pause(i) < pause(shortest) {
			shortest = i
		}
	}
	n.used[shortest-1].last = n.used[shortest].last
	n.used = slices.Delete(n.used, shortest, shortest+1)
}
