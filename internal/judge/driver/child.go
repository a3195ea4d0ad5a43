package driver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/judge/driver/faketime"
)

// MostReply bounds a reply's line.
const MostReply = 1 << 20

// ErrSilent is for a driver that has hung.
var ErrSilent = errors.New("gave no answer")

// A Child is one running driver.
type Child struct {
	// Chatty means that lines which are no replies are passed over. A Go library can
	// print as it is initialized, before its driver can stop that.
	Chatty bool

	requests io.Writer
	replies  *bufio.Scanner
	// end makes reads and writes fail, and says how the driver ended. It may be
	// called again.
	end    func() string
	done   chan struct{} // closed by stop
	once   sync.Once
	stderr *tail
}

// NewChild returns the driver at the other end of two pipes.
func NewChild(requests io.Writer, replies io.Reader, end func() string) *Child {
	scanner := bufio.NewScanner(replies)
	scanner.Buffer(nil, MostReply)
	return &Child{requests: requests, replies: scanner, end: sync.OnceValue(end), done: make(chan struct{}), stderr: new(tail)}
}

// A Command is how to start a driver: as a line for the shell, or as a program
// with its arguments.
type Command struct {
	Line string
	Args []string
	Dir  string
	Env  []string
}

// Start starts the driver with the variables in extraEnv added.
func (l Command) Start(ctx context.Context, extraEnv []string) (*Child, error) {
	// A driver that is given the end of its input should leave by itself.
	const grace = time.Second
	ctx, kill := context.WithCancel(ctx)
	cmd := shellCommand(ctx, l.Line)
	if l.Args != nil {
		cmd = groupCommand(ctx, l.Args...)
	}
	cmd.Dir, cmd.Env = l.Dir, l.Env
	cmd.Env = append(cmd.Environ(), extraEnv...)
	stderr := new(tail)
	cmd.Stderr, cmd.WaitDelay = stderr, grace
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		kill()
		return nil, err
	}
	c := NewChild(stdin, stdout, func() string {
		defer kill()
		_ = stdin.Close() // Wait reports what matters
		defer time.AfterFunc(grace, kill).Stop()
		_ = cmd.Wait() // the state says more than the error
		if slices.ContainsFunc(extraEnv, func(variable string) bool { return strings.HasPrefix(variable, "FAKETIME") }) {
			faketime.Tidy(cmd.Process.Pid)
		}
		if last := stderr.String(); last != "" {
			last = lastWords(last)
			return fmt.Sprintf("%v; its last words were %q", cmd.ProcessState, last)
		}
		return cmd.ProcessState.String()
	})
	c.stderr = stderr
	return c, nil
}

// Stderr returns the end of what the driver has written to standard error, on one line.
func (c *Child) Stderr() string { return c.stderr.String() }

// Stop ends the driver, and says how it ended.
func (c *Child) Stop() string {
	c.once.Do(func() { close(c.done) })
	return c.end()
}

// Stopped reports whether the driver has been stopped.
func (c *Child) Stopped() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (q Request) String() string { return fmt.Sprintf("%.200s", q.line()) }

func (q Request) line() []byte {
	line, _ := json.Marshal(q) // it holds only strings and integers
	return line
}

// Exchange sends a request and reads its reply. After an error the child is
// stopped. Errors read as what the driver did.
func (c *Child) Exchange(q Request, timeout time.Duration) (Reply, error) {
	answered, hung := make(chan struct{}), make(chan bool, 1)
	go func() {
		silent := SilentFor(answered, timeout)
		if hung <- silent; silent {
			c.Stop()
		}
	}()
	r, err := c.converse(q)
	if close(answered); <-hung {
		err = fmt.Errorf("%w within %v", ErrSilent, timeout)
	}
	if err == nil {
		return r, nil
	}
	if ending := c.Stop(); errors.Is(err, io.EOF) {
		err = fmt.Errorf("exited: %s", ending)
	}
	return Reply{}, err
}

// SilentFor reports whether d passes before answered is closed. It sleeps in parts, so
// that a stall of this process or of the whole machine does not count as silence.
func SilentFor(answered <-chan struct{}, d time.Duration) bool {
	const parts = 5
	for range parts {
		select {
		case <-answered:
			return false
		case <-time.After(d / parts):
		}
	}
	return true
}

func (c *Child) converse(q Request) (r Reply, err error) {
	if _, err := c.requests.Write(append(q.line(), '\n')); err != nil {
		return r, io.EOF
	}
	var line []byte
	for again := true; again; again = c.Chatty && !bytes.HasPrefix(line, []byte(`{"`)) && string(line) != "{}" {
		if !c.replies.Scan() {
			if errors.Is(c.replies.Err(), bufio.ErrTooLong) {
				return r, errors.New("wrote a line longer than 1 MiB")
			}
			return r, io.EOF
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(c.replies.Bytes(), []byte("\ufeff")))
	}
	if !bytes.HasPrefix(line, []byte("{")) {
		return r, fmt.Errorf("wrote %.100q, which is not a JSON object; all but replies belongs on standard error", line)
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return r, fmt.Errorf("wrote %.100q: %w", line, err)
	}
	return r, nil
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 8192
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(len(p)-keep, 0):]...)
	t.text = t.text[max(len(t.text)-keep, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(string(t.text)), " ")
}

// lastWords shortens what a driver wrote as it ended. Go puts the cause before a long
// stack trace, and other languages at or near the end.
func lastWords(stderr string) string {
	const most = 600
	if cause := regexp.MustCompile(`\b(panic|fatal error): `).FindStringIndex(stderr); cause != nil {
		stderr, _, _ = strings.Cut(stderr[cause[0]:], " goroutine ")
	}
	return stderr[max(len(stderr)-most, 0):]
}
