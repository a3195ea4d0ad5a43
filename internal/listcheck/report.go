package listcheck

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

var (
	ruleSorted = verdicts.Rule{Name: "order/across-ticks", Section: "6.11", Borrowed: true, Text: "In the order made, no ID has an earlier timestamp than the one before."}
	ruleFuture = verdicts.Rule{Name: "layout/timestamp", Section: "6.1", Borrowed: true, Text: "An ID that has been made should not be dated in the future."}
)

func (s *stream) report() verdicts.Report {
	var scratch []uint64
	unique, duplicates := verdicts.Found(verdicts.Pass, "no duplicates"), 0
	if !s.rises() {
		scratch = s.ids.NewTable()
		unique, duplicates = s.findRepeats(scratch)
	}
	ticks := s.surveyTicks(scratch)
	if s.within.Unordered() {
		s.wraps = 0 // random bits look like a wrap now and then
	}
	method, evidence := s.format.Method(s.ids.All())

	report := verdicts.Report{Format: s.format.Name, Method: method, Counts: &verdicts.Counts{
		Count: s.ids.Len(), Invalid: s.invalid, Empty: s.empty, Duplicates: duplicates,
		Inversions:           s.within.Inverted + s.across.Inverted,
		InversionsWithinTick: s.within.Inverted, InversionsAcrossTicks: s.across.Inverted,
		PairsWithinTick: s.within.Pairs, PairsAcrossTicks: s.across.Pairs,
		CounterWraps: s.wraps, MostInTick: ticks.most,
	}}
	add := func(r verdicts.Rule, f verdicts.Finding) {
		report.Checks = append(report.Checks, r.Result(s.format, f))
	}
	timed := func(judge func() verdicts.Finding) verdicts.Finding {
		switch {
		case !s.format.Timed():
			return verdicts.Found(verdicts.Skip, "the format holds no time")
		case s.ids.Len() == s.short:
			return verdicts.Found(verdicts.Skip, "no valid ID holds a time")
		}
		return judge()
	}
	validity := s.judgeValidity()
	if s.empty > 0 {
		validity.Detail += fmt.Sprintf("; %s with no value, the first at %s", verdicts.Plural(s.empty, "row"), s.firstEmpty)
	}
	add(verdicts.RuleOf("layout/valid"), validity)
	if warning := s.rounding.Warning(); warning != "" {
		add(verdicts.RuleOf("layout/rounded"), verdicts.Found(verdicts.Warn, "%s", warning))
	}
	if s.format.Unknown() {
		add(verdicts.RuleOf("order/unique"), unique)
		add(verdicts.RuleOf("order/rising"), s.judgeRising())
		add(verdicts.RuleOf("random/bits"), s.judgeAlphabet())
		return report
	}
	times := timed(func() verdicts.Finding { return s.judgeTimes(ticks) })
	times.Detail += s.assumed()
	add(ruleFuture, times)
	add(verdicts.RuleOf("order/unique"), unique)
	add(verdicts.RuleOf("order/within-tick"), timed(func() verdicts.Finding {
		if !s.format.Sorts() {
			return verdicts.Found(verdicts.Skip, "version 1 does not sort by time")
		}
		return s.judgeOrder(s.within, "no two adjacent IDs share a tick")
	}))
	if s.format.Timed() || s.format.Decimal || s.format.IsNumber() {
		add(ruleSorted, s.judgeOrder(s.across, "no two adjacent IDs differ in their tick"))
	} else {
		add(ruleSorted, verdicts.Found(verdicts.Skip, "the format has no order"))
	}
	add(verdicts.RuleOf("order/method"), judgeMethod(method, evidence))
	if s.several {
		add(verdicts.RuleOf("order/inputs"), timed(func() verdicts.Finding { return s.judgeInputs(ticks) }))
	}
	add(verdicts.RuleOf("overflow/wraps"), timed(s.judgeWraps))
	add(verdicts.RuleOf("overflow/busiest-tick"), timed(func() verdicts.Finding {
		return verdicts.Found(verdicts.Pass, "%s in the tick of %s", verdicts.Plural(ticks.most, "ID"), verdicts.TimeText(s.format.Scale.Time(ticks.busiest)))
	}))
	return report
}

