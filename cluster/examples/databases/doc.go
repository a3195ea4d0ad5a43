// Package databases holds runnable examples of IDs as keys: keyset pagination, a
// time-range query, a move from UUIDv4 to Snowflake, segments and gapless numbers.
// They use SQLite, so they need no server:
//
//	go -C cluster test -v ./examples/databases
package databases
