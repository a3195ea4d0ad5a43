package server

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/inspect"
)

func TestInspect(t *testing.T) {
	f := start(t, "generators: {own: 'snowflake:epoch=2024-02-03'}")
	const ulid = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	want, err := json.Marshal(inspect.Inspect(ulid, idkit.Spec{}))
	require.NoError(t, err)
	assert.JSONEq(t, string(want), f.get("/v1/ids/"+ulid).Body.String(), "as the command line prints it")

	type readings struct {
		Readings []struct {
			Generator, Format string
			UnixMs            int64 `json:"unix_ms"`
		}
	}
	issued := decode[struct {
		IDs []string
		At  int64 `json:"issued_at_ms"`
	}](t, f.post(generatePath, `{"generator":"own"}`))
	for _, query := range []string{"", "?generator=own"} {
		first := decode[readings](t, f.get("/v1/ids/"+issued.IDs[0]+query)).Readings[0]
		assert.Equal(t, "own", first.Generator)
		assert.InDelta(t, issued.At, first.UnixMs, 60_000)
	}
	discord := decode[readings](t, f.get("/v1/ids/175928847299117063?format=discord")).Readings
	require.Len(t, discord, 1)
	assert.Equal(t, int64(1462015105796), discord[0].UnixMs)

	for target, detail := range map[string]string{
		"nonsense": "nonsense", ulid + "?generator=ksuid": "ksuid", "1?format=nosuch": "unknown format", "1?generator=segment": "nothing to read",
		"1?format=ulid&generator=ulid": "one of", "1?fromat=ulid": "one of", "1?format=%zz": "one of",
	} {
		requireProblem(t, f.get("/v1/ids/"+target), http.StatusBadRequest, detail)
	}
	requireProblem(t, f.get("/v1/ids/1?generator=nobody"), http.StatusNotFound, "nobody")
}

func TestLeaf(t *testing.T) {
	f := start(t, "generators: {orders: 'segment:tag=leaf-segment-test,first=500'}")
	w := f.get("/api/snowflake/get/anything")
	assert.Regexp(t, `^\d{19}$`, w.Body.String())
	assert.Equal(t, "no-store", w.Header().Get("Cache-Control"))
	assert.Less(t, w.Body.String(), f.post("/api/snowflake/get/else", "").Body.String())

	assert.Equal(t, "500", f.get("/api/segment/get/leaf-segment-test").Body.String())
	assert.Equal(t, []string{"501"}, f.ids(`{"generator":"orders"}`))
	requireProblem(t, f.get("/api/segment/get/from-leaf"), http.StatusNotFound, "no public segment counter")

	db, err := sql.Open("sqlite", filepath.Join(f.dir, "state", "counters.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`INSERT INTO leaf_alloc (biz_tag, max_id, step) VALUES ('from-leaf', 7000, 100), ('ticket:t', 1, 1), ('broken', -1, 1)`)
	require.NoError(t, err, "asking for a tag must not have created it")
	assert.Equal(t, "7000", f.get("/api/segment/get/from-leaf").Body.String())
	assert.Equal(t, "7001", f.post("/api/segment/get/from-leaf", "").Body.String())
	requireProblem(t, f.get("/api/segment/get/ticket:t"), http.StatusNotFound, "")
	requireProblem(t, f.get("/api/segment/get/broken"), http.StatusServiceUnavailable, "log says why")
	assert.Contains(t, f.logs.String(), "the stored counter is -1")
	assert.NotContains(t, f.logs.String(), "broken")

	metrics := f.get("/metrics").Body.String()
	assert.Contains(t, metrics, `idkit_ids_issued_total{generator="leaf:segment",node="0"} 2`)
	assert.NotContains(t, metrics, "from-leaf")
}

func TestTokens(t *testing.T) {
	f := start(t, "token-file: tokens")
	for _, header := range []string{"", "Bearer", "Bearer ", token, "Basic " + token, "Bearer " + token[1:], "Bearer " + token + "0"} {
		for _, path := range []string{generatePath, reservePath, "/api/segment/get/segment", "/api/snowflake/get/x"} {
			requireProblem(t, f.post(path, "", "Authorization", header), http.StatusUnauthorized, "Bearer")
		}
		for _, path := range []string{"/v1/ids/1", "/metrics"} {
			requireProblem(t, f.get(path, "Authorization", header), http.StatusUnauthorized, "Bearer")
		}
	}
	for _, header := range []string{"Bearer " + token, "bearer  second-token-0123456789"} {
		assert.Equal(t, http.StatusOK, f.post(generatePath, "", "Authorization", header, "Host", "ids.example").Code)
	}
	assert.Equal(t, http.StatusOK, f.get("/healthz").Code)
	assert.Equal(t, http.StatusOK, f.get("/readyz").Code)
	assert.NotContains(t, f.logs.String(), "token-0123")
}

func TestWebPagesCannotUseLoopback(t *testing.T) {
	f, open := start(t, ""), start(t, "no-auth: true")
	for _, header := range [][]string{
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://site.example"},
		{"Origin", "http://127.0.0.1:3000"}, {"Origin", "null"}, {"Host", "site.example:8080"}, {"Host", "localhost.site.example"},
	} {
		requireProblem(t, f.post(reservePath, "", header...), http.StatusForbidden, "")
		requireProblem(t, f.get("/api/segment/get/segment", header...), http.StatusForbidden, "")
		assert.Equal(t, header[0] == "Host", open.post(generatePath, "", header...).Code == http.StatusOK, header)
	}
	assert.Equal(t, "1", f.get("/api/segment/get/segment").Body.String(), "none took an ID")
	for _, header := range [][]string{
		{"Sec-Fetch-Site", "none"}, {"Origin", "http://127.0.0.1:8080"}, {"Host", "LocalHost:1"}, {"Host", "[::1]:8080"}, {"Host", "127.0.0.2"},
	} {
		assert.Equal(t, http.StatusOK, f.post(generatePath, "", header...).Code, header)
	}
}

func TestMetricsAndLogsTakeNoTextFromClients(t *testing.T) {
	f := start(t, "")
	node := nodeOf(f.ids(`{"count":7}`)[0])
	f.post(reservePath, `{"count":40}`)
	f.post(generatePath, `{"generator":"mischief"}`, "User-Agent", "mischief")
	f.call("mischief", generatePath, "")
	for _, path := range []string{"/mischief", "/v1/ids/mischief", "/api/segment/get/mischief", "/api/snowflake/get/mischief"} {
		f.get(path)
	}
	metrics := f.get("/metrics").Body.String()
	for _, sample := range []string{
		`idkit_ids_issued_total{generator="snowflake",node="` + strconv.Itoa(node) + `"} 8`, `idkit_ids_issued_total{generator="segment",node="0"} 40`,
		`idkit_request_duration_seconds_count{code="200",route="generate"} 1`, `idkit_request_duration_seconds_count{code="404",route="other"} 1`,
		`idkit_lease_remaining_seconds{generator="snowflake"}`, `idkit_layout_remaining_seconds{generator="snowflake"}`,
	} {
		assert.Contains(t, metrics, sample)
	}
	assert.Contains(t, f.logs.String(), "route=inspect status=400")
	assert.NotContains(t, metrics+f.logs.String(), "mischief")
}
