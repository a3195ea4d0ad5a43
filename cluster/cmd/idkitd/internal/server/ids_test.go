package server

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/mask"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/typed"
	"github.com/idkit/idkit/worker"
)

func nodeOf(id string) int { return snowflake.Twitter().Node(snowflake.MustParse(id)) }

func TestDefaultIsTwittersSnowflake(t *testing.T) {
	f := start(t, "")
	before := time.Now().UnixMilli()
	answer := decode[struct {
		IDs        []snowflake.ID
		IssuedAtMs int64 `json:"issued_at_ms"`
	}](t, f.post(generatePath, `{"count": 100000}`))
	require.Len(t, answer.IDs, 100_000)
	assert.True(t, slices.IsSorted(answer.IDs))
	assert.Len(t, slices.Compact(answer.IDs), 100_000)
	assert.LessOrEqual(t, before, snowflake.Twitter().Time(answer.IDs[0]).UnixMilli())
	assert.LessOrEqual(t, snowflake.Twitter().Time(answer.IDs[99_999]).UnixMilli(), answer.IssuedAtMs)
	assert.LessOrEqual(t, answer.IssuedAtMs, time.Now().UnixMilli())
}

func TestServesEveryFormat(t *testing.T) {
	f := start(t, "")
	for name := range strings.FieldsSeq("uuidv7 ULID ksuid tsid snowflake twitter discord instagram sonyflake sonyflake2 uuidv4 objectid xid pushid nanoid typeid") {
		ids := f.ids(fmt.Sprintf(`{"generator": %q, "count": 600}`, name))
		for _, id := range ids {
			_, err := idkit.Parse(name, id)
			require.NoError(t, err)
			require.LessOrEqual(t, len(id), f.catalog.Get(name).Width)
		}
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), 600, name)
	}
	for _, name := range []string{"segment", "ticket"} {
		assert.Equal(t, []string{"1", "2", "3"}, f.ids(fmt.Sprintf(`{"generator": %q, "count": 3}`, name)))
	}
}

func TestForms(t *testing.T) {
	f := start(t, `generators: {quotes: 'nanoid:alphabet="\,length=40', n: "segment:first=9007199254740993,max=9100000000000000"}`)
	assert.Regexp(t, `^\{"ids":\[9007199254740993,9007199254740994\],"issued_at_ms":\d+\}\n$`,
		f.post(generatePath, `{"generator":"n","count":2,"numbers":true}`).Body.String())
	assert.Regexp(t, `^\{"ids":\[\d{19}\],`, f.post(generatePath, `{"numbers":true}`).Body.String())
	assert.Regexp(t, `^\{"ids":\[\d{18,19}\],`, f.post(generatePath, `{"generator":"tsid","numbers":true}`).Body.String())
	assert.Regexp(t, `^(\d{19}\n){3}$`, f.post(generatePath, `{"count":3}`, "Accept", "text/plain").Body.String())
	assert.Regexp(t, `^["\\]{40}$`, f.ids(`{"generator":"quotes"}`)[0])
	assert.Regexp(t, `^["\\]{40}\n$`, f.post(generatePath, `{"generator":"quotes"}`, "Accept", "text/plain").Body.String())
}

func TestAccept(t *testing.T) {
	for accept, text := range map[string]bool{
		"": false, "*/*": false, "application/json": false, "text/html": false, "text/plain;q=0": false,
		"application/json, text/plain, */*": false, "text/plain;q=0.5, */*": false, "text/html,*/*;q=0.8": false,
		"text/plain": true, "TEXT/Plain; charset=utf-8": true, "text/*": true, "text/plain, */*": true,
		"application/json;q=0.5, text/plain": true,
	} {
		assert.Equal(t, text, wantsText(http.Header{"Accept": {accept}}), accept)
	}
}

