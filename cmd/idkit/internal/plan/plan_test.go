package plan

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idkit/idkit"
)

func TestRecommend(t *testing.T) {
	for needs, want := range map[Needs]Advice{
		{}:                             {Format: "uuidv7"},
		{Registry: true}:               {Format: "uuidv7"},
		{Opaque: true}:                 {Format: "uuidv4"},
		{Opaque: true, Ordered: true}:  {Format: "uuidv7", Masked: true},
		{Bits64: true}:                 {Format: "tsid"},
		{Bits64: true, Opaque: true}:   {Format: "tsid", Masked: true},
		{Bits64: true, Registry: true}: {Format: "snowflake"},
		{Fleet: true}:                  {Format: "snowflake"},

		{Strict: true, Registry: true, Opaque: true}: {Format: "tickets", Masked: true},
	} {
		got, err := Recommend(needs)
		require.NoError(t, err)
		assert.NotEmpty(t, got.Why)
		got.Why = nil
		assert.Equal(t, want, got, "%+v", needs)
	}
}

func TestALayoutHoldsItsFleetOrIsRefused(t *testing.T) {
	epoch := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		f := Fleet{
			Tenants: rapid.IntRange(1, 64).Draw(t, "tenants"), Datacenters: rapid.IntRange(1, 300).Draw(t, "datacenters"),
			Workers: rapid.IntRange(1, 5000).Draw(t, "workers"), Rate: rapid.Float64Range(0, 1e7).Draw(t, "rate"),
			Epoch: epoch, Until: epoch.AddDate(rapid.IntRange(1, 200).Draw(t, "years"), 0, 0),
		}
		spec, err := Layout(f)
		if err != nil {
			// Rounding each of the five fields up wastes less than a bit.
			exact := float64(f.Tenants*f.Datacenters*f.Workers) * max(f.Rate/1000, 2) * float64(f.Until.Sub(epoch).Milliseconds())
			require.Greater(t, math.Log2(exact), float64(usableBits-5))
			return
		}
		info := spec.Info()
		require.Equal(t, usableBits, info.Bits)
		require.GreaterOrEqual(t, info.Rate, f.Rate)
		require.False(t, info.End.Before(f.Until))
		room := map[string]int{"tenant": 1, "datacenter": 1, "worker": 1}
		for _, field := range info.Fields[1:] {
			room[field.Name] = 1 << field.Bits
		}
		require.True(t, room["tenant"] >= f.Tenants && room["datacenter"] >= f.Datacenters && room["worker"] >= f.Workers, spec)
	})
}

func TestOdds(t *testing.T) {
	// The birthday bound: 2.71e18 UUIDv4s collide half the time.
	odds, ok := Odds(idkit.MustParseSpec("uuidv4"), 2.71e18/secondsPerYear, 1)
	require.True(t, ok)
	assert.InDelta(t, 0.5, odds, 0.005)

	// 1,000 ULIDs a millisecond make 500,000 pairs in each.
	odds, ok = Odds(idkit.MustParseSpec("ulid"), 1e6, 1)
	require.True(t, ok)
	assert.InEpsilon(t, 5e5*1000*secondsPerYear/math.Exp2(80), odds, 1e-6)

	// 1,177 of a million six-digit codes.
	odds, ok = Odds(idkit.MustParseSpec("nanoid:alphabet=0123456789,length=6"), 1177/secondsPerYear, 1)
	require.True(t, ok)
	assert.InDelta(t, 0.5, odds, 0.005)
}

func TestSpellOdds(t *testing.T) {
	for p, want := range map[float64]string{1: "almost certain", 0.25: "25%", 1e-4: "1 in 10,000", 4e-10: "1 in 2.5e9", 0: "under 1 in 1e300"} {
		assert.Equal(t, want, SpellOdds(p))
	}
}

func TestParseRate(t *testing.T) {
	for text, want := range map[string]float64{"500/ms": 5e5, "1e6/s": 1e6, "120/min": 2, "7200/h": 2, "86400/d": 1} {
		got, err := ParseRate(text)
		require.NoError(t, err)
		assert.InEpsilon(t, want, got, 1e-12)
	}
	for _, text := range []string{"500", "0/s", "-1/s", "NaN/s", "Inf/s", "5/m", "1,000/s"} {
		_, err := ParseRate(text)
		assert.Error(t, err, text)
	}
}
