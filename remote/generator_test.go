package remote_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/remote"
	"github.com/idkit/idkit/snowflake"
)

var _ idkit.Generator[snowflake.ID] = (*remote.Generator[snowflake.ID])(nil)

// A network stands for replicas that count from 1 together. The real server is
// tested with this package in the cluster module.
type network struct {
	mu       sync.Mutex
	last     int
	faults   map[string]fault // by host
	requests []*http.Request
}

type fault func(*http.Request) (*http.Response, error)

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	n.mu.Lock()
	n.requests = append(n.requests, r)
	f := n.faults[r.URL.Host]
	n.mu.Unlock()
	if f != nil {
		return f(r)
	}
	return n.serve(r)
}

func (n *network) serve(r *http.Request) (*http.Response, error) {
	var body struct{ Count int }
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	var text strings.Builder
	for range body.Count {
		n.last++
		fmt.Fprintln(&text, n.last)
	}
	return answers(http.StatusOK, "text/plain; charset=utf-8", text.String())(r)
}

func (n *network) set(host string, f fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults[host] = f
}

// asked counts the requests to host once the generator has come to rest.
func (n *network) asked(host string) (count int) {
	synctest.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.requests {
		if r.URL.Host == host {
			count++
		}
	}
	return count
}

func answers(status int, kind, body string) fault {
	return func(*http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Location", "http://elsewhere/")
		w.WriteHeader(status)
		_, _ = w.WriteString(body)
		return w.Result(), nil
	}
}

func down(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }

func hangs(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

type generator = remote.Generator[snowflake.ID]

func inBubble(t *testing.T, opts remote.Options, hosts string, test func(*testing.T, *generator, *network)) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{faults: map[string]fault{}}
		opts.Transport = n
		var urls []string
		for host := range strings.FieldsSeq(hosts) {
			urls = append(urls, "http://"+host)
		}
		g, err := remote.NewGenerator(urls, snowflake.Parse, &opts)
		require.NoError(t, err)
		defer g.Close()
		test(t, g, n)
	})
}

func take(t *testing.T, g *generator, count int) []snowflake.ID {
	t.Helper()
	ids := make([]snowflake.ID, count)
	n, err := g.Fill(ids)
	require.NoError(t, err)
	require.Equal(t, count, n)
	return ids
}

func TestRequest(t *testing.T) {
	opts := remote.Options{Generator: "orders", Token: "s3cret\n", BatchSize: 7}
	inBubble(t, opts, "a/base/", func(t *testing.T, g *generator, n *network) {
		take(t, g, 1)
		r := n.requests[0]
		assert.Equal(t, "POST http://a/base/v1/ids:generate", r.Method+" "+r.URL.String())
		assert.Equal(t, "Bearer s3cret", r.Header.Get("Authorization"))
		body, err := r.GetBody()
		require.NoError(t, err)
		text, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.JSONEq(t, `{"count":7,"generator":"orders"}`, string(text))
	})
}

func TestPrefetchesAtHalf(t *testing.T) {
	inBubble(t, remote.Options{BatchSize: 10}, "a", func(t *testing.T, g *generator, n *network) {
		assert.Equal(t, 0, n.asked("a"))
		assert.Equal(t, []snowflake.ID{1, 2, 3, 4}, take(t, g, 4))
		assert.Equal(t, 1, n.asked("a"))
		take(t, g, 1)
		assert.Equal(t, 2, n.asked("a"))
		time.Sleep(time.Second)
		assert.Equal(t, 2, n.asked("a"), "an idle generator asks for nothing")

		n.set("a", down)
		assert.EqualValues(t, 20, take(t, g, 15)[14])
	})
}

func TestDropsOldIDs(t *testing.T) {
	for maxAge, want := range map[time.Duration]snowflake.ID{time.Minute: 2, time.Minute - 1: 11, -1: 2} {
		inBubble(t, remote.Options{BatchSize: 10, MaxAge: maxAge}, "a", func(t *testing.T, g *generator, _ *network) {
			take(t, g, 1)
			time.Sleep(time.Minute)
			assert.Equal(t, want, take(t, g, 1)[0], "MaxAge %v", maxAge)
		})
	}
}

func TestUsesAnAnswerSlowerThanMaxAge(t *testing.T) {
	inBubble(t, remote.Options{MaxAge: time.Millisecond}, "a", func(t *testing.T, g *generator, n *network) {
		n.set("a", func(r *http.Request) (*http.Response, error) {
			time.Sleep(time.Second)
			return n.serve(r)
		})
		assert.EqualValues(t, 30_000, take(t, g, 30_000)[29_999], "Timeout counts from the last answer")
	})
}

func TestTakesReplicasInTurn(t *testing.T) {
	inBubble(t, remote.Options{BatchSize: 1}, "a b c", func(t *testing.T, g *generator, n *network) {
		take(t, g, 29)
		assert.Equal(t, []int{10, 10, 10}, []int{n.asked("a"), n.asked("b"), n.asked("c")})
	})
}

