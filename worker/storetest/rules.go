package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// A rule is checked through two clients. Go evaluates the arguments of cmp.Or in
// order, so each list below is a script, and its first failure is the result.
type rule struct {
	name  string
	check func(a, b client) error
}

func rules() []rule {
	return []rule{
		{"versions count writes", versionsCountWrites},
		{"a wrong version changes nothing", wrongVersionChangesNothing},
		{"data is kept exactly", dataIsKept},
		{"keys and namespaces are apart", keysAreApart},
		{"one racer wins each version", oneRacerWins},
		{"a hold is renewed and freed", holdIsRenewedAndFreed},
		{"a hold lapses and its entry stays", holdLapses},
		{"the clock is right", clockIsRight},
		{"an ended context stops a call", contextStops},
		{"generators get nodes of their own", generatorsGetOwnNodes},
	}
}

const longHold = 10 * time.Minute

func versionsCountWrites(a, b client) error {
	return cmp.Or(
		b.expect("0", 0, "", false),
		a.write("0", 0, "same", 0), b.expect("0", 1, "same", false),
		b.write("0", 1, "same", 0), a.expect("0", 2, "same", false),
		a.write("0", 2, "other", 0), b.expect("0", 3, "other", false),
	)
}

func wrongVersionChangesNothing(a, b client) error {
	return cmp.Or(
		a.refused("0", 1, longHold), b.expect("0", 0, "", false),
		a.write("0", 0, "first", 0), a.write("0", 1, "second", 0),
		b.refused("0", 0, longHold), b.refused("0", 1, longHold), b.refused("0", 3, longHold),
		b.refused("0", 2+1<<32, longHold), a.expect("0", 2, "second", false),
		a.write("0", 2, "held", longHold),
		a.refused("0", 2, 0), b.refused("0", 2, 0), b.expect("0", 3, "held", true),
		a.write("0", 3, "freed", 0),
	)
}

func dataIsKept(a, b client) error {
	for i, data := range []string{`{"a":"'; \" \\ %s ? $1"}`, " é 節 🆔 ", strings.Repeat("x", 16<<10)} {
		if err := cmp.Or(a.write("0", uint64(i), data, 0), b.expect("0", uint64(i)+1, data, false)); err != nil {
			return err
		}
	}
	return nil
}

func keysAreApart(a, b client) error {
	longer := b
	longer.namespace += "0"
	if err := cmp.Or(
		a.write("1", 0, "one", 0), a.write("10", 0, "ten", longHold), a.write("layout", 0, "word", 0),
		longer.expect("1", 0, "", false), longer.write("1", 0, "other", 0), longer.write("2", 0, "other", 0),
		b.expect("1", 1, "one", false), b.expect("10", 1, "ten", true), b.expect("layout", 1, "word", false),
		b.refused("2", 1, 0), a.write("10", 1, "ten", 0),
	); err != nil {
		return err
	}
	all, err := b.read("")
	if err == nil && len(all.Entries) != 3 {
		return fmt.Errorf("the namespace lists %+v, want 3 entries", all.Entries)
	}
	return err
}

func oneRacerWins(a, b client) error {
	const racers, rounds = 8, 10
	for version := range uint64(rounds) {
		errs := make([]error, racers)
		var wg sync.WaitGroup
		for i := range racers {
			wg.Go(func() { errs[i] = []client{a, b}[i%2].write("0", version, strconv.Itoa(i), 0) })
		}
		wg.Wait()
		var winners []int
		for i, err := range errs {
			if err == nil {
				winners = append(winners, i)
			} else if !errors.Is(err, worker.ErrConflict) {
				return err
			}
		}
		if len(winners) != 1 {
			return fmt.Errorf("%d writes at version %d succeeded, want 1", len(winners), version)
		}
		if err := a.expect("0", version+1, strconv.Itoa(winners[0]), false); err != nil {
			return err
		}
	}
	return nil
}

