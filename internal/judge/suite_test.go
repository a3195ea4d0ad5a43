package judge

import (
	sqldriver "database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
)

// runOne runs the named check alone.
func runOne(t *testing.T, s Subject, name string) Result {
	suite, err := newSuite(s)
	require.NoError(t, err)
	suite.bubble = bubbleOf(t)
	all := checks()
	return suite.run(all[slices.IndexFunc(all, func(c subjectCheck) bool { return c.name == name })])
}

type expectation struct {
	subject Subject
	check   string
	verdict Verdict
	detail  string
}

func expect(t *testing.T, cases map[string]expectation) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got := runOne(t, c.subject, c.check)
			assert.Equal(t, c.verdict, got.Verdict, got.Detail)
			assert.Contains(t, got.Detail, c.detail)
			assert.NotEmpty(t, got.Rule)
			assert.NotEmpty(t, got.Source)
			if isFinding(got) {
				assert.NotEmpty(t, got.Evidence)
			}
		})
	}
}

func TestSoundToysPass(t *testing.T) {
	skipIfShort(t)
	for _, s := range []Subject{toyUUID(sound), toySnowflake(sound), clockless(toyUUID(sound))} {
		for _, result := range CheckInBubbles(t, s).Checks {
			assert.False(t, isFinding(result), "%s: %+v", s.Format, result)
		}
	}
}

func unclaimed(s Subject) Subject { return with(s, func(s *Subject) { s.Claims = 0 }) }

func nanoIDs(alphabet string, pick func(place int) int) Subject {
	return Subject{Format: "nanoid:alphabet=" + alphabet, Next: func() (string, error) {
		text := make([]byte, 21)
		for i := range text {
			text[i] = alphabet[pick(i)%len(alphabet)]
		}
		return string(text), nil
	}}
}

func TestBrokenGeneratorsAreCaught(t *testing.T) {
	mixedCase := with(clockless(toyUUID(sound)), func(s *Subject) {
		next := s.Next
		s.Next = func() (string, error) {
			text, err := next()
			if rand.IntN(2) == 0 {
				text = strings.ToUpper(text)
			}
			return text, err
		}
	})
	const base36 = "0123456789abcdefghijklmnopqrstuvwxyz"
	expect(t, map[string]expectation{
		"wrong version":            {toyUUID(wrongVersion), "layout/valid", Fail, "version is 4"},
		"wrong variant":            {toyUUID(wrongVariant), "layout/valid", Fail, "variant bits are 11"},
		"seconds for milliseconds": {toyUUID(secondsForMillis), "layout/timestamp", Fail, "years or more"},
		"local time":               {toyUUID(localTime), "layout/timestamp", Fail, "away from the clock"},
		"one ID a tick":            {toyUUID(sameID), "order/unique", Fail, "repeat"},
		"no counter, claimed":      {toyUUID(noCounter), "order/within-tick", Fail, "are inverted"},
		"no counter":               {unclaimed(toyUUID(noCounter)), "order/within-tick", Warn, "are inverted"},
		"little-endian time":       {toyUUID(littleEndianTime), "order/across-ticks", Fail, "goes back"},
		"clock outside the lock":   {toyUUID(clockOutsideLock), "order/goroutines", Fail, "below one already returned"},
		"duplicates in a race":     {toySnowflake(clockOutsideLock), "order/goroutines", Fail, "repeat"},
		"mixed case":               {mixedCase, "order/text", Fail, "sort otherwise"},
		"counter wraps":            {unclaimed(toyUUID(counterWraps)), "overflow/counter", Fail, "wraps"},
		"sequence wraps":           {unclaimed(toySnowflake(counterWraps)), "overflow/counter", Fail, "repeat"},
		"counter spills":           {toyUUID(counterSpillsIntoVersion), "overflow/counter", Fail, "version is 8"},
		"drift":                    {toyUUID(borrows), "overflow/drift", Warn, "ahead of the clock"},
		"time wraps at the start":  {toySnowflake(timeWraps), "overflow/range-start", Warn, "invalid ID"},
		"time wraps at the end":    {toyUUID(timeWraps), "overflow/range-end", Warn, "wraps"},
		"rollback, claimed":        {toyUUID(followsRollback), "clock/rollback-1ms", Fail, "follows the clock back"},
		"rollback":                 {unclaimed(toyUUID(followsRollback)), "clock/rollback-1s", Warn, "follows the clock back"},
		"long rollback":            {toyUUID(followsLongRollback), "clock/rollback-10s", Fail, "follows the clock back"},
		"rollback repeats":         {unclaimed(toySnowflake(followsRollback)), "clock/rollback-1ms", Fail, "repeats"},
		"refusal resets":           {toySnowflake(refusalResets), "clock/rollback-1s", Fail, "repeats"},
		"restart, claimed":         {toySnowflake(reusesFirstTick), "clock/restart", Fail, "duplicates"},
		"restart":                  {unclaimed(toySnowflake(reusesFirstTick)), "clock/restart", Warn, "duplicates"},
		"fixed seed":               {unclaimed(toyUUID(fixedSeed)), "clock/restart", Fail, "random bits repeat"},
		"stuck bit":                {toyUUID(stuckBit), "random/bits", Warn, "stuck or biased: 13"},
		"guessable step":           {toyUUID(zeroTail), "random/steps", Warn, "small or constant step"},
		"modulo bias":              {nanoIDs(base36, func(int) int { return rand.IntN(256) }), "random/bits", Warn, "too common"},
		"stuck character":          {nanoIDs(base36, func(i int) int { return i * rand.IntN(1000) }), "random/bits", Warn, "character 1 never"},

		"wraps in a bubble":                    {clockless(toyUUID(counterWraps)), "overflow/counter", Fail, "wraps"},
		"repeats in a bubble":                  {clockless(toySnowflake(counterWraps)), "overflow/counter", Fail, "repeat"},
		"drifts in a bubble":                   {clockless(toyUUID(borrows)), "overflow/drift", Warn, "ahead of the clock"},
		"rollback in a bubble":                 {clockless(toyUUID(followsRollback)), "clock/rollback-10s", Fail, "follows the clock back"},
		"repeats in a bubble after a rollback": {clockless(unclaimed(toySnowflake(followsRollback))), "clock/rollback-1s", Fail, "set MonotonicClock"},
	})
}

