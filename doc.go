// Package idkit makes and reads IDs of any format, chosen at run time. A program
// that knows its format can import that format's package instead.
//
// A spec is a string that picks and configures a format, alike in Go, on the
// command line and in a configuration file:
//
//	ulid
//	uuidv7:method=3,rollback=refuse
//	snowflake:node=7
//	tsid:nodebits=8,node=3
//	typeid:prefix=user
//	snowflake:epoch=2025-01-01,layout=time40+datacenter8+worker6+sequence9,datacenter=3,worker=17
//
// [New] returns a spec's [Generator], and [Open] also leases its node from a store.
// [Parse] reads a spec's text, and [Detect] reads text without one. [ParseSpec] returns
// a [Spec] that does more: bounds for queries, IDs for past times, and the format's facts.
//
// An [ID] goes into JSON, text and SQL. When it is read back, its shape, which is its length
// and punctuation, decides its format. [Pinned] reads it by a spec instead. [Text], [Binary]
// and [UUID] store an ID of any package as text, as bytes or in a uuid column.
package idkit
