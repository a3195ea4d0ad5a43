// Package monotonic is the engine behind every time-ordered ID.
//
// Such an ID is a tick, which is the time in the format's unit, a counter that
// orders the IDs of one tick, and some node or random bits. A [Sequencer] decides
// the next tick and counter, and a format only packs them. Most programs use this
// package just for [Options] and the errors; [NewSequencer] serves a format of your
// own.
//
// # The promise
//
// If one call to a generator returns before another starts, the second ID is
// greater, whichever goroutines call. A call that cannot keep this order fails with
// one of this package's errors, or the entropy source's, and the generator stays
// usable. No counter or timestamp wraps, and every wait is bounded. Two generators
// are not ordered against each other.
//
// The exceptions are [None], [StartCarried], [Format.Infallible] and a move to
// a standby node.
//
// # Clocks
//
// A rollback is measured from the highest reading of the clock, in whole ticks,
// so borrowing ticks is not one. The system clock is followed through steps and
// suspend within a millisecond. A clock that moves in steps of up to 16 ms is waited for.
//
// An ID normally carries the tick in which it was made. Its tick is ahead of the clock after a
// rollback or borrowing. Its tick can also be behind the clock, by at most MaxWait and one
// tick: a generator that has slept because its counter was full uses up the ticks that it
// slept through.
//
// # How it works
//
// A call of Next takes one of three paths.
//
//   - The quiet path reads the wall clock once and takes the lock. It then advances the
//     counter, or starts a new tick if the clock has reached one. It serves up to 16 calls in
//     a millisecond.
//   - The busy path claims a value from a run, which is a series of the next values that
//     expires within a millisecond. It takes no lock. To tell whether the run has expired it
//     reads a stopwatch, which is the processor's cycle counter where the kernel trusts that
//     counter.
//   - The slow path does all the rest: rollbacks, full counters, leases, batches, custom
//     clocks and entropy, and the methods [Precision] and [None]. It stops the other two paths
//     when it starts. When it ends, it opens a run if calls are frequent. If calls are few and
//     nothing is unusual, it lets the quiet path serve.
//
// These must always hold:
//
//   - The tick and the counter change only under the lock.
//   - Only the slow path decides that the clock has gone back. It reads the clock under
//     the lock, so that contention never looks like a rollback.
//   - While a run is open, nothing else issues. Closing it moves the counter past
//     every value that was claimed.
//   - The quiet and busy paths issue only what the slow path would. A wrong reading
//     of their clocks can make a timestamp late, but cannot repeat or reorder an ID.
//   - Of the sequencers that share a fixed node, only one issues at a time.
//   - No ID has a tick outside the lease's window.
//   - Random bits are used once, and only by a call that read the clock in the
//     millisecond in which they were drawn.
//   - A lease, an observer and a sleep are never called under the lock.
package monotonic
