//go:build integration && unix

package main

import (
	"net/http"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

func requireNeedsInit(t *testing.T, r *replica, generators ...string) {
	t.Helper()
	for _, generator := range generators {
		status, answer := r.take(generator)
		require.Equal(t, http.StatusServiceUnavailable, status, answer)
		require.Contains(t, answer, "--init")
	}
}

func TestASharedStoreRecordsLayoutsAndNeedsInit(t *testing.T) {
	onEachStore(t, func(t *testing.T, kind storeurl.Kind, s store) {
		args := []string{"--store", s.urlAt(s.Addr()), "--generator", "events=snowflake:epoch=2020-02-02T00:00:00Z"}
		r := newReplica(t, args...)
		r.launch()
		r.await("/readyz", http.StatusOK)
		r.awaitID("events")
		if kind.Counters {
			requireNeedsInit(t, r, "segment", "ticket")
			r.await("/api/segment/get/segment", http.StatusServiceUnavailable)
		}
		for round := range int64(2) {
			output, err := r.initStore()
			require.NoError(t, err, "%s", output)
			if kind.Counters {
				assert.Equal(t, round+1, r.awaitID("segment"))
				assert.Equal(t, round+1, r.awaitID("ticket"))
			}
		}

		moved := newReplica(t, append(args, "--generator", "events=snowflake:epoch=2020-02-02T00:00:01Z")...)
		moved.launch()
		var exit *exec.ExitError
		require.ErrorAs(t, moved.Wait(), &exit)
		assert.Equal(t, 2, exit.ExitCode())
		assert.Regexp(t, `00:00:00Z.*namespace layout-.*00:00:01Z`, moved.log())
	})
}

func TestDroppedTablesDoNotStartCountersAgain(t *testing.T) {
	t.Parallel()
	db := testserver.Postgres(t)
	r := startReplica(t, "--store", db.DSN())
	r.awaitID("segment")
	r.awaitID("ticket")
	db.Exec("DROP TABLE leaf_alloc, idkit_tickets")
	requireNeedsInit(t, r, "ticket")
	r.stop()
	r.launch()
	r.await("/readyz", http.StatusOK)
	requireNeedsInit(t, r, "segment", "ticket")
}

// The two rows are the stamps of the tables' pulses.
func TestReplicaThatGetsNoRequestStillShowsThatItRuns(t *testing.T) {
	t.Parallel()
	db := testserver.Postgres(t)
	r := newReplica(t, "--store", db.DSN())
	r.launch()
	r.await("/readyz", http.StatusOK)
	r.stop()
	holds := func(query string) (answer bool) {
		require.NoError(t, db.Open(t).QueryRowContext(t.Context(), query).Scan(&answer))
		return answer
	}
	assert.True(t, holds("SELECT to_regclass('leaf_alloc') IS NULL"))

	output, err := r.initStore()
	require.NoError(t, err, "%s", output)
	const row = "' idkit stamp 23071c98a42e79b0f8f5fea13e5a9a46'"
	db.Exec("UPDATE leaf_alloc SET description = regexp_replace(description, 'time \\d+', 'time 1') WHERE biz_tag = "+row,
		"UPDATE idkit_tickets SET last_id = 1 WHERE tag = "+row)
	r.launch()
	require.Eventually(t, func() bool {
		return holds("SELECT description NOT LIKE '%time 1 %' AND last_id > 1 FROM leaf_alloc, idkit_tickets WHERE biz_tag = tag AND tag = " + row)
	}, time.Minute, time.Second)
	assert.EqualValues(t, 1, r.awaitID("segment"))
}

func TestALeafRowAtZeroIsNotMissing(t *testing.T) {
	t.Parallel()
	db := testserver.Postgres(t)
	r := startReplica(t, "--store", db.DSN())
	r.stop()
	db.Exec("INSERT INTO leaf_alloc (biz_tag, max_id, step) VALUES ('orders', 0, 1000)")
	r.args = append(r.args, "--generator", "orders=segment")
	r.start()
	status, answer := r.take("orders")
	assert.Equal(t, http.StatusOK, status, answer)
}

func TestALayoutIsRecordedAgainAfterRedisRestarts(t *testing.T) {
	t.Parallel()
	redis := servers["redis"](t)
	url := redis.urlAt(redis.Addr())
	startReplica(t, "--store", url, "--lease-window", "3s")
	redis.Kill()
	redis.Start()
	store, closeStore, err := storeurl.Open(url, "")
	require.NoError(t, err)
	defer closeStore() //nolint:errcheck // the test is over
	require.Eventually(t, func() bool {
		snapshot, _ := store.Read(t.Context(), worker.Query{Namespace: "_generator-snowflake"})
		return len(snapshot.Entries) == 1
	}, time.Minute, 50*time.Millisecond)
}
