// Package counter issues int64 IDs that come from a database. They hold no time
// and need no node or clock. A counter is one stored number, named by a tag.
//
//   - [Segments] take a range of IDs at a time from a [Store], as Meituan's Leaf
//     does, and serve them from memory. [Tags] holds one for each of many tags.
//   - [Tickets] ask a SQL server for each ID, as Flickr does. [Tickets.NextTx] is the
//     gapless form, for invoice numbers. [StoreTickets] ask a [Store] instead.
//
// The package uses database/sql and imports no driver.
//
// # How it works
//
// A client takes IDs by moving the stored number up with one atomic write, and then
// owns the IDs that it has moved past. Several ticket servers stay apart because each
// issues only the IDs at its own offset, such as the odd ones.
//
// A store can lose its last writes, as when an asynchronous replica is promoted, and
// would then give out the same IDs again. So a [Checkpoint] beside each counter records
// which server it was last safe on, and a margin that covers a minute of its recent
// rate. A client that finds another server, or a number below one that it has seen,
// makes the counter jump ahead by the margin, or refuses to use it; see [LossPolicy].
//
// Open generators also write the time to the store every 10 seconds, even while they get no
// calls. A jump grows with the gap in those writes, so it covers an old backup too. A client that
// finds some of those writes gone puts every counter of the store in doubt.
//
// A restored backup can keep the server's identity. So a [Stamp] beside the checkpoint records
// facts that a backup does not carry, such as the table's OID. If those facts change in a way
// that only a restore explains, the counter is refused until [Raise] or [RaiseTickets] is
// called. If maintenance could also explain the change, the counter jumps.
//
// # What must always hold
//
//   - No write of this package lowers a counter.
//   - An ID is issued only after the store has acknowledged the write that took it. If
//     the outcome of a write is unknown, its IDs are never issued, which leaves a gap.
//   - A write that takes IDs has effect only on the server whose checkpoint the client
//     has checked, so a failover between the check and the write cannot go unnoticed. A segment
//     is checked again after that write, for a restore.
//   - A jump is recorded in the checkpoint before the counter moves. So it happens once,
//     and the next client completes it if the one that began it dies.
//   - Within one [Segments], a call returns IDs above those of every call that ended
//     before it began.
package counter