func TestBrokenParsersAreCaught(t *testing.T) {
	uuid := func(change func(*Subject)) Subject { return with(toyUUID(sound), change) }
	parser := func(prepare func(string) string) Subject {
		return Subject{Format: "uuidv7", Parse: func(text string) ([]byte, error) { return parseUUID(prepare(text)) }}
	}
	guid := func(id []byte) ([]byte, error) { slices.Reverse(id[:4]); return id, nil }
	number := Codec{
		Marshal: func(id []byte) ([]byte, error) { return json.Marshal(binary.BigEndian.Uint64(id)) },
		Unmarshal: func(data []byte) ([]byte, error) {
			n, err := strconv.ParseUint(string(data), 10, 64)
			return binary.BigEndian.AppendUint64(nil, n), err
		},
	}
	float := Codec{Marshal: number.Marshal, Unmarshal: func(data []byte) ([]byte, error) {
		n, err := strconv.ParseFloat(string(data), 64)
		return binary.BigEndian.AppendUint64(nil, uint64(n)), err
	}}
	ulidOf := func(text string) (string, error) {
		id, err := parseUUID(text)
		return string(encoding.AppendBase32(nil, (*[16]byte)(id))), err
	}
	expect(t, map[string]expectation{
		"time through nanoseconds": {uuid(func(s *Subject) {
			s.Time = func(id []byte) (time.Time, error) {
				return time.Unix(0, int64(binary.BigEndian.Uint64(id)>>16)*1e6), nil
			}
		}), "layout/vectors", Fail, "wrong"},
		"swapped digits":  {parser(func(s string) string { return s[1:2] + s[:1] + s[2:] }), "layout/vectors", Fail, "wrong"},
		"lower case only": {parser(func(s string) string { return strings.ReplaceAll(s, "F", "!") }), "encoding/text", Fail, "round trips"},
		"GUID byte order": {uuid(func(s *Subject) { s.Binary = Codec{Marshal: guid, Unmarshal: guid} }), "encoding/binary", Warn, "big-endian"},
		"binary one way":  {uuid(func(s *Subject) { s.Binary.Marshal = guid }), "encoding/binary", Fail, "round trips"},
		"JSON number":     {Subject{Format: "snowflake", JSON: number}, "encoding/json", Warn, "JavaScript"},
		"JSON by a float": {Subject{Format: "snowflake", JSON: float}, "encoding/json", Fail, "round trips"},
		"Scan of no bytes": {uuid(func(s *Subject) {
			s.Scan = func(src any) ([]byte, error) { text, _ := src.(string); return parseUUID(text) }
		}), "encoding/sql", Warn, "returns bytes"},
		"Value of no SQL type": {uuid(func(s *Subject) {
			s.Value = func(id []byte) (sqldriver.Value, error) { return [16]byte(id), nil }
		}), "encoding/sql", Fail, "round trips"},
		"conversion sets a version": {Subject{Format: "ulid", FromUUID: ulidOf, ToUUID: func(text string) (string, error) {
			var id [16]byte
			err := encoding.ParseBase32(&id, text)
			id[6] = 0x40 | id[6]&0xf
			return string(encoding.AppendUUID(nil, &id)), err
		}}, "encoding/uuid", Fail, "conversions"},
		"foreign digits":  {parser(func(s string) string { return strings.ReplaceAll(s, "!", "0") }), "encoding/invalid", Fail, "some other ID"},
		"ignores the end": {parser(func(s string) string { return s[:min(len(s), 36)] }), "encoding/invalid", Fail, "some other ID"},
		"trims space":     {parser(strings.TrimSpace), "encoding/invalid", Warn, "the ID within"},
		"short input":     {parser(func(s string) string { return s[:36] }), "encoding/no-panic", Fail, "Parse panicked"},
		"Scan of any type": {uuid(func(s *Subject) {
			s.Scan = func(src any) ([]byte, error) { return parseUUID(src.(string)) }
		}), "encoding/no-panic", Fail, "Scan panicked"},
	})
}

