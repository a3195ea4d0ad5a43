package sqldb

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// ErrReadOnly is for an operation to return when [Traits.ReadOnly] was 1.
var ErrReadOnly = errors.New("the server is read-only, as a replica or a demoted primary is; " +
	"all statements, reads included, must reach the primary")

// A Class is a kind of error from a SQL server.
type Class int

// The classes.
const (
	Other       Class = iota // no error, a broken connection, or a code that has no class
	Duplicate                // a primary or unique key has the value already
	Denied                   // a missing privilege, or a policy of row-level security
	NoTable                  // the table does not exist
	NoColumn                 // the column does not exist
	Unsupported              // the server lacks a function or a variable, or does not allow it to anyone
	BadText                  // the column's character set cannot hold the text
	ReadOnly                 // the server takes no writes, though another behind the same address may
	Contention               // a lock, a deadlock or a serialization failure; the statement changed nothing
	Pooler                   // a prepared statement was missing or already there
)

var postgresClasses = map[string]Class{
	"23505": Duplicate,
	"42501": Denied,
	"42P01": NoTable,
	"42703": NoColumn,
	"42883": Unsupported, "0A000": Unsupported, "55000": Unsupported,
	"22P05": BadText,
	"25006": ReadOnly,
	"40001": Contention, "40P01": Contention,
	"42P05": Pooler, "26000": Pooler,
}

var mysqlClasses = map[int]Class{
	1062: Duplicate,
	1044: Denied, 1142: Denied, 1143: Denied, 1227: Denied,
	1146: NoTable,
	1054: NoColumn,
	1193: Unsupported, 1235: Unsupported, 1305: Unsupported,
	1267: BadText, 1366: BadText, 3854: BadText, 3988: BadText,
	1290: ReadOnly, 1792: ReadOnly, 1836: ReadOnly,
	1047: ReadOnly,   // a member of a Galera cluster that is cut off from the majority
	1213: Contention, // also a conflict between members of a Galera cluster
	3101: Contention, // a conflict in Group Replication
	9007: Contention, // a write conflict in TiDB, whose lone statements lock nothing
}

// SQLite has one code for most errors, so they are known by how their messages start.
var sqliteClasses = map[string]Class{
	"UNIQUE constraint failed: ": Duplicate,
	"no such table: ":            NoTable,
	"no such column: ":           NoColumn,
	"database is locked":         Contention,
	"database table is locked":   Contention,
	"database schema is locked":  Contention,
}

// MySQL's driver has no method that gives the number, and this module does not import it.
var mysqlNumber = regexp.MustCompile(`^Error (\d+)[ :]`)

// Classify returns the class of the first error in err's tree that has one. It knows
// pgx, lib/pq and any driver with a SQLState method, go-sql-driver/mysql,
// modernc.org/sqlite and mattn/go-sqlite3. It reads only the start of a message, since
// the rest can quote a user's data.
func Classify(err error) Class {
	switch e := err.(type) { //nolint:errorlint // it walks the whole tree itself
	case nil:
		return Other
	case interface{ SQLState() string }:
		return postgresClasses[e.SQLState()]
	case interface{ Unwrap() []error }:
		for _, wrapped := range e.Unwrap() {
			if class := Classify(wrapped); class != Other {
				return class
			}
		}
		return Other
	}
	if wrapped := errors.Unwrap(err); wrapped != nil {
		return Classify(wrapped)
	}
	if errors.Is(err, ErrReadOnly) {
		return ReadOnly
	}
	return classifyMessage(err.Error())
}

func classifyMessage(text string) Class {
	if match := mysqlNumber.FindStringSubmatch(text); match != nil {
		number, _ := strconv.Atoi(match[1]) // one that is too large has no class
		return mysqlClasses[number]
	}
	// modernc.org/sqlite puts the name of the code first.
	text = strings.TrimPrefix(strings.TrimPrefix(text, "SQL logic error: "), "constraint failed: ")
	for start, class := range sqliteClasses {
		if strings.HasPrefix(text, start) {
			return class
		}
	}
	return Other
}
