package conformance

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// protocolVersion is sent in the greeting. docs/conformance.md has the protocol.
const protocolVersion = 1

// mostBatch keeps a reply of the longest IDs under mostReply.
const mostBatch = 1000

// DriverOptions configure [CheckDriver].
type DriverOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Timeout is how long a reply may take before the driver has hung. 0 means
	// 10 s. Its first reply may take six times as long.
	Timeout time.Duration
}

// CheckDriver runs every check on a library in any language. command is a line
// for the system's shell that starts a driver: a program that answers one JSON
// request a line, as docs/conformance.md describes. opts may be nil.
//
// Each fresh generator is a fresh process. A driver that hangs, exits or answers
// nonsense fails the check in progress and is started again. The error is for one
// that never gives a usable greeting, or for ctx.
func CheckDriver(ctx context.Context, command string, opts *DriverOptions) (Report, error) {
	timeout := cmp.Or(max(cmp.Or(opts, &DriverOptions{}).Timeout, 0), defaultTimeout)
	return checkDriver(ctx, func() (*child, error) { return startChild(ctx, command) }, timeout)
}

func checkDriver(ctx context.Context, start func() (*child, error), timeout time.Duration) (Report, error) {
	d := &driven{start: start, timeout: timeout}
	defer d.stopAll()
	first, greeting, err := d.launch()
	if err != nil {
		return Report{}, fmt.Errorf("the driver %w", cmp.Or(ctx.Err(), err))
	}
	d.shared = first
	subject, err := d.subject(greeting)
	if err != nil {
		return Report{}, fmt.Errorf("the driver's greeting: %w", err)
	}
	report := Check(subject)
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	return report, nil
}

type request struct {
	Op       string  `json:"op"`
	Protocol int     `json:"protocol,omitempty"`
	Count    int     `json:"count,omitempty"`
	Text     *string `json:"text,omitempty"`
	Hex      string  `json:"hex,omitempty"`
	UnixMs   *int64  `json:"unix_ms,omitempty"`
}

type reply struct {
	Error *string `json:"error"`

	Name   string   `json:"name"`
	Format string   `json:"format"`
	Ops    []string `json:"ops"`
	Claims []string `json:"claims"`

	IDs    []string `json:"ids"`
	Text   *string  `json:"text"`
	Hex    *string  `json:"hex"`
	UnixMs *int64   `json:"unix_ms"`
}

// refusal returns the library's own error, if the reply has one.
func (r reply) refusal() error {
	if r.Error == nil {
		return nil
	}
	return errors.New(*r.Error)
}

// driven turns a driver's processes into a Subject.
type driven struct {
	start   func() (*child, error)
	timeout time.Duration
	shared  *child // serves all but generators

	mu       sync.Mutex
	children []*child
}

func (d *driven) launch() (*child, reply, error) {
	c, err := d.start()
	if err != nil {
		return nil, reply{}, fmt.Errorf("did not start: %w", err)
	}
	d.mu.Lock()
	d.children = append(d.children, c)
	d.mu.Unlock()
	greeting, err := c.exchange(request{Op: "hello", Protocol: protocolVersion}, 6*d.timeout)
	if err == nil && greeting.Error != nil {
		err = fmt.Errorf("refused the greeting: %.200s", *greeting.Error)
	}
	return c, greeting, err
}

func (d *driven) mustLaunch() *child {
	c, _, err := d.launch()
	if err != nil {
		panic(found(Fail, "the driver %v", err))
	}
	return c
}

func (d *driven) stopAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.children {
		c.stop()
	}
}

// send ends the trial if the driver breaks down.
func (d *driven) send(c *child, q request) reply {
	r, err := c.exchange(q, d.timeout)
	if errors.Is(err, errSilent) {
		panic(stuck{found(Fail, "the driver %v", err).shownBy(q.String())})
	}
	if err != nil {
		panic(found(Fail, "the driver %v", err).shownBy(q.String()))
	}
	return r
}

