//go:build integration && unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/remote"
	"github.com/idkit/idkit/snowflake"
)

const (
	window = 9 * time.Second
	outage = 2 * time.Second
)

// TestFleet puts three replicas on each store through every kind of trouble, while
// clients take Snowflakes, tickets and ranges.
func TestFleet(t *testing.T) { onEachStore(t, testFleet) }

func testFleet(t *testing.T, kind storeurl.Kind, s store) {
	proxy := testserver.NewProxy(t, s.Addr())
	var replicas []*replica
	for range 3 {
		replicas = append(replicas, startReplica(t, "--store", s.urlAt(proxy.Addr()), "--lease-window", window.String()))
	}
	load := startLoad(t, replicas, kind.Counters)

	for _, r := range replicas {
		load.awaitProgress()
		r.stop()
		r.start()
		r.requireSnowflake()
	}
	load.awaitProgress()
	replicas[0].Kill()
	load.awaitProgress()
	replicas[0].start()

	// A window grows with uptime, and only a full one is promised to last.
	for _, r := range replicas {
		require.Eventually(t, func() bool {
			return r.metric("idkit_lease_remaining_seconds") > window.Seconds()*2/3
		}, time.Minute, 100*time.Millisecond)
	}
	proxy.Cut()
	for start := time.Now(); time.Since(start) < outage; time.Sleep(50 * time.Millisecond) {
		for _, r := range replicas {
			status, answer := r.call(http.MethodPost, "/v1/ids:generate", "")
			require.Equal(t, http.StatusOK, status, "a replica rides it out without remote's retries: %s", answer)
		}
	}
	proxy.Restore()
	load.awaitProgress()

	load.finish()
	for _, r := range replicas {
		assert.Zero(t, r.metric("idkit_lease_outages_total"))
		r.stop()
	}
}

// metric returns the default generator's sample, or -1.
func (r *replica) metric(name string) float64 {
	_, text := r.call(http.MethodGet, "/metrics", "")
	match := regexp.MustCompile(name + `\{generator="snowflake"\} (\S+)`).FindSubmatch(text)
	if match == nil {
		return -1
	}
	value, _ := strconv.ParseFloat(string(match[1]), 64)
	return value
}

func (r *replica) requireSnowflake() {
	r.t.Helper()
	_, text := r.call(http.MethodPost, "/v1/ids:generate", "")
	_, err := snowflake.Parse(string(text))
	require.NoError(r.t, err)
}

type span struct{ Start, End uint64 }

// A load is clients that keep all that they are given.
type load struct {
	t       *testing.T
	dir     string
	stop    func()
	kinds   map[string]bool // of client
	clients sync.WaitGroup

	mu       sync.Mutex
	progress map[string]int    // answers, by client
	spans    map[string][]span // by generator
}

func startLoad(t *testing.T, replicas []*replica, counters bool) *load {
	l := &load{t: t, dir: t.TempDir(), kinds: map[string]bool{}, progress: map[string]int{}, spans: map[string][]span{}}
	ctx, stop := context.WithCancel(t.Context())
	l.stop = stop
	t.Cleanup(l.clients.Wait)
	repeat := func(client string, call func() (answered bool)) {
		l.kinds[client] = true
		l.clients.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
				if call() {
					l.mu.Lock()
					l.progress[client]++
					l.mu.Unlock()
				}
			}
		})
	}
	var urls []string
	for _, r := range replicas {
		urls = append(urls, r.url())
	}
	for i, r := range replicas {
		repeat(fmt.Sprint("remote", i), l.drawer(urls, fmt.Sprint(i)))
		repeat("snowflake ranges", func() bool { return l.reserve(r, "snowflake") })
		if counters {
			repeat("segment ranges", func() bool { return l.reserve(r, "segment") })
			repeat("tickets", l.ticketTaker(r))
		}
	}
	return l
}