// rises reports whether every ID is above the last, which rules out duplicates.
func (s *stream) rises() bool {
	for _, in := range s.inputs {
		if in.start > 0 && in.start < in.end && bytes.Compare(s.ids.At(in.start-1), s.ids.At(in.start)) >= 0 {
			return false
		}
	}
	return !s.repeatsAdjacent && s.within.Inverted+s.across.Inverted == 0
}

func (s *stream) findRepeats(table []uint64) (f verdicts.Finding, count int) {
	const shown = 10
	across, input, byNode := 0, 0, map[uint64]int{}
	for first, again := range s.ids.Repeats(table) {
		for s.inputs[input].end <= again {
			input++
		}
		if first < s.inputs[input].start {
			across++
		}
		if node, ok := s.nodeOf(s.ids.At(again)); ok {
			byNode[node]++
		}
		if count++; count <= shown {
			f.Evidence = append(f.Evidence, fmt.Sprintf("%s: %s is already at %s", s.place(again), s.format.Text(s.ids.At(again)), s.place(first)))
		}
	}
	switch {
	case count == 0:
		return verdicts.Found(verdicts.Pass, "no duplicates"), 0
	case s.several:
		return verdicts.Found(verdicts.Fail, "%s, %s of them from an earlier input%s", verdicts.Plural(count, "duplicate"), verdicts.Grouped(across), s.nameNodes(byNode)).ShownBy(f.Evidence...), count
	}
	return verdicts.Found(verdicts.Fail, "%s%s", verdicts.Plural(count, "duplicate"), s.nameNodes(byNode)).ShownBy(f.Evidence...), count
}

// A tickSurvey describes all inputs' ticks, merged in order of time.
type tickSurvey struct {
	first, last, busiest int64
	latest               int // the index of an ID in the last tick
	most                 int
	shared, handovers    int // how many ticks occur in several inputs, and how often the input changes between ticks
}

// surveyTicks uses scratch to sort the ticks, unless they are in order already.
func (s *stream) surveyTicks(scratch []uint64) (survey tickSurvey) {
	if !s.format.Timed() || s.ids.Len() == 0 {
		return survey
	}
	// A key is a tick, then as many bits of its input's number as fit.
	inputBits := min(bits.Len(uint(len(s.inputs)-1)), 64-s.format.Scale.Bits())
	inOrder := s.across.Inverted == 0 && (!s.several || scratch == nil)
	// keys yields each key with the number of IDs in a row that have it.
	keys := func(yield func(uint64, int) bool) {
		for input, in := range s.inputs {
			for i, n := in.start, 1; i < in.end; i += n {
				tick := s.tick(s.ids.At(i))
				if inOrder {
					n = s.runLength(tick, i, in.end)
				}
				if tick == noTick {
					continue
				}
				if tick > survey.last {
					survey.last, survey.latest = tick, i
				}
				if !yield(uint64(tick)<<inputBits|uint64(input)&(1<<inputBits-1), n) {
					return
				}
			}
		}
	}
	if !inOrder {
		sorted := scratch[:0]
		for key := range keys {
			sorted = append(sorted, key)
		}
		slices.Sort(sorted)
		keys = func(yield func(uint64, int) bool) {
			for _, key := range sorted {
				if !yield(key, 1) {
					return
				}
			}
		}
	}

	var previous uint64
	run, counted := 0, false
	for key, n := range keys {
		tick := int64(key >> inputBits)
		sameTick, sameInput := tick == int64(previous>>inputBits), (key^previous)&(1<<inputBits-1) == 0
		switch {
		case run == 0:
			survey.first = tick
		case !sameTick:
			run, counted = 0, false
			if !sameInput {
				survey.handovers++
			}
		case !sameInput && !counted:
			survey.shared, counted = survey.shared+1, true
		}
		if run += n; run > survey.most {
			survey.most, survey.busiest = run, tick
		}
		previous = key
	}
	return survey
}

// runLength returns how many IDs in a row, from the index start, are in tick. The ticks from
// start to end must be in order.
func (s *stream) runLength(tick int64, start, end int) int {
	past := func(n int) bool { return start+n >= end || s.tick(s.ids.At(start+n)) != tick }
	bound := 1
	for !past(bound) {
		bound *= 2
	}
	return sort.Search(bound, past)
}

