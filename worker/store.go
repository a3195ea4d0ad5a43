package worker

import (
	"context"
	"errors"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// Errors wrap these with the details; test for them with [errors.Is].
var (
	// ErrTaken means that no node in the range can be claimed now.
	ErrTaken = errors.New("node is taken")

	// ErrClockSkew means that this host's clock is too far from the store's, or
	// from those of the other holders.
	ErrClockSkew = errors.New("clock is wrong")

	// ErrDamaged means that stored data cannot be read. It is left as it is.
	ErrDamaged = errors.New("stored data is damaged")

	// ErrLostWrites means that the store may have lost claims, as in a failover, and
	// grants no node until their windows have ended. It passes by itself.
	ErrLostWrites = monotonic.ErrLostWrites

	// ErrConflict is a [Store]'s answer to a change that came too late.
	ErrConflict = errors.New("entry has changed")
)

// A Store keeps versioned entries, and knows which of them have a live holder.
// It is safe for concurrent use, and any number of leases may share it. Package
// storetest tests an implementation. It may also be a [NamespaceLister] and a [TableCreator].
//
// While the store loses no writes, uniqueness rests on Write alone. Holds and the clock
// then only decide how soon a node is used again.
type Store interface {
	// Read returns the entries that match, in any order. It sees every Write that
	// returned before it began.
	Read(context.Context, Query) (Snapshot, error)

	// Write replaces an entry and adds 1 to its version, atomically, if it has
	// the version given. It returns nil only once the change is durable, and
	// [ErrConflict] only if it changed nothing. After any other error the change
	// may have been made, or may yet be. Entries are never deleted.
	Write(context.Context, Change) error
}

// A NamespaceLister is a [Store] that can serve [Namespaces], as all of idkit's can.
type NamespaceLister interface {
	// Namespaces returns every namespace that has an entry, in any order. A name may repeat.
	Namespaces(context.Context) ([]string, error)
}

// A TableCreator is a [Store] that must be set up before its first use, as a [SQLStore] must.
type TableCreator interface {
	// CreateTable makes what is missing. If nothing is, it needs no right to create.
	// Many processes may call it at once.
	CreateTable(context.Context) error
}

// A Query selects entries. Namespaces and keys are 1 to 64 bytes from a-z, 0-9,
// '-' and '_'.
type Query struct {
	_ struct{}

	Namespace string
	Key       string // empty for all of the namespace
}

// A Snapshot is the answer to a [Query].
type Snapshot struct {
	_ struct{}

	Entries []Entry

	// Now is the store's clock, or zero if it has none.
	Now time.Time

	// Locks says that a hold is a lock of the operating system: it lasts as long
	// as its process, and until then other processes' writes conflict.
	Locks bool

	// FirmHolds promises that a hold lasts its whole length even if its client is cut off or the
	// server fails over. If the store also has a [Lineage.ID], a holder that has been up for
	// about a minute asks for holds of 3 minutes, which let it resume at once after a slow
	// failover.
	FirmHolds bool

	// CostlyWrites asks holders to write no more often than once in a third of the TTL or of the
	// window, whichever is shorter. To allow that, even their first window is as long as the
	// shorter of the two.
	CostlyWrites bool

	// Volatile is set if a restart of the store loses its entries, and says how to
	// change that. [Reserve] and [SetAside] refuse such a store.
	Volatile string

	// Lineage is for a store that can lose writes, such as by a failover. It must
	// describe the server that gave the entries.
	Lineage Lineage

	// ReadOnly is set if the entries come from a server that takes no writes, such as a
	// replica. They may be stale, so [List] shows them but a lease fails with this error.
	ReadOnly error
}

// A Lineage tells a lease when a [Store] may have lost writes that it had
// acknowledged. Every field is optional. Leases keep what they last saw in the
// store's namespace "_lineage", and after a change they grant no node until every
// window that may have been lost has ended.
type Lineage struct {
	_ struct{}

	// ID names the server's history of writes, in up to 256 bytes. It must change
	// whenever writes may have been lost, and should seldom change otherwise.
	ID string

	// Copy detects a backup that has been restored without a change of ID. It describes the
	// present copy of the data by something that a backup does not carry, such as the time at
	// which the table was created. recorded is the description that leases have stored, or "".
	// Copy returns the present description, and whether the data has been replaced since. Leases
	// call it only in snapshots of the namespace "_lineage", and store each new description there
	// under the key "copy", so it should seldom change.
	Copy func(recorded string) (present string, replaced bool)

	// Inherited says that another history may have come before this one, as on a promoted
	// replica or a server that restarts empty. If leases have recorded no ID in such a store,
	// they assume that it has lost writes, and not that it is new.
	Inherited bool

	// Age is how long the store has had this ID, at least. It shortens only the wait that
	// Inherited causes.
	Age time.Duration

	// Revision never falls unless writes were lost. It may rise with each write, so
	// a lease compares it only with what it has seen itself.
	Revision uint64

	// Term is like Revision, but it rises seldom and a backup does not carry it. An example is
	// etcd's Raft term. Leases record it in the store, so even a new lease sees that it has
	// fallen.
	Term uint64

	// Risk says how the store can lose writes with no sign in the other fields. A
	// lease reports it once, as [monotonic.EventUnprotected].
	Risk string
}

// An Entry is what a store keeps under one key.
type Entry struct {
	_ struct{}

	Key     string
	Version uint64 // 1 after the first write
	Data    string // one line of UTF-8, up to 16 KiB
	Held    bool   // the last write's hold has not lapsed

	// Damage is set, and wraps [ErrDamaged], if the store cannot read what it keeps under
	// the key, as with a file whose checksum is wrong. Version must still be at least 1.
	Damage error
}

// A Change is a conditional write.
type Change struct {
	_ struct{}

	Namespace string
	Key       string
	Version   uint64 // what the entry must have; 0 if it must not exist
	Data      string

	// Previous is the data that the writer saw at Version, or empty if it does not say.
	// A store that can lose writes gives the same versions again, so it should also
	// answer [ErrConflict] if the entry's data is different.
	Previous string

	// Hold is how long the entry is to count as held, in place of any earlier
	// hold; 0 frees it. A store may round it up, and may end it with its client.
	Hold time.Duration

	// OverDamage replaces Version and Previous as the condition: the entry must be one
	// that Read gives with Damage. A store that never sets Damage never sees it.
	OverDamage bool
}
