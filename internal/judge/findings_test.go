package judge

import (
	crand "crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// interop/scorecard/corpus has many more faults, in several languages. These need no compiler.

// flakes returns a Snowflake subject that borrows after the given sequence, and packs its IDs with pack.
func flakes(lastSequence int64, pack func(node, sequence int64) int64) Subject {
	return Subject{Format: "snowflake:node=2", NewGenerator: func(env Env) (Generator, error) {
		node, last, sequence := int64(env.Node()), int64(0), int64(0)
		if env.Clock.Now().UnixMilli() < twitterEpoch {
			panic("the clock is before the epoch")
		}
		return Generator{Next: func() (string, error) {
			if sequence++; sequence > lastSequence {
				last, sequence = last+1, 0
			}
			if now := env.Clock.Now().UnixMilli(); now > last {
				last, sequence = now, 0
			}
			return strconv.FormatInt((last-twitterEpoch)<<22|pack(node, sequence), 10), nil
		}}, nil
	}}
}

func TestNodesAreRead(t *testing.T) {
	usual := func(node, sequence int64) int64 { return node<<12 | sequence }
	cut := func(node, sequence int64) int64 { return node<<12&0xffff | sequence }
	expect(t, map[string]expectation{
		"sound":           {flakes(4095, usual), "layout/node", Pass, "under a full counter too"},
		"sound, several":  {flakes(4095, usual), "order/nodes", Pass, "1023"},
		"dropped":         {flakes(4095, func(_, sequence int64) int64 { return sequence }), "layout/node", Fail, "from node 2"},
		"wide sequence":   {flakes(8191, usual), "layout/node", Fail, "hold another node"},
		"cut":             {flakes(4095, cut), "order/nodes", Fail, "nodes 1 and 17"},
		"too large":       {flakes(4095, usual), "overflow/node", Warn, "takes node 1024"},
		"not given":       {toySnowflake(sound), "order/nodes", Skip, "Env.Node"},
		"refuses a clock": {flakes(4095, usual), "overflow/range-start", Pass, "refuses"},
	})
}

// uuids returns a UUIDv7 subject with no state but its counter. It writes what fields returns.
func uuids(fields func(now time.Time, counter uint64) (ms, randA, randB uint64)) Subject {
	return Subject{Format: "uuidv7", NewGenerator: func(env Env) (Generator, error) {
		var mu sync.Mutex
		var counter, last uint64
		return Generator{Next: func() (string, error) {
			mu.Lock()
			defer mu.Unlock()
			now := env.Clock.Now()
			if counter++; uint64(now.UnixMilli()) != last {
				last, counter = uint64(now.UnixMilli()), 0
			}
			if counter > 0xfff {
				return "", errToy
			}
			ms, randA, randB := fields(now, counter)
			return uuidText(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, ms<<16|0x7000|randA), 1<<63|randB&(1<<62-1)))
		}}, nil
	}}
}

func TestSubtleFaultsAreFlagged(t *testing.T) {
	skipIfShort(t)
	ms := func(now time.Time) uint64 { return uint64(now.UnixMilli()) }
	start := time.Now()
	readOnce := uuids(func(_ time.Time, n uint64) (uint64, uint64, uint64) { return ms(start), n, rand.Uint64() })
	expect(t, map[string]expectation{
		"clock read once": {readOnce, "layout/timestamp", Fail, "stands still"},
		"cached clock": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			return ms(now.Truncate(200 * time.Millisecond)), n, rand.Uint64()
		}), "layout/timestamp", Warn, "cached or coarse"},
		"rounded time": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			return ms(now.Round(time.Millisecond)), n, rand.Uint64()
		}), "layout/timestamp", Warn, "rounds the time up"},
		"one borrowed tick is no drift": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			if ms(now)%5 == 0 {
				return ms(now) + 1, n, rand.Uint64()
			}
			return ms(now), n, rand.Uint64()
		}), "overflow/drift", Pass, "none"},
		"32 random bits": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			return ms(now), n, uint64(rand.Uint32())
		}), "random/bits", Warn, "30 of the low 62"},
		"sign extension": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			return ms(now), n, uint64(int32(rand.Uint32()))
		}), "random/bits", Warn, "follows from bit 31"},
		"little-endian counter": {uuids(func(now time.Time, n uint64) (uint64, uint64, uint64) {
			return ms(now), n&0xff<<4 | n>>8, rand.Uint64()
		}), "order/within-tick", Warn, "inverted"},
		"panics on a JSON digit": {Subject{Format: "xid", JSON: Codec{Unmarshal: func(data []byte) ([]byte, error) {
			if string(data) != "1" {
				return nil, errToy
			}
			return data[1 : len(data)-1], nil
		}}}, "encoding/no-panic", Fail, "panicked"},
	})
	assert.Equal(t, stillRule, runOne(t, readOnce, "order/across-ticks").Rule)
}

