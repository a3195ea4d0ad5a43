package sqldb

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Dialect is a kind of SQL. Its methods are public API through the aliases, so
// everything else here is a function.
type Dialect int

// The dialects.
const (
	Postgres Dialect = iota + 1
	MySQL            // and MariaDB
	SQLite
)

// String returns "postgres", "mysql" or "sqlite".
func (d Dialect) String() string {
	switch d {
	case Postgres:
		return "postgres"
	case MySQL:
		return "mysql"
	case SQLite:
		return "sqlite"
	}
	return "Dialect(" + strconv.Itoa(int(d)) + ")"
}

// ParseDialect returns the dialect of that name, in any letter case.
func ParseDialect(name string) (Dialect, error) {
	switch strings.ToLower(name) {
	case "postgres", "postgresql":
		return Postgres, nil
	case "mysql", "mariadb":
		return MySQL, nil
	case "sqlite":
		return SQLite, nil
	}
	return 0, fmt.Errorf("unknown SQL dialect %q: want postgres, mysql or sqlite", name)
}

// CheckDialect returns an error unless d is one of the dialects.
func CheckDialect(d Dialect) error {
	if d < Postgres || d > SQLite {
		return fmt.Errorf("unknown SQL dialect %d: want Postgres, MySQL or SQLite", int(d))
	}
	return nil
}

// Quote returns name as one quoted identifier. It refuses a name that the
// database would refuse or, worse, shorten.
func Quote(d Dialect, name string) (string, error) {
	if err := CheckDialect(d); err != nil {
		return "", err
	}
	if err := checkName(d, name); err != nil {
		return "", fmt.Errorf("SQL name %.80q %w", name, err)
	}
	mark := `"`
	if d == MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark, nil
}

func checkName(d Dialect, name string) error {
	switch {
	case name == "":
		return errors.New("is empty")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("holds a control character or invalid UTF-8")
	case d == Postgres && len(name) > 63:
		return errors.New("is longer than 63 bytes")
	case d == MySQL && utf8.RuneCountInString(name) > 64:
		return errors.New("is longer than 64 characters")
	}
	return nil
}

// QuoteTable is like [Quote] for a name that a schema and a dot may precede.
func QuoteTable(d Dialect, name string) (string, error) {
	parts := strings.Split(name, ".")
	if len(parts) > 2 {
		return "", fmt.Errorf("SQL name %.80q has more than one dot: want table or schema.table", name)
	}
	for i, part := range parts {
		var err error
		if parts[i], err = Quote(d, part); err != nil {
			return "", err
		}
	}
	return strings.Join(parts, "."), nil
}

// NowMillis returns an expression for the server's time in Unix milliseconds.
func NowMillis(d Dialect) string {
	switch d {
	case MySQL:
		return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000)"
	case SQLite:
		return "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"
	default:
		return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
	}
}

// Statement turns each ? of template into d's placeholder, and then fills its %s
// verbs with names that have been quoted. In that order, a ? in a name stays one.
func Statement(d Dialect, template string, quoted ...string) string {
	if d == Postgres {
		for n := 1; strings.Contains(template, "?"); n++ {
			template = strings.Replace(template, "?", "$"+strconv.Itoa(n), 1)
		}
	}
	args := make([]any, len(quoted))
	for i, name := range quoted {
		args[i] = name
	}
	return fmt.Sprintf(template, args...)
}
