// Package mask hides what a time-ordered ID gives away: when it was made, and how
// many there are. Keep the ID in the database and show a token outside; no table
// maps one to the other.
//
// A [Keyring] turns the bytes of any ID into a token that hides every bit, and
// refuses a token that is forged or altered. [UUIDv47] shows a UUIDv7 as a UUIDv4;
// it hides only the time, and refuses no forgery.
//
// A token names a thing. It is no proof that its bearer may see that thing.
//
// Keys never show through fmt, slog, JSON or an error of this package.
package mask
