package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/counter"
)

// markFormat is the content of a mark's file. Its width is fixed, so that it can be overwritten
// in place. A file that holds only the tag says no more than that the counter has been used.
const markFormat = "next %019d\n"

// marks are a file for each counter in counters.db, with the highest value that it has had. They
// lie among the lock files, so that they outlast the loss of counters.db, or an old copy being put
// in its place. A mark is written after the counter has moved and before the IDs are served.
//
// With a shared store the pointer is nil, and records nothing.
type marks struct {
	folder string
	mu     sync.Mutex
}

// A mark is what one of those files says.
type mark struct {
	spec *config.Counter
	path string // empty if the counter has never been used
	next int64
}

func (m *marks) path(spec *config.Counter) string {
	sum := sha256.Sum256([]byte(spec.Tag)) // A tag can be too long for a name, and letter case matters.
	return filepath.Join(m.folder, fmt.Sprintf("%s-%x", kindOf(spec), sum[:8]))
}

func (m *marks) read(spec *config.Counter) (mark, error) {
	if m == nil {
		return mark{}, nil
	}
	found := mark{spec: spec, path: m.path(spec)}
	text, err := os.ReadFile(found.path)
	if errors.Is(err, fs.ErrNotExist) {
		return mark{}, nil
	}
	if _, err := fmt.Sscanf(string(text), markFormat, &found.next); err != nil || string(text) == spec.Tag+"\n" {
		found.next = 0
	}
	return found, err
}

// raise records that the counter has reached next. Only a durable write is sure to survive a power cut.
func (m *marks) raise(spec *config.Counter, next int64, durable bool) error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch old, err := m.read(spec); {
	case err != nil || old.path != "" && old.next >= next:
		return err
	case old.path == "":
		if err := os.MkdirAll(m.folder, 0o700); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(m.path(spec), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = fmt.Fprintf(f, markFormat+"%s\n", next, spec.Tag); err == nil && durable {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// check fails if counters.db, where the counter is at next or is missing for 0, is behind the mark.
func (m mark) check(next int64) error {
	switch {
	case m.path != "" && next == 0:
		return fmt.Errorf("the %s counter %q has been used but is not in counters.db, which must have been deleted or replaced: stop idkitd, "+
			"and either put that file back, or set the generator's first above every ID issued and delete %s", kindOf(m.spec), m.spec.Tag, m.path)
	case next < m.next:
		command := map[bool]string{false: "raise", true: "raise-tickets"}[m.spec.Tickets]
		return fmt.Errorf("%w: %w: the %s counter %q had reached %d, but counters.db has it at %d, and must be an old copy: raise it to at least "+
			"that, with idkit-nodes --store sqlite:%s %s", counter.ErrUnavailable, counter.ErrLostWrites, kindOf(m.spec), m.spec.Tag, m.next, next,
			filepath.Join(m.path, "..", "..", "..", "counters.db"), command)
	}
	return nil
}

// markedSegments keeps the marks of segment counters, those that only Leaf's route serves included.
type markedSegments struct {
	*counter.SQLStore
	marks *marks
}

func (s markedSegments) Load(ctx context.Context, tag string) (counter.State, error) {
	mark, err := s.marks.read(&config.Counter{Tag: tag}) // first, since another process may be moving both
	if err != nil {
		return counter.State{}, err
	}
	state, err := s.SQLStore.Load(ctx, tag)
	if err == nil && state.Found {
		err = mark.check(max(state.Record.Next, state.Checkpoint.Floor))
	}
	return state, err
}

func (s markedSegments) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	won, err := s.SQLStore.Advance(ctx, from, next)
	if won {
		err = s.marks.raise(&config.Counter{Tag: from.Tag}, next, true)
	}
	return won && err == nil, err
}

// markedTickets keeps the mark of a ticket counter.
type markedTickets struct {
	numbers
	spec  *config.Counter
	marks *marks
}

func (t markedTickets) FillContext(ctx context.Context, dst []int64) (int, error) {
	n, err := t.numbers.FillContext(ctx, dst)
	if err != nil || n == 0 {
		return 0, err
	}
	// A second flush would halve the rate, and a mark that lags still shows that a copy is old.
	if err := t.marks.raise(t.spec, min(dst[n-1], math.MaxInt64-1)+1, false); err != nil {
		return 0, err
	}
	return n, nil
}
