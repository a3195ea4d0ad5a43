package worker

import (
	"cmp"
	"fmt"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/monotonic"
)

// A nodeRange is the nodes of a region from first to last, which are both in it.
type nodeRange struct {
	first, last int
	region      nodespace.Region
	layout      string // names the region's fields
}

// rangeIn returns the nodes that both the options and the generator's terms allow.
func (o *Options) rangeIn(terms monotonic.Terms) (nodeRange, error) {
	if err := checkNode(int64(o.FirstNode), terms.Nodes); err != nil {
		return nodeRange{}, err
	}
	count := cmp.Or(o.NodeCount, terms.Nodes-o.FirstNode)
	if count < 0 || count > terms.Nodes-o.FirstNode {
		return nodeRange{}, fmt.Errorf("%d nodes from node %d do not fit the layout's %d", count, o.FirstNode, terms.Nodes)
	}
	own, err := nodespace.RegionOf(terms.Layout, o.Region)
	if err != nil {
		return nodeRange{}, fmt.Errorf("the region: %w", err)
	}
	asked := nodespace.Region{Mask: terms.RegionMask, Bits: terms.RegionBits}
	region, ok := own.Intersect(asked)
	if !ok {
		return nodeRange{}, fmt.Errorf("the lease's region is %s, and the generator's is %s", own.Spell(terms.Layout), asked.Spell(terms.Layout))
	}
	last := o.FirstNode + count - 1
	r := nodeRange{region.AtLeast(o.FirstNode), region.AtMost(last), region, terms.Layout}
	if r.first > r.last {
		return nodeRange{}, fmt.Errorf("none of nodes %d to %d has %s", o.FirstNode, last, region.Spell(terms.Layout))
	}
	return r, nil
}

func (r nodeRange) has(node int) bool { return r.first <= node && node <= r.last && r.region.Has(node) }

// index numbers the range's nodes from 0.
func (r nodeRange) index(node int) int { return r.region.Index(node) - r.region.Index(r.first) }

// at is the inverse of index.
func (r nodeRange) at(index int) int { return r.region.At(r.region.Index(r.first) + index) }

func (r nodeRange) count() int { return r.index(r.last) + 1 }

// belowTopEighth returns how many nodes the range has without its top eighth.
func (r nodeRange) belowTopEighth() int { return r.count() - r.count()/8 }

func (r nodeRange) String() string {
	text := fmt.Sprintf("nodes %d to %d", r.first, r.last)
	if r.region.Mask != 0 {
		text += " with " + r.region.Spell(r.layout)
	}
	return text
}
