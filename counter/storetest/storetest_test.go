package storetest_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/counter/storetest"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

func subject(store counter.Store) storetest.Subject {
	return storetest.Subject{Open: func() (counter.Store, error) { return store, nil }}
}

func TestSoundStoresPass(t *testing.T) {
	storetest.Run(t, subject(memcounter.New()))
	assert.NoError(t, storetest.Check(t.Context(), subject(struct{ counter.Store }{memcounter.New()})))
}

type (
	sound = *memcounter.Store

	blindWriter    struct{ sound }
	caseFolder     struct{ sound }
	rounder        struct{ sound }
	resetter       struct{ sound }
	deaf           struct{ sound }
	alwaysWinning  struct{ sound }
	historyIgnorer struct{ sound }
	forgetful      struct{ sound }
	shortLister    struct{ sound }
)

func (s blindWriter) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	from, _ = s.Load(ctx, from.Tag)
	return s.sound.Advance(ctx, from, next)
}

func (s caseFolder) Load(ctx context.Context, tag string) (counter.State, error) {
	return s.sound.Load(ctx, strings.TrimSuffix(tag, "E"))
}

func (s rounder) Create(ctx context.Context, tag string, record counter.Record) error {
	record.Next = int64(float64(record.Next))
	return s.sound.Create(ctx, tag, record)
}

func (s resetter) Create(ctx context.Context, tag string, record counter.Record) error {
	s.Delete(tag)
	return s.sound.Create(ctx, tag, record)
}

func (s deaf) Load(ctx context.Context, tag string) (counter.State, error) {
	return s.sound.Load(context.WithoutCancel(ctx), tag)
}

func (s alwaysWinning) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (bool, error) {
	_, err := s.sound.SwapCheckpoint(ctx, from, next)
	return true, err
}

func (s alwaysWinning) SwapStamp(ctx context.Context, from counter.State, next counter.Stamp) (bool, error) {
	_, err := s.sound.SwapStamp(ctx, from, next)
	return true, err
}

func (s historyIgnorer) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	from.History = ""
	return s.sound.Advance(ctx, from, next)
}

func (s forgetful) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (bool, error) {
	next.Floor = 0
	return s.sound.SwapCheckpoint(ctx, from, next)
}

func (s forgetful) SwapStamp(ctx context.Context, from counter.State, next counter.Stamp) (bool, error) {
	next.Rate = 0
	return s.sound.SwapStamp(ctx, from, next)
}

func (s shortLister) Tags(ctx context.Context) ([]string, error) {
	tags, err := s.sound.Tags(ctx)
	return tags[:1], err
}

func TestBrokenStoresFail(t *testing.T) {
	for rule, store := range map[string]counter.Store{
		"Advance needs the old value":               blindWriter{memcounter.New()},
		"similar tags are apart":                    caseFolder{memcounter.New()},
		"values are kept exactly":                   rounder{memcounter.New()},
		"Create keeps a tag that is there":          resetter{memcounter.New()},
		"an ended context stops a call":             deaf{memcounter.New()},
		"one racer wins each checkpoint":            alwaysWinning{memcounter.New()},
		"a write needs the present history":         historyIgnorer{memcounter.New()},
		"a checkpoint needs the old value":          forgetful{memcounter.New()},
		"a counter from another history jumps once": forgetful{memcounter.New()},
		"a stamp needs the old value":               forgetful{memcounter.New()},
		"one racer wins each stamp":                 alwaysWinning{memcounter.New()},
		"every tag is listed":                       shortLister{memcounter.New()},
	} {
		assert.ErrorContains(t, storetest.Check(t.Context(), subject(store)), rule+": ")
	}
	assert.ErrorContains(t, storetest.Check(t.Context(), storetest.Subject{}), "no Open")
}
