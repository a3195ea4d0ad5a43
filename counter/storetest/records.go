package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/idkit/idkit/counter"
)

// A side is one of the two values that a store keeps beside a counter.
type side[V comparable] struct {
	in   func(*counter.State) *V
	swap func(counter.Store, context.Context, counter.State, V) (bool, error)

	first, second V
	nearFirst     []V             // each differs from first in one field
	numbered      func(n int64) V // zero for 0
}

var checkpoints = side[counter.Checkpoint]{
	in: func(s *counter.State) *counter.Checkpoint { return &s.Checkpoint }, swap: counter.Store.SwapCheckpoint,
	first:  counter.Checkpoint{History: math.MaxInt64, Floor: -1, Margin: 1<<53 + 1},
	second: counter.Checkpoint{History: -1, Floor: math.MaxInt64, Margin: 1},
	nearFirst: []counter.Checkpoint{
		{History: math.MaxInt64 - 1, Floor: -1, Margin: 1<<53 + 1},
		{History: math.MaxInt64, Floor: -2, Margin: 1<<53 + 1},
		{History: math.MaxInt64, Floor: -1, Margin: 1 << 53},
	},
	numbered: func(n int64) counter.Checkpoint { return counter.Checkpoint{Floor: n} },
}

var stamps = side[counter.Stamp]{
	in: func(s *counter.State) *counter.Stamp { return &s.Stamp }, swap: counter.Store.SwapStamp,
	first:  counter.Stamp{Time: 1<<53 + 1, Rate: math.MaxUint32, History: 1, Evidence: `a "b" 1`},
	second: counter.Stamp{Time: -1, History: math.MaxUint32},
	nearFirst: []counter.Stamp{
		{Time: 1 << 53, Rate: math.MaxUint32, History: 1, Evidence: `a "b" 1`},
		{Time: 1<<53 + 1, Rate: 1, History: 1, Evidence: `a "b" 1`},
		{Time: 1<<53 + 1, Rate: math.MaxUint32, History: 2, Evidence: `a "b" 1`},
		{Time: 1<<53 + 1, Rate: math.MaxUint32, History: 1, Evidence: `a "b" 2`},
	},
	numbered: func(n int64) counter.Stamp { return counter.Stamp{Time: n} },
}

func (s side[V]) try(c client, old, next V) (bool, error) {
	from, err := c.from()
	if err != nil {
		return false, err
	}
	*s.in(&from) = old
	return s.swap(c.store, c.ctx, from, next)
}

func (s side[V]) replace(c client, old, next V, wantWon bool) error {
	won, err := s.try(c, old, next)
	return outcome(fmt.Sprintf("replacing %+v", old), won, err, wantWon)
}

func (s side[V]) expect(c client, want V) error {
	state, err := c.load()
	if got := *s.in(&state); err == nil && got != want {
		return fmt.Errorf("tag %q has %+v, want %+v", c.tag, got, want)
	}
	return err
}

func (s side[V]) needsOld(a, b client) error {
	var none V
	missing := b.withSuffix("-missing")
	err := cmp.Or(a.create(100, 10), s.expect(a, none), s.replace(a, s.first, s.second, false), s.replace(a, none, s.first, true))
	for _, wrong := range s.nearFirst {
		err = cmp.Or(err, s.replace(b, wrong, s.second, false))
	}
	return cmp.Or(
		err, s.replace(b, none, s.second, false), b.advance(100, 110, true), s.expect(a, s.first),
		s.replace(b, s.first, s.second, true), s.expect(a, s.second), a.expect(110, 10),
		s.expect(missing, none), s.replace(missing, none, s.first, true), missing.expectMissing(), s.expect(missing, s.first),
		missing.create(7, 1), s.expect(missing, s.first), s.expect(a, s.second),
	)
}

func (s side[V]) oneRacerWins(a, b client) error {
	return cmp.Or(a.create(100, 10), race(a, b, func(c client, round int64) (bool, error) {
		return s.try(c, s.numbered(round), s.numbered(round+1))
	}))
}

func (s side[V]) needsHistory(present, other client) error {
	var none V
	return cmp.Or(
		s.replace(other, none, s.first, false), s.replace(present, none, s.first, true),
		s.replace(other, s.first, s.second, false), s.expect(present, s.first),
	)
}

// createWithHistory creates the tag at 100, and returns errNotApplicable if the store has no history.
func (c client) createWithHistory() (history string, err error) {
	if err := c.create(100, 10); err != nil {
		return "", err
	}
	state, err := c.load()
	if err == nil && state.History == "" {
		err = errNotApplicable
	}
	return state.History, err
}

func writeNeedsHistory(a, b client) error {
	history, err := a.createWithHistory()
	if err != nil {
		return err
	}
	other := a
	b.history, other.history = history, history+"0"
	return cmp.Or(
		other.advance(100, 110, false), b.advance(100, 110, true), checkpoints.needsHistory(b, other), stamps.needsHistory(b, other),
		checkpoints.expect(a, checkpoints.first),
	)
}

func jumpsOnce(a, b client) error {
	const margin = 5_000_000
	foreign := counter.Checkpoint{History: 2, Margin: margin} // The digest of a history is odd.
	if _, err := a.createWithHistory(); err != nil {
		return err
	}
	if err := checkpoints.replace(a, counter.Checkpoint{}, foreign, true); err != nil {
		return err
	}
	switch ids, err := draw(a, b, 10); {
	case err != nil:
		return err
	case ids[0] < 100+margin:
		return fmt.Errorf("ID %d was issued, want none below %d", ids[0], 100+margin)
	case ids[len(ids)-1] >= 2*margin:
		return errors.New("the counter jumped more than once")
	}
	return nil
}
