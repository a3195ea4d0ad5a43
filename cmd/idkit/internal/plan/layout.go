package plan

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/spectext"
)

const (
	usableBits = 63 // the top bit stays clear, for a BIGINT
	// ampleTimeBits of milliseconds last 69 years. More go to the other fields first.
	ampleTimeBits   = 41
	maxNodeBits     = 30
	maxSequenceBits = 31

	secondsPerYear = 365.2425 * 24 * 60 * 60
)

// A Fleet is what a Snowflake layout must hold. A count of 0 or 1 takes no field.
type Fleet struct {
	Tenants, Datacenters int
	Workers              int     // in each datacenter
	Rate                 float64 // IDs a second on one worker, at the peak
	Epoch                time.Time
	Until                time.Time // the layout must last this long
}

// bitsFor returns how many bits count n things.
func bitsFor(n float64) int { return int(math.Ceil(math.Log2(max(math.Ceil(n), 1)))) }

// Layout returns the spec of a layout in milliseconds that holds the fleet, or says
// what does not fit. Time takes the bits that are left; beyond 69 years' worth,
// they go to the workers and the sequence in turn, as room to grow.
func Layout(f Fleet) (idkit.Spec, error) {
	tenant, datacenter, worker := bitsFor(float64(f.Tenants)), bitsFor(float64(f.Datacenters)), bitsFor(float64(f.Workers))
	sequence := max(bitsFor(f.Rate/1000), 1)
	needed := max(bitsFor(float64(f.Until.UnixMilli()-f.Epoch.UnixMilli()+1)), 1)
	nodeBits := func() int { return tenant + datacenter + worker }
	left := func() int { return usableBits - nodeBits() - sequence }
	spell := func(timeBits int) string {
		var parts []string
		for _, field := range []idkit.Field{
			{Name: "time", Bits: timeBits}, {Name: "tenant", Bits: tenant}, {Name: "datacenter", Bits: datacenter},
			{Name: "worker", Bits: worker}, {Name: "sequence", Bits: sequence},
		} {
			if field.Bits > 0 {
				parts = append(parts, fmt.Sprint(field.Name, field.Bits))
			}
		}
		return strings.Join(parts, "+")
	}

	switch {
	case left() < needed:
		return idkit.Spec{}, fmt.Errorf("to last from %s to %s, the layout would be %s, which is %d bits, and a BIGINT has %d; "+
			"each halving of a count, the rate or the years saves one, or use uuidv7, which needs no nodes",
			f.Epoch.Format(time.DateOnly), f.Until.Format(time.DateOnly), spell(needed), usableBits-left()+needed, usableBits)
	case nodeBits() > maxNodeBits || sequence > maxSequenceBits:
		return idkit.Spec{}, fmt.Errorf("the layout would be %s, and one may have %d bits of nodes and %d of sequence", spell(left()), maxNodeBits, maxSequenceBits)
	}
	for turn := 0; left() > max(needed, ampleTimeBits); turn++ {
		if turn%2 == 0 {
			worker++
		} else {
			sequence++
		}
	}
	return idkit.ParseSpec(fmt.Sprintf("snowflake:epoch=%s,layout=%s", spectext.ShortTime(f.Epoch), spell(left())))
}
