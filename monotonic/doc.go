// Package monotonic is the engine behind every time-ordered ID.
//
// Such an ID is a tick, a counter that orders the IDs of one tick, and some
// node or random bits. A [Sequencer] decides the next tick and counter, and a
// format only packs them. Most programs use this package just for [Options] and
// the errors; [NewSequencer] serves a format of your own.
//
// # The promise
//
// If one call to a generator returns before another starts, the second ID is
// greater, whichever goroutines call. Otherwise the call fails with one of this
// package's errors, or the entropy source's, and the generator stays usable. No
// counter or timestamp wraps, and every wait is bounded. Two generators are not
// ordered against each other.
//
// The exceptions are [None], [StartCarried], [Format.Infallible] and a move to
// a standby node.
//
// # Clocks
//
// A rollback is measured from the highest reading of the clock, in whole ticks,
// so borrowing ticks is not one. The system clock is followed through steps and
// suspend within a millisecond.
//
// An ID normally carries the tick in which it was made. It is ahead of the clock
// after a rollback or borrowing. It is behind, by at most MaxWait and a tick,
// while a generator that waits for a full counter uses up the ticks that it
// overslept.
package monotonic
