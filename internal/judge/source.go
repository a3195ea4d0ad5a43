package judge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/monotonic"
)

// An id is a valid ID that the subject made.
type id struct {
	text  string
	bytes []byte
	tick  int64
}

func (a id) below(b id) bool { return bytes.Compare(a.bytes, b.bytes) < 0 }

func sequence(a, b id) string { return a.text + " then " + b.text }

// A source is one of the subject's generators, under the trial's watch.
type source struct {
	t *trial
	Generator
	clock *testClock // nil on the system clock
}

// live returns the subject's usual generator, on the system clock.
func (t *trial) live() *source {
	if t.Next != nil {
		t.measure()
		return &source{t: t, Generator: Generator{Next: t.Next}}
	}
	need(t.NewGenerator != nil, "the subject has no generator")
	return t.mustStart(Env{Clock: monotonic.SystemClock()})
}

// start returns a fresh generator, which is closed when the trial ends.
func (t *trial) start(env Env) (*source, error) {
	t.measure()
	env.node, env.askedForNode = cmp.Or(env.node, new(usualNode(t.Format))), &t.askedForNode
	t.enter("NewGenerator", nil)
	var generator Generator
	began := time.Now()
	err := refusing(func() (err error) { generator, err = t.NewGenerator(env); return err })
	t.leave()
	if t.driver != nil {
		t.began = t.began.Add(time.Since(began)) // starting a process says nothing of the generator's speed
	}
	if err != nil {
		return nil, err
	}
	if generator.Next == nil && generator.process == nil {
		return nil, errors.New("the generator has no Next")
	}
	if generator.process != nil {
		generator.process.slow = t.slow()
	}
	s := &source{t: t, Generator: generator}
	s.clock, _ = env.Clock.(*testClock)
	t.cleanups = append(t.cleanups, s.close)
	return s, nil
}

func (t *trial) mustStart(env Env) *source {
	s, err := t.start(env)
	if err != nil {
		panic(found(Fail, "NewGenerator failed: %v", err))
	}
	return s
}

func (s *source) close() {
	if closeIt := s.Close; closeIt != nil {
		s.Close = nil
		calling := s.t.calling.Load()
		s.t.calling.Store(&call{function: "Close"})
		_ = closeIt() // no check concerns it
		s.t.leave()
		s.t.calling.Store(calling)
	}
}

// texts makes up to n IDs as fast as it can, and stops at an error.
func (s *source) texts(n int) (texts []string, err error) {
	s.t.enter("Next", nil)
	texts = make([]string, 0, n)
	for len(texts) < n && err == nil {
		s.t.needBudget()
		count := min(n-len(texts), s.t.batch)
		if s.process != nil {
			texts, err = s.process.generate(texts, count)
		} else {
			err = refusing(func() error { return s.appendTexts(&texts, count) })
		}
		s.t.leave()
	}
	return texts, err
}

func (s *source) appendTexts(texts *[]string, n int) error {
	for range n {
		if s.clock != nil {
			s.clock.newCall()
		}
		text, err := s.Next()
		if s.t.leave(); err != nil {
			return err
		}
		*texts = append(*texts, text)
	}
	return nil
}

// take is texts for valid IDs.
func (s *source) take(n int) ([]id, error) {
	texts, err := s.texts(n)
	return s.t.read(texts...), err
}

// mustTake allows for a generator that refuses until its next tick.
func (s *source) mustTake(n int) []id {
	var ids []id
	for refusals := 0; ; refusals++ {
		more, err := s.take(n - len(ids))
		if ids = append(ids, more...); err == nil {
			return ids
		}
		if len(more) > 0 {
			refusals = 0
		}
		if refusals == 2 {
			panic(found(Fail, "Next keeps failing: %v", err))
		}
		if tick := s.t.format.Scale.Tick(); s.clock != nil {
			s.clock.advance(tick)
		} else {
			s.t.sleep(tick)
		}
	}
}

