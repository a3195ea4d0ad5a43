package judge

import (
	"bufio"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/monotonic"
)

// TestMain lets the test binary serve as a driver.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "driver" {
		serve(os.Stdin, os.Stdout, sound, func(q driver.Request) string {
			if q.Op == "parse" && os.Args[2] == "exits" {
				fmt.Fprintln(os.Stderr, "out of luck")
				os.Exit(3)
			}
			if q.Op == "parse" && os.Args[2] == "hangs" {
				time.Sleep(time.Hour)
			}
			return ""
		})
		return
	}
	m.Run()
}

// serve is a driver for a toy. If meddle returns a line, that is the reply.
func serve(in io.Reader, out io.Writer, f fault, meddle func(driver.Request) string) {
	var manual *monotonic.ManualClock
	g := newToy(f, false, monotonic.SystemClock())
	for lines := bufio.NewScanner(in); lines.Scan(); {
		var q driver.Request
		if json.Unmarshal(lines.Bytes(), &q) != nil {
			return
		}
		if line := meddle(q); line != "" {
			fmt.Fprintln(out, line)
			continue
		}
		r := map[string]any{}
		var err error
		switch q.Op {
		case "hello":
			r = map[string]any{"name": "toy", "format": "uuidv7", "ops": []string{"generate", "clock", "fork", "parse", "format"}, "claims": []string{"ordered-through-rollback"}}
		case "clock":
			manual = monotonic.NewManualClock(time.UnixMilli(*q.UnixMs))
			g.clock = manual
		case "generate":
			var ids []string
			for len(ids) < q.Count && err == nil {
				var id string
				if id, err = g.next(); err == nil {
					ids = append(ids, id)
				}
			}
			if r["ids"] = ids; manual != nil {
				r["unix_ms"] = manual.Now().UnixMilli()
			}
		case "fork":
			child := g.forked()
			var ids, childIDs []string
			for range q.Count {
				id, _ := g.next()
				childID, _ := child.next()
				ids, childIDs = append(ids, id), append(childIDs, childID)
			}
			r["ids"], r["child_ids"] = ids, childIDs
		case "parse":
			var id []byte
			id, err = parseUUID(*q.Text)
			r["hex"] = hex.EncodeToString(id)
		case "format":
			id, _ := hex.DecodeString(q.Hex)
			r["text"], err = uuidText(id)
		}
		if err != nil {
			r["error"] = err.Error()
		}
		if json.NewEncoder(out).Encode(r) != nil {
			return
		}
	}
}

// checkStarted checks a driver that runs in this process, where libfaketime cannot reach it.
func checkStarted(t *testing.T, opts *DriverOptions, start func() (*driver.Child, error)) (Report, error) {
	d, err := newDriven(t.Context(), opts)
	require.NoError(t, err)
	defer d.close()
	d.libfaketime, d.noLibfaketime = "", errors.New("libfaketime is not installed")
	d.start = func(_, _ []string) (*driver.Child, error) { return start() }
	return d.check()
}

func checkServed(t *testing.T, f fault, meddle func(driver.Request) string, only ...string) (Report, error) {
	return checkStarted(t, &DriverOptions{Policy: Policy{Only: only}}, serving(f, meddle))
}

func serving(f fault, meddle func(driver.Request) string) func() (*driver.Child, error) {
	return func() (*driver.Child, error) {
		requests, toDriver := io.Pipe()
		fromDriver, replies := io.Pipe()
		go serve(requests, replies, f, meddle)
		return driver.NewChild(toDriver, fromDriver, func() string {
			toDriver.Close()
			fromDriver.Close()
			return "closed"
		}), nil
	}
}

func answering(op, line string) func(driver.Request) string {
	return func(q driver.Request) string {
		if q.Op == op {
			return line
		}
		return ""
	}
}

func TestDriverIsJudgedLikeASubject(t *testing.T) {
	report, err := checkServed(t, followsLongRollback, answering("", ""))
	require.NoError(t, err)
	for _, result := range report.Checks {
		assert.Equal(t, result.Name == "clock/rollback-10s", isFinding(result), "%+v", result)
	}
	assert.Equal(t, Fail, report.Result("clock/rollback-10s").Verdict)
	assert.Equal(t, "waits for the next tick", report.Result("overflow/counter").Detail)
	assert.Equal(t, Pass, report.Result("encoding/invalid").Verdict)
}

