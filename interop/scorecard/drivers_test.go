//go:build integration

package scorecard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/driver"
)

// These tests give each built-in driver a small generator whose faults are known.

func expression(language, setup, next string) driver.Code {
	return driver.Code{Language: language, Setup: setup, Next: next, Program: runtimes[language].program}
}

func only(verdicts map[string]string) *judge.DriverOptions {
	var opts judge.DriverOptions
	for name := range verdicts {
		opts.Policy.Only = append(opts.Policy.Only, name)
	}
	return &opts
}

func assertVerdicts(t *testing.T, want map[string]string, report conformance.Report) {
	t.Helper()
	require.Len(t, report.Checks, len(want))
	for _, result := range report.Checks {
		assert.Equal(t, want[result.Name], string(result.Verdict), "%s: %s", result.Name, result.Detail)
	}
}

// wideCounters make a UUIDv7 whose last 48 bits are a counter, seeded in each
// millisecond. They follow the clock back, let the counter wrap, and ignore a fork.
var wideCounters = map[string]string{
	"node": `let last, n; function make() {
		const now = new Date().getTime(), hex = (x) => x.toString(16).padStart(12, "0");
		n = now === last ? (n + 1) % 2 ** 48 : require("crypto").randomBytes(6).readUIntBE(0, 6);
		last = now;
		return hex(now).replace(/.{8}/, "$&-") + "-7000-8000-" + hex(n);
	}`,
	"python": `import secrets, time
last = n = 0
def make():
    global last, n
    now = time.time_ns() // 10**6
    n, last = (n + 1) % 2**48 if now == last else secrets.randbits(48), now
    return f"{now >> 16:08x}-{now & 0xffff:04x}-7000-8000-{n:012x}"`,
	"ruby": `require "securerandom"
	def make
		now = Process.clock_gettime(Process::CLOCK_REALTIME, :millisecond)
		$n, $last = now == $last ? ($n + 1) % 2**48 : SecureRandom.hex(6).hex, now
		format("%08x-%04x-7000-8000-%012x", now >> 16, now & 0xffff, $n)
	end`,
	"php": `function make() {
		static $last, $n;
		$now = (int) (new DateTime())->format("Uv");
		[$n, $last] = [$now === $last ? ($n + 1) % 2 ** 48 : hexdec(bin2hex(random_bytes(6))), $now];
		return sprintf("%08x-%04x-7000-8000-%012x", $now >> 16, $now & 0xffff, $n);
	}`,
	"java": `long[] last = {0}, n = {0}; var random = new SecureRandom();
	Callable<UUID> g = () -> {
		long now = System.currentTimeMillis();
		byte[] seed = new byte[8];
		if (now != last[0]) random.nextBytes(seed);
		n[0] = (now == last[0] ? n[0] + 1 : java.nio.ByteBuffer.wrap(seed).getLong()) & (1L << 48) - 1;
		last[0] = now;
		return new UUID(now << 16 | 0x7000, 1L << 63 | n[0]);
	}`,
}

func TestDriversControlClockEntropyAndFork(t *testing.T) {
	needLibraries(t)
	for language, setup := range wideCounters {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			next, want := "make()", map[string]string{"clock/rollback-1s": "WARN", "overflow/counter": "FAIL", "clock/fork": "FAIL"}
			if language == "node" || language == "java" {
				want["clock/fork"] = "SKIP"
			}
			if language == "java" {
				next = "g.call()"
			}
			report, err := judge.CheckExpression(t.Context(), expression(language, setup, next), only(want))
			require.NoError(t, err)
			assert.Equal(t, "uuidv7", report.Format)
			assertVerdicts(t, want, report)
		})
	}
}

func TestDriversRunThreads(t *testing.T) {
	needLibraries(t)
	for _, e := range []driver.Code{
		expression("python", "import time\nn = 0\ndef make():\n    global n\n    mine = n + 1\n    time.sleep(1e-4)\n    n = mine\n    return mine", "make()"),
		expression("ruby", "$n = 0", "mine = $n + 1; sleep 1e-4; $n = mine"),
		expression("java", "long[] n = {0}", "{ long mine = n[0] + 1; Thread.sleep(1); return n[0] = mine; }"),
	} {
		t.Run(e.Language, func(t *testing.T) {
			t.Parallel()
			want := map[string]string{"order/threads": "FAIL"}
			report, err := judge.CheckExpression(t.Context(), e, only(want))
			require.NoError(t, err)
			assertVerdicts(t, want, report)
		})
	}
}