func holdIsRenewedAndFreed(a, b client) error {
	return cmp.Or(
		a.write("0", 0, "a", longHold), a.expect("0", 1, "a", true), b.expect("0", 1, "a", true),
		a.write("0", 1, "a", longHold), b.expect("0", 2, "a", true),
		a.write("0", 2, "a", 0), b.expect("0", 3, "a", false),
		b.write("0", 3, "b", longHold), a.expect("0", 4, "b", true),
		b.write("0", 4, "b", 0), a.expect("0", 5, "b", false),
	)
}

func holdLapses(a, b client) error {
	s, err := a.read("")
	if err != nil {
		return err
	}
	if s.Locks { // a lock does not lapse, and makes other clients' writes conflict
		return cmp.Or(a.write("0", 0, "a", time.Second), b.refused("0", 1, longHold), a.write("0", 1, "a", 0))
	}

	// Key 1's short hold is replaced, so its lapse must not end the long one.
	if err := cmp.Or(a.write("1", 0, "a", time.Second), b.write("1", 1, "b", longHold)); err != nil {
		return err
	}
	start := time.Now()
	if err := a.write("0", 0, "a", time.Second); err != nil {
		return err
	}
	for {
		e, err := b.entry("0")
		if err != nil {
			return fmt.Errorf("waiting for a hold of 1s to lapse: %w", err)
		}
		if !e.Held {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	if lasted := time.Since(start); lasted < 900*time.Millisecond {
		return fmt.Errorf("a hold of 1s lapsed within %v", lasted)
	}
	return cmp.Or(
		b.expect("0", 1, "a", false), b.write("0", 1, "b", longHold), a.refused("0", 1, 0), a.expect("0", 2, "b", true),
		a.expect("1", 2, "b", true), b.write("0", 2, "b", 0), b.write("1", 2, "b", 0),
	)
}

func clockIsRight(a, _ client) error {
	const tolerance = 10 * time.Second
	before := time.Now()
	s, err := a.read("")
	if err == nil && !s.Now.IsZero() && (before.Sub(s.Now) > tolerance || time.Until(s.Now) > tolerance) {
		return fmt.Errorf("the store's clock reads %v, and this host's %v", s.Now.UTC(), before.UTC())
	}
	return err
}

func contextStops(a, _ client) error {
	ctx, cancel := context.WithCancel(a.ctx)
	cancel()
	a.ctx = ctx
	if _, err := a.read(""); err == nil {
		return errors.New("a read succeeded")
	}
	if err := a.write("0", 0, "a", 0); err == nil || errors.Is(err, worker.ErrConflict) {
		return errors.Join(errors.New("a write did not fail with the context's error"), err)
	}
	return nil
}

func generatorsGetOwnNodes(a, b client) (err error) {
	const nodes = 4
	start := func(i int) (*snowflake.Generator, error) {
		opts := &worker.Options{Namespace: a.namespace, NodeCount: nodes, Host: fmt.Sprint("host", i), Timeout: 30 * time.Second}
		return snowflake.NewLeased(snowflake.Twitter(), worker.NewLease([]client{a, b}[i%2].store, opts), nil)
	}
	generators, errs := make([]*snowflake.Generator, nodes+1), make([]error, nodes)
	defer func() {
		for _, g := range generators {
			if g != nil {
				err = errors.Join(err, g.Close())
			}
		}
	}()
	var wg sync.WaitGroup
	for i := range nodes {
		wg.Go(func() { generators[i], errs[i] = start(i) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	taken := map[int]bool{}
	for _, g := range generators[:nodes] {
		id, err := g.Next()
		if err != nil {
			return err
		}
		taken[snowflake.Twitter().Node(id)] = true
	}
	if len(taken) != nodes {
		return fmt.Errorf("%d generators share %d nodes", nodes, len(taken))
	}
	if generators[nodes], err = start(nodes); !errors.Is(err, worker.ErrTaken) {
		return errors.Join(errors.New("one generator too many did not fail with ErrTaken"), err)
	}
	if err := generators[0].Close(); err != nil {
		return err
	}
	generators[nodes], err = start(nodes)
	return err
}