// query sends a request that needs no generator, and returns the member that
// pick chooses from the reply.
func query[T any](d *driven, q request, member string, pick func(reply) *T) (value T, err error) {
	if d.shared.stopped() {
		d.shared = d.mustLaunch()
	}
	r := d.send(d.shared, q)
	if r.Error != nil {
		return value, r.refusal()
	}
	if pick(r) == nil {
		panic(found(Fail, "the driver's reply has neither %q nor \"error\"", member).shownBy(q.String()))
	}
	return *pick(r), nil
}

func (d *driven) subject(greeting reply) (Subject, error) {
	// The watchdog is only a backstop: exchange keeps the time, and ends the process.
	s := Subject{Name: cmp.Or(greeting.Name, "driver"), Format: greeting.Format, Serial: true, Timeout: 8 * d.timeout}
	if _, err := newSuite(s); err != nil {
		return s, err
	}
	for _, claim := range greeting.Claims {
		bit := slices.Index(claimNames[:], claim)
		if bit < 0 {
			return s, fmt.Errorf("unknown claim %.64q; the claims are %v", claim, ^Claims(0))
		}
		s.Claims |= 1 << bit
	}

	text := func(q request) (string, error) { return query(d, q, "text", func(r reply) *string { return r.Text }) }
	for _, op := range greeting.Ops {
		switch op {
		case "generate":
			s.NewGenerator = func(env Env) (Generator, error) { return d.generator(env, slices.Contains(greeting.Ops, "clock")), nil }
		case "clock":
		case "parse":
			s.Parse = d.parse
		case "format":
			s.Text = func(id []byte) (string, error) { return text(request{Op: op, Hex: hex.EncodeToString(id)}) }
		case "time":
			s.Time = func(id []byte) (time.Time, error) {
				ms, err := query(d, request{Op: op, Hex: hex.EncodeToString(id)}, "unix_ms", func(r reply) *int64 { return r.UnixMs })
				return time.UnixMilli(ms), err
			}
		case "to_uuid":
			s.ToUUID = func(from string) (string, error) { return text(request{Op: op, Text: &from}) }
		case "from_uuid":
			s.FromUUID = func(from string) (string, error) { return text(request{Op: op, Text: &from}) }
		default:
			return s, fmt.Errorf("unknown op %.64q; the ops are generate, clock, parse, format, time, to_uuid and from_uuid", op)
		}
	}
	if len(greeting.Ops) == 0 {
		return s, errors.New(`it lists no "ops", so nothing can be checked`)
	}
	return s, nil
}

func (d *driven) parse(text string) ([]byte, error) {
	q := request{Op: "parse", Text: &text}
	digits, err := query(d, q, "hex", func(r reply) *string { return r.Hex })
	if err != nil {
		return nil, err
	}
	data, err := hex.DecodeString(digits)
	if err != nil {
		panic(found(Fail, "the driver's \"hex\" is not hex: %.64q", digits).shownBy(q.String()))
	}
	return data, nil
}

func (d *driven) generator(env Env, hasClock bool) Generator {
	c := d.mustLaunch()
	clock, controlled := env.Clock.(*testClock)
	controlled = controlled && hasClock
	generate := func(n int) ([]string, error) {
		var before int64
		if controlled {
			before = clock.Now().UnixMilli()
			if err := d.send(c, request{Op: "clock", UnixMs: &before}).refusal(); err != nil {
				panic(found(Skip, "the driver cannot set its clock to %d: %.100v", before, err.Error()))
			}
		}
		q := request{Op: "generate", Count: n}
		r := d.send(c, q)
		if len(r.IDs) > n || len(r.IDs) < n && r.Error == nil {
			panic(found(Fail, "the driver gave %s for %d", plural(len(r.IDs), "ID"), n).shownBy(q.String()))
		}
		if controlled && r.UnixMs != nil && *r.UnixMs > before {
			clock.Sleep(time.UnixMilli(*r.UnixMs).Sub(time.UnixMilli(before)))
		}
		if len(r.IDs) == n {
			return r.IDs, nil
		}
		return r.IDs, r.refusal()
	}
	return Generator{
		Close: func() error { c.stop(); return nil },
		batch: func(n int) (texts []string, err error) {
			for len(texts) < n && err == nil {
				var more []string
				more, err = generate(min(n-len(texts), mostBatch))
				texts = append(texts, more...)
			}
			return texts, err
		},
	}
}
