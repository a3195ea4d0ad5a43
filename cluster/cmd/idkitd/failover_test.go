//go:build integration && unix

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
)

// onEachPair runs test on each database that can fail over.
func onEachPair(t *testing.T, test func(t *testing.T, pair *testserver.Pair, storeURL string)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, ...string) *testserver.Pair{
		"postgres": testserver.PostgresPair, "mysql": testserver.MySQLPair, "mariadb": testserver.MariaDBPair,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pair := start(t)
			storeURL := pair.DSN()
			if pair.Driver() == "mysql" {
				storeURL = "mysql:" + storeURL
			}
			test(t, pair, storeURL)
		})
	}
}

func (r *replica) metrics() string {
	_, text := r.call(http.MethodGet, "/metrics", "")
	return string(text) + "\n"
}

// The only replica that knew the lost writes is killed with the primary.
func TestFailoverThatLosesWrites(t *testing.T) {
	onEachPair(t, func(t *testing.T, pair *testserver.Pair, storeURL string) {
		args := []string{
			"--store", storeURL, "--lease-window", "2s", "--generator", "snowflake=snowflake:maxdrift=4s",
			"--generator", "small=segment:margin=5000 invoices=ticket:margin=refuse",
		}
		counters := []string{"segment", "ticket", "small", "invoices"}
		first := startReplica(t, args...)
		for _, name := range counters {
			first.awaitID(name)
		}
		first.stop()

		pair.HoldBack()
		first.start()
		lost := map[string]int64{}
		for _, name := range append(counters, "snowflake") {
			lost[name] = first.awaitID(name)
		}
		first.Kill()
		pair.FailOver()

		r := newReplica(t, args...)
		r.launch()
		r.await("/healthz", http.StatusOK)
		status, answer := r.call(http.MethodGet, "/readyz", "")
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Contains(t, string(answer), "may have lost writes")
		status, _ = r.take("uuidv7")
		assert.Equal(t, http.StatusOK, status)

		assert.Greater(t, r.awaitID("segment"), int64(1_000_000))
		assert.Greater(t, r.awaitID("ticket"), int64(1_000_000))
		small := r.awaitID("small")
		assert.True(t, lost["small"]+4000 <= small && small < 100_000, "it jumped to %d", small)
		for range 2 {
			status, answer := r.take("invoices")
			assert.Equal(t, http.StatusServiceUnavailable, status)
			assert.Contains(t, answer, "an operator must raise the counter")
		}

		r.await("/readyz", http.StatusOK)
		assert.Greater(t, r.awaitID("snowflake"), lost["snowflake"])
		for _, sample := range []string{
			`lost_writes_total{generator="snowflake"} 1`, `lost_writes_total{generator="invoices"} 1`,
			`jumps_total{generator="ticket"} 1`, `jumps_total{generator="invoices"} 0`,
			`store_unprotected{generator="snowflake"} 1`, // Test servers do not flush their commits.
		} {
			assert.Contains(t, r.metrics(), "idkit_"+sample+"\n")
		}
		assert.Equal(t, 1, strings.Count(r.log(), "generator=snowflake event=lost_writes"))
		assert.Contains(t, r.log(), "generator=segment event=counter_raised")
		r.stop()
	})
}

func TestSwitchover(t *testing.T) {
	onEachPair(t, func(t *testing.T, pair *testserver.Pair, storeURL string) {
		storeURLs := []string{storeURL}
		if pair.Driver() == "pgx" { // The old primary stays first in the list, and answers.
			storeURLs = append(storeURLs, pair.Primary.DSNAt(pair.Primary.Addr()+","+pair.Replica.Addr()))
		}
		var replicas []*replica
		var last int64
		for _, storeURL := range storeURLs {
			r := startReplica(t, "--store", storeURL, "--lease-window", "3s", "--generator", "snowflake=snowflake:maxdrift=2s tsid=tsid:maxdrift=2s")
			replicas, last = append(replicas, r), r.awaitID("ticket")
			r.awaitID("segment")
		}
		pair.SwitchOver()
		for _, r := range replicas {
			next := r.awaitID("ticket")
			assert.Greater(t, next, last)
			last = next
			r.awaitID("tsid") // needs a new lease, which is granted only after the old windows have ended
			r.awaitID("snowflake")
			status, answer := r.call(http.MethodPost, "/v1/ids:reserve-range", `{"count":100000}`)
			require.Equal(t, http.StatusOK, status, "%s", answer)
		}
	})
}