func TestPythonLibraryMaySleep(t *testing.T) {
	needLibraries(t)
	const sleepsWhenFull = `import time
last = n = 0
def make():
    global last, n
    while (now := time.time_ns() // 10**6) == last and n == 4095:
        time.sleep(0.001)
    n, last = n + 1 if now == last else 0, now
    return now - 1288834974657 << 22 | n`
	e, opts := expression("python", sleepsWhenFull, "make()"), only(map[string]string{"overflow/counter": ""})
	report, err := judge.CheckExpression(t.Context(), e, opts)
	require.NoError(t, err)
	assert.Equal(t, "waits for the next tick", report.Checks[0].Detail)
}

// Chosen bytes that reached a second seed would make this sound generator repeat an ID.
func TestChosenBytesSeedOnlyOneTick(t *testing.T) {
	needLibraries(t)
	const reseedsWhenFull = `import secrets, time
last = n = 0
def make():
    global last, n
    now = time.time_ns() // 10**6
    if now > last or n == 2**48 - 1:
        n, last = secrets.randbits(48), now + (now <= last)
    else:
        n += 1
    return f"{last >> 16:08x}-{last & 0xffff:04x}-7000-8000-{n:012x}"`
	want := map[string]string{"overflow/counter": "PASS"}
	report, err := judge.CheckExpression(t.Context(), expression("python", reseedsWhenFull, "make()"), only(want))
	require.NoError(t, err)
	assertVerdicts(t, want, report)
}

func TestBrokenExpressionIsNoVerdict(t *testing.T) {
	needLibraries(t)
	for _, language := range driver.Languages() {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			_, err := judge.CheckExpression(t.Context(), expression(language, "", "missing_function()"), nil)
			assert.ErrorContains(t, err, "missing_function")
		})
	}
	_, err := judge.CheckExpression(t.Context(), expression("python", "import uuid", "uuid.uuid7"), nil)
	assert.ErrorContains(t, err, "it must call the generator")
}

// checkPrinted edits the printed driver for Node.js, and runs it as a driver of one's own.
func checkPrinted(t *testing.T, setup string, want map[string]string, edits ...string) {
	source, err := expression("node", setup, "make()").Source(t.Context())
	require.NoError(t, err)
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, source, edits[i])
	}
	path := filepath.Join(t.TempDir(), "driver.mjs")
	require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(source)), 0o600))
	opts := only(want)
	opts.Timeout = 5 * time.Second // one test waits it out
	report, err := judge.CheckDriver(t.Context(), "node '"+path+"'", opts)
	require.NoError(t, err)
	assertVerdicts(t, want, report)
}

// spinsThenRepeats waits for the next millisecond when its sequence is full, and
// then writes the millisecond that it waited out.
const spinsThenRepeats = `let last, n; function make() {
	const now = Date.now();
	n = now === last ? (n + 1) % 4096 : 0;
	if (now === last && n === 0) while (Date.now() <= now);
	last = now;
	return BigInt(now - 1288834974657) << 22n | BigInt(n);
}`

func TestWaitForAStoppedClockIsLookedInto(t *testing.T) {
	needLibraries(t)
	want := map[string]string{"overflow/counter": "FAIL"}
	t.Run("by libfaketime", func(t *testing.T) { checkPrinted(t, spinsThenRepeats, want) })
	t.Run("when the driver's own clock never moves on", func(t *testing.T) {
		checkPrinted(t, spinsThenRepeats, want, `outside_clock ? [] : ["clock"]`, `["clock"]`, "++driver.reads > 100", "false")
	})
	t.Run("by the driver's own clock", func(t *testing.T) {
		t.Setenv("IDKIT_LIBFAKETIME", "off")
		checkPrinted(t, spinsThenRepeats, want)
	})
}

func TestDriverWhoseClockMissesTheLibrary(t *testing.T) {
	needLibraries(t)
	checkPrinted(t, wideCounters["node"], map[string]string{"clock/rollback-1s": "SKIP", "overflow/range-end": "SKIP"},
		`outside_clock ? [] : ["clock"]`, `["clock"]`, "args.length ? args : [Date.now()]", "args")
}
