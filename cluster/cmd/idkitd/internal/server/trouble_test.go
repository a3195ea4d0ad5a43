package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/uuidv7"
)

// A shiftedClock is the system's, set forward or back.
type shiftedClock struct{ shift atomic.Int64 }

func (c *shiftedClock) Now() time.Time        { return time.Now().Round(0).Add(time.Duration(c.shift.Load())) }
func (c *shiftedClock) Sleep(d time.Duration) { time.Sleep(d) }

// inBubble runs a server on a fake clock, which starts in 2000 and is moved on to 2027.
func inBubble(t *testing.T, yaml string, test func(*testing.T, *fixture, *shiftedClock)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(27 * 365 * 24 * time.Hour)
		clock := &shiftedClock{}
		test(t, prepare(t, yaml, clock).started(), clock)
	})
}

// later starts a request, and returns once it has ended or is waiting.
func (f *fixture) later(body string) (await func() *httptest.ResponseRecorder) {
	answer := make(chan *httptest.ResponseRecorder, 1)
	go func() { answer <- f.post(generatePath, body) }()
	synctest.Wait()
	return func() *httptest.ResponseRecorder { return <-answer }
}

func TestClockTooFarBehind(t *testing.T) {
	inBubble(t, "", func(t *testing.T, f *fixture, clock *shiftedClock) {
		before := f.ids("")[0]
		clock.shift.Store(int64(-2 * time.Second))
		assert.Greater(t, f.ids("")[0], before)
		assert.Equal(t, http.StatusOK, f.get("/readyz").Code)
		metrics := f.get("/metrics").Body.String()
		assert.Contains(t, metrics, `idkit_clock_drift_seconds{generator="snowflake"} 2`+"\n")
		assert.Contains(t, metrics, `idkit_clock_rollbacks_total{generator="snowflake"} 1`+"\n")

		clock.shift.Store(int64(-time.Minute))
		requireProblem(t, f.get("/readyz"), http.StatusServiceUnavailable, "too far behind")
		for range 3 {
			requireProblem(t, f.post(generatePath, ""), http.StatusServiceUnavailable, "too far behind")
		}
		assert.Equal(t, 1, strings.Count(f.logs.String(), "cannot issue IDs"))
		assert.Equal(t, http.StatusOK, f.get("/healthz").Code)

		clock.shift.Store(0)
		assert.Equal(t, http.StatusOK, f.get("/readyz").Code)
	})
}

// breakFolder makes the store fail for one generator's layout.
func (f *fixture) breakFolder(generator string) (mend func()) {
	synctest.Wait()
	files, err := filepath.Glob(filepath.Join(f.config.Data, "nodes", f.catalog.Get(generator).Pool.Namespace, "[0-9]*.state"))
	require.NoError(f.t, err)
	require.Len(f.t, files, 1)
	damaged := files[0]
	good, err := os.ReadFile(damaged)
	require.NoError(f.t, err)
	require.NoError(f.t, os.WriteFile(damaged, []byte("damaged"), 0o600))
	return func() {
		synctest.Wait()
		require.NoError(f.t, os.WriteFile(damaged, good, 0o600))
	}
}

func TestNoLease(t *testing.T) {
	inBubble(t, "generators: {own: discord}", func(t *testing.T, f *fixture, _ *shiftedClock) {
		for name, ready := range map[string]int{"snowflake": 503, "own": 503, "tsid": 200} {
			body := `{"generator":"` + name + `"}`
			f.ids(body)
			mend := f.breakFolder(name)
			time.Sleep(4 * time.Second)
			assert.Equal(t, ready, f.get("/readyz").Code, name)
			w := f.post(generatePath, body)
			requireProblem(t, w, http.StatusServiceUnavailable, "no lease")
			assert.NotContains(t, w.Body.String(), f.dir, "only the log names the store")

			mend()
			time.Sleep(2 * time.Second)
			assert.Equal(t, http.StatusOK, f.get("/readyz").Code)
			f.ids(body)
		}
	})
}

func TestWorkBeyondALayoutsRateIsTurnedAwayAtOnce(t *testing.T) {
	inBubble(t, "", func(t *testing.T, f *fixture, _ *shiftedClock) {
		const body = `{"generator":"sonyflake","count":100000}`
		start := time.Now()
		first, second := f.later(body), f.later(body)
		requireProblem(t, f.post(generatePath, body), http.StatusTooManyRequests, "all the work")
		assert.Zero(t, time.Since(start))
		assert.Equal(t, []int{200, 200}, []int{first().Code, second().Code})
		assert.Less(t, time.Since(start), 10*time.Second)
		assert.Equal(t, http.StatusOK, f.post(generatePath, body).Code)
	})
}

