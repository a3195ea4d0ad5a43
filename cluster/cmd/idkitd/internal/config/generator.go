package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/internal/speclayout"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/monotonic"
)

const (
	// None is the name that turns off ranges from an unnamed generator.
	None = "none"

	maxSafeInteger = 1<<53 - 1 // every JSON reader takes it exactly
	maxIDSize      = 1024      // the most that can be masked
)

var (
	namePattern = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)
	tagPattern  = regexp.MustCompile(`^[\pL\pN_.-]{1,100}$`)
)

// A Generator is one named source of IDs.
type Generator struct {
	Name    string
	Spec    idkit.Spec // without its node; zero for a counter
	Counter *Counter
	Private bool
	Builtin bool // the operator did not ask for it

	Fixed bool // whether it must have Node
	Node  int
	Pool  Pool

	// Region is the nodes that it may lease: its spec's, or else those of another
	// generator of the same layout.
	Region nodespace.Region
}

// A Pool says where the generators of one layout lease their nodes.
type Pool struct {
	Namespace            string
	FirstNode, NodeCount int
}

// A Counter is the spec of segments or tickets.
type Counter struct {
	Tickets          bool
	Tag              string
	Prefix           string // if set, IDs are written as a typed.Int64 is
	First, Step, Max int64

	margin *Margin // nil means the server's
}

// IsNumeric reports whether the IDs that g serves are 64-bit numbers.
func (g *Generator) IsNumeric() bool { return !g.Private && (g.Counter != nil || g.Layout() != "") }

// Prefix returns what g writes before a 64-bit ID and an underscore, or "".
func (g *Generator) Prefix() string {
	if g.Counter != nil {
		return g.Counter.Prefix
	}
	if g.Layout() == "" {
		return ""
	}
	return g.Spec.Info().Prefix
}

// HasRanges reports whether runs of g's IDs are consecutive integers.
func (g *Generator) HasRanges() bool {
	if layout, ok := g.Spec.SnowflakeLayout(); ok {
		fields := layout.Fields()
		return !g.Private && fields[len(fields)-1].Name == "sequence"
	}
	return !g.Private && g.Counter != nil && !g.Counter.Tickets
}

// HasRollbackPolicy reports whether g's spec says what to do about a clock that goes back.
func (g *Generator) HasRollbackPolicy() bool {
	spec := g.Spec.String()
	return strings.Contains(spec, "rollback=") || strings.Contains(spec, "maxdrift=")
}

// Layout returns the name that all layouts with the same bits share, which is
// their default namespace, or "" if the format has no nodes.
func (g *Generator) Layout() string {
	layout, err := speclayout.Of(g.Spec)
	if err != nil {
		return ""
	}
	return nodespace.Of(layout.String())
}

func newGenerator(name string) (*Generator, error) {
	g := &Generator{Name: strings.ToLower(name)}
	if !namePattern.MatchString(g.Name) || g.Name == None {
		return nil, fmt.Errorf("%s cannot name a generator; want 1 to 64 letters, digits, - and _, other than none", quote(name))
	}
	return g, nil
}

// addGenerators reads NAME=SPEC, or several with spaces between them.
func (c *Config) addGenerators(list string) error {
	for pair := range strings.FieldsSeq(list) {
		name, spec, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("%s is not NAME=SPEC", quote(pair))
		}
		g, err := newGenerator(name)
		if err != nil {
			return err
		}
		if old := c.Generators[g.Name]; old != nil {
			g.Private, g.Pool = old.Private, old.Pool // a flag cannot say these, so it must not undo them
		}
		if err = g.setSpec(spec); err == nil {
			err = g.check()
		}
		if err != nil {
			return within(g.Name, err)
		}
		c.Generators[g.Name] = g
	}
	return nil
}

func (g *Generator) setNamespace(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%s is not 1 to 64 of a-z, 0-9, - and _", quote(name))
	}
	g.Pool.Namespace = name
	return nil
}

// IsCounterKind reports whether name is a kind of counter, and so a built-in one.
func IsCounterKind(name string) bool { return name == "segment" || name == "ticket" }

