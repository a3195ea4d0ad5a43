package nodespace

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/format/bitfield"
)

// A Region is the nodes in which some of a layout's fields have given values, such
// as the workers of one datacenter. The zero Region has all nodes.
type Region struct {
	Mask int // the bits of a node that those fields take
	Bits int // their values
}

// RegionOf returns the region with the given fields, in a layout's String.
func RegionOf(layout string, values map[string]int) (Region, error) {
	var r Region
	var names []string
	for _, f := range nodeFields(layout) {
		names = append(names, f.name)
		value, ok := values[f.name]
		if !ok {
			continue
		}
		if value < 0 || value > f.highest {
			return Region{}, fmt.Errorf("%s %d is not from 0 to %d", f.name, value, f.highest)
		}
		r.Mask, r.Bits = r.Mask|f.highest<<f.shift, r.Bits|value<<f.shift
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return Region{}, fmt.Errorf("%.40q is not one of the layout's node fields %v", name, names)
		}
	}
	return r, nil
}

// Has reports whether node is in r.
func (r Region) Has(node int) bool { return node&r.Mask == r.Bits }

// Next returns the lowest node of r above node, which must be in r.
func (r Region) Next(node int) int { return ((node|r.Mask)+1)&^r.Mask | r.Bits }

// Index returns how many nodes of r are below node, which must be in r.
func (r Region) Index(node int) int {
	for mask := uint(r.Mask); mask != 0; {
		bit := 1 << (bits.Len(mask) - 1) // the highest first, so that the others keep their places
		node, mask = node>>1&^(bit-1)|node&(bit-1), mask&^uint(bit)
	}
	return node
}

// At is the inverse of [Region.Index].
func (r Region) At(index int) int {
	for mask := r.Mask; mask != 0; mask &= mask - 1 {
		below := mask&-mask - 1
		index = index&^below<<1 | index&below
	}
	return index | r.Bits
}

// AtMost returns the highest node of r that is not above limit, or -1 if there is none.
func (r Region) AtMost(limit int) int {
	if r.Bits > limit {
		return -1
	}
	node := r.Bits
	for i := bits.Len(uint(limit)) - 1; i >= 0; i-- {
		if higher := node | 1<<i&^r.Mask; higher <= limit {
			node = higher
		}
	}
	return node
}

// AtLeast returns the lowest node of r that is not below limit.
func (r Region) AtLeast(limit int) int {
	if below := r.AtMost(limit - 1); below >= 0 {
		return r.Next(below)
	}
	return r.Bits
}

// Intersect returns the nodes that are in both regions, and false if there are none.
func (r Region) Intersect(other Region) (Region, bool) {
	return Region{r.Mask | other.Mask, r.Bits | other.Bits}, (r.Bits^other.Bits)&r.Mask&other.Mask == 0
}

// Values is the inverse of [RegionOf]. It returns nil for the zero Region.
func (r Region) Values(layout string) (values map[string]int) {
	for _, f := range nodeFields(layout) {
		if r.Mask>>f.shift&f.highest != 0 {
			if values == nil {
				values = map[string]int{}
			}
			values[f.name] = r.Bits >> f.shift & f.highest
		}
	}
	return values
}

// Spell returns r as the settings of a spec, such as "datacenter=3".
func (r Region) Spell(layout string) string {
	values := r.Values(layout)
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, fmt.Sprint(name, "=", values[name]))
	}
	return strings.Join(settings, ",")
}

// A nodeField is a field's place in a node.
type nodeField struct {
	name           string
	shift, highest int
}

// nodeFields returns nothing for a layout that names no fields, such as a TSID's.
func nodeFields(layout string) (list []nodeField) {
	_, text, _ := strings.Cut(layout, ",layout=")
	fields, _ := bitfield.ParseFields(text)
	shift := 0
	for _, f := range slices.Backward(fields) {
		if f.Name != "time" && f.Name != "sequence" {
			list = slices.Insert(list, 0, nodeField{f.Name, shift, 1<<f.Bits - 1})
			shift += f.Bits
		}
	}
	return list
}