func TestBodies(t *testing.T) {
	f := start(t, "max-count: 1000")
	for body, count := range map[string]int{
		"": 1, " \r\n": 1, "{}": 1, "[]": 1, `{"count":null}`: 1, `{"count":1000}`: 1000, `{"count":1e2}`: 100,
		`{"count": 2.0}`: 2, "\ufeff{\r\n\"count\": 3}\r\n": 3,
	} {
		assert.Len(t, f.ids(body), count, body)
	}
	for body, detail := range map[string]string{
		`{"count":0}`: "from 1 to 1000", `{"count":-1}`: "from 1 to 1000", `{"count":1001}`: "from 1 to 1000",
		`{"count":1.5}`: "whole number", `{"count":18446744073709551617}`: "from 1 to 1000", `{"count":1e999}`: "count cannot be",
		`{"count":"5"}`: "count cannot be a JSON string", `{"numbers":1}`: "numbers cannot be", `{"cuont":5}`: `unknown field "cuont"`,
		`{"count":05}`: "invalid character", `{"count":5`: "ends early", `{"count":5}{}`: "text follows",
		`count=5`: "want a JSON object", `[5]`: "want a JSON object", `null`: "want a JSON object",
		`{"generator":"ulid","numbers":true}`: "are not numbers",
	} {
		requireProblem(t, f.post(generatePath, body), http.StatusBadRequest, detail)
	}
	requireProblem(t, f.post(generatePath+"?count=5", ""), http.StatusBadRequest, "not the query")
	requireProblem(t, f.post(generatePath, `{"generator":"ulid:method=2"}`), http.StatusNotFound, "the generators are discord, ")
	requireProblem(t, f.post(generatePath, strings.Repeat(" ", 4097)), http.StatusRequestEntityTooLarge, "4096")
	assert.Len(t, f.ids(strings.Repeat(" ", 4096)), 1)
	assert.Equal(t, "POST", f.get(generatePath).Header().Get("Allow"))
	requireProblem(t, f.get("/v2/ids"), http.StatusNotFound, "no such route")
}

func FuzzBody(f *testing.F) {
	for _, seed := range []string{
		``, `{"count":3}`, `{"count": 10}`, `{"count":+1}`, `{"count":1_0}`, `{"count":2,"generator":"segment","numbers":true}`, `{"generator":"xid"}`,
	} {
		f.Add(seed, "text/plain;q=0.9, */*")
	}
	server := start(f, "max-count: 50\nmax-range: 50")
	f.Fuzz(func(t *testing.T, body, accept string) {
		if count, ok := parseBareCount([]byte(body)); ok {
			slow, p := parseBody([]byte(body))
			require.Nil(t, p)
			require.Equal(t, requestBody{Count: &count}, slow)
		}
		local := *server
		local.t = t
		for _, path := range []string{generatePath, reservePath} {
			require.Less(t, local.post(path, body, "Accept", accept).Code, 500)
		}
	})
}

type span struct{ Start, End uint64 }

func TestCounterRanges(t *testing.T) {
	f := start(t, "range-ttl: 5s\ngenerators: {last: 'segment:first=9007199254740990'}")
	assert.JSONEq(t, `{"start":"1001","end":"1001000","ttl_ms":5000}`, f.post(reservePath, `{"count":1000000}`).Body.String())
	second := decode[span](t, f.post(reservePath, `{"count":5,"numbers":true}`))
	assert.Greater(t, second.Start, uint64(1_001_000))
	assert.Equal(t, second.Start+4, second.End)
	next, err := strconv.ParseUint(f.ids(`{"generator":"segment"}`)[0], 10, 64)
	require.NoError(t, err)
	assert.Greater(t, next, second.End)

	requireProblem(t, f.post(reservePath, `{"count":1000001}`), http.StatusBadRequest, "from 1 to 1000000")
	requireProblem(t, f.post(reservePath, `{"generator":"last","count":3}`), http.StatusServiceUnavailable, "fewer IDs left")
	assert.Equal(t, span{1<<53 - 2, 1<<53 - 1}, decode[span](t, f.post(reservePath, `{"generator":"last","count":2,"numbers":true}`)))
	requireProblem(t, f.post(generatePath, `{"generator":"last"}`), http.StatusServiceUnavailable, "fewer IDs left")
	assert.Equal(t, http.StatusOK, f.get("/readyz").Code, "the other generators still work")

	for _, name := range []string{"sonyflake", "tsid", "ulid", "ticket"} {
		requireProblem(t, f.post(reservePath, `{"generator":"`+name+`"}`), http.StatusBadRequest, "has no ranges")
	}
	requireProblem(t, start(t, "range-generator: none").post(reservePath, ""), http.StatusBadRequest, "name a generator")
}

