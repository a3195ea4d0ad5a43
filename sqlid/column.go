package sqlid

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/sqldb"
)

// A Dialect is a kind of SQL. It is the same type in every package of idkit.
type Dialect = sqldb.Dialect

// The dialects.
const (
	Postgres = sqldb.Postgres
	MySQL    = sqldb.MySQL // and MariaDB
	SQLite   = sqldb.SQLite
)

// A Storage is a kind of column. Zero means the one that takes the ID with no
// wrapper: Bigint for a 64-bit ID, UUID for a UUID on PostgreSQL, and otherwise Text.
type Storage int

const (
	// Bigint suits 64-bit IDs.
	Bigint Storage = iota + 1
	// UUID suits 128-bit IDs on PostgreSQL. All but UUIDs need [idkit.UUID].
	UUID
	// Bytes suits every ID, through [idkit.Binary].
	Bytes
	// Text suits all but Snowflakes, whose digits do not sort. A TSID needs [idkit.Text].
	Text
)

// String returns "bigint", "uuid", "bytes" or "text".
func (s Storage) String() string {
	if s < Bigint || s > Text {
		return strconv.Itoa(int(s))
	}
	return [...]string{"bigint", "uuid", "bytes", "text"}[s-1]
}

// ColumnType returns the type of a column for the spec's IDs, with the collation
// under which they sort as they do in Go and never collide by letter case. It
// refuses a storage that does not suit them.
func ColumnType(spec idkit.Spec, d Dialect, storage Storage) (string, error) {
	if err := sqldb.CheckDialect(d); err != nil {
		return "", fmt.Errorf("sqlid: %w", err)
	}
	if storage == 0 {
		storage = plainStorage(spec, d)
	}
	if err := checkStorage(spec, d, storage); err != nil {
		return "", fmt.Errorf("sqlid: cannot store %s as %v: %w", spec.Name(), storage, err)
	}
	info := spec.Info()
	if d == MySQL && strings.ContainsFunc(info.Alphabet, func(r rune) bool { return r > unicode.MaxASCII }) {
		return fmt.Sprintf("varbinary(%d)", info.Size), nil // its length in bytes varies, and binary would pad it
	}
	type use struct {
		Storage
		Dialect
	}
	switch (use{storage, d}) {
	case use{Bigint, SQLite}:
		return "INTEGER", nil // the only spelling that makes a primary key the rowid
	case use{Bytes, Postgres}:
		return "bytea", nil
	case use{Bytes, MySQL}:
		return mysqlString("binary", info.Size), nil
	case use{Bytes, SQLite}:
		return "BLOB", nil
	case use{Text, Postgres}:
		return `text COLLATE "C"`, nil
	case use{Text, MySQL}:
		const binaryASCII = " CHARACTER SET ascii COLLATE ascii_bin"
		if notation.Of(info) == notation.Prefixed && info.Prefix == "" {
			return "varchar(90)" + binaryASCII, nil // room for any prefix
		}
		return mysqlString("char", info.TextLength) + binaryASCII, nil
	case use{Text, SQLite}:
		return "TEXT COLLATE BINARY", nil
	}
	return storage.String(), nil
}

func mysqlString(kind string, length int) string {
	if length > 255 { // the longest fixed width
		kind = "var" + kind
	}
	return fmt.Sprintf("%s(%d)", kind, length)
}

func isNumber(spec idkit.Spec) bool {
	zero, err := spec.FromBytes(make([]byte, 8))
	_, ok := zero.Uint64()
	return err == nil && ok
}

func isUUID(spec idkit.Spec) bool { return notation.Of(spec.Info()) == notation.UUID }

func plainStorage(spec idkit.Spec, d Dialect) Storage {
	switch {
	case isNumber(spec):
		return Bigint
	case isUUID(spec) && d == Postgres:
		return UUID
	}
	return Text
}

func checkStorage(spec idkit.Spec, d Dialect, storage Storage) error {
	switch info := spec.Info(); {
	case storage < Bigint || storage > Text:
		return errors.New("there is no such storage")
	case storage == Bigint && !isNumber(spec):
		return errors.New("it is not a 64-bit number")
	case storage == UUID && (info.Size != 16 || info.Bits != 128):
		return errors.New("it does not have 128 bits")
	case storage == UUID && d != Postgres:
		return errors.New("only PostgreSQL has a uuid type that keeps every value in order; use bytes")
	case storage == Text && notation.Of(info) == notation.Unpadded && isNumber(spec):
		return errors.New("numbers of different lengths do not sort as text; use bigint")
	}
	return nil
}
