package idkit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/monotonic"
)

// tuning is the part of monotonic.Options that a spec can set.
type tuning struct {
	method            monotonic.Method
	counterBits       int
	rollback          monotonic.Rollback
	overflow          monotonic.Overflow
	maxWait, maxDrift time.Duration
	spread, hasSpread bool
	above             uint64
}

// noAllowance is how monotonic.Options says "none", as 0 means the default.
const noAllowance = time.Duration(-1)

func (t *tuning) read(s *spectext.List) {
	spectext.Read(s, "method", &t.method, asMethod)
	spectext.Read(s, "counterbits", &t.counterBits, spectext.Between(12, 42))
	spectext.Read(s, "rollback", &t.rollback, spectext.OneOf(monotonic.RollbackRefuse))
	spectext.Read(s, "overflow", &t.overflow, spectext.OneOf(monotonic.OverflowFail))
	spectext.Read(s, "maxwait", &t.maxWait, asAllowance)
	spectext.Read(s, "maxdrift", &t.maxDrift, asAllowance)
	t.hasSpread = spectext.Read(s, "spread", &t.spread, spectext.Bool)
}

func asMethod(text string) (monotonic.Method, error) {
	if isDigits(text) {
		number, err := spectext.Between(1, 3)(text)
		return monotonic.Method(number), err
	}
	return spectext.OneOf(monotonic.None)(text)
}

func asAllowance(text string) (time.Duration, error) {
	if strings.EqualFold(text, "none") {
		return noAllowance, nil
	}
	d, err := spectext.Duration(text)
	return cmp.Or(d, noAllowance), err
}

// settings returns the settings that are not at their defaults, as a spec writes them. It
// leaves out above, which needs the format's text.
func (t *tuning) settings() []string {
	var list []string
	add := func(isSet bool, key string, value any) {
		if isSet {
			list = append(list, fmt.Sprintf("%s=%v", key, value))
		}
	}
	add(t.method != 0, "method", t.method)
	add(t.counterBits != 0, "counterbits", t.counterBits)
	add(t.rollback != 0, "rollback", t.rollback)
	add(t.overflow != 0, "overflow", t.overflow)
	add(t.maxWait != 0, "maxwait", spectext.SpellDuration(max(t.maxWait, 0)))
	add(t.maxDrift != 0, "maxdrift", spectext.SpellDuration(max(t.maxDrift, 0)))
	add(t.hasSpread, "spread", t.spread)
	return list
}

// over returns o with the fields that t sets replaced.
func (t *tuning) over(o monotonic.Options) monotonic.Options {
	o.Method = cmp.Or(t.method, o.Method)
	o.CounterBits = cmp.Or(t.counterBits, o.CounterBits)
	o.Rollback = cmp.Or(t.rollback, o.Rollback)
	o.Overflow = cmp.Or(t.overflow, o.Overflow)
	o.MaxWait = cmp.Or(t.maxWait, o.MaxWait)
	o.MaxDrift = cmp.Or(t.maxDrift, o.MaxDrift)
	o.Above = cmp.Or(t.above, o.Above)
	if t.hasSpread {
		o.NoSpread = !t.spread
	}
	return o
}

// readNode reads the node, given whole or field by field. If only some of its fields are
// given, they become the spec's region, within which a lease picks the node.
func (s *Spec) readNode(list *spectext.List, info Info) {
	s.hasNode = spectext.Read(list, "node", &s.node, spectext.Between(0, info.Nodes-1))
	given := map[string]int{}
	for _, f := range info.Fields {
		if f.Name == "time" || f.Name == "sequence" || f.Name == "node" {
			continue
		}
		if list.Knows(f.Name) {
			list.Fail(fmt.Errorf("a field cannot be named %s, which is a setting", f.Name))
		}
		value := 0
		if spectext.Read(list, f.Name, &value, spectext.Between(0, 1<<f.Bits-1)) {
			given[f.Name] = value
		}
	}
	switch region, err := nodespace.RegionOf(s.layoutText(), given); {
	case err != nil:
		list.Fail(err)
	case len(given) == 0:
	case s.hasNode:
		list.Fail(errors.New("set either node or its fields, not both"))
	case region.Mask == info.Nodes-1:
		s.node, s.hasNode = region.Bits, true
	default:
		s.region = region
	}
}

// readAbove comes after readNode, so that a layout may have a field named "above".
func (s *Spec) readAbove(list *spectext.List) {
	if list.Knows("above") {
		return
	}
	spectext.Read(list, "above", &s.tuning.above, func(text string) (uint64, error) {
		id, err := s.Parse(text)
		if err != nil && isDigits(text) { // a TSID, as a bigint column shows it
			id, err = Spec{}.Parse(text)
		}
		return id.Hi, err
	})
}
