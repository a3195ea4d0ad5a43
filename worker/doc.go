// Package worker gives Snowflake and TSID generators nodes that cannot collide.
//
//	lease := worker.NewLease(store, nil)
//	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
//
// [NewLease] takes a free node, [NewFixed] a given one, and [NewLocal]
// one that is free on this host. [FromEnv], [FromHostname] and
// [FromPrivateIP] find a fixed node. The stores here are [NewFolderStore],
// [NewFileStore] and [NewSQLStore]; the others are under cluster/.
//
// # How it works
//
// A [Store] keeps a record for each node. The record's mark is a time that no
// generator on that node has passed. A [Lease] claims a node by moving its mark
// ahead, and is then the node's holder. The times between the old mark and the new one
// are its window, and its generator issues IDs for those times only. A goroutine
// keeps moving the mark, so the generator does no I/O. Closing the generator lowers
// the mark to the last time used.
//
// Each of these writes also starts a hold: the store shows the node as taken until the
// TTL has passed. A hold keeps other leases from trying the node. While the store loses no
// writes, uniqueness does not depend on it, since a paused holder can wake after its hold
// has expired.
//
// # What must always hold
//
// No two windows of one node overlap, whatever pauses, partitions and clocks do. Four
// rules ensure that:
//
//   - A write succeeds only if the record is as the writer last saw it.
//   - A generator gets a window only after the store has acknowledged the write.
//   - A mark is lowered only over times that no generator used or can still use. [Repair]
//     records the times that it passes over, and later windows avoid them.
//   - If the store may have lost writes, no node is claimed until every window that they
//     could have granted has ended, and a holder keeps its node only if its hold shows
//     that no rival can have claimed it. See [Lineage].
//
// The last rule needs a store that shows the loss, clocks that are within
// [monotonic.Options.MaxDrift] of each other, and each new primary server to have got its data
// from the primary before it.
//
// Two limits remain. A cloned machine shares its original's window until that window ends. A
// store in files keeps apart only the processes that share the files.
package worker
