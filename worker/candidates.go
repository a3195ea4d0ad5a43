package worker

import (
	"math/rand/v2"
	"slices"
)

// This file orders the nodes that a lease could claim. The order has three aims:
//
//   - A lease should seldom get the node of a generator that the store does not know of: one
//     from another library, one that uses another store, or one whose claim was lost. So the
//     first node of a namespace is random, and each claim picks among several.
//   - A namespace should have few records, since they are never deleted. So claims take the
//     nodes from the lowest one ever used upwards.
//   - A program that restarts again and again should come back to the same few nodes.

const (
	// several is how many equally good nodes a claim picks among.
	several = 8
	// maxCandidates bounds the list for a layout with very many nodes.
	maxCandidates = 1024
)

// candidates returns the nodes that can be claimed, the best first, and how many of the first
// are equally good. reused says that those best nodes are ones that this lease, or an earlier
// run of this program, seems to have held.
func (r *request) candidates(v *view, clockConfirmed bool) (nodes []int, best int, reused bool) {
	if own := v.slot(r.own); r.own >= 0 && r.obstacle(v, &own) == noObstacle {
		return r.appendFree([]int{r.own}, v, r.own), 1, true
	}
	lowest := -1 // the lowest node that has ever had a holder
	suspect := !clockConfirmed && r.clockMayHaveLeapt(v)
	for i := range v.slots {
		s := &v.slots[i]
		if !r.nodes.has(s.node) || !s.wasHeld() {
			continue
		}
		if lowest < 0 {
			lowest = s.node
		}
		crashedHere := r.first && r.local(s) && !s.Released
		// A claim under a fast clock puts the node's mark in the future. If this host's clock may
		// be fast, prefer a node whose mark is near that clock already, and so spoil no other.
		nearThisClock := suspect && r.now.Sub(s.Mark) <= leap
		if (crashedHere || nearThisClock) && r.obstacle(v, s) == noObstacle {
			nodes = append(nodes, s.node)
		}
	}
	switch {
	case len(nodes) > 0:
		return r.appendFree(nodes, v, lowest), min(len(nodes), several), true
	case lowest < 0:
		return r.appendFree(nil, v, r.randomStart(v)), 1, false
	}
	return r.appendFree(nil, v, lowest), several, false
}

// clockMayHaveLeapt reports whether the records could have been left by a program that keeps
// restarting under a fast clock. The signs are a node that was last used long ago, a node that
// was used after a long gap, and a node whose holder has gone without releasing it.
func (r *request) clockMayHaveLeapt(v *view) bool {
	return slices.ContainsFunc(v.slots, func(s slot) bool {
		gap := len(s.Spent) > 0 || !s.Mark.IsZero() && r.now.Sub(s.Mark) > leap
		return s.wasHeld() && (gap || !s.Released && r.obstacle(v, &s) == noObstacle)
	})
}

// randomStart returns a node below the top eighth of the range, and nearly always a free one.
func (r *request) randomStart(v *view) int {
	random := r.random
	if v.seed != 0 {
		random = rand.New(rand.NewPCG(uint64(v.seed), 0)).IntN
	}
	for tries := 1; ; tries++ {
		s := v.slot(r.nodes.at(random(r.nodes.belowTopEighth())))
		if r.obstacle(v, &s) == noObstacle || tries == maxTries {
			return s.node
		}
	}
}

// appendFree appends the other nodes that can be claimed: first those from start up,
// then those below it. It adds the top eighth of the range, from which backfills get
// their nodes, only if there is no other candidate.
func (r *request) appendFree(first []int, v *view, start int) []int {
	nodes := slices.Clip(first)
	walk := func(from, step, end int) {
		for i := from; i != end && len(nodes) < maxCandidates; i += step {
			node := r.nodes.at(i)
			if at, used := v.find(node); (!used || r.obstacle(v, &v.slots[at]) == noObstacle) && !slices.Contains(first, node) {
				nodes = append(nodes, node)
			}
		}
	}
	top := r.nodes.belowTopEighth()
	from := min(r.nodes.index(start), top)
	walk(from, 1, top)
	walk(from-1, -1, -1)
	if len(nodes) == 0 {
		walk(top, 1, r.nodes.count())
	}
	return nodes
}
