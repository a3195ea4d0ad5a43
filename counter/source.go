package counter

import (
	"context"
	"fmt"
	"time"
)

// A source takes one tag's segments from a store, and chooses their size.
type source struct {
	store Store
	tag   string
	opts  SegmentOptions
	guard *guard
	exact bool // take only the IDs asked for

	found   bool      // the tag has been seen, so it must not start again at First
	seen    int64     // the highest value that the counter has had
	step    int64     // of the last segment
	fetched time.Time // when it came
	fetches int64
}

func newSource(store Store, tag string, opts SegmentOptions, clock clock) *source {
	return &source{store: store, tag: tag, opts: opts, guard: &guard{
		reporter: &reporter{subject: fmt.Sprintf("counter %q", tag), observer: opts.Observer},
		store:    store, clock: clock, rules: opts.lossRules(),
	}}
}

// fetch takes a segment that has the least IDs that a caller is waiting for, and one step less
// one beyond them. The segment is shorter if it would pass the highest ID.
func (s *source) fetch(ctx context.Context, least int64) (got span, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	err = untilFresh(ctx, func() (err error) {
		got, err = s.try(ctx, least)
		return err
	})
	return got, err
}

func (s *source) try(ctx context.Context, least int64) (span, error) {
	state, err := s.load(ctx)
	if err == nil {
		err = s.guard.review(ctx, state, s.seen)
	}
	if err != nil {
		return span{}, err
	}
	s.seen = max(s.seen, state.Record.Next)
	first := state.lowest()
	left := max(s.opts.Max+1-first, 0)
	if left < least {
		return span{}, fmt.Errorf("%w: the store has %d IDs left up to %d, want %d", ErrExhausted, left, s.opts.Max, least)
	}
	step := max(s.nextStep(), state.Record.Step, 1)
	if s.exact {
		step = 1
	}
	got := span{first, least + min(step-1, left-least)}
	end := got.first + got.count
	if _, err := s.guard.recordUse(ctx, state, end); err != nil {
		return span{}, err
	}
	switch won, err := s.store.Advance(ctx, state, end); {
	case err != nil:
		// The outcome is unknown, and reading the counter back would not settle it,
		// because another client may have written the same value.
		return span{}, err
	case !won:
		return span{}, errStale
	}
	s.seen = end
	if err := s.guard.confirm(ctx, s.tag, state); err != nil {
		return span{}, err
	}
	s.step, s.fetched = step, time.Now()
	s.fetches++
	return got, nil
}

// nextStep returns 0, for the tag's own step, until the third fetch. The second comes
// after only a tenth of a segment, which says little about the rate.
func (s *source) nextStep() int64 {
	if s.fetches < 2 {
		return 0
	}
	return s.opts.adapt(s.step, time.Since(s.fetched))
}

// load returns the state of a tag that exists, and creates the tag if it may.
func (s *source) load(ctx context.Context) (State, error) {
	state, err := s.store.Load(ctx, s.tag)
	if err == nil && !s.found {
		err = s.checkTickets(ctx, state)
	}
	if err == nil && !state.Found && s.opts.Create {
		if err = s.create(ctx, state); err == nil {
			state, err = s.store.Load(ctx, s.tag)
		}
	}
	switch {
	case err != nil:
		return State{}, err
	case !state.Found:
		return State{}, ErrUnknownTag
	case state.Record.Next < 0:
		return State{}, refuse("the stored counter is %d, want 0 or more", state.Record.Next)
	}
	s.found = true
	return state, nil
}

// checkTickets refuses a counter that would repeat the tickets of the same tag.
func (s *source) checkTickets(ctx context.Context, state State) error {
	reader, ok := s.store.(TicketReader)
	if !ok || s.opts.Independent || !state.Found && !s.opts.Create {
		return nil
	}
	next := state.lowest()
	if !state.Found {
		next = s.opts.First
	}
	reached, err := reader.NextTicket(ctx, state.Tag)
	if err == nil && next < reached {
		return behindOtherKind("tickets", reached, state.Found)
	}
	return err
}

func (s *source) create(ctx context.Context, state State) error {
	if s.found {
		if s.guard.history == "" || state.History == "" || s.guard.history == state.History {
			return ErrUnknownTag // Someone has deleted it.
		}
		// A failover has lost the tag's creation. The guard then finds the changed
		// history, and makes the counter jump or refuses it.
		return s.store.Create(ctx, s.tag, Record{Next: s.seen, Step: s.opts.Step})
	}
	if err := s.guard.open(ctx, state); err != nil {
		return err
	}
	return s.store.Create(ctx, s.tag, Record{Next: s.opts.First, Step: s.opts.Step})
}

// open checks the tag at start-up, and takes no ID.
func (s *source) open(ctx context.Context) error {
	return persist(ctx, s.opts.Timeout, func(ctx context.Context) error {
		state, err := s.load(ctx)
		if err != nil {
			return err
		}
		return s.guard.open(ctx, state)
	})
}
