package nodespace

import (
	"fmt"

	"github.com/idkit/idkit/monotonic"
)

// Confine returns a lease that asks the given one for a node in r. It also checks
// each window, because a lease from outside idkit may not know of regions.
func (r Region) Confine(lease monotonic.Lease) monotonic.Lease {
	if r == (Region{}) {
		return lease
	}
	return &confined{Lease: lease, region: r}
}

type confined struct {
	monotonic.Lease
	region Region
	layout string
}

func (l *confined) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	l.layout, terms.RegionMask, terms.RegionBits = terms.Layout, l.region.Mask, l.region.Bits
	w, err := l.Lease.Acquire(terms)
	if err == nil && !l.region.Has(w.Node) {
		_ = l.Release(monotonic.Usage{Claim: w.Claim}) // the wrong node is the error to report
		return monotonic.Window{}, l.outside(w)
	}
	return w, err
}

func (l *confined) Window(need monotonic.Need) (monotonic.Window, error) {
	w, err := l.Lease.Window(need)
	if w.Claim > 0 && !l.region.Has(w.Node) {
		return monotonic.Window{}, l.outside(w)
	}
	return w, err
}

func (l *confined) outside(w monotonic.Window) error {
	return fmt.Errorf("the lease gave node %d, which does not have %s", w.Node, l.region.Spell(l.layout))
}