func (s *stream) judgeValidity() verdicts.Finding {
	if s.invalid == 0 && s.format.Unknown() {
		return verdicts.Found(verdicts.Skip, "the layout is not known")
	}
	if s.invalid == 0 {
		return verdicts.Found(verdicts.Pass, "all are valid")
	}
	if unlisted := s.invalid - len(s.invalidAt); unlisted > 0 {
		s.invalidAt = append(s.invalidAt, fmt.Sprintf("and %s more", verdicts.Grouped(unlisted)))
	}
	return verdicts.Found(verdicts.Fail, "%s cannot be read as %s", verdicts.Portion(s.invalid, s.invalid+s.ids.Len(), "value"), s.format.Name).ShownBy(s.invalidAt...)
}

func (s *stream) judgeTimes(ticks tickSurvey) verdicts.Finding {
	first, last := s.format.Scale.Time(ticks.first), s.format.Scale.Time(ticks.last)
	span := fmt.Sprintf("from %s to %s", verdicts.TimeText(first), verdicts.TimeText(last))
	// The IDs may come from a machine whose clock is a little ahead.
	if time.Until(last) > time.Second {
		return verdicts.Found(verdicts.Warn, "%s, which ends in the future", span).ShownBy(s.place(ticks.latest) + ": " + s.format.Text(s.ids.At(ticks.latest)))
	}
	return verdicts.Found(verdicts.Pass, "%s", span)
}

func (s *stream) judgeOrder(pairs verdicts.Tally, ifNone string) verdicts.Finding {
	switch {
	case pairs.Pairs == 0:
		return verdicts.Found(verdicts.Skip, "%s", ifNone)
	case pairs.Inverted == 0:
		return verdicts.Found(verdicts.Pass, "none of %s is inverted", verdicts.Plural(pairs.Pairs, "pair"))
	case s.Unordered || s.format.Timed() && !s.format.Sorts(): // version 1 UUIDs may follow a clock that goes back
		return verdicts.Found(verdicts.Warn, "%s inverted, which is allowed", verdicts.Portion(pairs.Inverted, pairs.Pairs, "pair")).ShownBy(pairs.Evidence...)
	}
	return verdicts.Found(verdicts.Fail, "%s inverted", verdicts.Portion(pairs.Inverted, pairs.Pairs, "pair")).ShownBy(pairs.Evidence...)
}

func judgeMethod(method, evidence string) verdicts.Finding {
	switch method {
	case oracle.MethodUnknown, oracle.MethodNone:
		return verdicts.Found(verdicts.Skip, "%s: %s", method, evidence)
	}
	return verdicts.Found(verdicts.Pass, "method %s: %s", method, evidence)
}

func (s *stream) judgeWraps() verdicts.Finding {
	switch {
	case s.within.Pairs == 0 || s.within.Unordered() || s.format.Gregorian():
		return verdicts.Found(verdicts.Skip, "no counter can be seen")
	case s.wraps == 0:
		return verdicts.Found(verdicts.Pass, "no counter wraps")
	case s.format.Wraps:
		return verdicts.Found(verdicts.Pass, "%s, as the spec says", verdicts.Plural(s.wraps, "wrap"))
	}
	// The order check has already decided whether the inversion fails the stream.
	return verdicts.Found(verdicts.Warn, "%s", verdicts.Plural(s.wraps, "wrap")).ShownBy(s.wrapsAt...)
}

func (s *stream) judgeInputs(ticks tickSurvey) verdicts.Finding {
	type extent struct {
		name        string
		first, last int64
	}
	var extents []extent
	for _, in := range s.inputs {
		e := extent{name: in.name, first: ticks.last, last: noTick}
		for i := in.start; i < in.end; i++ {
			if tick := s.tick(s.ids.At(i)); tick != noTick {
				e.first, e.last = min(e.first, tick), max(e.last, tick)
			}
		}
		if e.last != noTick {
			extents = append(extents, e)
		}
	}
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(a.first, b.first) })

	var names []string
	for i, e := range extents {
		if i > 0 && e.first <= extents[i-1].last {
			return verdicts.Found(verdicts.Pass, "they interleave: %s and %s overlap from %s; merged by time, the input changes %s between ticks, and more than one input is in %s",
				extents[i-1].name, e.name, verdicts.TimeText(s.format.Scale.Time(e.first)), verdicts.Plural(ticks.handovers, "time"), verdicts.Plural(ticks.shared, "tick"))
		}
		names = append(names, e.name)
	}
	return verdicts.Found(verdicts.Pass, "they do not overlap in time: %.200s", strings.Join(names, ", then "))
}
