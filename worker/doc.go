// Package worker gives Snowflake and TSID generators nodes that cannot collide.
//
// A [Lease] claims a node in a [Store] and hands its generator a window of time
// in which nobody else uses that node:
//
//	lease := worker.NewLease(store, nil)
//	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
//
// [NewLease] takes the lowest free node, [NewFixed] a given one, and [NewLocal]
// the lowest that is free on this host. [FromEnv], [FromHostname] and
// [FromPrivateIP] find a fixed node. The stores here are [NewFolderStore],
// [NewFileStore] and [NewSQLStore]; etcd and ZooKeeper are in the cluster module.
//
// # Why no clock can cause a duplicate
//
// For each node the store keeps a durable mark, a time that no holder of that
// node has passed. A holder uses only times above the mark that it found and up
// to the mark that it has written, and each write succeeds only if the record is
// as the holder last saw it. So the windows of one node never overlap, whatever
// pauses, partitions and clocks do. Expiry only frees nodes.
//
// The limits: the store must not lose a write that it has acknowledged; a cloned
// machine shares its original's window until the next extension; and files keep
// apart only the processes that share them.
package worker
