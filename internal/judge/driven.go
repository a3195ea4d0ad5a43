package judge

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// driven turns a driver's processes into a Subject.
type driven struct {
	ctx           context.Context
	opts          DriverOptions
	driver.Driver // the zero value, unless it is built in
	start         func(args, env []string) (*driver.Child, error)
	builtIn       bool
	dir           string // for this run's files

	ops        []string
	firstStart time.Duration // how long the first process took to greet
	takesNode  bool
	started    atomic.Int64 // counts processes
	format     *oracle.Format
	shared     *driver.Child // serves all but generators

	// The outside clock is one that libfaketime gives to a process.
	libfaketime   string // its path
	noLibfaketime error  // why there is none

	ownClock       atomic.Bool // the driver's "clock" request is in use
	hungOnOwnClock atomic.Bool
	triedSwitch    bool

	mu       sync.Mutex
	children []*driver.Child
	failure  error // a process could not be started, which ends the run
}

func (d *driven) has(op string) bool { return slices.Contains(d.ops, op) }

func (d *driven) isGo() bool { return d.LiveArgs != nil }

// hasFineClock reports whether the clock that the library is given has fractions of a millisecond.
func (d *driven) hasFineClock() bool { return d.isGo() || d.usesOutsideClock() }

func (d *driven) usesOutsideClock() bool { return !d.ownClock.Load() && d.libfaketime != "" }

func (d *driven) setsClock() bool { return d.ownClock.Load() || d.libfaketime != "" }

// canSwitchClock is true once, if there is an outside clock to try.
func (d *driven) canSwitchClock() bool {
	can := d.libfaketime != "" && !d.triedSwitch
	d.triedSwitch = true
	return can
}

// err returns why the run cannot go on.
func (d *driven) err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return cmp.Or(d.ctx.Err(), d.failure)
}

// abort ends the trial and the run, for a reason that is not the library's fault.
func (d *driven) abort(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failure = cmp.Or(d.failure, err)
	panic(found(Skip, "%v", err))
}

func (d *driven) launch(args, env []string) (*driver.Child, driver.Reply, error) {
	c, err := d.start(args, append([]string{driver.NodeVariable + "=" + strconv.Itoa(usualNode(d.opts.Format))}, env...))
	if err != nil {
		return nil, driver.Reply{}, fmt.Errorf("did not start: %w", err)
	}
	c.Chatty = d.isGo()
	d.mu.Lock()
	d.children = append(d.children, c)
	d.mu.Unlock()
	greeting, err := c.Exchange(driver.Request{Op: driver.OpHello, Protocol: driver.ProtocolVersion, OutsideClock: d.libfaketime != ""}, 6*d.opts.Timeout)
	if err == nil && greeting.Error != nil {
		err = fmt.Errorf("refused the greeting: %.200s", *greeting.Error)
	}
	return c, greeting, err
}

func (d *driven) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.children {
		c.Stop()
	}
	if d.Close != nil {
		d.Close()
	}
	_ = os.RemoveAll(d.dir) // it is in the system's folder for temporary files
}

// mustReply ends the trial if the exchange of q broke down.
func mustReply(q driver.Request, r driver.Reply, err error) {
	if r.Panic != nil {
		panic(found(Fail, "%s panicked: %.200s", cmp.Or(r.Name, "the library"), *r.Panic).ShownBy(q.String()))
	}
	if errors.Is(err, driver.ErrSilent) {
		panic(stuck{found(Fail, "the driver %v", err).ShownBy(q.String())})
	}
	if err != nil {
		panic(found(Fail, "the driver %v", err).ShownBy(q.String()))
	}
}

// ask sends a request that needs no generator.
func (d *driven) ask(q driver.Request) driver.Reply {
	if d.shared.Stopped() {
		var err error
		if d.shared, _, err = d.launch(d.Args, nil); err != nil {
			d.abort(fmt.Errorf("the driver %w", err))
		}
	}
	r, err := d.shared.Exchange(q, d.opts.Timeout)
	mustReply(q, r, err)
	return r
}

// member returns the member of r that answers q, or else the library's refusal.
func member[T any](q driver.Request, r driver.Reply, name string, value *T) (zero T, err error) {
	if r.Error != nil {
		return zero, r.Refusal()
	}
	if value == nil {
		panic(found(Fail, "the driver's reply has neither %q nor \"error\"", name).ShownBy(q.String()))
	}
	return *value, nil
}