func TestSnowflakeRangesHoldNobodyElsesID(t *testing.T) {
	f := start(t, "")
	var mu sync.Mutex
	var all []span
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			w := f.post(reservePath, `{"generator":"snowflake","count":50000,"numbers":true}`)
			assert.NotContains(t, decode[map[string]json.RawMessage](t, w), "start")
			ranges, total := decode[struct{ Ranges []span }](t, w).Ranges, uint64(0)
			for _, r := range ranges {
				total += r.End - r.Start + 1
				assert.Equal(t, r.Start>>12, r.End>>12, "one tick of one node")
			}
			assert.EqualValues(t, 50_000, total)
			single := uint64(snowflake.MustParse(f.ids("")[0]))
			mu.Lock()
			defer mu.Unlock()
			all = append(append(all, ranges...), span{single, single})
		})
	}
	callers.Wait()
	slices.SortFunc(all, func(a, b span) int { return snowflake.ID(a.Start).Compare(snowflake.ID(b.Start)) })
	for i := 1; i < len(all); i++ {
		require.Greater(t, all[i].Start, all[i-1].End)
	}
	assert.Regexp(t, `^\{"ranges":\[\{"start":"\d+","end":"\d+"\}\],"ttl_ms":60000\}`, f.post(reservePath, `{"generator":"twitter"}`).Body.String())
}

func TestCountersOutlastARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder #1 100%")
	var last [2]int
	for range 2 {
		f := start(t, "", "--data", dir)
		for i, name := range []string{"segment", "ticket"} {
			id, err := strconv.Atoi(f.ids(`{"generator":"` + name + `"}`)[0])
			require.NoError(t, err)
			require.Greater(t, id, last[i])
			last[i] = id
		}
		require.NoError(t, f.catalog.Close())
	}
	assert.FileExists(t, filepath.Join(dir, "counters.db"))
}

func TestOneLayoutNeverSharesANode(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	f := start(t, `generators: {a: "snowflake:layout=time41+node10+sequence12", fixed: "snowflake:datacenter=0,worker=0"}`, "--data=")
	folders, err := os.ReadDir(filepath.Join(state, "idkit"))
	require.NoError(t, err)
	assert.Len(t, folders, 1, "no counter has been used")
	layouts, err := filepath.Glob(filepath.Join(state, "idkit", "nodes", "layout-*"))
	require.NoError(t, err)
	assert.Len(t, layouts, 1, "nor has another layout")

	commandLine, err := idkit.New("snowflake", idkit.WithLease(worker.NewLocal(nil)))
	require.NoError(t, err)
	defer commandLine.Close()
	id, err := commandLine.Next()
	require.NoError(t, err)
	nodes := []int{
		nodeOf(f.ids(`{"generator":"fixed"}`)[0]), nodeOf(f.ids("")[0]), nodeOf(id.String()),
		nodeOf(f.ids(`{"generator":"a"}`)[0]), nodeOf(f.ids(`{"generator":"twitter"}`)[0]),
	}
	assert.Zero(t, nodes[0])
	assert.Less(t, slices.Max(nodes), 12, "they are in one namespace, and so near each other")
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(nodes))), len(nodes))

	second := prepare(t, `generators: {fixed: "snowflake:node=0"}`, nil, "--data=")
	assert.ErrorIs(t, second.catalog.Start(t.Context()), worker.ErrTaken)
}

func TestAPoolHoldsForItsWholeLayout(t *testing.T) {
	f := start(t, "generators: {a: {spec: snowflake, namespace: default, first-node: 1022}}")
	assert.ElementsMatch(t, []int{1022, 1023}, []int{nodeOf(f.ids("")[0]), nodeOf(f.ids(`{"generator":"a"}`)[0])})
	assert.DirExists(t, filepath.Join(f.dir, "state", "nodes", "default"))
}

