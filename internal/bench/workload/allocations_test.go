//go:build !race

package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The docs state these. Under the race detector, what crypto/rand fills escapes.
func TestOurAllocations(t *testing.T) {
	limits := map[Op]float64{Next: 0, NextAny: 0, NextMethod2: 0, NextMethod3: 0, New: 0, Append: 0, AppendBulk: 0, Parse: 0, String: 1}
	for _, c := range All() {
		limit, ok := limits[c.Op]
		if !ok {
			continue
		}
		if c.Format == "nanoid" && c.Op == NextAny {
			limit = 1 // an idkit.ID keeps a NanoID's text in a string
		}
		t.Run(c.Format+"/"+string(c.Op), func(t *testing.T) {
			loop := start(t, c.Contenders[0])
			assert.LessOrEqual(t, testing.AllocsPerRun(1000, func() { _ = loop(1) }), limit)
		})
	}
}
