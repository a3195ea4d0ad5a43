// Package timecounter makes the bits that ObjectId and xid have in common:
//
//	| seconds 32 | identity 40 | counter 24 |
//
// An ID has no fresh random bits, so only the identity, which is random, keeps generators
// apart. It is drawn anew for each second, so that copies of a snapshotted process soon have
// different ones.
package timecounter

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/format/timerandom"
	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/monotonic"
)

const (
	counterBits   = 24
	identityBytes = 5
)

var scale = timescale.Must(time.Unix(0, 0), time.Second, 32)

// Pack writes an ID. tail is the identity and the counter.
func Pack(id *[12]byte, tick int64, tail uint64) {
	// The compiler copies an ID as 8 and 4 bytes, and a copy that straddles two stores stalls.
	binary.BigEndian.PutUint64(id[:8], uint64(tick)<<32|tail>>32)
	binary.BigEndian.PutUint32(id[8:], uint32(tail))
}

// Time returns the second of an ID, in UTC.
func Time(id *[12]byte) time.Time {
	return time.Unix(int64(binary.BigEndian.Uint32(id[:])), 0).UTC()
}

// Bound returns the ID with the given tail in the tick nearest to t.
func Bound(t time.Time, tail uint64) (id [12]byte) {
	Pack(&id, scale.Clamp(t), tail)
	return id
}

// At returns an ID with t's tick and a random tail.
func At(name string, t time.Time) (id [12]byte, err error) {
	s, err := timerandom.At(name, scale, 64, t)
	if err == nil {
		Pack(&id, s.Tick, s.Lo)
	}
	return id, err
}

// A Generator is a sequencer with an identity for each second.
type Generator struct {
	Sequencer *monotonic.Sequencer
	name      string
	newest    atomic.Pointer[second]

	mu      sync.Mutex // held while newest is replaced
	entropy io.Reader
}

type second struct {
	tick     int64
	identity uint64 // in its place in the tail
}

// NewGenerator returns a generator for the named format. opts may be nil.
func NewGenerator(name string, opts *monotonic.Options) (*Generator, error) {
	g := &Generator{name: name, entropy: rand.Reader}
	g.newest.Store(&second{tick: -1})
	if opts != nil && opts.Entropy != nil {
		opts = new(*opts)
		opts.Entropy = &serialReader{source: opts.Entropy}
		// A custom source gives its bytes in the ID's order: the identity, then the counter.
		first := make([]byte, identityBytes)
		if _, err := io.ReadFull(opts.Entropy, first); err != nil {
			return nil, fmt.Errorf("%s: read entropy: %w", name, err)
		}
		g.entropy = io.MultiReader(bytes.NewReader(first), opts.Entropy)
	}
	var err error
	g.Sequencer, err = monotonic.NewSequencer(monotonic.Format{
		Name: name, Epoch: scale.Epoch(), Tick: scale.Tick(), TickBits: scale.Bits(), Bits: counterBits,
		Start:    monotonic.StartCarried,
		Overflow: monotonic.OverflowBorrow,
	}, opts)
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Next returns the parts of the next ID.
func (g *Generator) Next() (tick int64, tail uint64, err error) {
	for {
		s, err := g.Sequencer.Next()
		if err != nil {
			return 0, 0, err
		}
		now := g.newest.Load()
		if now.tick != s.Tick {
			if now, err = g.reach(s.Tick); err != nil {
				return 0, 0, err
			}
		}
		if now.tick == s.Tick {
			return s.Tick, now.identity | s.Lo, nil
		}
	}
}

// Fill writes the next IDs to dst.
func Fill[T ~[12]byte](g *Generator, dst []T) (n int, err error) {
	for n < len(dst) {
		first, got, err := g.Sequencer.NextBatch(len(dst)-n, nil)
		if err != nil {
			return n, err
		}
		now, err := g.reach(first.Tick)
		if err != nil {
			return n, err
		}
		if now.tick != first.Tick {
			continue
		}
		batch, tail := dst[n:n+got], now.identity|first.Lo
		for i := range batch {
			Pack((*[12]byte)(batch[i][:]), first.Tick, tail+uint64(i))
		}
		n += got
	}
	return n, nil
}

// reach returns the newest second and its identity. If tick is later than that second, it
// first draws an identity for tick. If another call has already reached a later second, tick's
// identity is gone, and the caller must take a new stamp.
func (g *Generator) reach(tick int64) (*second, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if tick > g.newest.Load().tick {
		var tail [8]byte
		if _, err := io.ReadFull(g.entropy, tail[:identityBytes]); err != nil {
			return nil, fmt.Errorf("%s: read entropy: %w", g.name, err)
		}
		g.newest.Store(&second{tick, binary.BigEndian.Uint64(tail[:])})
	}
	return g.newest.Load(), nil
}

// A serialReader lets a generator and its sequencer share a source that takes one call at a time.
type serialReader struct {
	mu     sync.Mutex
	source io.Reader
}

func (r *serialReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.source.Read(p)
}

func random64() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // never fails
	return binary.BigEndian.Uint64(b[:])
}
