// Package workload defines what is compared with what. The Go benchmarks, the
// bench command and the figures in the docs all run these definitions.
//
// Some peers are configured for the whole process, so run one contender at a
// time, and not in a program that uses those libraries for anything else.
package workload

import (
	"runtime"
	"slices"
	"time"
)

const (
	// Ours is the Library of the first contender of every contest.
	Ours = "idkit"
	// Subject is the Library of a user's own function.
	Subject = "subject"
	// Floor stands in for a peer in OverFloor: one read of the cycle counter and one atomic add.
	Floor = "floor"
	// Typed stands in for a peer in NextAny: it is the format's own generator.
	Typed = "idkit-typed"
)

// An Op names an operation. Its cost is always given per ID.
type Op string

// The operations.
const (
	OverFloor     Op = "over-floor"    // Next beside the least that an ordered ID can cost
	Next          Op = "next"          // a generator's Next, on one goroutine
	NextAny       Op = "next-any"      // the same through idkit.New
	NextMethod2   Op = "next-method2"  // RFC 9562 method 2
	NextMethod3   Op = "next-method3"  // RFC 9562 method 3
	NextParallel  Op = "next-parallel" // one generator, a goroutine on every core
	Next1PerMs    Op = "next-1-per-ms" // Next, with the calls evenly spaced
	Next10PerMs   Op = "next-10-per-ms"
	Next100PerMs  Op = "next-100-per-ms"
	New           Op = "new" // the package-level New
	NewParallel   Op = "new-parallel"
	NewString     Op = "new-string" // New and then String
	Fill          Op = "fill"
	Append        Op = "append"
	AppendBulk    Op = "append-bulk"
	String        Op = "string"
	Parse         Op = "parse"
	MarshalJSON   Op = "json-marshal"
	UnmarshalJSON Op = "json-unmarshal"
)

// Spaced returns the operations whose calls are spaced, from the lowest rate up.
func Spaced() []Op { return []Op{Next1PerMs, Next10PerMs, Next100PerMs} }

// Interval returns the time from one call to the next, or 0 for a plain loop.
func (op Op) Interval() time.Duration {
	switch op {
	case Next1PerMs:
		return time.Millisecond
	case Next10PerMs:
		return time.Millisecond / 10
	case Next100PerMs:
		return time.Millisecond / 100
	}
	return 0
}

// PerMillisecond returns the call rate of a spaced operation.
func (op Op) PerMillisecond() int { return int(time.Millisecond / op.Interval()) }

// A Contest is one operation of one format, done by each library that can.
type Contest struct {
	Format     string
	Op         Op
	Contenders []Contender
}

// A Contender is one library's way to do an operation.
type Contender struct {
	Library string
	Tuned   bool // the library is set up for speed, not as it comes

	// Start prepares a loop. The caller must call stop, which undoes any
	// process-wide setting.
	Start func() (loop Loop, stop func(), err error)
}

// A Loop does an operation for n IDs. In a parallel contest it is safe for
// concurrent use.
type Loop func(n int) error

// All returns every contest, those of one format together.
func All() []Contest {
	return withOtherFormats(slices.Concat(uuidv7Contests(), ulidContests(), ksuidContests(), tsidContests(), snowflakeContests(),
		uuidv4Contests(), objectidContests(), xidContests(), pushidContests(), nanoidContests(), typeidContests()))
}

// Formats returns the names of the formats that have contests.
func Formats() []string {
	var formats []string
	for _, c := range All() {
		if c.Op == Next {
			formats = append(formats, c.Format)
		}
	}
	return formats
}

// entries collects the contests of one format.
type entries struct {
	format   string
	settings string // the rest of the spec that gives NextAny the generator of Next
	contests []Contest
}

func (e *entries) add(op Op, ours Contender, peers ...Contender) {
	e.contests = append(e.contests, Contest{e.format, op, append([]Contender{ours}, peers...)})
}

// Stateless returns a contender that needs no preparation.
func Stateless(library string, loop Loop) Contender {
	return Contender{Library: library, Start: func() (Loop, func(), error) { return loop, func() {}, nil }}
}

// Repeat calls op n times, each with the index of an input. The compiler inlines
// both into a Loop that spells op out, so an operation is called as a program
// would call it. A function value would add a third to the quickest.
func Repeat(n int, op func(i int) error) error {
	for i := range n {
		if err := op(i & (Inputs - 1)); err != nil {
			return err
		}
	}
	return nil
}

// inBatches returns a loop of op, which handles the inputs from start to end.
func inBatches(op func(start, end int) error) Loop {
	return func(n int) error {
		for done := 0; done < n; done += batch {
			start := done % Inputs
			if err := op(start, start+min(batch, n-done)); err != nil {
				return err
			}
		}
		return nil
	}
}

// Use keeps the compiler from dropping the work that made v.
func Use[T any](v T, err error) error {
	runtime.KeepAlive(&v) // by address, which spares a copy
	return err
}

var kept string //nolint:unused // written only, so that results escape

// Keep makes s outlive the call, as the result of String usually does. Without
// it, whichever library inlines would skip the allocation.
func Keep(s string) error {
	kept = s
	return nil
}
