//go:build !purego

package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyATrustedCounterThatMovesIsChosen(t *testing.T) {
	nanos := Monotonic().Read
	fast := func() int64 { return 1000 * nanos() }
	for name, w := range map[string]Stopwatch{
		"another source": choose("kvm-clock\n", fast),
		"not yet proved": choose("tsc-early\n", fast),
		"no such file":   choose("", fast),
		"stopped":        choose("tsc\n", func() int64 { return 7 }),
		"going back":     choose("tsc\n", func() int64 { return -nanos() }),
	} {
		before, read, after := nanos(), w.Read(), nanos()
		assert.True(t, before <= read && read <= after && w.PerNano == 1, name)
	}
	assert.NotEqual(t, 1.0, choose("tsc\n", fast).PerNano)
}

func TestAJumpDoesNotRaiseTheRate(t *testing.T) {
	nanos := Monotonic().Read
	for jumpAt := range 6 {
		reads := 0
		w := choose("tsc\n", func() int64 {
			if reads++; reads > jumpAt {
				return 3*nanos() + 1e12
			}
			return 3 * nanos()
		})
		assert.LessOrEqual(t, w.PerNano, 3.0)
	}
}
