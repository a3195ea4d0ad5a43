package sqldb

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

type stateError string

func (e stateError) Error() string    { return "database is locked" }
func (e stateError) SQLState() string { return string(e) }

func TestClassifyReadsCodesAndNeverQuotedData(t *testing.T) {
	assert.Equal(t, Other, Classify(nil))
	for err, want := range map[error]Class{
		stateError("42501"): Denied,
		stateError("23503"): Other,
		ErrReadOnly:         ReadOnly,
		errors.New("Error 1143 (42000): SELECT command denied"):                Denied,
		errors.New("Error 1062: Duplicate entry 'Error 1213' for key"):         Duplicate,
		errors.New("Error 10620 (HY000): unknown"):                             Other,
		errors.New("Error 9007 (HY000): Write conflict"):                       Contention,
		errors.New("SQL logic error: no such table: t (1)"):                    NoTable,
		errors.New("constraint failed: UNIQUE constraint failed: t.id (1555)"): Duplicate,
		errors.New("database is locked (5) (SQLITE_BUSY)"):                     Contention,
		errors.New(`tag "no such table: x": Error 1290 (HY000)`):               Other,
	} {
		assert.Equal(t, want, Classify(err), err)
		assert.Equal(t, want, Classify(fmt.Errorf("%w: %w", io.EOF, fmt.Errorf("read: %w", err))), err)
	}
}
