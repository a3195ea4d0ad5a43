package counter

import "context"

// A Store keeps the counters that [Segments] draw on. [SQLStore] is one, and the
// etcd and zookeeper packages of the cluster module have others.
//
// Beside each counter it keeps a [Checkpoint] and a [Stamp], by which a generator notices
// that the store has lost writes even if every client that knew the lost values is gone.
// The store keeps them exactly, and may have them for a tag that is missing. One such tag
// starts with a space, and stands for the store as a whole.
//
// Advance, SwapCheckpoint and SwapStamp each make one atomic write to the tag from.Tag,
// provided that the value which they replace, and the store's history, are still as in from.
// They report whether this very call made the write. If that is not known they return an error.
//
// The methods are called concurrently, and must return soon after ctx is done. Tags are
// compared byte for byte. A store may also be a [Lister] or a [TicketReader]. Package
// storetest tests an implementation.
type Store interface {
	// Load returns the tag's state, all from one server. A tag that is missing but could
	// be created is no error.
	Load(ctx context.Context, tag string) (State, error)

	// Create adds the tag, and changes nothing if it is there already.
	Create(ctx context.Context, tag string, record Record) error

	// Advance moves the counter from from.Record.Next up to next.
	Advance(ctx context.Context, from State, next int64) (bool, error)

	// SwapCheckpoint replaces from.Checkpoint with next.
	SwapCheckpoint(ctx context.Context, from State, next Checkpoint) (bool, error)

	// SwapStamp replaces from.Stamp with next.
	SwapStamp(ctx context.Context, from State, next Stamp) (bool, error)
}

// A Lister is a [Store] that can list its tags, in any order.
type Lister interface {
	Tags(ctx context.Context) ([]string, error)
}

// A TicketReader is a [Store] whose database may hold [Tickets] too. A generator asks it at
// start-up, so as not to repeat the IDs that its tag has issued as tickets.
type TicketReader interface {
	// NextTicket returns the tag's next ticket, or 0 if none has been issued.
	NextTicket(ctx context.Context, tag string) (int64, error)
}

// A Record is a counter as a [Store] keeps it.
type Record struct {
	_ struct{}

	Next int64 // the lowest ID that nobody has taken: Leaf's max_id
	Step int64 // the size of the smallest segment: Leaf's step
}

// A State is what a [Store] knows of a tag and of itself. Only a store that can lose a
// write that it has acknowledged needs the fields from History on.
type State struct {
	_ struct{}

	Tag        string
	Found      bool // the tag exists
	Record     Record
	Checkpoint Checkpoint // zero if none has been written
	Stamp      Stamp      // likewise

	// History names the store's sequence of writes. It must change when the store may have
	// lost some, as when a replica is promoted, and should otherwise stay the same. It is
	// empty if the store cannot tell.
	History  string
	Promoted bool // the server may once have been a replica

	// Evidence describes the present copy of the data by something that a backup does not carry,
	// such as a table's OID. The generator keeps it in the next stamp. Restore is what the store
	// concludes from comparing Evidence with Stamp.Evidence.
	Evidence string
	Restore  Restore

	Risk string // a warning about the store's set-up, or empty

	server     serverCopy // that answered, if the store is SQL
	serverTime int64      // its Unix time in milliseconds, likewise
	now        int64      // the time by the guard's [clock]; a SQL store reads it with the counter
}

// A Restore says whether a store's data has been put back from a backup.
type Restore int

const (
	// NotRestored means that nothing shows a restore.
	NotRestored Restore = iota

	// MaybeRestored means that maintenance could also explain the evidence. It is treated
	// like a failover.
	MaybeRestored

	// Restored means that only a restore can explain the evidence. The counter is refused until
	// it is raised.
	Restored
)

// A Checkpoint says under which history a counter is safe. Any field can be negative.
type Checkpoint struct {
	_ struct{}

	History int64 // a digest of that history, 0 if the store could not tell, or negative while in doubt
	Floor   int64 // the counter must be raised to this before it is used
	Margin  int64 // at least a minute of the counter's recent rate
}

// A Stamp says on which copy of the data a counter was last in use, and decides how far its next
// jump grows. The stamp that stands for the whole store uses Time and Rate in its own way.
type Stamp struct {
	_ struct{}

	Time     int64  // the store's total of lost milliseconds at the last jump or raise, plus 1; negative after a restore
	Rate     uint32 // IDs a second, well above the counter's recent rate
	History  uint32 // a digest of State.History as of the last use
	Evidence string // State.Evidence, likewise
}