func TestFailsOver(t *testing.T) {
	for name, f := range map[string]fault{
		"down":          down,
		"hangs":         hangs,
		"no lease":      answers(http.StatusServiceUnavailable, "application/problem+json", `{}`),
		"busy":          answers(http.StatusTooManyRequests, "application/problem+json", `{}`),
		"old token":     answers(http.StatusUnauthorized, "application/problem+json", `{}`),
		"cut in an ID":  answers(http.StatusOK, "text/plain", "900\n90"),
		"cut after one": answers(http.StatusOK, "text/plain", "900\n"),
		"a stray end":   answers(http.StatusOK, "text/plain", "900\n901\n9"),
		"one is no ID":  answers(http.StatusOK, "text/plain", "900\nOK\n"),
		"a page":        answers(http.StatusOK, "text/html", "900\n901\n"),
		"a redirect":    answers(http.StatusTemporaryRedirect, "text/plain", ""),
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, remote.Options{BatchSize: 2}, "a b", func(t *testing.T, g *generator, n *network) {
				n.set("a", f)
				assert.Equal(t, []snowflake.ID{1, 2, 3, 4, 5, 6, 7, 8}, take(t, g, 8))
				assert.Equal(t, 1, n.asked("a"), "a replica that failed rests")
				assert.Equal(t, 0, n.asked("elsewhere"))

				n.set("a", nil)
				time.Sleep(time.Minute)
				take(t, g, 8)
				assert.Greater(t, n.asked("a"), 1, "and is then asked again")
			})
		})
	}
}

func TestOutage(t *testing.T) {
	inBubble(t, remote.Options{BatchSize: 4, MaxAge: -1}, "a", func(t *testing.T, g *generator, n *network) {
		take(t, g, 1)
		n.set("a", answers(http.StatusServiceUnavailable, "application/problem+json", `{"detail":"no lease\u001b"}`))
		start, ids := time.Now(), make([]snowflake.ID, 5)
		got, err := g.Fill(ids)
		assert.Equal(t, []snowflake.ID{2, 3, 4}, ids[:got])
		require.ErrorIs(t, err, remote.ErrUnavailable)
		assert.ErrorContains(t, err, `status 503: "no lease\x1b"`)
		assert.Equal(t, 10*time.Second, time.Since(start))
		assert.Less(t, n.asked("a"), 30, "it backs off")

		time.AfterFunc(5*time.Second, func() { n.set("a", nil) })
		assert.EqualValues(t, 5, take(t, g, 1)[0], "a shorter outage is no error")
	})
}

func TestRefusalIsPrompt(t *testing.T) {
	inBubble(t, remote.Options{BatchSize: 1, Token: "s3cret"}, "a b", func(t *testing.T, g *generator, n *network) {
		n.set("a", answers(http.StatusNotFound, "application/problem+json", `{"detail":"no such generator"}`))
		n.set("b", answers(http.StatusOK, "text/plain", "01ARZ3NDEKTSV4RRFFQ69G5FAV\n"))
		start := time.Now()
		_, err := g.Next()
		require.ErrorIs(t, err, remote.ErrRefused)
		assert.ErrorIs(t, err, encoding.ErrInvalid)
		assert.ErrorContains(t, err, "no such generator")
		assert.NotContains(t, err.Error(), "s3cret")
		assert.Zero(t, time.Since(start))

		n.set("b", down)
		_, err = g.Next()
		assert.ErrorIs(t, err, remote.ErrUnavailable, "the other replica may yet come back")
		assert.NotErrorIs(t, err, remote.ErrRefused)
	})
}

func TestContextAndCloseEndAWait(t *testing.T) {
	inBubble(t, remote.Options{}, "a", func(t *testing.T, g *generator, n *network) {
		n.set("a", hangs)
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err := g.NextContext(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(100*time.Millisecond, func() { g.Close() })
		_, err = g.Next()
		require.ErrorIs(t, err, monotonic.ErrClosed)
		assert.Equal(t, 200*time.Millisecond, time.Since(start))
	})
	inBubble(t, remote.Options{}, "a", func(t *testing.T, g *generator, _ *network) {
		take(t, g, 1)
		require.NoError(t, g.Close())
		_, err := g.Next()
		assert.ErrorIs(t, err, monotonic.ErrClosed, "IDs in memory are dropped")
	})
}

func TestConcurrentCallsShareNoID(t *testing.T) {
	inBubble(t, remote.Options{BatchSize: 7}, "a b", func(t *testing.T, g *generator, _ *network) {
		var callers sync.WaitGroup
		got := make([][]snowflake.ID, 8)
		for i := range got {
			callers.Go(func() {
				for range 100 {
					ids := make([]snowflake.ID, i+1)
					_, err := g.Fill(ids)
					assert.NoError(t, err)
					got[i] = append(got[i], ids...)
				}
			})
		}
		callers.Wait()
		for i, id := range slices.Sorted(slices.Values(slices.Concat(got...))) {
			require.EqualValues(t, i+1, id)
		}
	})
}

func TestBadArguments(t *testing.T) {
	for _, urls := range [][]string{nil, {"ids:8080"}, {"http://"}, {"http://a?x=1"}, {"http://me:s3cret@a"}, {"http://me:s3cret%@a"}} {
		_, err := remote.NewGenerator(urls, snowflake.Parse, nil)
		require.Error(t, err, urls)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	for _, opts := range []remote.Options{{BatchSize: -1}, {BatchSize: 100_001}, {Timeout: -1}, {ReplicaTimeout: -1}, {Token: "a\nb"}} {
		_, err := remote.NewGenerator([]string{"http://a"}, snowflake.Parse, &opts)
		assert.Error(t, err, "%+v", opts)
	}
	_, err := remote.NewGenerator[string]([]string{"http://a"}, nil, nil)
	assert.Error(t, err)
}