func TestNonsenseIsAFinding(t *testing.T) {
	for _, c := range []struct{ op, line, check, want string }{
		{"parse", "debug: parsing", "encoding/text", "not a JSON object"},
		{"parse", `{"hex":7}`, "encoding/text", "cannot unmarshal"},
		{"parse", `{"hex":"xyz"}`, "encoding/text", "not hex"},
		{"parse", `{}`, "encoding/text", `neither "hex" nor "error"`},
		{"parse", strings.Repeat("x", 2*driver.MostReply), "encoding/text", "longer than 1 MiB"},
		{"generate", `{"ids":[]}`, "layout/valid", "gave 0 IDs for 1"},
		{"generate", `{"error":"no"}`, "layout/valid", "keeps failing: no"},
	} {
		greeting := answering("hello", `{"format":"uuidv7","ops":["`+c.op+`"]}`)
		report, err := checkServed(t, sound, func(q driver.Request) string { return greeting(q) + answering(c.op, c.line)(q) })
		require.NoError(t, err)
		assert.Equal(t, Fail, report.Result(c.check).Verdict)
		assert.Contains(t, report.Result(c.check).Detail, c.want)
	}
}

func TestBadGreetingIsAnError(t *testing.T) {
	for line, want := range map[string]string{
		`{"format":"guid","ops":["parse"]}`:                     "unknown format",
		`{"format":"ulid","ops":["prase"]}`:                     "unknown op",
		`{"format":"ulid"}`:                                     `no "ops"`,
		`{"format":"ulid","ops":["parse"],"claims":["sorted"]}`: "the claims are ordered, ",
		`{"error":"protocol 2 only"}`:                           "protocol 2 only",
	} {
		_, err := checkServed(t, sound, answering("hello", line))
		assert.ErrorContains(t, err, want)
	}
}

func TestDriverProcess(t *testing.T) {
	skipIfShort(t)
	self, err := os.Executable()
	require.NoError(t, err)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	for mode, want := range map[string]string{"exits": `exit status 3; its last words were "out of luck"`, "hangs": "no answer within"} {
		c, err := driver.Command{Line: `"` + self + `" driver ` + mode}.Start(t.Context(), nil)
		require.NoError(t, err)
		greeting, err := c.Exchange(driver.Request{Op: "hello"}, time.Minute)
		require.NoError(t, err)
		assert.Equal(t, "toy", greeting.Name)
		timeout := map[string]time.Duration{"exits": time.Minute, "hangs": time.Millisecond}[mode]
		_, err = c.Exchange(driver.Request{Op: "parse", Text: new("x")}, timeout)
		assert.ErrorContains(t, err, want)
		assert.True(t, c.Stopped())
	}

	report, err := CheckDriver(t.Context(), `"`+self+`" driver exits`, nil)
	require.NoError(t, err)
	assert.Equal(t, Fail, report.Result("encoding/text").Verdict)
	assert.Equal(t, Pass, report.Result("order/text").Verdict, "the driver is started again")

	_, err = CheckDriver(t.Context(), "exit 4", nil)
	assert.ErrorContains(t, err, "the driver exited: exit status 4")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = CheckDriver(cancelled, `"`+self+`" driver exits`, nil)
	assert.ErrorIs(t, err, context.Canceled)
}

// FuzzDriverProtocol has a driver repeat a script of replies. Whatever they are,
// the suite must end without a panic of its own.
func FuzzDriverProtocol(f *testing.F) {
	const id = `"017f22e2-79b0-7cc3-98c4-dc0c0c07398f"`
	f.Add(`{"format":"uuidv7","ops":["generate","clock"]}`, `{"ids":[`+id+`],"unix_ms":5,"error":"x"}`)
	f.Add(`{"format":"snowflake","ops":["generate","clock"]}`, "{}\n"+`{"ids":["5"],"unix_ms":9223372036854775807}`)
	f.Add(`{"format":"ulid","ops":["parse","format","time","to_uuid","from_uuid"]}`, `{"hex":"00","text":"","unix_ms":-1}`)
	f.Add(`{"ops":["generate","clock","entropy","fork","threads"]}`, `{"ids":["a"],"child_ids":["b"],"calls":[{"id":"a","start":2,"end":1}],"error":"x"}`)
	f.Add(`{"format":"nanoid:length=2","ops":["parse"],"claims":["ordered"]}`, `{"error":""}`)
	f.Fuzz(func(t *testing.T, greeting, script string) {
		start := func() (*driver.Child, error) {
			replies := greeting + "\n" + strings.Repeat(script+"\n", 8)
			return driver.NewChild(io.Discard, strings.NewReader(replies), func() string { return "out of replies" }), nil
		}
		if strings.Contains(script, "error") && !strings.Contains(greeting, "uuidv7") {
			t.Skip("a refusal is retried a tick later, and a tick may be long")
		}
		report, err := checkStarted(t, &DriverOptions{Timeout: time.Minute}, start)
		if err != nil {
			return
		}
		for _, result := range report.Checks {
			require.NotContains(t, result.Detail, "panicked: runtime error")
			require.NotEmpty(t, result.Verdict)
		}
		require.NoError(t, report.WriteMarkdown(io.Discard))
	})
}
