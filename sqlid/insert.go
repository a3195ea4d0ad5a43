package sqlid

import (
	"cmp"
	"fmt"

	"github.com/idkit/idkit/internal/sqldb"
)

// InsertOptions configure [Insert]. A zero field means the default.
type InsertOptions struct {
	_ struct{}

	// Attempts is the most IDs to try. The default is 3.
	Attempts int

	// Retry reports whether an error calls for a fresh ID. The default is
	// [IsUniqueViolation], which cannot tell the ID's key from the table's others.
	Retry func(error) bool
}

// Insert calls insert with an ID from next, such as a generator's Next, and returns
// the ID that it took. After a unique violation it tries a fresh one; any other
// error ends it, since the row may have been written. nil options mean the defaults.
//
// In PostgreSQL a violation aborts the transaction, so within one, insert must
// use a savepoint.
func Insert[T any](next func() (T, error), insert func(id T) error, opts *InsertOptions) (T, error) {
	o := *cmp.Or(opts, &InsertOptions{})
	o.Attempts = cmp.Or(o.Attempts, 3)
	if o.Retry == nil {
		o.Retry = IsUniqueViolation
	}
	var none T
	if o.Attempts < 0 {
		return none, fmt.Errorf("sqlid: cannot make %d attempts", o.Attempts)
	}
	var violation error
	for range o.Attempts {
		id, err := next()
		if err != nil {
			return none, afterViolation(err, violation)
		}
		switch err := insert(id); {
		case err == nil:
			return id, nil
		case o.Retry(err):
			violation = err
		default:
			return none, afterViolation(err, violation)
		}
	}
	return none, fmt.Errorf("sqlid: gave up after %d attempts: %w", o.Attempts, violation)
}

// afterViolation mentions the violation that may have caused err, but does not
// wrap it: that would tell the caller that no row was written.
func afterViolation(err, violation error) error {
	if violation == nil {
		return err
	}
	return fmt.Errorf("%w (on trying again after: %s)", err, violation.Error())
}

// IsUniqueViolation reports whether err, or an error that it wraps, says that a
// primary or unique key has the value already. It knows the errors of pgx,
// go-sql-driver/mysql, modernc.org/sqlite and mattn/go-sqlite3, and any with a
// SQLState method.
func IsUniqueViolation(err error) bool { return sqldb.Classify(err) == sqldb.Duplicate }
