package nodespace

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRegionsAgreeWithAPlainScan(t *testing.T) {
	const nodes = 32
	for mask := range nodes {
		for value := range nodes {
			r := Region{mask, value & mask}
			var members []int
			for node := range 2 * nodes {
				if node&mask == value&mask {
					members = append(members, node)
				}
			}
			for node := range nodes {
				i, has := slices.BinarySearch(members, node)
				require.Equal(t, has, r.Has(node))
				require.Equal(t, members[i], r.AtLeast(node))
				atMost := -1
				if has {
					atMost = node
					require.Equal(t, members[i+1], r.Next(node))
					require.Equal(t, i, r.Index(node))
					require.Equal(t, node, r.At(i))
				} else if i > 0 {
					atMost = members[i-1]
				}
				require.Equal(t, atMost, r.AtMost(node))
			}
		}
	}
}

func TestRegionOfFieldsOnBothSidesOfTheSequence(t *testing.T) {
	const layout = "snowflake:epoch=2025-01-01,tick=1ms,layout=time40+zone3+rack4+sequence9+slot5"
	values := map[string]int{"zone": 5, "slot": 2}
	r, err := RegionOf(layout, values)
	require.NoError(t, err)
	assert.Equal(t, Region{Mask: 0b111_0000_11111, Bits: 0b101_0000_00010}, r)
	assert.Equal(t, values, r.Values(layout))
	assert.Equal(t, "slot=2,zone=5", r.Spell(layout))

	_, err = RegionOf(layout, map[string]int{"zone": 8})
	require.ErrorContains(t, err, "zone 8 is not from 0 to 7")
	_, err = RegionOf(layout, map[string]int{"sequence": 0})
	require.ErrorContains(t, err, `"sequence" is not one of the layout's node fields [zone rack slot]`)
}