// read parses generated IDs. Only the first check to meet an invalid one fails.
func (t *trial) read(texts ...string) []id {
	size := t.format.Size
	ids, storage := make([]id, len(texts)), make([]byte, len(texts)*size)
	for i, text := range texts {
		data := storage[i*size:][:size]
		if err := t.format.Read(data, text); err != nil {
			need(!t.invalid.Swap(true), "the generator makes invalid IDs")
			panic(found(Fail, "made an invalid ID: %v", err).ShownBy(fmt.Sprintf("%.80q", text)))
		}
		ids[i] = id{text, data, t.format.Tick(data)}
	}
	return ids
}

// sample returns one burst on the system clock, which several checks share.
func (t *trial) sample() []id {
	if t.burst != nil {
		return t.burst
	}
	const enough = 20_000
	want := enough
	if t.format.HasNode {
		want = min(want, 4*t.capacity())
	}
	var ids []id
	live := t.live()
	defer live.close()
	for start := time.Now(); len(ids) < want && time.Since(start) < min(t.budget(), 5*time.Second); {
		ids = append(ids, live.mustTake(t.batch)...)
	}
	t.restartBudget()
	t.burst = ids
	return ids
}

// crowded returns IDs that were made faster than the clock moved, which is how a
// faster machine would see the generator. It is empty if the clock cannot be stopped.
func (t *trial) crowded() []id {
	if t.crowd != nil {
		return t.crowd
	}
	var stage *stage
	var ids []id
	if !unlessSkipped(func() { stage, ids = t.newStage(Env{}) }) {
		return nil
	}
	defer stage.close()
	ticks := stage.ticksToSpare(8)
	for tick := 0; tick < ticks && !t.overdue(); tick++ {
		if tick > 0 {
			stage.now = stage.now.Add(t.format.Scale.Tick())
		}
		each := 250
		if tick == ticks-1 {
			each = 600 // which carries out of a counter's lowest byte
		}
		if t.format.HasNode {
			each = min(each, t.capacity()/2)
		}
		more, _, _ := stage.take(min(each, t.batch)) // the overflow check judges a refusal
		ids = append(ids, more...)
	}
	t.restartBudget()
	t.crowd = ids
	return ids
}

// dense returns the sample that has the most IDs in a tick whatever the machine's
// speed. It leaves bubbles to later checks, because a generator can get stuck in one.
func (t *trial) dense() []id {
	if t.hasClock() {
		return t.crowded()
	}
	return t.sample()
}

// capacity returns how many IDs a fixed counter holds, up to what a check can make.
func (t *trial) capacity() int {
	lowest := t.format.Sequence & -t.format.Sequence
	return int(min(t.format.Sequence/lowest+1, 1<<16))
}

// An order is what a run of IDs shows.
type order struct {
	within, across verdicts.Tally
	wraps          int // inversions within a tick where the counter went round
	excused        int // the same, where the spec says it must
}

func (t *trial) orderOf(ids []id) order {
	var o order
	for i := 1; i < len(ids); i++ {
		a, b, pairs := ids[i-1], ids[i], &o.across
		if a.tick == b.tick {
			pairs = &o.within
		}
		pairs.Pairs++
		switch {
		case t.format.Timed() && !t.format.Sorts() && a.tick <= b.tick:
		case !b.below(a) && a.tick <= b.tick:
		case t.format.Excuses(a.bytes, b.bytes):
			o.excused++
		default:
			if pairs.Inverted++; len(pairs.Evidence) < verdicts.MostEvidence {
				pairs.Evidence = append(pairs.Evidence, sequence(a, b))
			}
			if a.tick == b.tick && t.format.Wrapped(a.bytes, b.bytes) {
				o.wraps++
			}
		}
	}
	return o
}

// repeats counts the IDs that occurred before, and shows the first few.
func repeats(ids []id) (count int, evidence []string) {
	rising := true
	for i := 1; i < len(ids) && rising; i++ {
		rising = ids[i-1].below(ids[i])
	}
	if rising {
		return 0, nil
	}
	first := make(map[string]int, len(ids))
	for i, id := range ids {
		at, seen := first[string(id.bytes)]
		if !seen {
			first[string(id.bytes)] = i
		} else if count++; count <= verdicts.MostEvidence {
			evidence = append(evidence, fmt.Sprintf("%s is ID %d and ID %d", id.text, at+1, i+1))
		}
	}
	return count, evidence
}

func textsOf(ids []id) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.text
	}
	return texts
}
