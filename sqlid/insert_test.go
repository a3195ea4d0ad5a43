package sqlid_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/sqlid"
)

// The cluster module checks the real drivers' errors.
type stateError string

func (e stateError) Error() string    { return "SQLSTATE " + string(e) }
func (e stateError) SQLState() string { return string(e) }

const taken = stateError("23505")

func TestInsert(t *testing.T) {
	for name, c := range map[string]struct {
		opts    *sqlid.InsertOptions
		answers []error
		id      int
		err     error
	}{
		"at once":       {answers: []error{nil}, id: 1},
		"at the third":  {answers: []error{taken, fmt.Errorf("orders: %w", taken), nil}, id: 3},
		"bounded":       {answers: []error{taken, taken, taken}, err: taken},
		"one attempt":   {opts: &sqlid.InsertOptions{Attempts: 1}, answers: []error{taken}, err: taken},
		"another error": {answers: []error{taken, io.EOF}, err: io.EOF},
		"own test": {
			opts:    &sqlid.InsertOptions{Retry: func(err error) bool { return errors.Is(err, io.EOF) }},
			answers: []error{io.EOF, taken}, err: taken,
		},
	} {
		made := 0
		next := func() (int, error) { made++; return made, nil }
		id, err := sqlid.Insert(next, func(id int) error { return c.answers[id-1] }, c.opts)
		assert.ErrorIs(t, err, c.err, name)
		assert.Equal(t, errors.Is(c.err, taken), sqlid.IsUniqueViolation(err), name)
		assert.Equal(t, c.id, id, name)
		assert.Len(t, c.answers, made, name)
	}
}

func TestInsertNeedsAnID(t *testing.T) {
	fails := func() (int, error) { return 0, io.EOF }
	_, err := sqlid.Insert(fails, nil, nil)
	assert.ErrorIs(t, err, io.EOF)
	_, err = sqlid.Insert(fails, nil, &sqlid.InsertOptions{Attempts: -1})
	assert.ErrorContains(t, err, "cannot make -1 attempts")
}

func TestIsUniqueViolationLooksOnlyAtCodes(t *testing.T) {
	assert.True(t, sqlid.IsUniqueViolation(errors.Join(io.EOF, taken)))
	for _, err := range []error{nil, stateError("23503"), errors.New("Error 1366 (22007): bad value 'Error 1062 ('")} {
		assert.False(t, sqlid.IsUniqueViolation(err), err)
	}
}
