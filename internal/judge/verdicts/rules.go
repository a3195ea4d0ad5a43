package verdicts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/judge/oracle"
)

// A Rule is what a check demands, and who says so.
type Rule struct {
	Name, Text string
	// Section is where RFC 9562 says it of UUIDs.
	Section string
	// Borrowed means that other formats' specs are silent and the RFC stands in.
	Borrowed bool
	// Source replaces both where no format's spec is concerned.
	Source string
}

func (r Rule) inRFC() string {
	if strings.Contains(r.Section, " and ") {
		return "RFC 9562, sections " + r.Section
	}
	return "RFC 9562, section " + r.Section
}

// Result joins f with the rule and its source for the format.
func (r Rule) Result(format *oracle.Format, f Finding) Result {
	source := format.Source
	if format.Gregorian() { // section 5.7 defines version 7
		r.Section = strings.Replace(r.Section, "5.7", fmt.Sprint("5.", format.Version), 1)
	}
	switch {
	case r.Section != "" && format.Source == "RFC 9562":
		source = r.inRFC()
	case r.Borrowed && !f.OwnSpec:
		source = "by analogy with " + r.inRFC()
	}
	if f.Claim != 0 {
		claim := f.Claim.String()
		if r.Name == Threads {
			claim = threadsClaim
		}
		source = fmt.Sprintf("the subject's claim %q", claim)
	}
	return Result{Name: r.Name, Verdict: f.Verdict, Detail: f.Detail, Rule: cmp.Or(f.Rule, r.Text), Source: cmp.Or(r.Source, source), Evidence: f.Evidence}
}

// Goroutines and Threads are one check's names in Go and in the other languages. A
// policy may use either.
const (
	Goroutines = "order/goroutines"
	Threads    = "order/threads"
)

const threadsText = "Concurrent calls get different IDs, and one that starts after another has returned should get a higher ID."

const rollbackText = "When the clock steps back, IDs stay unique and should keep rising, or the call should fail."

var rules = []Rule{
	{Name: "clock/restart", Section: "6.3", Borrowed: true, Text: "A generator that is started again repeats no ID."},
	{Name: "clock/fork", Section: "6.9", Borrowed: true, Text: "After a fork, the parent and the child make different IDs."},
	{Name: "clock/rollback-1ms", Section: "6.2", Borrowed: true, Text: rollbackText},
	{Name: "clock/rollback-1s", Section: "6.2", Borrowed: true, Text: rollbackText},
	{Name: "clock/rollback-10s", Section: "6.2", Borrowed: true, Text: rollbackText},
	{Name: "encoding/text", Section: "4", Text: "Text is read back as the same ID, in each letter case that the format allows."},
	{Name: "encoding/binary", Section: "4", Text: "The binary form is big-endian and is read back as the same ID."},
	{Name: "encoding/json", Source: "RFC 8259, section 6", Text: "JSON is read back as the same ID, and should not be a number beyond 2^53."},
	{Name: "encoding/sql", Source: "database/sql's Scanner and Valuer", Text: "Scan reads what Value wrote, and text that a driver returns as bytes."},
	{Name: "encoding/uuid", Text: "Conversion to and from a UUID keeps all 128 bits."},
	{Name: "encoding/invalid", Section: "4", Text: "Text outside the format's grammar is refused, and never read as some other ID."},
	{Name: "encoding/no-panic", Source: "Effective Go, Panic", Text: "No input makes a reader panic, hang or exit."},
	{Name: "layout/valid", Section: "4 and 5", Text: "Every ID has its format's text, range, version and variant."},
	{Name: "layout/timestamp", Section: "5.7 and 6.1", Text: "The timestamp is the time of making, in the format's unit and from its epoch."},
	{Name: "layout/node", Text: "Every ID holds its generator's node."},
	{Name: "layout/vectors", Section: "4 and 5", Text: "The reference IDs have the same text, bytes and time in every implementation."},
	{Name: "layout/rounded", Section: "6.13", Borrowed: true, Text: "An ID should be stored in a type that keeps all its bits."},
	{Name: "order/unique", Section: "6.1", Text: "No ID is made twice."},
	{Name: "order/within-tick", Section: "6.2", Borrowed: true, Text: "IDs made in one tick should rise."},
	{Name: "order/across-ticks", Section: "6.11", Text: "While the clock moves forward, no ID has an earlier timestamp than the one before."},
	{Name: Goroutines, Section: "6.2", Borrowed: true, Text: threadsText},
	{Name: Threads, Section: "6.2", Borrowed: true, Text: threadsText},
	{Name: "order/nodes", Section: "6.4", Borrowed: true, Text: "Generators with different nodes make different IDs."},
	{Name: "order/text", Section: "6.11", Text: "Text of one length sorts as the bytes do."},
	{Name: "order/method", Source: "RFC 9562, section 6.2", Text: "A counter (1), random steps (2) or a finer clock (3) orders the IDs of a tick."},
	{Name: "order/inputs", Source: "RFC 9562, section 6.4", Text: "Generators that do not share state are ordered only as far as their clocks agree."},
	{Name: "order/processes", Section: "6.4", Borrowed: true, Text: "Processes that run side by side make different IDs."},
	{Name: "order/rising", Section: "6.2", Borrowed: true, Text: "IDs that mostly rise should always rise."},
	{Name: "overflow/counter", Section: "6.2", Borrowed: true, Text: "A full counter waits, borrows from the next tick or fails. It does not wrap."},
	{Name: "overflow/node", Text: "A node that does not fit the layout should be refused."},
	{Name: "overflow/drift", Section: "6.1 and 6.2", Borrowed: true, Text: "A timestamp may run ahead of the clock, but then a query by time misses the ID."},
	{Name: "overflow/range-start", Section: "5.7", Text: "The first tick should be written exactly. An earlier time should not wrap to the far future."},
	{Name: "overflow/range-end", Section: "5.7", Text: "The last tick should be written exactly. A later time should not wrap to the past."},
	{Name: "overflow/wraps", Section: "6.2", Borrowed: true, Text: "A counter does not go round within a tick."},
	{Name: "overflow/busiest-tick", Section: "6.2", Borrowed: true, Text: "The counter should be wide enough for the busiest tick."},
	{Name: "random/bits", Section: "6.9", Borrowed: true, Text: "Each random bit should be 0 as often as 1, whatever the other bits are."},
	{Name: "random/source", Section: "6.9", Borrowed: true, Text: "Random bits should come from a cryptographic generator."},
	{Name: "random/short-reads", Source: "io.Reader", Text: "A reader may give fewer bytes than were asked for, and the rest should still be random."},
	{Name: "random/steps", Section: "6.2 and 6.9", Borrowed: true, Text: "One ID should not give the next away."},
}

// RuleOf returns the rule of the named check, which must exist.
func RuleOf(name string) Rule {
	return rules[slices.IndexFunc(rules, func(r Rule) bool { return r.Name == name })]
}
