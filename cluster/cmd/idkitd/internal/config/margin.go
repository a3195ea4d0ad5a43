package config

import (
	"fmt"
	"strings"

	"github.com/idkit/idkit/counter"
)

// A Margin says what a counter does when its store may have lost writes. The zero
// Margin jumps by an amount that follows the counter's rate.
type Margin struct {
	Policy counter.LossPolicy
	Size   int64
}

func (m *Margin) set(value string) error {
	switch strings.ToLower(value) {
	case "auto":
		*m = Margin{}
	case "refuse":
		*m = Margin{Policy: counter.RefuseOnLoss}
	case "off":
		*m = Margin{Policy: counter.IgnoreLoss}
	default:
		if *m = (Margin{}); number(&m.Size, 1, maxSafeInteger)(value) != nil {
			return fmt.Errorf("%s is not auto, refuse, off or a whole number above 0", quote(value))
		}
	}
	return nil
}

// MarginOf returns the counter's own margin, or else the server's.
func (c *Config) MarginOf(spec *Counter) Margin {
	if spec.margin != nil {
		return *spec.margin
	}
	return c.CounterMargin
}

// MaxRangeOf returns the most IDs in one range of the counter. A failover can lose a whole range,
// so the margin must be at least twice that. The automatic margin is raised to fit, and a fixed
// one limits the range.
func (c *Config) MaxRangeOf(spec *Counter) int64 {
	if size := c.MarginOf(spec).Size; size > 0 {
		return min(c.MaxRange, size/2)
	}
	return c.MaxRange
}
