package monotonic_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
)

// A scriptedLease grants whatever the test puts in it.
type scriptedLease struct {
	window   monotonic.Window
	err      error
	terms    monotonic.Terms
	needs    []monotonic.Need
	released []monotonic.Usage
}

func (l *scriptedLease) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	l.terms = terms
	return l.window, l.err
}

func (l *scriptedLease) Window(need monotonic.Need) (monotonic.Window, error) {
	l.terms.Usage() // would deadlock under the lock
	if !need.At.IsZero() {
		l.needs = append(l.needs, need)
	}
	return l.window, l.err
}

func (l *scriptedLease) Release(usage monotonic.Usage) error {
	l.released = append(l.released, usage)
	return l.err
}

func at(d time.Duration) time.Time { return idtest.Start().Add(d) }

func window(claim uint64, node int, after, until time.Duration) monotonic.Window {
	return monotonic.Window{Claim: claim, Node: node, After: at(after), Until: at(until)}
}

func leased(t *testing.T, w monotonic.Window, opts monotonic.Options) (*rig, *scriptedLease) {
	f, lease := withNodes(tiny()), &scriptedLease{window: w}
	f.Lease = lease
	return newRig(t, f, opts), lease
}

func TestOnlyTicksThatStartInTheWindowAreUsed(t *testing.T) {
	for _, policy := range []monotonic.Overflow{monotonic.OverflowWait, monotonic.OverflowBorrow} {
		r, lease := leased(t, window(1, 3, 2*ms, 4*ms+ms/2), monotonic.Options{Overflow: policy})
		assert.Equal(t, monotonic.Stamp{Tick: start + 3, Node: 3}, r.take(1))
		assert.Equal(t, monotonic.Stamp{Tick: start + 4, Lo: 3, Node: 3}, r.take(7))
		assert.Empty(t, lease.needs, "the lease is not asked inside the window")
		r.clock.Freeze(policy == monotonic.OverflowBorrow)
		r.fails(monotonic.ErrNoLease)
		assert.Equal(t, at(5*ms), lease.needs[0].At)
	}
}

func TestOutageAndRecovery(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, time.Second), monotonic.Options{})
	r.take(1)
	assert.Equal(t, at(time.Second), r.Status().LeaseUntil)
	lease.err, lease.window.Patience = errors.New("store is down"), 50*ms
	r.clock.Advance(time.Second)
	slept := r.clock.Slept()
	for range 3 {
		r.fails(monotonic.ErrNoLease)
		r.fails(lease.err)
	}
	assert.Equal(t, 50*ms, r.clock.Slept()-slept, "the wait is spent once")
	require.ErrorIs(t, r.Status().Err, monotonic.ErrNoLease)

	lease.err, lease.window = nil, window(2, 1, 0, time.Minute)
	require.NoError(t, r.Status().Err)
	assert.Equal(t, monotonic.Stamp{Tick: start + 1051, Node: 1}, r.take(1))
	require.Equal(t, []string{"no_lease", "node_change"}, r.kinds())
	assert.Equal(t, 1, r.events[1].Node)

	for range 2 { // later outages of one claim, the first after a refused rollback
		r.clock.Advance(-time.Minute)
		r.fails(monotonic.ErrClockRollback)
		r.events = nil
		r.clock.Advance(3 * time.Minute)
		r.fails(monotonic.ErrNoLease)
		assert.Equal(t, []string{"no_lease"}, r.kinds())
		lease.window.Until = r.Now().Add(time.Second)
		r.take(1)
	}
}

func TestALeapThatTheLeaseRefusedIsForgotten(t *testing.T) {
	r, _ := leased(t, window(1, 3, -ms, time.Second), monotonic.Options{})
	r.take(1)
	r.clock.Advance(1000 * time.Hour)
	r.fails(monotonic.ErrNoLease)
	r.clock.Set(at(500 * ms))
	r.expect(500, 0)
	assert.Greater(t, r.events[1].Gap, 999*time.Hour)
}

func TestARefusedCallChangesNothingInALongWindow(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, 5*time.Minute), monotonic.Options{})
	r.take(1)
	lease.window.Until = at(10 * time.Minute)
	r.clock.Advance(time.Hour)
	r.fails(monotonic.ErrNoLease)
	r.clock.Set(at(15 * time.Second))
	require.NoError(t, r.Status().Err)
	r.expect(15_000, 0)
}

