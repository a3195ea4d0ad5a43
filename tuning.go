package idkit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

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
}

// noAllowance is how monotonic.Options says "none", as 0 means the default.
const noAllowance = time.Duration(-1)

func (t *tuning) read(s *settings) {
	read(s, "method", &t.method, asMethod)
	read(s, "counterbits", &t.counterBits, between(12, 42))
	read(s, "rollback", &t.rollback, oneOf(monotonic.RollbackRefuse))
	read(s, "overflow", &t.overflow, oneOf(monotonic.OverflowFail))
	read(s, "maxwait", &t.maxWait, asAllowance)
	read(s, "maxdrift", &t.maxDrift, asAllowance)
	t.hasSpread = read(s, "spread", &t.spread, asBool)
}

func asMethod(text string) (monotonic.Method, error) {
	if isDigits(text) {
		number, err := between(1, 3)(text)
		return monotonic.Method(number), err
	}
	return oneOf(monotonic.None)(text)
}

func asAllowance(text string) (time.Duration, error) {
	if strings.EqualFold(text, "none") {
		return noAllowance, nil
	}
	d, err := asDuration(text)
	return cmp.Or(d, noAllowance), err
}

// settings spells what read has read.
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
	add(t.maxWait != 0, "maxwait", spellDuration(max(t.maxWait, 0)))
	add(t.maxDrift != 0, "maxdrift", spellDuration(max(t.maxDrift, 0)))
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
	if t.hasSpread {
		o.Spread = t.spread
	}
	return o
}