func (d *driven) subject(greeting driver.Reply) (Subject, error) {
	s := Subject{
		Name: cmp.Or(d.opts.Name, greeting.Name, "driver"), Format: cmp.Or(d.opts.Format, greeting.Format),
		Serial: d.opts.Serial, Policy: d.opts.Policy, Progress: d.opts.Progress,
		Timeout: 8 * d.opts.Timeout, // only a backstop: exchange keeps the time, and ends the process
	}
	claims, err := verdicts.ParseClaims(greeting.Claims...)
	if err != nil {
		return s, err
	}
	s.Claims, d.ops, d.takesNode = claims|d.opts.Claims, greeting.Ops, greeting.TakesNode
	d.ownClock.Store(d.has(driver.OpClock))

	text := func(q driver.Request) (string, error) {
		r := d.ask(q)
		return member(q, r, "text", r.Text)
	}
	for _, op := range d.ops {
		switch op {
		case driver.OpGenerate:
			s.NewGenerator = d.newGenerator
		case driver.OpParse:
			s.Parse = d.parse
		case driver.OpFormat:
			s.Text = func(id []byte) (string, error) { return text(driver.Request{Op: op, Hex: hex.EncodeToString(id)}) }
		case driver.OpTime:
			s.Time = d.time
		case driver.OpToUUID:
			s.ToUUID = func(from string) (string, error) { return text(driver.Request{Op: op, Text: &from}) }
		case driver.OpFromUUID:
			s.FromUUID = func(from string) (string, error) { return text(driver.Request{Op: op, Text: &from}) }
		}
		if !slices.Contains(driver.Ops(), op) {
			return s, fmt.Errorf("unknown op %.64q; the ops are %s", op, strings.Join(driver.Ops(), ", "))
		}
	}
	if len(d.ops) == 0 {
		return s, errors.New(`it lists no "ops", so nothing can be checked`)
	}
	return s, nil
}

func (d *driven) time(id []byte) (time.Time, error) {
	q := driver.Request{Op: driver.OpTime, Hex: hex.EncodeToString(id)}
	r := d.ask(q)
	ms, err := member(q, r, "unix_ms", r.UnixMs)
	return time.UnixMilli(ms), err
}

// A foreignTextError is the result of a parser that accepted its input, where that
// result is no ID's text.
type foreignTextError string

func (e foreignTextError) Error() string { return fmt.Sprintf("the result %.80q is no ID", string(e)) }

func (d *driven) parse(text string) ([]byte, error) {
	q := driver.Request{Op: driver.OpParse, Text: &text}
	r := d.ask(q)
	if r.Error == nil && r.Hex == nil && r.Text != nil {
		return d.bytesOf(*r.Text)
	}
	digits, err := member(q, r, "hex", r.Hex)
	if err != nil {
		return nil, err
	}
	data, err := hex.DecodeString(digits)
	if err != nil {
		panic(found(Fail, "the driver's \"hex\" is not hex: %.64q", digits).ShownBy(q.String()))
	}
	return data, nil
}

// bytesOf reads a parser's result, which is the ID's text or its bytes in hex.
func (d *driven) bytesOf(result string) ([]byte, error) {
	if data := make([]byte, d.format.Size); d.format.Parse(data, result) == nil {
		return d.format.Binary(data), nil
	}
	if data, err := hex.DecodeString(result); err == nil && len(data) == d.format.Size && !d.format.IsText && !d.format.Decimal {
		return data, nil
	}
	return nil, foreignTextError(result)
}

// decodes reports whether the type of a Go expression's IDs has any of the standard decoders.
func (d *driven) decodes() bool {
	return d.has(driver.OpDecode) && d.ask(driver.Request{Op: driver.OpDecode}).Error == nil
}

// decode gives data to each of those, and ends the trial if one panics.
func (d *driven) decode(data string) ([]byte, error) {
	q := driver.Request{Op: driver.OpDecode, Hex: hex.EncodeToString([]byte(data))}
	if data != "" {
		q.Text = new(fmt.Sprintf("%.60s", data)) // for the evidence
	}
	return nil, d.ask(q).Refusal()
}
