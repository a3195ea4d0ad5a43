package monotonic

import "time"

// An Event is something that an operator would want to count or be told of.
type Event struct {
	_ struct{}

	Kind EventKind
	Time time.Time     // the clock's reading
	Node int           // the generator's node after the event; 0 where it has none
	Gap  time.Duration // see the kinds

	// Detail is a sentence for a log, in the events that concern a store.
	Detail string
}

// An EventKind names what happened. More may be added.
type EventKind int

const (
	// EventRollback comes once for each step back of the clock, whatever the
	// policy. Gap is how far it is behind its highest reading.
	EventRollback EventKind = iota + 1
	// EventOverflow comes at most once a tick, when its counter fills before the
	// clock has passed it.
	EventOverflow
	// EventEndNear comes once, with the first ID made within a year of the
	// format's end. Gap is the time left.
	EventEndNear
	// EventNoLease comes once per outage, when calls begin to fail with ErrNoLease.
	EventNoLease
	// EventNodeChange says that a lease has moved to another node. IDs go on rising.
	EventNodeChange
	// EventStandby says that the generator has moved to a standby node after a
	// rollback. IDs stay unique, but their order starts again.
	EventStandby
	// EventLostWrites says that a store may have lost writes, as in a failover. From
	// a lease, Gap is how long it will be until the store grants a node again.
	EventLostWrites
	// EventUnprotected comes once, at the start, if a store could lose writes
	// without that being noticed, or a setting may not mean what it seems to. Detail
	// says how.
	EventUnprotected
	// EventCounterRaised says that a counter has been moved past values that its
	// store may have lost.
	EventCounterRaised
)

// String returns the kind's name in lower case.
func (k EventKind) String() string {
	return name(int(k), "rollback", "overflow", "end_near", "no_lease", "node_change", "standby",
		"lost_writes", "unprotected", "counter_raised")
}

// MarshalText returns the kind's name, so that logs in JSON show it and not a number.
func (k EventKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// An eventSet holds the events of one decision until the lock is released, when they
// can be sent to the observer.
type eventSet uint8

func (e *eventSet) add(k EventKind)     { *e |= 1 << k }
func (e eventSet) has(k EventKind) bool { return e&(1<<k) != 0 }

// notify hands a decision's events to the observer.
func (s *Sequencer) notify(a *attempt) {
	if s.observer == nil {
		return
	}
	for kind := EventRollback; kind <= EventStandby; kind++ {
		if !a.events.has(kind) {
			continue
		}
		event := Event{Kind: kind, Time: a.at, Node: a.node}
		switch kind {
		case EventRollback:
			event.Gap = s.rules.scale.Duration(a.stepBack)
		case EventEndNear:
			event.Gap = s.rules.scale.End().Sub(a.at)
		}
		s.observer(event)
	}
}
