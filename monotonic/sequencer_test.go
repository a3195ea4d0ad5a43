package monotonic_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
)

const ms = time.Millisecond

// tiny has four IDs in a tick. Its clock starts in tick 100,000.
func tiny() monotonic.Format {
	return monotonic.Format{
		Name: "tiny", Epoch: idtest.Start().Add(-100 * time.Second), Tick: ms, TickBits: 41,
		Bits: 2, Start: monotonic.StartZero,
	}
}

const start = 100_000

func withNodes(f monotonic.Format) monotonic.Format {
	f.Nodes = 8
	return f
}

func wide() monotonic.Format {
	f := tiny()
	f.Bits, f.CounterBits, f.Start = 74, 26, monotonic.StartGuarded
	f.Methods = []monotonic.Method{monotonic.Random, monotonic.Precision, monotonic.None}
	return f
}

// A rig is a sequencer on a manual clock, with the events that it has sent.
type rig struct {
	*monotonic.Sequencer
	t       *testing.T
	clock   *monotonic.ManualClock
	onSleep func() // runs after each sleep
	events  []monotonic.Event
}

func (r *rig) Now() time.Time { return r.clock.Now() }

func (r *rig) Sleep(d time.Duration) {
	r.clock.Sleep(d)
	if r.onSleep != nil {
		r.onSleep()
	}
}

func newRig(t *testing.T, f monotonic.Format, opts monotonic.Options) *rig {
	r := &rig{t: t, clock: monotonic.NewManualClock(idtest.Start())}
	opts.Clock = r
	opts.Observer = func(e monotonic.Event) {
		r.Status() // would deadlock under the lock
		r.events = append(r.events, e)
	}
	var err error
	r.Sequencer, err = monotonic.NewSequencer(f, &opts)
	require.NoError(t, err)
	return r
}

// take makes n stamps and returns the last.
func (r *rig) take(n int) (last monotonic.Stamp) {
	r.t.Helper()
	for range n {
		var err error
		last, err = r.Next()
		require.NoError(r.t, err)
	}
	return last
}

// expect checks the next stamp, with its tick counted from the clock's first.
func (r *rig) expect(tick int64, value uint64) {
	r.t.Helper()
	s := r.take(1)
	assert.Equal(r.t, [2]int64{tick, int64(value)}, [2]int64{s.Tick - start, int64(s.Lo)})
}

func (r *rig) fails(want error) {
	r.t.Helper()
	_, err := r.Next()
	require.ErrorIs(r.t, err, want)
}

func (r *rig) kinds() (kinds []string) {
	for _, e := range r.events {
		kinds = append(kinds, e.Kind.String())
	}
	return kinds
}

func TestFillAndNextBatch(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	stamps := make([]monotonic.Stamp, 5)
	n, err := r.Fill(stamps)
	require.NoError(t, err)
	require.Equal(t, 5, n)
	for i, s := range stamps {
		assert.Equal(t, monotonic.Stamp{Tick: start + int64(i/4), Lo: uint64(i % 4)}, s)
	}

	first, n, err := r.NextBatch(100, nil)
	require.NoError(t, err)
	assert.Equal(t, monotonic.Stamp{Tick: start + 1, Lo: 1}, first)
	assert.Equal(t, 3, n)
	_, _, err = r.NextBatch(0, nil)
	require.Error(t, err)

	_, n, err = newRig(t, wide(), monotonic.Options{}).NextBatch(100, nil)
	require.NoError(t, err)
	assert.Equal(t, 1, n, "there is no room for more random bits")

	tails := make([]byte, 20)
	first, n, err = newRig(t, wide(), monotonic.Options{Entropy: idtest.Constant(1)}).NextBatch(100, tails)
	require.NoError(t, err)
	assert.Equal(t, 3, n)
	assert.Equal(t, uint64(0x0101_0101_0101_0101), first.Lo)
	assert.Equal(t, append(bytes.Repeat([]byte{1}, 18), 0, 0), tails)
}

func TestCarriedCounterWrapsButNeverRepeats(t *testing.T) {
	f := tiny()
	f.Start = monotonic.StartCarried
	r := newRig(t, f, monotonic.Options{Entropy: idtest.Constant(2)})
	for _, value := range []uint64{2, 3, 0, 1} {
		r.expect(0, value)
	}
	r.expect(1, 2)
	r.clock.Advance(ms)
	r.expect(2, 3)
}

