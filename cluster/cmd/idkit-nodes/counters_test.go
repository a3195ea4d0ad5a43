package main

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
)

func TestListAndRaiseCounters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "counters.db")
	t.Setenv("IDKIT_STORE", "sqlite:"+path)
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	store, err := counter.NewSQLStore(db, counter.SQLite, nil)
	require.NoError(t, err)
	_, err = db.Exec(store.Schema() + "; INSERT INTO leaf_alloc (biz_tag, max_id, step) VALUES ('orders', 7, 100), ('broken', 'x', 1)")
	require.NoError(t, err)
	tickets, err := counter.NewTickets(t.Context(), []counter.TicketServer{{DB: db, Dialect: counter.SQLite}}, "orders",
		&counter.TicketOptions{Table: "mine", Create: true, Step: 2, Timeout: time.Minute})
	require.NoError(t, err)

	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"counters"}, `^TAG +NEXT +STEP +STATE\nbroken +- +- +unreadable: .+\norders +7 +100 +ok\n$`},
		{[]string{"raise", "orders", "5000"}, `STATE\norders +5000 +100 +ok\n$`},
		{[]string{"raise", "orders", "20"}, `\norders +5000 `},
		{[]string{"--table=mine", "tickets"}, `STATE\norders +1 +2 +ok\n$`},
		{[]string{"--table=mine", "raise-tickets", "orders", "100"}, `\norders +101 `},
	} {
		status, stdout, stderr := call(c.args...)
		require.Equal(t, 0, status, stderr)
		assert.Regexp(t, c.want, stdout)
	}
	id, err := tickets.Next()
	require.NoError(t, err)
	assert.EqualValues(t, 101, id)

	status, _, stderr := call("raise", "nosuch", "5")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "unknown tag")
}

func TestWrongCounterCalls(t *testing.T) {
	t.Setenv("IDKIT_STORE", "folder:"+t.TempDir())
	for want, args := range map[string][]string{
		"holds nodes only":                   {"counters"},
		"only a SQL store":                   {"tickets"},
		"accepts 2 arg(s)":                   {"raise", "orders"},
		`"0" is not an ID`:                   {"raise", "orders", "0"},
		`"1,000" is not an ID`:               {"raise-tickets", "orders", "1,000"},
		`"9223372036854775808" is not an ID`: {"raise", "orders", "9223372036854775808"},
	} {
		status, _, stderr := call(args...)
		assert.Equal(t, 2, status, args)
		assert.Contains(t, stderr, want)
	}
}