// packageLevel returns a subject that makes UUIDv7s with the random bytes from read, and the time from now.
func packageLevel(read func([]byte) (int, error), now func() time.Time) Subject {
	return Subject{Format: "uuidv7", Next: func() (string, error) {
		id := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(now().UnixMilli())<<16|0x7000)[:16]
		_, err := read(id[8:])
		id[8] = id[8]&0x3f | 0x80
		text, _ := uuidText(id)
		return text, err
	}}
}

func TestFreshProcessesOfASubject(t *testing.T) {
	skipIfShort(t)
	localTime := func() time.Time {
		_, offset := time.Now().Zone()
		return time.Now().Add(time.Duration(offset) * time.Second)
	}
	readOnce := func(b []byte) (int, error) { return crand.Reader.Read(b) }
	readFully := func(b []byte) (int, error) { return io.ReadFull(crand.Reader, b) }
	for name, c := range map[string]expectation{
		"fixed seed":       {packageLevel(rand.New(rand.NewSource(1)).Read, time.Now), "order/processes", Fail, "repeat"},
		"sound":            {packageLevel(crand.Read, time.Now), "order/processes", Pass, ""},
		"math/rand":        {packageLevel(rand.Read, time.Now), "random/source", Warn, "not cryptographic"}, //nolint:staticcheck // that is the fault
		"local time":       {packageLevel(crand.Read, localTime), "layout/timestamp", Fail, "away from the clock"},
		"short read":       {packageLevel(readOnce, time.Now), "random/short-reads", Warn, "ignores a short read"},
		"short read, made": {packageLevel(readFully, time.Now), "random/short-reads", Pass, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.subject.Policy.Only = []string{c.check}
			assertResult(t, CheckInBubbles(t, c.subject).Result(c.check), c.verdict, c.detail)
		})
	}
}

func TestWrongUnitIsNotBlamedOnTheClock(t *testing.T) {
	report, err := checkServed(t, secondsForMillis, answering("", ""), "clock/rollback-1s")
	require.NoError(t, err)
	assertResult(t, report.Checks[0], Skip, "see layout/timestamp")
}

func TestOtherLanguagesHaveThreads(t *testing.T) {
	report, err := checkServed(t, sound, answering("", ""), verdicts.Goroutines)
	require.NoError(t, err)
	assert.Equal(t, verdicts.Threads, report.Checks[0].Name)
}

func TestInversionDoesNotEndTheSearchForADuplicate(t *testing.T) {
	const id = `"017f22e2-79b0-7cc3-98c4-dc0c0c07398%d"`
	inverted := fmt.Sprintf(`{"calls":[{"id":`+id+`,"start":1,"end":2},{"id":`+id+`,"start":3,"end":4}]}`, 2, 1)
	report, err := checkServed(t, sound, func(q driver.Request) string {
		return map[string]string{
			driver.OpHello:   `{"format":"uuidv7","ops":["generate","threads","hammer"]}`,
			driver.OpThreads: inverted,
			driver.OpHammer:  `{"made":1000,"repeats":1,"ids":["x"]}`,
		}[q.Op]
	}, verdicts.Threads)
	require.NoError(t, err)
	assertResult(t, report.Checks[0], Fail, "1 of 1,000 IDs")
}

func TestReportCanBeCited(t *testing.T) {
	report := Check(Subject{Name: "stretchr/testify", Format: "ulid", Claims: Ordered, Policy: Policy{Only: []string{"encoding/text"}}})
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	assert.Regexp(t, `(?m)^Versions: .*go1.*\nClaims:   ordered\nChecked:  20\d\d-.* by idkit \S+\nCommand:  .*judge`, text.String())
	assert.Equal(t, `idkit --next 'f('\''a'\'')'`, CommandLine("idkit", "--next", "f('a')"))
}

// A loop over a map does this by chance.
func TestAChildFindsItsSubjectInAnotherOrder(t *testing.T) {
	skipIfShort(t)
	names := []string{"sound", "fixed seed"}
	if os.Getenv(errandVariable) != "" {
		slices.Reverse(names)
	}
	got := map[string]Verdict{}
	for _, name := range names {
		s := packageLevel(map[string]func([]byte) (int, error){"sound": crand.Read, "fixed seed": rand.New(rand.NewSource(1)).Read}[name], time.Now)
		s.Name, s.Policy.Only = name, []string{"order/processes"}
		got[name] = CheckInBubbles(t, s).Result("order/processes").Verdict
	}
	assert.Equal(t, map[string]Verdict{"sound": Pass, "fixed seed": Fail}, got)
}
