package server

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
)

const orders = `{"generator":"orders"}`

var otherKind = map[string]string{"segment": "ticket", "ticket": "segment"}

// startOrders starts a server on the folder data, with a generator named orders.
func startOrders(t *testing.T, data, spec string) *fixture {
	t.Helper()
	return start(t, "", "--data", data, "--generator", "orders="+spec)
}

// raiseOrders does what idkit-nodes would.
func raiseOrders(t *testing.T, data, kind string, next int64) {
	db, err := sql.Open("sqlite", filepath.Join(data, "counters.db"))
	require.NoError(t, err)
	defer db.Close()
	if kind == "ticket" {
		require.NoError(t, counter.RaiseTickets(t.Context(), counter.TicketServer{DB: db, Dialect: counter.SQLite}, "orders", next, nil))
		return
	}
	store, err := counter.NewSQLStore(db, counter.SQLite, nil)
	require.NoError(t, err)
	require.NoError(t, counter.Raise(t.Context(), store, "orders", next))
}

func TestOldCopyOfCountersFileIsRefusedUntilRaised(t *testing.T) {
	for kind, reached := range map[string]int64{"segment": 2001, "ticket": 3} {
		data := t.TempDir()
		path := filepath.Join(data, "counters.db")
		serveOne := func() {
			f := startOrders(t, data, kind)
			f.ids(orders)
			require.NoError(t, f.catalog.Close())
		}
		serveOne()
		backup, err := os.ReadFile(path)
		require.NoError(t, err)
		serveOne()
		require.NoError(t, os.WriteFile(path, backup, 0o600))

		if kind == "segment" {
			leaf := start(t, "request-timeout: 1s", "--data", data)
			requireProblem(t, leaf.get("/api/segment/get/orders"), http.StatusServiceUnavailable, "")
		}
		f := startOrders(t, data, kind)
		raiseOrders(t, data, kind, reached-1)
		requireProblem(t, f.post(generatePath, orders), http.StatusServiceUnavailable, "an operator must raise the counter")
		assert.Contains(t, f.logs.String(), fmt.Sprint("had reached ", reached))
		assert.Contains(t, f.logs.String(), "sqlite:"+path)
		raiseOrders(t, data, kind, reached)
		assert.Equal(t, []string{fmt.Sprint(reached)}, f.ids(orders))
	}
}

