package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/spectext"
)

// This file checks the generators against each other.

// Sorted returns the generators by name.
func (c *Config) Sorted() []*Generator {
	return slices.SortedFunc(maps.Values(c.Generators), func(a, b *Generator) int { return cmp.Compare(a.Name, b.Name) })
}

// addBuiltins gives each format that can make an ID today a generator of its name.
func (c *Config) addBuiltins(now time.Time) {
	builtins := []string{"twitter"}
	if c.NoCounters() == nil {
		builtins = append(builtins, "segment", "ticket")
		c.RangeGenerator = cmp.Or(c.RangeGenerator, "segment")
	}
	c.RangeGenerator = cmp.Or(c.RangeGenerator, None)
	for _, spec := range idkit.Formats() {
		if info := spec.Info(); !info.ReadOnly && (info.Tick == 0 || now.Before(info.End)) {
			builtins = append(builtins, spec.Name())
		}
	}
	for _, name := range builtins {
		g := &Generator{Name: name, Builtin: true}
		if g.setSpec(name) == nil && c.Generators[name] == nil && c.sameCounter(g) == nil {
			c.Generators[name] = g
		}
	}
}

// sameCounter returns another generator that draws on g's counter, or nil.
func (c *Config) sameCounter(g *Generator) *Generator {
	for _, other := range c.Sorted() {
		if a, b := g.Counter, other.Counter; other != g && a != nil && b != nil && a.Tickets == b.Tickets && strings.EqualFold(a.Tag, b.Tag) {
			return other
		}
	}
	return nil
}

func (c *Config) checkGenerators(now time.Time) error {
	for _, g := range c.Sorted() {
		twin := c.sameCounter(g)
		switch tick := g.Spec.Info().Tick; {
		case g.Counter != nil && c.NoCounters() != nil:
			return fmt.Errorf("generator %s is a counter, but %w", g.Name, c.NoCounters())
		case g.Private && c.MaskKeyFile == "":
			return fmt.Errorf("generator %s is private, so set mask-key-file", g.Name)
		case twin != nil:
			// One could show what the other masks, or pass its max.
			return fmt.Errorf("generators %s and %s have the same tag", g.Name, twin.Name)
		case g.Layout() != "" && tick > c.RequestTimeout/4:
			return fmt.Errorf("generator %s may wait out a tick of %v, so request-timeout must be at least four times that", g.Name, tick)
		}
	}
	c.DefaultGenerator, c.RangeGenerator = strings.ToLower(c.DefaultGenerator), strings.ToLower(c.RangeGenerator)
	for _, name := range []string{c.DefaultGenerator, c.RangeGenerator} {
		if err := c.NoCounters(); err != nil && c.Generators[name] == nil && IsCounterKind(name) {
			return fmt.Errorf("%s cannot be a default: %w", name, err)
		}
	}
	if c.Generators[c.DefaultGenerator] == nil {
		return fmt.Errorf("default-generator: %s is not one of %s", quote(c.DefaultGenerator), names(c.Generators))
	}
	return cmp.Or(c.sharePools(), c.shareRegions(), c.checkRanges(now))
}

// sharePools gives all generators of a layout one namespace, since the same node in
// two namespaces would make the same IDs.
func (c *Config) sharePools() error {
	setBy := map[string]*Generator{}
	for _, g := range c.Sorted() {
		if g.Pool == (Pool{}) {
			continue
		}
		if other := setBy[g.Layout()]; other != nil && other.Pool != g.Pool {
			return fmt.Errorf("generators %s and %s have one layout, so they cannot differ in namespace, first-node or node-count", other.Name, g.Name)
		}
		setBy[g.Layout()] = g
	}
	usedBy := map[string]*Generator{}
	for _, g := range c.Sorted() {
		if g.Layout() == "" {
			continue
		}
		g.Pool = cmp.Or(setBy[g.Layout()], g).Pool
		g.Pool.Namespace = cmp.Or(g.Pool.Namespace, g.Layout())
		if other := usedBy[g.Pool.Namespace]; other != nil && other.Layout() != g.Layout() {
			return fmt.Errorf("generators %s and %s differ in layout, so they cannot share a namespace", other.Name, g.Name)
		}
		usedBy[g.Pool.Namespace] = g
	}
	return nil
}

// checkRanges keeps the default ranges below the default IDs, so that one column
// can hold both.
func (c *Config) checkRanges(now time.Time) error {
	ranges, ids := c.Generators[c.RangeGenerator], c.Generators[c.DefaultGenerator]
	switch {
	case c.RangeGenerator == None || ranges == ids && ranges.HasRanges():
		return nil
	case ranges == nil || !ranges.HasRanges():
		return fmt.Errorf("range-generator: %s is not none, a public segment counter or a public Snowflake that ends in its sequence", quote(c.RangeGenerator))
	case !ids.IsNumeric() || ranges.Counter == nil && ranges.Layout() == ids.Layout():
		return nil
	}
	overlap := fmt.Sprintf("ranges from %s could hold IDs that %s also issues", ranges.Name, ids.Name)
	highest := ranges.Counter
	switch {
	case highest == nil:
		return fmt.Errorf("%s; set range-generator to a counter, to %s or to none", overlap, ids.Name)
	case ids.Counter != nil && ids.Counter.First <= highest.Max && highest.First <= ids.Counter.Max:
		return fmt.Errorf("%s; keep their first and max apart, or set range-generator to the same segment counter or to none", overlap)
	case ids.Counter != nil:
		return nil
	}
	lowest, _, err := ids.Spec.Bounds(now, now)
	if n, _ := lowest.Uint64(); err != nil || n > uint64(highest.Max) {
		return err
	}
	const advice = "give the counter a lower max, or set range-generator to none"
	top, _ := idkit.Spec{}.Parse(fmt.Sprint(highest.Max))
	if id, err := ids.Spec.FromBytes(top.Bytes()); err == nil {
		until, _ := id.Time()
		return fmt.Errorf("%s until %s; choose an earlier epoch, %s", overlap, spectext.FormatTime(until), advice)
	}
	return fmt.Errorf("%s; %s", overlap, advice)
}
