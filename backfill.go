package idkit

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

// A Backfill gives old rows IDs from their own times, in any format that holds a
// time. It is safe for concurrent use.
type Backfill struct {
	nextAt func(time.Time) (ID, error)
}

// NewBackfill returns a backfill for one job.
//
// A Snowflake or TSID needs a node in the spec that nothing else has used or will
// use; worker.SetAside finds one. The same times then give the same IDs again, and
// memory grows with each distinct tick: [snowflake.NewBackfill] has a sorted mode
// that keeps it flat. Other formats draw random bits, and their memory stays flat.
func (s Spec) NewBackfill() (*Backfill, error) {
	switch info := s.Info(); {
	case info.Tick == 0:
		return nil, fmt.Errorf("%s: %w", s.Name(), ErrNoTime)
	case info.ReadOnly:
		return nil, fmt.Errorf("%s: %w", s.Name(), errReadOnly)
	case info.Nodes == 0:
		return &Backfill{newRandomBackfill(s).nextAt}, nil
	case !s.hasNode:
		return nil, fmt.Errorf("%s: a past time needs node=N in the spec, and a node that nothing else used at that time", s.Name())
	}
	if layout, ok := s.SnowflakeLayout(); ok {
		typed, err := snowflake.NewBackfill(layout, s.node, nil)
		return backfillOf(s, typed.NextAt, err)
	}
	typed, err := tsid.NewBackfill(s.issuingLayout(), s.node, nil)
	return backfillOf(s, typed.NextAt, err)
}

func backfillOf[T ~uint64](s Spec, nextAt func(time.Time) (T, error), err error) (*Backfill, error) {
	if err != nil {
		return nil, err
	}
	return &Backfill{func(t time.Time) (ID, error) { return s.own(fromNumber(nextAt(t))) }}, nil
}

// NextAt returns a new ID with t's tick, above all of that tick that b has returned. Times
// may come in any order. It fails with monotonic.ErrTimeRange outside the format's range,
// and with monotonic.ErrOverflow if the tick is full.
func (b *Backfill) NextAt(t time.Time) (ID, error) { return b.nextAt(t) }

// A randomBackfill orders the IDs of a tick by writing a counter over the highest of their
// random bits. The counter is the number of calls so far over all ticks, so nothing need be
// remembered for each tick. A secret offset, which differs from tick to tick, is added to the
// counter. The offset keeps jobs apart, and hides how many rows lie between two ticks.
type randomBackfill struct {
	spec      Spec
	secret    string
	positions []int // of the counter's bits in an ID, from the highest down
	calls     atomic.Uint64
}

func newRandomBackfill(s Spec) *randomBackfill {
	const maxCounterBits, minFreshBits = 42, 32
	// The bits in which the bounds of a tick differ are those that the time leaves free.
	end := s.Info().End
	lowest, highest, _ := s.Bounds(end, end) // the format holds a time
	b := &randomBackfill{spec: s, secret: rand.Text()}
	floor, ceiling := lowest.Bytes(), highest.Bytes()
	for i := range floor {
		for free := floor[i] ^ ceiling[i]; free != 0; free &^= 0x80 >> bits.LeadingZeros8(free) {
			b.positions = append(b.positions, 8*i+bits.LeadingZeros8(free))
		}
	}
	b.positions = b.positions[:min(maxCounterBits, len(b.positions)-minFreshBits)]
	return b
}

func (b *randomBackfill) nextAt(t time.Time) (ID, error) {
	id, err := b.spec.NewAt(t)
	if err != nil {
		return ID{}, err
	}
	half, calls := uint64(1)<<(len(b.positions)-1), b.calls.Add(1)
	if calls > half {
		return ID{}, fmt.Errorf("%s: %w: one backfill makes at most %d IDs", b.spec.Name(), monotonic.ErrOverflow, half)
	}
	tick, _ := id.Time()
	start := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(b.secret), uint64(tick.UnixMilli())))
	counter := binary.BigEndian.Uint64(start[:])%half + calls

	raw := id.Bytes()
	for i, position := range b.positions {
		bit, shift := byte(counter>>(len(b.positions)-1-i)&1), 7-position%8
		raw[position/8] = raw[position/8]&^(1<<shift) | bit<<shift
	}
	return b.spec.FromBytes(raw)
}
