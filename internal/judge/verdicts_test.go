package judge

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/listcheck"
	"github.com/idkit/idkit/monotonic"
)

// Each test here has a small subject that behaves as some real library does, and
// that is easy to misjudge.

func assertResult(t *testing.T, got Result, verdict Verdict, detail string) {
	t.Helper()
	assert.Equal(t, verdict, got.Verdict, "%s: %s", got.Name, got.Detail)
	assert.Contains(t, got.Detail, detail, got.Name)
}

func TestClockWithNoEffectGivesNoVerdict(t *testing.T) {
	report, err := checkServed(t, followsRollback, answering(driver.OpClock, "{}"), "clock", "overflow/range-start", "overflow/range-end")
	require.NoError(t, err)
	for _, result := range report.Checks {
		assertResult(t, result, Skip, "clock has no effect")
	}
	require.Len(t, report.Notes, 1)
	assert.Contains(t, report.Notes[0], "clock/rollback-1ms, clock/rollback-1s")
}

func TestDriverWithoutAClockIsToldWhatToInstall(t *testing.T) {
	report, err := checkServed(t, followsRollback, answering(driver.OpHello, `{"ops":["generate"]}`), "clock/rollback-1s", "layout/valid")
	require.NoError(t, err)
	assert.Equal(t, "uuidv7", report.Format)
	assertResult(t, report.Result("clock/rollback-1s"), Skip, "needs libfaketime")
	assert.Equal(t, []string{"libfaketime is not installed. Skipped for want of it: clock/rollback-1s."}, report.Notes)
}

func TestSnowflakeOfAnUnknownEpochIsNotBlamed(t *testing.T) {
	var n atomic.Int64
	report, err := checkServed(t, sound, func(q driver.Request) string {
		if q.Op == driver.OpHello {
			return `{"ops":["generate"]}`
		}
		ids := make([]string, q.Count)
		for i := range ids {
			ids[i] = fmt.Sprint(1<<57 + n.Add(1))
		}
		return `{"ids":["` + strings.Join(ids, `","`) + `"]}`
	})
	require.NoError(t, err)
	assert.Equal(t, "number", report.Format)
	assert.Contains(t, report.Notes[0], "--format snowflake:epoch=")
	assertResult(t, report.Result("order/rising"), Pass, "")
	assert.False(t, slices.ContainsFunc(report.Checks, isFinding), "%+v", report.Checks)
}

func TestHazardsWhileTheClockIsBehind(t *testing.T) {
	for name, wrap := range map[string]func(Subject) Subject{"own clock": unclaimed, "bubble": clockless} {
		t.Run(name, func(t *testing.T) {
			assertResult(t, runOne(t, wrap(toyUUID(gallops)), "overflow/drift"), Warn, "adds a tick for each ID")
			assertResult(t, runOne(t, wrap(toyUUID(gallops)), "clock/rollback-1s"), Warn, "adds a tick for each ID")
			assertResult(t, runOne(t, wrap(toySnowflake(sleepsWhenFullAndBehind)), "clock/rollback-10s"), Warn, "once its counter is full, for 10s")
			assertResult(t, runOne(t, wrap(toySnowflake(sound)), "clock/rollback-10s"), Pass, "continues")
		})
	}
}

func TestWhatWasNotReachedIsSkipped(t *testing.T) {
	skipIfShort(t)
	wide := Subject{Format: "uuidv7", NewGenerator: func(env Env) (Generator, error) {
		var counter uint64
		return Generator{Next: func() (string, error) {
			counter++
			id := binary.BigEndian.AppendUint64(nil, uint64(env.Clock.Now().UnixMilli())<<16|0x7000)
			return uuidText(binary.BigEndian.AppendUint64(id, 1<<63|counter<<32|uint64(rand.Uint32())))
		}}, nil
	}}
	assertResult(t, runOne(t, wide, "overflow/counter"), Skip, "not reached")

	// This driver goes silent in a burst, and only after its clock has been set.
	release := make(chan struct{})
	defer close(release)
	report, err := checkStarted(t, &DriverOptions{Timeout: 2 * time.Second, Policy: Policy{Only: []string{"overflow/counter"}}}, func() (*driver.Child, error) {
		frozen := false
		return serving(counterWraps, func(q driver.Request) string {
			if frozen = frozen || q.Op == driver.OpClock; frozen && q.Count == driver.MostBatch {
				<-release
			}
			return ""
		})()
	})
	require.NoError(t, err)
	assertResult(t, report.Checks[0], Skip, "does not return while the clock stands still")
}

