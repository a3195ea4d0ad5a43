// Package storetest tests an implementation of [counter.Store].
//
// It checks the conditional write, races between clients, tags that differ only
// slightly, and generators that share the store. If the store has a history or
// is a [counter.Lister], it checks those too.
//
// It cannot check that a write is durable, or that a failover or a restore is noticed:
// for those, kill the store. Each run leaves a few tags that start with "storetest-".
package storetest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/monotonic"
)

// A Subject is a store under test.
type Subject struct {
	_ struct{}

	// Open returns a new client. All of them must reach the same data, as separate
	// processes would. The caller closes them when the suite has ended.
	Open func() (counter.Store, error)

	// Timeout bounds each rule. The default is a minute.
	Timeout time.Duration
}

// Run checks each rule in a subtest, and skips the rules for what the store lacks.
func Run(t *testing.T, s Subject) {
	t.Helper()
	for _, r := range rules() {
		t.Run(r.name, func(t *testing.T) {
			switch err := s.check(t.Context(), r.check); {
			case errors.Is(err, errNotApplicable):
				t.Skip(err)
			case err != nil:
				t.Error(err)
			}
		})
	}
}

// Check returns an error that names each rule that the subject breaks, or nil.
func Check(ctx context.Context, s Subject) error {
	var broken []error
	for _, r := range rules() {
		if err := s.check(ctx, r.check); err != nil && !errors.Is(err, errNotApplicable) {
			broken = append(broken, fmt.Errorf("storetest: %s: %w", r.name, err))
		}
	}
	return errors.Join(broken...)
}

var errNotApplicable = errors.New("the store does not offer this")

// check runs a rule with two new clients and a new tag.
func (s Subject) check(ctx context.Context, rule func(a, b client) error) error {
	if s.Open == nil {
		return errors.New("the subject has no Open")
	}
	first, firstErr := s.Open()
	second, secondErr := s.Open()
	if err := cmp.Or(firstErr, secondErr); err != nil {
		return fmt.Errorf("open: %w", err)
	}
	limit := cmp.Or(max(s.Timeout, 0), time.Minute)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	tag := "storetest-" + rand.Text()

	done := make(chan error, 1)
	go func() { done <- rule(client{ctx, first, tag, limit, ""}, client{ctx, second, tag, limit, ""}) }()
	select {
	case err := <-done:
		return err
	case <-time.After(limit + time.Second):
		return errors.New("a call went on after its context had ended")
	}
}

// A client is one store's view of one tag.
type client struct {
	ctx   context.Context
	store counter.Store
	tag   string
	limit time.Duration

	history string // what its writes expect; empty for the one that the store gives
}

func (c client) withSuffix(suffix string) client {
	c.tag += suffix
	return c
}

func (c client) create(next, step int64) error {
	if err := c.store.Create(c.ctx, c.tag, counter.Record{Next: next, Step: step}); err != nil {
		return fmt.Errorf("creating tag %q: %w", c.tag, err)
	}
	return nil
}

func (c client) load() (counter.State, error) {
	state, err := c.store.Load(c.ctx, c.tag)
	if err != nil {
		return state, fmt.Errorf("loading tag %q: %w", c.tag, err)
	}
	return state, nil
}

// from returns a state for a write to start from.
func (c client) from() (counter.State, error) {
	state, err := c.load()
	state.History = cmp.Or(c.history, state.History)
	return state, err
}

func (c client) expect(next, step int64) error {
	got, err := c.load()
	if want := (counter.Record{Next: next, Step: step}); err == nil && (!got.Found || got.Record != want) {
		return fmt.Errorf("tag %q has the state %+v, want it at %d with step %d", c.tag, got, next, step)
	}
	return err
}

func (c client) expectMissing() error {
	got, err := c.load()
	if err == nil && got.Found {
		return fmt.Errorf("the missing tag %q was found", c.tag)
	}
	return err
}

func (c client) tryAdvance(old, next int64) (bool, error) {
	from, err := c.from()
	if err != nil {
		return false, err
	}
	from.Record.Next = old
	return c.store.Advance(c.ctx, from, next)
}

func (c client) advance(old, next int64, wantWon bool) error {
	won, err := c.tryAdvance(old, next)
	return outcome(fmt.Sprintf("advancing from %d to %d", old, next), won, err, wantWon)
}

// outcome judges the result of a conditional write.
func outcome(write string, won bool, err error, wantWon bool) error {
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", write, err)
	case won != wantWon:
		return fmt.Errorf("%s reported %t, want %t", write, won, wantWon)
	}
	return nil
}

// segments returns a generator with small segments, which logs nothing.
func (c client) segments() (*counter.Segments, error) {
	return counter.NewSegments(c.ctx, c.store, c.tag, &counter.SegmentOptions{
		Create: true, Step: 5, MaxStep: 10, Timeout: c.limit, Observer: func(monotonic.Event) {},
	})
}
