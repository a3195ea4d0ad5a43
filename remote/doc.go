// Package remote draws IDs from idkitd, for programs that cannot hold a node.
//
// A [Generator] fetches a batch at a time, asks for the next before it runs out,
// and goes to another replica when one fails. It never uses part of an answer, so
// a lost or repeated request costs a gap and never a duplicate.
//
// # Order
//
// The order is weaker than that of a local generator. IDs are unique, and those of
// one batch are handed out in the order that the server made them. But:
//
//   - An ID holds the time when its batch was made, which is up to [Options.MaxAge]
//     before the call. An ID that another client gets later can be lower.
//   - Batches come from the replicas in turn, so one can lie below the one before
//     it: by as much as their clocks differ or, with counters, by any amount.
//
// With one replica that does not restart, one Generator keeps the order of the
// server's generator.
package remote
