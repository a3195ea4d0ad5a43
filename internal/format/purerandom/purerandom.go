// Package purerandom is the generator behind the formats that are only random
// bits. People use those as secrets, so it keeps no bits for later.
package purerandom

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/idkit/idkit/internal/machine"
	"github.com/idkit/idkit/monotonic"
)

// A Source supplies one generator's random bytes. It is safe for concurrent use.
type Source struct {
	name   string
	closed atomic.Bool

	mu     sync.Mutex // serialises reads of custom
	custom io.Reader
}

// New returns a source for the named format. opts may be nil. It takes a Clock
// and an Observer, and has no use for them, so that one set of options can serve
// every format of a program.
func New(name string, opts *monotonic.Options) (*Source, error) {
	if opts == nil {
		return &Source{name: name}, nil
	}
	var setting string
	switch {
	case opts.Method != 0 && opts.Method != monotonic.None:
		setting = "method"
	case opts.CounterBits != 0, opts.Overflow != 0, opts.NoSpread, opts.Above != 0:
		setting = "counter"
	case opts.Rollback != 0, opts.MaxWait != 0, opts.MaxDrift != 0:
		setting = "rollback"
	default:
		return &Source{name: name, custom: opts.Entropy}, nil
	}
	return nil, fmt.Errorf("%s: the format has no time or order, so it takes no %s setting", name, setting)
}

// IsDefault reports whether Read would do no more than call machine.ReadRandom.
func (s *Source) IsDefault() bool { return s.custom == nil && !s.closed.Load() }

// Read fills p.
func (s *Source) Read(p []byte) error {
	if s.closed.Load() {
		return s.Status().Err
	}
	if s.custom != nil {
		return s.readCustom(p)
	}
	machine.ReadRandom(p)
	return nil
}

// readCustom reads through a copy, so that p can stay on its caller's stack.
func (s *Source) readCustom(p []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	random := make([]byte, len(p))
	if _, err := io.ReadFull(s.custom, random); err != nil {
		return fmt.Errorf("%s: read entropy: %w", s.name, err)
	}
	copy(p, random)
	return nil
}

// Status reports whether the source is closed.
func (s *Source) Status() monotonic.Status {
	if s.closed.Load() {
		return monotonic.Status{Err: fmt.Errorf("%s: %w", s.name, monotonic.ErrClosed)}
	}
	return monotonic.Status{}
}

// Close makes all later reads fail.
func (s *Source) Close() error {
	s.closed.Store(true)
	return nil
}

// Fill makes each ID of dst from 16 random bytes, with one read for many IDs.
func Fill[T any](s *Source, dst []T, pack func(id *T, random [16]byte)) (n int, err error) {
	const size, batch = 16, 64
	var buffer [batch * size]byte
	for n < len(dst) {
		random := buffer[:min(len(dst)-n, batch)*size]
		if err := s.Read(random); err != nil {
			return n, err
		}
		for ; len(random) > 0; random, n = random[size:], n+1 {
			pack(&dst[n], [size]byte(random))
		}
	}
	return n, nil
}