func TestTheLargestRequestLeavesRoomForSmallOnes(t *testing.T) {
	inBubble(t, "request-timeout: 1s", func(t *testing.T, f *fixture, _ *shiftedClock) {
		largest := f.later(`{"generator":"sonyflake","count":20480}`)
		f.ids(`{"generator":"sonyflake","count":100}`)
		assert.Equal(t, http.StatusOK, largest().Code)
	})
}

func TestARequestEndsAtItsDeadline(t *testing.T) {
	inBubble(t, "request-timeout: 1s", func(t *testing.T, f *fixture, _ *shiftedClock) {
		f.catalog.Get("sonyflake").Capacity *= 10 // as if the machine were slower than the layout
		start := time.Now()
		requireProblem(t, f.post(generatePath, `{"generator":"sonyflake","count":100000}`), http.StatusServiceUnavailable, "in time")
		assert.InDelta(t, time.Second, time.Since(start), float64(50*time.Millisecond))
	})
}

func TestRequestsInFlight(t *testing.T) {
	inBubble(t, "max-in-flight: 1", func(t *testing.T, f *fixture, _ *shiftedClock) {
		slow := f.later(`{"count":10000}`)
		requireProblem(t, f.post(generatePath, ""), http.StatusTooManyRequests, "in flight")
		for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
			assert.Equal(t, http.StatusOK, f.get(path).Code)
		}
		assert.Equal(t, http.StatusOK, slow().Code)
		f.ids("")
	})
}

func TestLargeAnswersWaitForMemory(t *testing.T) {
	inBubble(t, "", func(t *testing.T, f *fixture, _ *shiftedClock) {
		_, release := f.formatMemory.take(context.Background(), memoryBudget+1)
		requireProblem(t, f.post(generatePath, `{"count":5000}`), http.StatusTooManyRequests, "large answers")
		f.ids(`{"count":1000}`)
		waiting := f.later(`{"count":5000}`)
		release()
		assert.Equal(t, http.StatusOK, waiting().Code)
	})
}

func TestClockThatLeapsAndReturns(t *testing.T) {
	const yaml = "generators: {users: 'typeid:prefix=user', strict: 'uuidv7:maxdrift=10s'}"
	inBubble(t, yaml, func(t *testing.T, f *fixture, clock *shiftedClock) {
		leapAndReturn := func(generators ...string) {
			for _, shift := range []time.Duration{0, 24 * time.Hour} {
				clock.shift.Store(int64(shift))
				for _, name := range generators {
					f.ids(`{"generator":"` + name + `"}`)
				}
			}
			clock.shift.Store(0)
			time.Sleep(5 * time.Second)
		}
		nodeless := []string{"users"}
		for _, g := range f.catalog.All() {
			if g.Builtin && !g.UsesStore {
				nodeless = append(nodeless, g.Name)
			}
		}
		leapAndReturn(nodeless...)
		assert.Equal(t, http.StatusOK, f.get("/readyz").Code)
		for _, name := range nodeless {
			f.ids(`{"generator":"` + name + `"}`)
		}
		assert.WithinDuration(t, time.Now(), uuidv7.MustParse(f.ids(`{"generator":"uuidv7"}`)[0]).Time(), time.Second)
		assert.Contains(t, f.logs.String(), `starts again, as after a restart" generator=uuidv7`)
		assert.Contains(t, f.get("/metrics").Body.String(), `idkit_clock_rollbacks_total{generator="uuidv7"} 1`)

		leapAndReturn("strict")
		requireProblem(t, f.post(generatePath, `{"generator":"strict"}`), http.StatusServiceUnavailable, "too far behind")
		requireProblem(t, f.get("/readyz"), http.StatusServiceUnavailable, "too far behind")
	})
}

func TestLeasedGeneratorAfterALeap(t *testing.T) {
	for name, want := range map[string]int{"snowflake": http.StatusServiceUnavailable, "tsid": http.StatusOK} {
		inBubble(t, "", func(t *testing.T, f *fixture, clock *shiftedClock) {
			body := `{"generator":"` + name + `"}`
			f.ids(body)
			clock.shift.Store(int64(24 * time.Hour))
			f.ids(body)
			clock.shift.Store(0)
			time.Sleep(15 * time.Second)
			assert.Equal(t, want, f.post(generatePath, body).Code, name)
			assert.Equal(t, want, f.get("/readyz").Code, "it either serves or is not ready")
		})
	}
}

func TestWaitingRequestsLeaveRoomForOtherGenerators(t *testing.T) {
	inBubble(t, "max-in-flight: 1", func(t *testing.T, f *fixture, _ *shiftedClock) {
		slow := f.later(`{"generator":"sonyflake","count":10000}`)
		requireProblem(t, f.post(generatePath, `{"generator":"sonyflake"}`), http.StatusTooManyRequests, "in flight")
		for _, name := range []string{"uuidv7", "snowflake", "segment"} {
			f.ids(`{"generator":"` + name + `"}`)
		}
		assert.Equal(t, http.StatusOK, slow().Code)
		assert.Zero(t, f.inFlight.Load())
	})
}
