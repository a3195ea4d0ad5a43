//go:build integration && unix

package leasetest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

const (
	roleVariable = "LEASETEST_ROLE"
	ttl          = 2 * time.Second
	// patience is how long anything may take on a loaded machine.
	patience = 90 * time.Second
)

// A role tells a copy of the test binary to issue IDs until it is killed.
type role struct {
	Store  string
	Nodes  int // from First; 0 means the fixed node 7
	First  int
	Offset time.Duration

	Namespace, Host string

	Program string `json:"-"` // another build of these tests to run in place of this one

	Defaults bool // for the TTL and the timeout, in place of the tests' short ones
	Churn    int  // if set, it closes its generator and makes another after so many IDs
}

func TestMain(m *testing.M) {
	if text := os.Getenv(roleVariable); text != "" {
		var r role
		err := json.Unmarshal([]byte(text), &r)
		if err == nil {
			err = r.play()
		}
		fmt.Println("fatal:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

type offsetClock time.Duration

func (c offsetClock) Now() time.Time      { return time.Now().Add(time.Duration(c)).Round(0) }
func (offsetClock) Sleep(d time.Duration) { time.Sleep(d) }

func (r role) play() error {
	store, _, err := storeurl.Open(r.Store, "")
	if err != nil {
		return err
	}
	start := func() (*snowflake.Generator, error) {
		lease := worker.NewFixed(store, 7, &worker.Options{Timeout: patience})
		if r.Nodes > 0 {
			lease = worker.NewLease(store, &worker.Options{Namespace: r.Namespace, FirstNode: r.First, NodeCount: r.Nodes, Host: r.Host, TTL: ttl, Timeout: ttl})
		}
		if r.Defaults {
			lease = worker.NewLease(store, &worker.Options{Host: r.Host})
		}
		opts := &snowflake.Options{}
		if r.Offset != 0 {
			opts.Clock = offsetClock(r.Offset)
		}
		return snowflake.NewLeased(snowflake.Twitter(), lease, opts)
	}
	for {
		if err := r.issue(start); err != nil {
			return err
		}
	}
}

// issue is the life of one generator.
func (r role) issue(start func() (*snowflake.Generator, error)) error {
	g, err := start()
	for ; err != nil && (r.Nodes > 0 || r.Defaults); g, err = start() {
		fmt.Printf("refused: %q\n", err)
		time.Sleep(100 * time.Millisecond)
	}
	// Nearly every tick is used from sequence 0, so two holders of a node would collide at once.
	for calls := 1; err == nil; calls++ {
		if time.Sleep(time.Millisecond); calls == r.Churn {
			_ = g.Close() // the store may be down
			return nil
		}
		var id snowflake.ID
		if id, err = g.Next(); err == nil {
			_, err = fmt.Println(id)
		} else if errors.Is(err, monotonic.ErrNoLease) {
			_, err = fmt.Printf("no lease: %q\n", err)
			time.Sleep(20 * time.Millisecond)
		}
	}
	return err
}

// An issuer is a running role, and what it has printed.
type issuer struct {
	*testserver.Process
	t    *testing.T
	done chan struct{}

	mu       sync.Mutex
	ids      []snowflake.ID
	firstAt  time.Time
	lastLine string
}

// A fleet is the issuers of one test. When the test ends, it checks their IDs.
type fleet struct {
	t       *testing.T
	issuers []*issuer
}

func newFleet(t *testing.T) *fleet {
	f := &fleet{t: t}
	t.Cleanup(func() {
		seen := map[snowflake.ID]bool{}
		for _, p := range f.issuers {
			p.kill()
			assert.NotContains(t, p.lastLine, "fatal")
			for i, id := range p.ids {
				require.False(t, seen[id], "%v was issued twice", id)
				require.True(t, i == 0 || id > p.ids[i-1], "%v is out of order", id)
				seen[id] = true
			}
		}
		t.Logf("%d processes issued %d IDs", len(f.issuers), len(seen))
	})
	return f
}

func (f *fleet) start(r role) *issuer {
	f.t.Helper()
	r.Host = cmp.Or(r.Host, fmt.Sprint("host-", len(f.issuers)))
	text, err := json.Marshal(r)
	require.NoError(f.t, err)
	out, in, err := os.Pipe()
	require.NoError(f.t, err)
	defer in.Close()
	cmd := exec.Command(cmp.Or(r.Program, os.Args[0]))
	cmd.Env, cmd.Stdout = append(os.Environ(), roleVariable+"="+string(text)), in
	p := &issuer{Process: testserver.StartProcess(f.t, cmd), t: f.t, done: make(chan struct{})}
	f.issuers = append(f.issuers, p)
	go p.collect(out)
	return p
}

func (p *issuer) collect(out io.ReadCloser) {
	defer close(p.done)
	defer out.Close()
	for lines := bufio.NewScanner(out); lines.Scan(); {
		p.mu.Lock()
		p.lastLine = lines.Text()
		if id, err := snowflake.Parse(p.lastLine); err == nil {
			if p.ids = append(p.ids, id); len(p.ids) == 1 {
				p.firstAt = time.Now()
			}
		}
		p.mu.Unlock()
	}
}

func (p *issuer) kill() {
	p.Kill()
	<-p.done
}

func (p *issuer) pause()  { p.Signal(syscall.SIGSTOP) }
func (p *issuer) resume() { p.Signal(syscall.SIGCONT) }

func (p *issuer) state() (count int, lastLine string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.ids), p.lastLine
}

func (p *issuer) within(limit time.Duration, ok func(count int, lastLine string) bool) bool {
	for deadline := time.Now().Add(limit); !ok(p.state()); time.Sleep(2 * time.Millisecond) {
		select {
		case <-p.done:
			return ok(p.state())
		default:
		}
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (p *issuer) await(what string, ok func(count int, lastLine string) bool) {
	p.t.Helper()
	if !p.within(patience, ok) {
		_, line := p.state()
		p.t.Fatalf("waited in vain for %s; the last line was %q", what, line)
	}
}

// serves waits for n more IDs and returns the node of the latest.
func (p *issuer) serves(n int) int {
	p.t.Helper()
	before, _ := p.state()
	p.await("IDs", func(count int, _ string) bool { return count >= before+n })
	p.mu.Lock()
	defer p.mu.Unlock()
	return snowflake.Twitter().Node(p.ids[len(p.ids)-1])
}

func (p *issuer) first() snowflake.ID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ids[0]
}
