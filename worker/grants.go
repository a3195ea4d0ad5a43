package worker

import (
	"slices"
	"time"
)

const (
	// leap is the smallest jump of a clock that can be undone. A claim that finds the clock
	// further than this past the node's mark records the time in between as never granted.
	// [Repair] can move a mark only into such a gap.
	leap = 10 * time.Minute
	// maxSpent bounds a record's size.
	maxSpent = 6
)

// A span is the times above After and up to Until.
type span struct {
	After time.Time `json:"after"`
	Until time.Time `json:"until"`
}

// grants cover every window that a node's holders were ever given: each
// lies in (From, Mark] or in a span of Spent.
//
// The mark alone would keep windows apart. The rest shows which times below the
// mark were never granted, so that a mark from a wrong clock can be lowered
// without the node repeating IDs when that time really comes.
type grants struct {
	Mark  time.Time `json:"mark"`
	From  time.Time `json:"from,omitzero"`
	Spent []span    `json:"spent,omitempty"` // earlier grants, in order; above Mark only after a repair
}

// opening returns where the window of a claim made at now starts. It skips any spent span
// that would cut the window short: the window must last for lead after both its own start
// and reach, which is the latest time that the generator needs.
func (g grants) opening(now, reach time.Time, lead time.Duration) time.Time {
	after := g.Mark
	if now.Sub(after) > leap {
		after = now.Add(-lead)
	}
	for _, s := range g.Spent {
		if s.Until.After(after) && s.After.Before(latest(reach, after).Add(lead)) {
			after = s.Until
		}
	}
	return after
}

// limit returns t, or the start of the next spent span if that comes first.
func (g grants) limit(t time.Time) time.Time {
	for _, s := range g.Spent {
		if s.Until.After(g.Mark) && s.After.Before(t) {
			return latest(s.After, g.Mark)
		}
	}
	return t
}

// covers reports whether t may have been granted.
func (g grants) covers(t time.Time) bool {
	within := func(s span) bool { return t.After(s.After) && !t.After(s.Until) }
	return within(span{g.From, g.Mark}) || slices.ContainsFunc(g.Spent, within)
}

// movedTo returns the grants with the mark at t and nothing granted on the way.
func (g grants) movedTo(t time.Time) grants {
	if t.Equal(g.Mark) {
		return g
	}
	spent := slices.Clone(g.Spent)
	if g.Mark.After(g.From) {
		spent = append(spent, span{g.From, g.Mark})
	}
	slices.SortFunc(spent, func(a, b span) int { return a.After.Compare(b.After) })

	// Keep the record small by merging the spans that are closest together. The gap that
	// contains t must stay, since the next window starts there.
	for len(spent) > maxSpent {
		gap := func(i int) time.Duration { return spent[i+1].After.Sub(spent[i].Until) }
		best := -1
		for i := range len(spent) - 1 {
			holdsT := !t.Before(spent[i].Until) && !t.After(spent[i+1].After) && gap(i) > 0
			if !holdsT && (best < 0 || gap(i) < gap(best)) {
				best = i
			}
		}
		spent[best].Until = latest(spent[best].Until, spent[best+1].Until)
		spent = slices.Delete(spent, best+1, best+2)
	}
	return grants{Mark: t, From: t, Spent: spent}
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