func TestMarkThatHoldsOnlyTheTagStillOpens(t *testing.T) {
	data := t.TempDir()
	startOrders(t, data, "segment").ids(orders)
	files, err := filepath.Glob(filepath.Join(data, "nodes", ".counters", "segment-*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.NoError(t, os.WriteFile(files[0], []byte("orders\n"), 0o600))
	assert.Equal(t, []string{"1001"}, startOrders(t, data, "segment").ids(orders))
	text, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Equal(t, "next 0000000000000002001\norders\n", string(text))
}

// The margin must be in the store before any range is taken, since a failover can lose both.
func TestMarginCoversTheLargestRange(t *testing.T) {
	for settings, want := range map[string]int64{"": 2_000_000, "max-range: 5000000": 10_000_000} {
		data := t.TempDir()
		start(t, settings, "--data", data, "--generator", "orders=segment").ids(orders)
		db, err := sql.Open("sqlite", filepath.Join(data, "counters.db"))
		require.NoError(t, err)
		t.Cleanup(func() { db.Close() })
		store, err := counter.NewSQLStore(db, counter.SQLite, nil)
		require.NoError(t, err)
		state, err := store.Load(t.Context(), "orders")
		require.NoError(t, err)
		assert.Equal(t, want, state.Checkpoint.Margin)
	}
	fixed := startOrders(t, t.TempDir(), "segment:margin=5000")
	assert.Equal(t, http.StatusOK, fixed.post(reservePath, `{"generator":"orders","count":2500}`).Code)
	requireProblem(t, fixed.post(reservePath, `{"generator":"orders","count":2501}`), http.StatusBadRequest, "half of its margin")
}

func TestLostCountersFileIsRefused(t *testing.T) {
	for kind, lose := range map[string]func(string) error{
		"segment": os.Remove,
		"ticket":  func(path string) error { return os.Truncate(path, 0) },
	} {
		data := t.TempDir()
		f := startOrders(t, data, kind)
		f.ids(orders)
		require.NoError(t, f.catalog.Close())
		require.NoError(t, lose(filepath.Join(data, "counters.db")))

		for _, spec := range []string{otherKind[kind], kind} {
			f = startOrders(t, data, spec)
			requireProblem(t, f.post(generatePath, orders), http.StatusServiceUnavailable, "log says why")
			requireProblem(t, f.get("/api/segment/get/orders"), map[string]int{"segment": 503, "ticket": 404}[spec], "")
			require.Contains(t, f.logs.String(), "is not in counters.db")
			assert.Equal(t, []string{"1"}, f.ids(`{"generator":"`+spec+`"}`), "one that was never used may start")
			require.NoError(t, f.catalog.Close())
		}

		advised := regexp.MustCompile(`and delete (\S+)"`).FindStringSubmatch(f.logs.String())[1]
		require.NoError(t, os.Remove(advised))
		assert.Equal(t, []string{"5000"}, startOrders(t, data, kind+":first=5000").ids(orders))
	}
}

func TestCountersFileIsWholeWithoutItsLog(t *testing.T) {
	for kind, want := range map[string]string{"segment": "1001", "ticket": "4"} {
		data, copied := t.TempDir(), t.TempDir()
		f := startOrders(t, data, kind)
		for range 3 {
			f.ids(orders)
		}
		file, err := os.ReadFile(filepath.Join(data, "counters.db")) // as a kill leaves it
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(copied, "counters.db"), file, 0o600))
		assert.Equal(t, []string{want}, startOrders(t, copied, kind).ids(orders), kind)
	}
}

func TestChangedKindOfCounter(t *testing.T) {
	for kind, reached := range map[string]string{"segment": "1001", "ticket": "2"} {
		data, other := t.TempDir(), otherKind[kind]
		startOrders(t, data, kind).ids(orders)

		f := startOrders(t, data, other)
		requireProblem(t, f.post(generatePath, orders), http.StatusServiceUnavailable, "log says why")
		assert.Contains(t, f.logs.String(), "has reached "+reached+" as a "+kind)
		f = startOrders(t, data, other+":first="+reached)
		if other == "ticket" {
			requireProblem(t, f.get("/api/segment/get/orders"), http.StatusNotFound, "no public segment counter")
		}
		assert.Equal(t, []string{reached}, f.ids(orders))

		back := startOrders(t, data, kind)
		requireProblem(t, back.post(generatePath, orders), http.StatusServiceUnavailable, "log says why")
		advice := regexp.MustCompile(`idkit-nodes raise(?:-tickets)? orders (\d+)`).FindStringSubmatch(back.logs.String())
		require.NotNil(t, advice, back.logs.String())
		assert.Equal(t, "1002", advice[1])
		raiseOrders(t, data, kind, 1002)
		assert.Equal(t, []string{"1002"}, back.ids(orders))
	}

	both := start(t, "generators: {a: segment, b: 'ticket:tag=a'}")
	assert.Equal(t, both.ids(`{"generator":"a"}`), both.ids(`{"generator":"b"}`), "they are independent if both are configured")
}

func TestPrivateTagStaysOffLeafsRouteOfOtherReplicas(t *testing.T) {
	const private = "mask-key-file: keys\ngenerators: {orders: {spec: segment, private: true}, once: {spec: segment, private: true}}"
	data := t.TempDir()
	start(t, "generators: {once: segment}", "--data", data).ids(`{"generator":"once"}`)
	lacking := start(t, "", "--data", data)
	requireProblem(t, lacking.get("/api/segment/get/orders"), http.StatusNotFound, "")

	start(t, private, "--data", data).ids(orders)
	for _, tag := range []string{"orders", "orders", "once", "idkit-private:orders"} {
		requireProblem(t, lacking.get("/api/segment/get/"+tag), http.StatusNotFound, "no public segment counter")
	}
}