func TestACallWaitsForAnExtension(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, ms), monotonic.Options{})
	r.take(1)
	r.clock.Advance(ms)
	r.onSleep = func() { lease.window.Until = at(time.Second) }
	r.expect(3, 0)
	assert.Empty(t, r.events)
}

func TestIDsRiseAcrossAMoveToALowerNode(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, 5*ms), monotonic.Options{Overflow: monotonic.OverflowBorrow})
	assert.Equal(t, int64(start+5), r.take(20).Tick)
	lease.window = window(2, 0, -time.Hour, time.Second)
	lease.window.Standby = true // but no rollback asks for a new order
	assert.Equal(t, monotonic.Stamp{Tick: start + 6, Node: 0}, r.take(1))
}

func TestAWindowIsNeverTakenBackOrReturnedTo(t *testing.T) {
	r, lease := leased(t, window(2, 3, -ms, 5*ms), monotonic.Options{})
	for _, stale := range []monotonic.Window{window(1, 4, -ms, time.Hour), window(2, 4, -ms, time.Hour)} {
		lease.window = stale
		r.clock.Advance(time.Second)
		r.fails(monotonic.ErrNoLease)
	}
}

func TestAWindowAheadOfTheClock(t *testing.T) {
	r, _ := leased(t, window(1, 3, 8*time.Second, 9*time.Second), monotonic.Options{})
	r.expect(8001, 0)
	assert.Equal(t, ms, r.clock.Slept())

	r, _ = leased(t, window(1, 3, time.Minute, time.Hour), monotonic.Options{})
	r.fails(monotonic.ErrClockRollback)
	r.clock.Advance(55 * time.Second)
	r.expect(60_001, 0)
}

func TestStandby(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, time.Second), monotonic.Options{})
	r.take(1)
	r.clock.Advance(-time.Minute)
	lease.window = window(2, 4, -time.Hour, time.Second) // a claim, but no standby
	slept := r.clock.Slept()
	r.fails(monotonic.ErrClockRollback)
	assert.Equal(t, slept, r.clock.Slept())
	assert.True(t, lease.needs[0].Rollback)

	lease.window.Standby = true
	assert.Equal(t, monotonic.Stamp{Tick: start - 59_999, Node: 4}, r.take(1))
	assert.Equal(t, []string{"rollback", "standby"}, r.kinds())
	assert.Equal(t, monotonic.Usage{Claim: 2, Last: at(-59_999 * ms)}, lease.terms.Usage())

	r.clock.Advance(-11 * time.Second)
	r.fails(monotonic.ErrClockRollback) // one standby window serves one restart
}

func TestCloseReleasesOnceWithTheLastTick(t *testing.T) {
	r, lease := leased(t, window(7, 3, -ms, time.Second), monotonic.Options{})
	assert.Equal(t, monotonic.Usage{Claim: 7}, lease.terms.Usage())
	r.take(5)
	r.clock.Advance(500 * ms)
	lease.err = errors.New("store is down")
	require.ErrorIs(t, r.Close(), lease.err)
	require.NoError(t, r.Close())
	assert.Equal(t, []monotonic.Usage{{Claim: 7, Last: at(2 * ms)}}, lease.released)
	r.fails(monotonic.ErrClosed)
}

func TestCloseStopsACallThatIsWaiting(t *testing.T) {
	r, lease := leased(t, window(1, 3, -ms, time.Second), monotonic.Options{})
	r.take(4)
	r.onSleep = func() { require.NoError(t, r.Close()) }
	r.fails(monotonic.ErrClosed)
	assert.Equal(t, at(ms), lease.released[0].Last)
}

func TestAFaultyLease(t *testing.T) {
	f, lease := withNodes(tiny()), &scriptedLease{window: window(1, 8, 0, time.Second)}
	f.Lease = lease
	_, err := monotonic.NewSequencer(f, nil)
	require.ErrorContains(t, err, "node 8")
	assert.Len(t, lease.released, 1)

	r, lease := leased(t, window(1, 3, -ms, 0), monotonic.Options{})
	lease.window = window(2, -1, 0, time.Second)
	r.fails(monotonic.ErrNoLease)
}
