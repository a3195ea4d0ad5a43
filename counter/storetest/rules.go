package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/idkit/idkit/counter"
)

// A rule is checked through two clients of one tag. Go evaluates the arguments of
// cmp.Or in order, so each such list is a script whose result is its first failure.
type rule struct {
	name  string
	check func(a, b client) error
}

func rules() []rule {
	return []rule{
		{"only Create adds a tag", onlyCreateAdds},
		{"Create keeps a tag that is there", createKeeps},
		{"Advance needs the old value", advanceNeedsOld},
		{"values are kept exactly", valuesAreKept},
		{"similar tags are apart", tagsAreApart},
		{"one racer wins each value", oneRacerAdvances},
		{"an ended context stops a call", contextStops},
		{"generators share no ID", generatorsShareNoID},
		{"every tag is listed", tagsAreListed},
		{"a checkpoint needs the old value", checkpoints.needsOld},
		{"one racer wins each checkpoint", checkpoints.oneRacerWins},
		{"a stamp needs the old value", stamps.needsOld},
		{"one racer wins each stamp", stamps.oneRacerWins},
		{"a write needs the present history", writeNeedsHistory},
		{"a counter from another history jumps once", jumpsOnce},
	}
}

func onlyCreateAdds(a, b client) error {
	if err := a.expectMissing(); err != nil {
		return err
	}
	if won, _ := a.tryAdvance(0, 10); won {
		return errors.New("advancing a missing tag reported true")
	}
	return cmp.Or(b.expectMissing(), a.create(0, 1), b.expect(0, 1))
}

func createKeeps(a, b client) error {
	return cmp.Or(
		a.create(100, 10), b.create(1, 20), b.create(500, 20), a.expect(100, 10),
		a.advance(100, 110, true), b.create(100, 10), b.expect(110, 10),
	)
}

func advanceNeedsOld(a, b client) error {
	return cmp.Or(
		a.create(100, 10), a.advance(100, 150, true), b.expect(150, 10),
		b.advance(100, 150, false), b.advance(149, 200, false), b.advance(151, 200, false), b.advance(150+1<<32, 1<<33, false),
		a.expect(150, 10), b.advance(150, 151, true), a.expect(151, 10),
	)
}

// valuesAreKept uses numbers that a float64 cannot tell apart, such as 2^53 and 2^53+1.
func valuesAreKept(a, b client) error {
	return cmp.Or(
		a.create(1<<53+1, math.MaxInt32), b.expect(1<<53+1, math.MaxInt32), b.advance(1<<53, 1<<54, false),
		a.advance(1<<53+1, math.MaxInt64, true), b.expect(math.MaxInt64, math.MaxInt32),
	)
}

func similarSuffixes(tag string) []string {
	return []string{
		"", "e", "E", "é", "e\u0301", "/e", "%2Fe", "/..", " checkpoint", " stamp", `'"; --?$1 %s \`,
		strings.Repeat("😀", 128-len(tag)), strings.Repeat("😀", 127-len(tag)) + "😁",
	}
}

func tagsAreApart(a, b client) error {
	suffixes := similarSuffixes(a.tag)
	for i, suffix := range suffixes {
		c, start := a.withSuffix(suffix), int64(i)
		if err := cmp.Or(c.expectMissing(), c.create(start, 1), c.advance(start, start+1, true)); err != nil {
			return err
		}
	}
	for i, suffix := range suffixes {
		if err := b.withSuffix(suffix).expect(int64(i)+1, 1); err != nil {
			return err
		}
	}
	return nil
}

// race has two clients make the same write at once, in each of several rounds.
func race(a, b client, write func(c client, round int64) (won bool, err error)) error {
	const racers, rounds = 8, 10
	for round := range int64(rounds) {
		var (
			wg      sync.WaitGroup
			errs    [racers]error
			winners atomic.Int32
		)
		for i := range racers {
			wg.Go(func() {
				var won bool
				if won, errs[i] = write([]client{a, b}[i%2], round); won {
					winners.Add(1)
				}
			})
		}
		wg.Wait()
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		if n := winners.Load(); n != 1 {
			return fmt.Errorf("%d of %d racers won round %d, want 1", n, racers, round)
		}
	}
	return nil
}

func oneRacerAdvances(a, b client) error {
	return race(a, b, func(c client, round int64) (bool, error) {
		if round == 0 {
			if err := c.create(0, 1); err != nil {
				return false, err
			}
		}
		return c.tryAdvance(round, round+1)
	})
}

func contextStops(a, _ client) error {
	from := counter.State{Tag: a.tag, Found: true, Record: counter.Record{Next: 1, Step: 1}}
	if err := a.create(1, 1); err != nil {
		return err
	}
	ended, cancel := context.WithCancel(a.ctx)
	cancel()
	if _, err := a.store.Load(ended, a.tag); err == nil || errors.Is(err, counter.ErrUnknownTag) {
		return errors.New("loading with an ended context did not fail for that reason")
	}
	if _, err := a.store.Advance(ended, from, 2); err == nil {
		return errors.New("advancing with an ended context did not fail")
	}
	return nil
}

// draw has four generators start at once and take n IDs each. It returns the IDs in order.
func draw(a, b client, n int) ([]int64, error) {
	var (
		wg   sync.WaitGroup
		errs [4]error
		ids  = make([]int64, len(errs)*n)
	)
	for i := range errs {
		wg.Go(func() {
			var g *counter.Segments
			if g, errs[i] = []client{a, b}[i%2].segments(); errs[i] == nil {
				defer g.Close()
				_, errs[i] = g.FillContext(a.ctx, ids[i*n:][:n])
			}
		})
	}
	wg.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	slices.Sort(ids)
	for i := 1; i < len(ids); i++ {
		if ids[i] == ids[i-1] {
			return nil, fmt.Errorf("ID %d was issued twice", ids[i])
		}
	}
	return ids, nil
}

func generatorsShareNoID(a, b client) error {
	ids, err := draw(a, b, 100)
	if err == nil && ids[len(ids)-1] > 1_000_000 {
		return errors.New("the counter jumped, though the store has lost nothing")
	}
	return err
}

func tagsAreListed(a, b client) error {
	lister, ok := b.store.(counter.Lister)
	if !ok {
		return errNotApplicable
	}
	var want []string
	for _, suffix := range similarSuffixes(a.tag) {
		g, err := a.withSuffix(suffix).segments() // which also writes a checkpoint and a stamp
		if err != nil {
			return err
		}
		g.Close()
		want = append(want, a.tag+suffix)
	}
	got, err := lister.Tags(b.ctx)
	if err != nil {
		return err
	}
	got = slices.DeleteFunc(got, func(tag string) bool { return !strings.HasPrefix(tag, a.tag) })
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		return fmt.Errorf("the store lists %q, want %q", got, want)
	}
	return nil
}
