package config

import (
	"cmp"
	"fmt"

	"github.com/idkit/idkit/internal/nodespace"
)

// shareRegions applies a spec's region, such as datacenter=3, to the other generators
// of its layout that have none. Otherwise a built-in one could lease a node that the
// store of another region also hands out.
func (c *Config) shareRegions() (err error) {
	byLayout := map[string]nodespace.Region{}
	for _, g := range c.Sorted() {
		if layout, ok := g.Spec.SnowflakeLayout(); ok {
			if g.Region, err = nodespace.RegionOf(layout.String(), g.Spec.Region()); err != nil {
				return within(g.Name, err)
			}
			byLayout[g.Layout()] = cmp.Or(byLayout[g.Layout()], g.Region)
		}
	}
	for _, g := range c.Sorted() {
		if g.Fixed || g.Layout() == "" {
			continue
		}
		g.Region = cmp.Or(g.Region, byLayout[g.Layout()])
		if first := g.Pool.FirstNode; g.Region.AtLeast(first)-first >= cmp.Or(g.Pool.NodeCount, g.Spec.Info().Nodes-first) {
			return fmt.Errorf("generator %s: first-node and node-count leave no node with the fields that are set for its layout", g.Name)
		}
	}
	return nil
}
