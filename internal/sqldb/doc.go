// Package sqldb holds what the SQL stores must know about a database: its dialect's
// quoting and placeholders, which history of writes it has, whether its commits are
// durable, and how to run a statement through a switchover, a pooler or a lock.
package sqldb