// drawer takes Snowflakes through package remote, for which no call may fail.
func (l *load) drawer(urls []string, name string) func() bool {
	g, err := remote.NewGenerator(urls, snowflake.Parse, nil)
	require.NoError(l.t, err)
	file, err := os.Create(filepath.Join(l.dir, name))
	require.NoError(l.t, err)
	l.t.Cleanup(func() { g.Close(); file.Close() })
	ids, out := make([]snowflake.ID, 500), bufio.NewWriter(file)
	return func() bool {
		n, err := g.Fill(ids)
		var spans []span
		for _, id := range ids[:n] {
			fmt.Fprintln(out, id)
			if last := len(spans) - 1; last >= 0 && spans[last].End+1 == uint64(id) {
				spans[last].End++
			} else {
				spans = append(spans, span{uint64(id), uint64(id)})
			}
		}
		l.keep("snowflake", spans...)
		return assert.NoError(l.t, cmp.Or(err, out.Flush()))
	}
}

func (l *load) reserve(r *replica, generator string) bool {
	count := map[string]int{"segment": 1_000_000, "snowflake": 5000}[generator]
	status, text := r.call(http.MethodPost, "/v1/ids:reserve-range", fmt.Sprintf(`{"generator":%q,"count":%d,"numbers":true}`, generator, count))
	if status != http.StatusOK {
		assert.Contains(l.t, []int{0, http.StatusServiceUnavailable}, status, "%s", text)
		return false
	}
	var answer struct {
		span
		Ranges []span
	}
	assert.NoError(l.t, json.Unmarshal(text, &answer))
	if generator == "segment" {
		assert.EqualValues(l.t, count, answer.End-answer.Start+1)
		answer.Ranges = []span{answer.span}
	}
	l.keep(generator, answer.Ranges...)
	return true
}

// ticketTaker also checks that a ticket is above all that any replica gave before.
func (l *load) ticketTaker(r *replica) func() bool {
	return func() bool {
		var highest uint64
		l.mu.Lock()
		for _, s := range l.spans["ticket"] {
			highest = max(highest, s.End)
		}
		l.mu.Unlock()
		status, text := r.call(http.MethodPost, "/v1/ids:generate", `{"generator":"ticket"}`)
		if status != http.StatusOK {
			return false
		}
		id, _ := strconv.ParseUint(string(text), 10, 64)
		l.keep("ticket", span{id, id})
		return assert.Greater(l.t, id, highest)
	}
}

func (l *load) keep(generator string, spans ...span) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spans[generator] = append(l.spans[generator], spans...)
}

// awaitProgress waits until each kind of client has had more answers.
func (l *load) awaitProgress() {
	l.t.Helper()
	l.mu.Lock()
	clear(l.progress)
	l.mu.Unlock()
	require.EventuallyWithT(l.t, func(t *assert.CollectT) {
		l.mu.Lock()
		defer l.mu.Unlock()
		assert.Len(t, l.progress, len(l.kinds))
		for client, answers := range l.progress {
			assert.Greater(t, answers, 20, client)
		}
	}, time.Minute, 20*time.Millisecond)
}

func (l *load) finish() {
	l.stop()
	l.clients.Wait()
	for generator, spans := range l.spans {
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.Start, b.Start) })
		for i := 1; i < len(spans); i++ {
			require.Greater(l.t, spans[i].Start, spans[i-1].End, "%s gave an ID twice", generator)
		}
	}
	check := command(l.t, "idkit", "check", "--unordered", "--format", "snowflake", "--json", "0", "1", "2")
	check.Dir = l.dir
	output, err := check.Output()
	require.NoError(l.t, err, "%s", output)
	report := struct{ Count, Duplicates int }{Duplicates: -1}
	require.NoError(l.t, json.Unmarshal(output, &report))
	assert.Zero(l.t, report.Duplicates)
	assert.Greater(l.t, report.Count, 100_000)
	l.t.Logf("%d Snowflakes, %d ranges, %d tickets", report.Count, len(l.spans["segment"]), len(l.spans["ticket"]))
}
