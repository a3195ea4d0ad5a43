package worker

import (
	"fmt"
	"slices"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// This file decides which node to claim. It has no clock, lock or I/O, and no
// choice that it makes can cause a duplicate, since a claim on any node starts after
// the times already granted.

const (
	// grace is how long after the end of its window a holder on this host is taken
	// for dead, even if its hold has not expired.
	grace = time.Second
	// maxDoubtful bounds how many records a claim polls while it waits for one to be abandoned.
	maxDoubtful = 3

	repairHint = "if that holder's clock was wrong, repair the mark"
)

// A request is what a lease knows when it looks for a node.
type request struct {
	nodes    nodeRange
	fixed    bool
	first    bool // this is the lease's first claim
	own      int  // the node that the lease holds, or -1
	host     string
	now      time.Time
	reach    time.Time     // now, or the generator's tick if that is ahead
	floor    time.Time     // a past time by which every window that a failover may have lost had ended
	lead     time.Duration // the shortest window
	maxDrift time.Duration
	random   func(n int) int
}

// A choice is the nodes to try.
type choice struct {
	candidates []int // the best first
	best       int   // how many of the first are equally good

	// delay is how long a fixed node's claim should wait for its mark.
	delay time.Duration
	// doubtful are the nodes whose holders ran on this host and may have just crashed. It is
	// empty unless it is worth waiting to find out.
	doubtful []int
}

// worthWaiting is false for a single doubtful node if there is another to take, since a
// program that has crashed once should start again promptly.
func (c *choice) worthWaiting() bool {
	return len(c.doubtful) >= 2 || len(c.doubtful) == 1 && len(c.candidates) == 0
}

func (r *request) choose(v *view) (choice, error) {
	var c choice
	var reused bool
	vote := r.voteOnClock(v)
	c.candidates, c.best, reused = r.candidates(v, vote.confirmed)

	// A host whose clock seems far ahead is allowed to put the mark of one node in the future.
	// Once some node has such a mark, the host may claim only nodes that do.
	ahead := func(s slot) bool { return r.nodes.has(s.node) && s.Mark.Sub(vote.behind.Expires) > leap }
	confined := vote.outvoted && slices.ContainsFunc(v.slots, ahead)
	if confined {
		c.candidates = slices.DeleteFunc(c.candidates, func(node int) bool { return !ahead(v.slot(node)) })
	}
	if r.first && (!reused || len(c.candidates) == 0) {
		if c.doubtful = r.doubtful(v); !c.worthWaiting() {
			c.doubtful = nil
		}
	}

	switch {
	case len(c.candidates) > 0:
		if r.fixed {
			c.delay = min(v.slot(c.candidates[0]).opening(r.now, r.reach, r.lead).Sub(r.now), r.lead)
		}
		return c, nil
	case confined:
		return c, fmt.Errorf("%w: it reads %s, but most holders are behind it, such as %v near %s",
			ErrClockSkew, stamp(r.now), vote.behind, stamp(vote.behind.Expires))
	}
	return c, r.explain(v)
}

// An obstacle is why a node cannot be claimed.
type obstacle int

const (
	noObstacle obstacle = iota
	setAside
	held
	markAhead
)

func (r *request) obstacle(v *view, s *slot) obstacle {
	wait := s.opening(r.now, r.reach, r.lead).Sub(r.now)
	switch {
	case s.Job != "":
		return setAside
	case s.held && s.node != r.own && !r.abandoned(v, s):
		return held
	case wait > 0 && (!r.fixed || wait > r.maxDrift && wait > r.lead):
		return markAhead
	}
	return noObstacle
}

// abandoned reports whether s is held by an earlier process on this host whose window has
// ended. That process used the same clock, so it is dead or stalled. Taking its node keeps a
// program that crashes repeatedly from occupying a new node at each start. A long hold (see
// hold.go) is never taken over, because its holder relies on it after a failover.
func (r *request) abandoned(v *view, s *slot) bool {
	return r.first && !v.locks && r.local(s) && !s.Holder.Long && r.now.Sub(s.Mark) > grace
}

func (r *request) local(s *slot) bool { return r.host != "" && s.Holder.Host == r.host }

// mayHaveCrashed reports whether s may be the node of a process on this host that crashed
// so recently that the node is not yet free. A short wait may then spare a fresh node.
func (r *request) mayHaveCrashed(v *view, s slot) bool {
	if !r.nodes.has(s.node) || !r.local(&s) || s.Released || s.held && (v.locks || s.Holder.Long) || r.obstacle(v, &s) == noObstacle {
		return false
	}
	left := s.Mark.Sub(r.now)
	return left <= 0 || s.Holder.Renewed.IsZero() && left <= r.lead
}

// doubtful returns the nodes whose holders may have just crashed. If there are many, it
// returns the few that would be free first.
func (r *request) doubtful(v *view) (nodes []int) {
	for _, s := range v.slots {
		if r.mayHaveCrashed(v, s) {
			nodes = append(nodes, s.node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return v.slot(a).Mark.Compare(v.slot(b).Mark) })
	return nodes[:min(len(nodes), maxDoubtful)]
}

// A clockVote says whether this host's clock seems right. The evidence is the store's clock
// or, if the store has none, the clocks of the other hosts that hold a node.
type clockVote struct {
	confirmed bool // the store has a clock to check against, or most hosts agree with this one
	// outvoted says that most hosts' clocks are far behind this one's. The majority may be
	// wrong, so this is no reason to refuse every node.
	outvoted bool
	behind   holder // of the holders that are far behind, the one that is least so
}

func (r *request) voteOnClock(v *view) clockVote {
	if !v.storeNow.IsZero() || v.locks {
		return clockVote{confirmed: !v.storeNow.IsZero()}
	}
	var behind holder
	slow, agreeing := map[string]bool{}, map[string]bool{} // a host has one vote
	for i := range v.slots {
		switch s := &v.slots[i]; {
		case !s.held || r.local(s):
		case r.now.Sub(s.Holder.Expires) > leap:
			slow[s.Holder.Host] = true
			if s.Holder.Expires.After(behind.Expires) {
				behind = s.Holder
			}
		case s.Holder.Renewed.Sub(s.Holder.Since) > grace && r.now.Sub(s.Mark) <= r.maxDrift:
			// Count only holders that have stayed up. A crashing process can leave several
			// records under different host names.
			agreeing[s.Holder.Host] = true
		}
	}
	return clockVote{confirmed: len(agreeing) > len(slow), outvoted: len(slow) > len(agreeing), behind: behind}
}

// explain says why there is no candidate.
func (r *request) explain(v *view) error {
	if r.nodes.first == r.nodes.last {
		s := v.slot(r.nodes.first)
		switch r.obstacle(v, &s) {
		case setAside:
			return fmt.Errorf("%w: node %d is %s", ErrTaken, s.node, s.purpose())
		case held:
			return fmt.Errorf("%w: node %d is held by %v", ErrTaken, s.node, s.Holder)
		}
		kind, opening := ErrTaken, s.opening(r.now, r.reach, r.lead)
		if r.fixed {
			kind = monotonic.ErrClockRollback
		}
		err := fmt.Errorf("%w: node %d was granted up to %s, which is %v ahead of this clock; its last holder was %v",
			kind, s.node, stamp(opening), opening.Sub(r.now).Round(time.Millisecond), s.Holder)
		if s.Mark.Sub(r.now) > leap {
			err = fmt.Errorf("%w; %s", err, repairHint)
		}
		return err
	}

	var count [markAhead + 1]int
	var furthest slot
	for _, s := range v.slots {
		if o := r.obstacle(v, &s); r.nodes.has(s.node) {
			count[o]++
			if o == markAhead && s.Mark.After(furthest.Mark) {
				furthest = s
			}
		}
	}
	err := fmt.Errorf("every %w: of %v, %d are held, %d set aside and %d marked ahead of this clock",
		ErrTaken, r.nodes, count[held], count[setAside], count[markAhead])
	if furthest.Mark.Sub(r.now) > leap {
		err = fmt.Errorf("%w; node %d up to %s, by %v; %s", err, furthest.node, stamp(furthest.Mark), furthest.Holder, repairHint)
	}
	return err
}