func TestForkThatKeepsItsSeedFails(t *testing.T) {
	for f, want := range map[fault]Verdict{sound: Pass, forkKeepsSeed: Fail} {
		report, err := checkServed(t, f, answering("", ""), "clock/fork")
		require.NoError(t, err)
		assert.Equal(t, want, report.Checks[0].Verdict, report.Checks[0].Detail)
	}
}

// gregorianText returns a UUID of version 1 or 6, the given number of 100 ns after at.
func gregorianText(version uint64, at time.Time, later, node uint64) string {
	n := uint64(at.Unix()+12219292800)*1e7 + uint64(at.Nanosecond()/1e6)*1e4 + later
	high := n>>12<<16 | n&0xfff
	if version == 1 {
		high = n<<32 | n>>32&0xffff<<16 | n>>48&0xfff
	}
	return fmt.Sprintf("%08x-%04x-%x%03x-8000-%012x", high>>32, high>>16&0xffff, version, high&0xfff, node>>16)
}

func TestVersions1And6HaveTheirOwnRules(t *testing.T) {
	refusesUndefinedVersions := func(text string) ([]byte, error) {
		id, err := parseUUID(text)
		if err == nil && (id[6]>>4 == 0 || id[6]>>4 > 8 || id[8]>>6 != 0b10) {
			err = errToy
		}
		return id, err
	}
	assert.False(t, Check(Subject{Format: "uuid", Parse: refusesUndefinedVersions}).Failed())
	for _, version := range []uint64{1, 6} {
		report := Check(Subject{
			Format: fmt.Sprint("uuidv", version), Parse: refusesUndefinedVersions, Serial: true,
			Policy: Policy{Only: []string{"layout", "encoding", "order/unique", "order/across-ticks", "clock/restart"}},
			NewGenerator: func(env Env) (Generator, error) {
				node, later, last := rand.Uint64(), uint64(0), int64(0)
				return Generator{Next: func() (string, error) {
					now := env.Clock.Now()
					if later++; now.UnixMilli() != last {
						later, last = 0, now.UnixMilli()
					}
					if later >= 1e4 {
						return "", errToy
					}
					return gregorianText(version, now, later, node), nil
				}}, nil
			},
		})
		for _, name := range []string{"layout/valid", "layout/timestamp", "layout/vectors", "encoding/text", "order/unique", "order/across-ticks", "clock/restart"} {
			assertResult(t, report.Result(name), Pass, "")
		}
	}
}

func TestNewAtDoesNotSpoilOtherChecks(t *testing.T) {
	skipIfShort(t)
	// As in gofrs/uuid, NewAt moves the state that Next uses.
	g := newToy(sound, false, monotonic.SystemClock())
	report := CheckInBubbles(t, Subject{Format: "uuidv7", Next: g.next, NewAt: func(at time.Time) (string, error) {
		g.last = max(g.last, at.UnixMilli())
		return g.uuid(), nil
	}})
	assert.Greater(t, g.last, int64(1)<<47)
	for _, name := range []string{"layout/timestamp", "order/across-ticks", "clock/rollback-1s", "overflow/counter", "overflow/drift"} {
		assertResult(t, report.Result(name), Pass, "")
	}
}

func TestWrongTimeInTheLastYearIsAWarning(t *testing.T) {
	throughNanoseconds := Subject{Format: "uuidv7", NewAt: func(at time.Time) (string, error) {
		return newToy(timeWraps, false, monotonic.NewManualClock(time.Unix(0, at.UnixNano()))).next()
	}}
	assertResult(t, runOne(t, throughNanoseconds, "overflow/range-end"), Warn, "wrong time at the edge")
}

// slowClock moves on by a microsecond at least between readings, as a slow language sees time.
type slowClock struct{ monotonic.Clock }

func (c slowClock) Now() time.Time {
	if _, stopped := c.Clock.(*testClock); !stopped {
		for start := time.Now(); time.Since(start) < time.Microsecond; {
			continue
		}
	}
	return c.Clock.Now()
}

func TestOrderThatComesFromSlownessIsNoPass(t *testing.T) {
	skipIfShort(t)
	fast := unclaimed(toyUUID(fractionOnly))
	slow := with(fast, func(s *Subject) {
		s.NewGenerator = func(env Env) (Generator, error) { return fast.NewGenerator(Env{Clock: slowClock{env.Clock}}) }
	})
	for _, s := range []Subject{fast, slow} {
		s.Policy.Only = []string{"order/within-tick", "order/goroutines"}
		report := Check(s)
		assert.Equal(t, "3", report.Method)
		for _, result := range report.Checks {
			assertResult(t, result, Warn, "")
		}
	}
	assert.NotEqual(t, Pass, Check(clockless(slow)).Result("order/within-tick").Verdict, "without a clock to stop")
}

