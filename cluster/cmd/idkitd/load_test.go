//go:build integration && unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These make the test binary the bare server, so that it is a process like idkitd.
const (
	bareAddrVariable = "BARE_ADDR"
	bareSizeVariable = "BARE_SIZE"
)

func serveBare(addr string) {
	size := os.Getenv(bareSizeVariable)
	n, _ := strconv.Atoi(size)
	body, contentType, length := bytes.Repeat([]byte("1"), n), []string{"application/json"}, []string{size}
	panic(http.ListenAndServe(addr, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"], w.Header()["Content-Length"] = contentType, length
		_, _ = w.Write(body)
	})))
}

// A caller repeats one request on one connection. It does far less than net/http's
// client, whose cost would hide the difference between two servers.
type caller struct {
	conn    net.Conn
	in      *bufio.Reader
	request []byte
}

func dial(t testing.TB, addr string, connections, count int) (callers []*caller) {
	t.Helper()
	body := fmt.Sprintf(`{"count": %d}`, count)
	request := fmt.Appendf(nil, "POST /v1/ids:generate HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", addr, len(body), body)
	for range connections {
		conn, err := net.Dial("tcp", addr)
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		callers = append(callers, &caller{conn, bufio.NewReaderSize(conn, 64<<10), request})
	}
	return callers
}

// call returns the size of the answer, which must be a success.
func (c *caller) call() (size int, err error) {
	if _, err := c.conn.Write(c.request); err != nil {
		return 0, err
	}
	for first := true; ; first = false {
		line, err := c.in.ReadSlice('\n')
		switch {
		case err != nil:
			return 0, err
		case first && !bytes.HasPrefix(line, []byte("HTTP/1.1 200")):
			return 0, fmt.Errorf("got %s", strings.TrimSpace(string(line)))
		case len(line) == len("\r\n"):
			return c.in.Discard(size)
		}
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			size, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
	}
}

// maxCalls bounds one run on a machine of any speed.
const maxCalls = 2_000_000

// drive calls for d, and returns the calls a second and their latencies in order. A
// rate of 0 means as fast as answers come. At any other, a latency counts from when
// its call was due, so a stall counts against every call that it held up.
func drive(t testing.TB, callers []*caller, rate float64, d time.Duration, wantSize int) (perSecond float64, latencies []time.Duration) {
	t.Helper()
	each := make([][]time.Duration, len(callers))
	var running sync.WaitGroup
	start := time.Now()
	for i, c := range callers {
		require.NoError(t, c.conn.SetDeadline(start.Add(d+10*time.Second)))
		running.Go(func() {
			for n := i; n < maxCalls; n += len(callers) {
				due := time.Since(start)
				if rate > 0 {
					due = time.Duration(float64(n) / rate * float64(time.Second))
					time.Sleep(due - time.Since(start))
				}
				if due >= d {
					return
				}
				if size, err := c.call(); err != nil || size != wantSize {
					assert.Fail(t, "bad answer", "%d bytes, want %d; error: %v", size, wantSize, err)
					return
				}
				each[i] = append(each[i], time.Since(start)-due)
			}
		})
	}
	running.Wait()
	took := time.Since(start)
	require.False(t, t.Failed())
	latencies = slices.Concat(each...)
	slices.Sort(latencies)
	return float64(len(latencies)) / took.Seconds(), latencies
}