func TestWaysToCopeAreClassed(t *testing.T) {
	expect(t, map[string]expectation{
		"sleeps":             {toyUUID(sound), "overflow/counter", Pass, "waits"},
		"spins":              {toySnowflake(spins), "overflow/counter", Pass, "waits"},
		"borrows":            {toyUUID(borrows), "overflow/counter", Pass, "borrows"},
		"fails":              {toySnowflake(failsWhenFull), "overflow/counter", Pass, "fails"},
		"has no counter":     {toyUUID(noCounter), "overflow/counter", Skip, "no counter"},
		"sleeps in a bubble": {clockless(toyUUID(sound)), "overflow/counter", Pass, "waits"},
		"continues":          {toyUUID(sound), "clock/rollback-10s", Pass, "continues"},
		"short rollback":     {toyUUID(followsLongRollback), "clock/rollback-1s", Pass, "continues"},
		"waits briefly":      {toyUUID(sleepsOffRollback), "clock/rollback-1ms", Pass, "waits"},
		"monotonic clock": {with(clockless(toyUUID(followsRollback)), func(s *Subject) { s.MonotonicClock = true }),
			"clock/rollback-1s", Skip, "monotonic"},
	})
	for f, want := range map[fault]string{sleepsOffRollback: "for 10s", neverRecovers: "still fails"} {
		got := runOne(t, toyUUID(f), "clock/rollback-10s")
		assert.Equal(t, Warn, got.Verdict)
		assert.Contains(t, got.Detail, want)
	}
}

func TestRaceIsFoundOnOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	assert.Equal(t, Fail, runOne(t, toyUUID(clockOutsideLock), "order/goroutines").Verdict)
}

func TestBusyWaitInABubbleIsNotTested(t *testing.T) {
	var released atomic.Bool
	next := newToy(spins, false, releasable{&released}).next
	got := runOne(t, Subject{Format: "uuidv7", Next: next, Timeout: 500 * time.Millisecond}, "overflow/counter")
	released.Store(true)
	assert.Equal(t, Skip, got.Verdict)
	assert.Contains(t, got.Detail, "does not return while the clock stands still")
}

// releasable lets the test end a spin that would otherwise outlive it.
type releasable struct{ released *atomic.Bool }

func (r releasable) Now() time.Time {
	if r.released.Load() {
		return time.Now().Add(time.Hour)
	}
	return time.Now()
}

func (releasable) Sleep(time.Duration) {}

func TestRunGoesOnAfterACrash(t *testing.T) {
	skipIfShort(t)
	release := make(chan struct{})
	defer close(release)
	for want, crash := range map[string]func(){
		"failing: panic: boom":     func() { panic("boom") },
		"Next ended its goroutine": runtime.Goexit,
		"Next did not return":      func() { <-release },
	} {
		report := Check(Subject{Format: "uuidv7", Parse: parseUUID, Timeout: 500 * time.Millisecond, Next: func() (string, error) {
			crash()
			return "", nil
		}})
		assert.True(t, report.Failed())
		assert.Contains(t, report.Result("layout/valid").Detail, want)
		assert.Equal(t, Pass, report.Result("encoding/invalid").Verdict)
		assert.NotEqual(t, Pass, report.Result("order/goroutines").Verdict)
	}
}

func TestWhatIsNotSuppliedIsSkipped(t *testing.T) {
	skipIfShort(t)
	for _, format := range []string{"uuidv7", "ulid", "snowflake", "nanoid", "uuid"} {
		for _, result := range CheckInBubbles(t, Subject{Format: format}).Checks {
			assert.Equal(t, Skip, result.Verdict, "%s: %+v", format, result)
		}
	}
	assert.Equal(t, Skip, Check(clockless(toyUUID(followsRollback))).Result("clock/rollback-1s").Verdict)
}

func TestUnknownFormatFails(t *testing.T) {
	report := Check(Subject{Format: "guid"})
	assert.True(t, report.Failed())
	assert.Contains(t, report.Checks[0].Detail, "uuidv7")
}

func TestFailureNamesTheClaim(t *testing.T) {
	assert.Equal(t, `the subject's claim "ordered"`, runOne(t, toyUUID(noCounter), "order/within-tick").Source)
	assert.Equal(t, "RFC 9562, section 6.2", runOne(t, unclaimed(toyUUID(noCounter)), "order/within-tick").Source)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second or more")
	}
}

func isFinding(r Result) bool { return r.Verdict == Warn || r.Verdict == Fail }