func TestMisreadingsAreTheLibrarysOwn(t *testing.T) {
	signed := Subject{Format: "snowflake", Parse: func(text string) ([]byte, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		return binary.BigEndian.AppendUint64(nil, uint64(n)), err
	}}
	got := runOne(t, signed, "encoding/invalid")
	assertResult(t, got, Warn, "taken as they are")
	assert.Contains(t, got.Evidence, `Parse takes "-1"`)

	lax := with(toyUUID(sound), func(s *Subject) {
		s.Scan = func(src any) ([]byte, error) { return parseUUID(strings.ReplaceAll(fmt.Sprint(src), "!", "0")) }
	})
	assertResult(t, runOne(t, lax, "encoding/invalid"), Fail, "some other ID")
	lax.LaxDecoders = true
	assertResult(t, runOne(t, lax, "encoding/invalid"), Warn, "documented as lax")

	misreadsURN := Subject{Format: "uuidv7", Parse: func(text string) ([]byte, error) {
		if strings.HasPrefix(text, "urn:uuid:") {
			return make([]byte, 16), nil
		}
		return parseUUID(text)
	}}
	assertResult(t, runOne(t, misreadsURN, "encoding/invalid"), Fail, "1 of")
}

func TestUnknownFormatGetsTheChecksWithoutALayout(t *testing.T) {
	const base36 = "0123456789abcdefghijklmnopqrstuvwxyz"
	subject := func(seed func() uint64, pick func(*rand.Rand) int) Subject {
		return Subject{Format: "unknown", NewGenerator: func(Env) (Generator, error) {
			var mu sync.Mutex
			rng := rand.New(rand.NewPCG(seed(), 0))
			return Generator{Next: func() (string, error) {
				mu.Lock()
				defer mu.Unlock()
				text := []byte("c_")
				for range 22 {
					text = append(text, base36[pick(rng)])
				}
				return string(text), nil
			}}, nil
		}}
	}
	even, modulo := func(rng *rand.Rand) int { return rng.IntN(36) }, func(rng *rand.Rand) int { return rng.IntN(256) % 36 }
	counting := func(lastBeforeWrap int) Subject {
		n := -1
		return Subject{Format: "unknown", Next: func() (string, error) { n++; return fmt.Sprintf("x%09d", n%(lastBeforeWrap+1)), nil }}
	}
	for _, c := range []expectation{
		{subject(rand.Uint64, even), "random/bits", Pass, "36 characters"},
		{subject(rand.Uint64, modulo), "random/bits", Warn, "too common"},
		{subject(rand.Uint64, even), "clock/restart", Pass, ""},
		{subject(func() uint64 { return 1 }, even), "clock/restart", Fail, "repeat"},
		{subject(rand.Uint64, even), "order/rising", Skip, "no order"},
		{subject(rand.Uint64, even), "layout/valid", Skip, "not known"},
		{counting(1e8), "order/rising", Pass, ""},
		{counting(9999), "order/rising", Warn, "inverted"},
		{counting(9999), "order/unique", Fail, "repeat"},
	} {
		assertResult(t, runOne(t, c.subject, c.check), c.verdict, c.detail)
	}
}

func TestListsOfVersions1And6(t *testing.T) {
	stream := func(version uint64, step time.Duration) Report {
		var text strings.Builder
		// The low field of version 1 goes round every 7 minutes, so its text rises and falls.
		for i := range 50 {
			fmt.Fprintln(&text, gregorianText(version, time.Unix(1645557742, 0).Add(time.Duration(i)*step), 0, 0))
		}
		report, err := listcheck.Check([]listcheck.Input{{Reader: strings.NewReader(text.String())}}, nil)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint("uuidv", version), report.Format)
		return report
	}
	assertResult(t, stream(6, -time.Minute).Result("order/across-ticks"), Fail, "49 of 49")
	assertResult(t, stream(6, time.Minute).Result("layout/timestamp"), Pass, "from 2022-02-22T19:22:22.000Z")
	assertResult(t, stream(1, time.Minute).Result("order/across-ticks"), Pass, "none of 49")
	assertResult(t, stream(1, -time.Minute).Result("order/across-ticks"), Warn, "allowed")

}