func TestNoneFollowsTheClock(t *testing.T) {
	r := newRig(t, wide(), monotonic.Options{Method: monotonic.None})
	r.take(1)
	r.clock.Advance(-time.Minute)
	assert.Equal(t, int64(start-60_000), r.take(1).Tick)
	r.clock.Advance(-time.Minute)
	r.fails(monotonic.ErrTimeRange)
}

func TestPrecisionFollowsTheFraction(t *testing.T) {
	r := newRig(t, wide(), monotonic.Options{Method: monotonic.Precision, Entropy: idtest.Constant(0)})
	position := func() (fraction, counter uint64) {
		s := r.take(1)
		return s.Hi<<2 | s.Lo>>62, s.Lo >> 48 & (1<<14 - 1)
	}
	for _, step := range []struct {
		advance           time.Duration
		fraction, counter uint64
	}{{0, 0, 0}, {244, 0, 1}, {1, 1, 0}, {999_754, 4095, 0}, {-500_000, 4095, 1}, {500_001, 0, 0}, {-1, 0, 1}} {
		r.clock.Advance(step.advance)
		fraction, counter := position()
		assert.Equal(t, [2]uint64{step.fraction, step.counter}, [2]uint64{fraction, counter}, step)
	}
}

func TestInfallible(t *testing.T) {
	f := tiny()
	f.Infallible = true
	r := newRig(t, f, monotonic.Options{MaxDrift: 2 * ms})
	assert.Equal(t, int64(start+2), r.take(12).Tick, "borrows")
	r.expect(0, 0) // past MaxDrift, a new order
	r.clock.Advance(-2 * ms)
	r.expect(0, 1)
	r.clock.Advance(-ms)
	r.expect(-3, 0)
	r.clock.Set(time.Time{})
	r.expect(-start, 0)
	r.clock.Set(idtest.Start().AddDate(500, 0, 0))
	assert.Equal(t, int64(1<<41-1), r.take(9).Tick)
	assert.Zero(t, r.clock.Slept())
}

func TestStatus(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	r.take(1)
	r.clock.Advance(-time.Second)
	status := r.Status()
	require.NoError(t, status.Err)
	assert.Equal(t, time.Second, status.Drift)
	assert.Zero(t, status.LeaseUntil)

	r.clock.Advance(time.Hour)
	assert.Zero(t, r.Status().Drift)
	r.clock.Set(idtest.Start())
	r.expect(0, 1) // the reading that Status took is forgotten
	assert.Empty(t, r.events)

	require.NoError(t, r.Close())
	assert.ErrorIs(t, r.Status().Err, monotonic.ErrClosed)
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]monotonic.Options{
		"unknown method 9":       {Method: 9},
		"unknown rollback":       {Rollback: -1},
		"unknown overflow":       {Overflow: 4},
		"11 bits, want 12 to 42": {CounterBits: 11},
		"43 bits, want 12 to 42": {CounterBits: 43},
		"random has no counter":  {CounterBits: 20, Method: monotonic.Random},
		"none keeps no order":    {Method: monotonic.None, Rollback: monotonic.RollbackRefuse},
		"spread is only":         {NoSpread: true},
	} {
		_, err := monotonic.NewSequencer(wide(), &opts)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadFormats(t *testing.T) {
	for want, spoil := range map[string]func(*monotonic.Format){
		"want 1 to 128":      func(f *monotonic.Format) { f.Bits = 129 },
		"want 0 to 48":       func(f *monotonic.Format) { f.CounterBits = 49 },
		"need 64 bits":       func(f *monotonic.Format) { f.Bits = 63 },
		"tick of 1ms":        func(f *monotonic.Format) { f.Tick = time.Second },
		"unknown start":      func(f *monotonic.Format) { f.Start = 6 },
		"carried counter":    func(f *monotonic.Format) { f.Start = monotonic.StartCarried },
		"has no nodes":       func(f *monotonic.Format) { f.Node = 1 },
		"to stay unique":     func(f *monotonic.Format) { f.Nodes = 2 },
		"time has 0 bits":    func(f *monotonic.Format) { f.TickBits = 0 },
		"epoch must be set,": func(f *monotonic.Format) { f.Epoch = time.Time{} },
	} {
		f := wide()
		spoil(&f)
		_, err := monotonic.NewSequencer(f, nil)
		assert.ErrorContains(t, err, want)
	}
}
