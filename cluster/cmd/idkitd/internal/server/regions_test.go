package server

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARegionHoldsForItsWholeLayout(t *testing.T) {
	f := start(t, `generators: {a: "snowflake:datacenter=3", b: "snowflake:datacenter=4", c: "snowflake:node=1"}`)
	for generator, datacenter := range map[string]int{"snowflake": 3, "a": 3, "twitter": 3, "b": 4, "c": 0} {
		assert.Equal(t, datacenter, nodeOf(f.ids(`{"generator":"` + generator + `"}`)[0])/32, generator)
	}
}