func (g *Generator) setSpec(text string) (err error) {
	kind, list, _ := strings.Cut(text, ":")
	if kind = strings.ToLower(strings.TrimSpace(kind)); IsCounterKind(kind) {
		g.Counter = &Counter{Tickets: kind == "ticket", Tag: g.Name, First: 1, Max: maxSafeInteger}
		return g.Counter.read(list)
	}
	if _, err := idkit.ParseSpec(kind); err != nil {
		return fmt.Errorf("%w, and the counters segment and ticket", err)
	}
	if g.Spec, err = idkit.ParseSpec(text); err != nil {
		return err
	}
	if g.Node, g.Fixed = g.Spec.Node(); g.Fixed {
		// Even a fixed node is leased, and a spec cannot have both.
		name, list, _ := strings.Cut(g.Spec.String(), ":")
		rest := slices.DeleteFunc(strings.Split(list, ","), func(s string) bool { return strings.HasPrefix(s, "node=") })
		g.Spec, err = idkit.ParseSpec(name + ":" + strings.Join(rest, ","))
	}
	return err
}

func (c *Counter) read(text string) error {
	// Unlike a format's spec, a counter's may have a comma too many.
	list := spectext.Split(strings.Join(strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == ',' }), ","))
	readNumber := func(key string, dst *int64, most int64) {
		spectext.Read(list, key, dst, func(value string) (n int64, err error) {
			err = number(&n, 1, most)(value)
			return n, err
		})
	}
	readNumber("first", &c.First, math.MaxInt64-1)
	readNumber("max", &c.Max, math.MaxInt64-1)
	if !c.Tickets {
		readNumber("step", &c.Step, math.MaxInt32)
	}
	spectext.Read(list, "margin", &c.margin, func(value string) (*Margin, error) {
		var m Margin
		return &m, m.set(value)
	})
	spectext.Read(list, "tag", &c.Tag, spectext.Text)
	spectext.Read(list, "prefix", &c.Prefix, func(prefix string) (string, error) {
		if prefix == "" || !marshal.ValidPrefix(prefix) {
			return "", fmt.Errorf("want 1 to %d of a-z and _, with a letter at each end", marshal.MaxPrefixSize)
		}
		return prefix, nil
	})
	if err := list.Finish(); err != nil {
		return err
	}
	switch {
	case !tagPattern.MatchString(c.Tag):
		return fmt.Errorf("the tag %s is not 1 to 100 letters, digits, dots, - and _", quote(c.Tag))
	case c.First > c.Max:
		return fmt.Errorf("first is %d, which is above max, %d", c.First, c.Max)
	}
	return nil
}

// check finds now what would otherwise fail the generator's first request.
func (g *Generator) check() error {
	info := g.Spec.Info()
	switch {
	case g.Counter == nil && g.Spec == idkit.Spec{}:
		return errors.New("the spec is missing")
	case g.Layout() == "" && g.Pool != Pool{}:
		return errors.New("namespace, first-node and node-count are only for a format with nodes")
	case g.Private && g.Prefix() != "":
		return errors.New("a masked ID has no prefix, so set prefix or private, not both")
	case g.Counter != nil:
		return nil
	case info.Size > maxIDSize:
		return fmt.Errorf("an ID has %d bytes, want at most %d", info.Size, maxIDSize)
	case g.Layout() != "" && max(g.Pool.NodeCount, 1) > info.Nodes-g.Pool.FirstNode:
		return fmt.Errorf("first-node and node-count do not fit the layout's %d nodes", info.Nodes)
	}
	var opts []idkit.Option
	if g.Layout() != "" {
		opts = append(opts, idkit.WithLease(emptyLease{}))
	}
	trial, err := g.Spec.New(opts...)
	if err != nil {
		return err
	}
	return trial.Close()
}

// An emptyLease grants a window in which no ID can be made.
type emptyLease struct{}

func (emptyLease) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	w, err := emptyLease{}.Window(monotonic.Need{})
	w.Node = terms.RegionBits
	return w, err
}

func (emptyLease) Release(monotonic.Usage) error { return nil }

func (emptyLease) Window(monotonic.Need) (monotonic.Window, error) {
	now := time.Now()
	return monotonic.Window{After: now, Until: now}, nil
}