func TestPrivateGeneratorsLeakThroughNoRoute(t *testing.T) {
	const spec = "snowflake:epoch=2024-02-03"
	f := start(t, `
mask-key-file: keys
generators:
  snowflake: {spec: "`+spec+`", private: true}
  orders: {spec: "segment:tag=Order", private: true}
  bills: {spec: ticket, private: true}
  links: {spec: ksuid, private: true}`)
	keys, err := mask.KeyringFromFile(filepath.Join(f.dir, "keys"))
	require.NoError(t, err)
	raw := map[string][]byte{}
	for _, name := range []string{"snowflake", "orders", "bills", "links"} {
		body := `{"generator":"` + name + `"}`
		for _, token := range []string{strings.TrimSpace(f.post(generatePath, body, "Accept", "text/plain").Body.String()), f.ids(body)[0]} {
			raw[name], err = keys.Unmask(name, token)
			require.NoError(t, err)
			assert.LessOrEqual(t, len(token), f.catalog.Get(name).Width)
			requireProblem(t, f.get("/v1/ids/"+token), http.StatusBadRequest, "")
		}
		requireProblem(t, f.post(generatePath, `{"numbers":true,"generator":"`+name+`"}`), http.StatusBadRequest, "not numbers")
		requireProblem(t, f.post(reservePath, body), http.StatusBadRequest, "no ranges")
		requireProblem(t, f.get("/v1/ids/1?generator="+name), http.StatusBadRequest, "nothing to read")
	}
	assert.EqualValues(t, 2, binary.BigEndian.Uint64(raw["orders"]))
	id, err := idkit.MustParseSpec(spec).FromBytes(raw["snowflake"])
	require.NoError(t, err)
	made, _ := id.Time()
	assert.WithinDuration(t, time.Now(), made, time.Minute)
	assert.NotContains(t, f.get("/v1/ids/"+id.String()).Body.String(), fmt.Sprint(made.UnixMilli()), "that would give the epoch away")

	for _, path := range []string{"snowflake/get/x", "segment/get/Order", "segment/get/order", "segment/get/orders", "segment/get/Order%20", "segment/get/bills", "segment/get/ticket:bills"} {
		requireProblem(t, f.get("/api/"+path), http.StatusNotFound, "")
	}
}

func TestASlowLayoutAnswersAtOnce(t *testing.T) {
	f := start(t, "max-range: 100000000\nrequest-timeout: 1s\ngenerators: {thin: 'snowflake:tick=10us,layout=time50+node12+sequence1'}")
	requireProblem(t, f.post(generatePath, `{"generator":"sonyflake","count":100000}`), http.StatusBadRequest, "at most 20480 IDs within the time limit of 1s")
	requireProblem(t, f.post(reservePath, `{"generator":"snowflake","count":4000000}`), http.StatusBadRequest, "at most 3276800 IDs")
	requireProblem(t, f.post(reservePath, `{"generator":"thin","count":20001}`), http.StatusBadRequest, "at most 20000 IDs as ranges")
}

type orderKind struct{}

func (orderKind) Prefix() string { return "order" }

func TestPrefixGivesTypedIDsExceptWhereNumbersAreAskedFor(t *testing.T) {
	f := start(t, `generators: {snowflake: "snowflake:prefix=order", t: "tsid:prefix=order", s: "segment:prefix=order", k: "ticket:prefix=order"}`)
	for _, name := range []string{"snowflake", "t", "s", "k"} {
		texts := f.ids(`{"count":3,"generator":"` + name + `"}`)
		last, err := typed.ParseInt64[orderKind](texts[2])
		require.NoError(t, err)
		assert.Equal(t, last.String(), texts[2])
		numbers := decode[struct{ IDs []int64 }](t, f.post(generatePath, `{"numbers":true,"generator":"`+name+`"}`)).IDs
		assert.InDelta(t, last.Int64(), numbers[0], float64(last.Int64())/1000+1)
		assert.Greater(t, numbers[0], last.Int64())
	}
	assert.Equal(t, "5", f.get("/api/segment/get/s").Body.String())
	assert.Regexp(t, `^\d{19}$`, f.get("/api/snowflake/get/any").Body.String())
	assert.Contains(t, f.get("/v1/ids/"+f.ids("")[0]+"?generator=snowflake").Body.String(), `"plausible":true`)
}
