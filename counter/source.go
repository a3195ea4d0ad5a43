package counter

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A source takes one tag's segments from a store, and chooses their size.
type source struct {
	store Store
	tag   string
	opts  SegmentOptions

	found   bool      // the tag has been seen, so it must not be created again
	next    int64     // the ID after the last segment
	step    int64     // of the last segment
	fetched time.Time // when it came
	fetches int64
}

var errContended = errors.New("other clients kept moving the counter")

// fetch takes a segment of one step, made longer if it must begin with least IDs
// and shorter if it would pass the highest ID.
func (s *source) fetch(ctx context.Context, least int64) (span, error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	for losses := 0; ; losses++ {
		record, err := s.load(ctx)
		if err != nil {
			return span{}, err
		}
		left := max(s.opts.Max+1-record.Next, 0)
		if left < least {
			return span{}, fmt.Errorf("%w: the store has %d IDs left up to %d, want %d", ErrExhausted, left, s.opts.Max, least)
		}
		step := max(s.nextStep(), record.Step, 1)
		got := span{record.Next, least + min(step-1, left-least)}
		switch won, err := s.store.Advance(ctx, s.tag, got.first, got.first+got.count); {
		case err != nil:
			// Even if the record now shows this write, a rival may have made it.
			return span{}, err
		case won:
			s.next, s.step, s.fetched = got.first+got.count, step, time.Now()
			s.fetches++
			return got, nil
		case !pause(ctx, min(losses, 4)):
			return span{}, errContended
		}
	}
}

// nextStep adapts from the third fetch on: the second comes after only a tenth of
// a segment, which says little about the rate.
func (s *source) nextStep() int64 {
	if s.fetches < 2 {
		return 0
	}
	return s.opts.adapt(s.step, time.Since(s.fetched))
}

func (s *source) load(ctx context.Context) (Record, error) {
	record, err := s.store.Load(ctx, s.tag)
	if errors.Is(err, ErrUnknownTag) && s.opts.Create && !s.found {
		if err = s.store.Create(ctx, s.tag, Record{Next: s.opts.First, Step: s.opts.Step}); err == nil {
			record, err = s.store.Load(ctx, s.tag)
		}
	}
	switch {
	case err != nil:
		return Record{}, err
	case record.Next < 0:
		return Record{}, refuse("the stored counter is %d, want 0 or more", record.Next)
	case record.Next < s.next:
		return Record{}, wentBack(s.next, record.Next)
	}
	s.found = true
	return record, nil
}
