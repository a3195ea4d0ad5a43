// Package counter issues int64 IDs that come from a database. They hold no time
// and need no node or clock.
//
//   - [Segments] take a range of IDs at a time from a [Store], as Meituan's Leaf
//     does, and serve them from memory. [Tags] holds one for each of many tags.
//   - [Tickets] ask a server for each ID, as Flickr does. [Tickets.NextTx] is the
//     gapless form, for invoice numbers.
//
// Neither repeats an ID, provided that the database does not lose a write that
// it has acknowledged. A write whose acknowledgement is lost only leaves a gap.
//
// The package uses database/sql and imports no driver.
package counter
