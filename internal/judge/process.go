package judge

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/driver/faketime"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// A process is one of a driver's generators.
type process struct {
	d     *driven
	child *driver.Child
	clock *testClock      // nil if the library sees the system's
	file  *faketime.Clock // what carries clock to the library, unless the driver does

	highest time.Time     // that clock has shown
	slowest time.Duration // of the replies that needed no help from the clock
	slow    bool          // it may wait for the clock in any call
	waits   bool          // the library has waited for the clock in the course of a batch
}

func (d *driven) newGenerator(env Env) (Generator, error) {
	p := &process{d: d}
	args, variables := d.Args, []string{fmt.Sprint(driver.NodeVariable, "=", *env.node)}
	switch clock, stopped := env.Clock.(*testClock); {
	case !stopped || !d.setsClock():
		variables = append(variables, oddZone)
		if d.isGo() && !env.twin && !env.shortReads {
			args = d.LiveArgs
		}
	case d.usesOutsideClock():
		p.clock = clock
		variables = append(variables, p.prepareOutsideClock()...)
	default:
		// Real processes start in different nanoseconds, and a library may seed from those.
		start := clock.lend()
		if p.clock = clock; !env.twin {
			start = start.Add(time.Duration(d.started.Add(1) % 1000))
		}
		variables = append(variables, fmt.Sprintf("%s=%d.%09d", driver.ClockVariable, start.Unix(), start.Nanosecond()))
	}
	if env.twin {
		variables = append(variables, d.TwinEnv...)
	}
	if env.seed != nil {
		variables = append(variables, driver.SeededVariable+"=1")
	}
	if env.shortReads {
		variables = append(variables, driver.ShortReadsVariable+"=1")
	}

	began := time.Now()
	greeting, err := p.launch(args, variables)
	switch {
	case err == nil:
	case env.mayRefuse:
		return Generator{}, err
	case p.file != nil:
		d.abort(fmt.Errorf("with libfaketime preloaded, which %s=off prevents, the driver %w", faketime.Variable, err))
	default:
		d.abort(fmt.Errorf("the driver %w", err))
	}
	p.slowest = time.Since(began) / 10 // a first measure of the machine's load
	if p.clock != nil && p.file == nil {
		p.catchUp(greeting)
	}
	if env.seed != nil && d.has(driver.OpEntropy) {
		p.send(driver.Request{Op: driver.OpEntropy, Hex: hex.EncodeToString(env.seed)})
	}
	return Generator{process: p, Close: func() error { p.child.Stop(); return nil }}, nil
}

// launch starts the process. Its setup may wait for the next tick, so an outside clock
// is moved on if the greeting takes far longer than the first process's.
func (p *process) launch(args, variables []string) (greeting driver.Reply, err error) {
	if p.file != nil {
		defer time.AfterFunc(max(p.d.opts.Timeout/5, 20*p.d.firstStart), func() {
			p.clock.advance(p.clock.tick)
			_ = p.file.Freeze(p.clock.lend()) // if this fails, the silence goes on and is reported
		}).Stop()
	}
	p.child, greeting, err = p.d.launch(args, variables)
	return greeting, err
}

// catchUp moves the suite's clock to where the library's waiting has taken the driver's own.
func (p *process) catchUp(r driver.Reply) {
	if r.UnixMs == nil {
		return
	}
	now, _ := p.clock.peek()
	// A lead of under a microsecond is the one that the process was started with.
	if lead := time.UnixMilli(*r.UnixMs).Add(time.Duration(r.Nanos)).Sub(now); lead >= time.Microsecond {
		p.clock.advance(lead)
	}
}

// prepareOutsideClock returns the variables that give a new process its clock.
func (p *process) prepareOutsideClock() []string {
	if p.file = p.d.Clock; p.file != nil {
		return nil
	}
	var err error
	if p.file, err = faketime.New(p.d.libfaketime, p.d.dir); err != nil {
		p.d.abort(err)
	}
	// A library may read the clock as it loads. But a language may not start at all
	// in a distant year, so it is taken there only afterwards.
	if now := p.clock.lend(); now.Year() > 1970 && now.Year() < 2200 {
		p.mustSet(p.file.Freeze(now))
	}
	return p.file.Env()
}

func (p *process) mustSet(err error) {
	if err != nil {
		p.d.abort(fmt.Errorf("setting the driver's clock: %w", err))
	}
}

func (p *process) send(q driver.Request) driver.Reply {
	r, err := p.child.Exchange(q, p.d.opts.Timeout)
	mustReply(q, r, err)
	return r
}

// call sends a request that makes IDs, at the time that the suite's clock shows.
func (p *process) call(q driver.Request) driver.Reply {
	var r driver.Reply
	var err error
	switch {
	case p.clock == nil:
		if p.d.Clock != nil {
			p.mustSet(p.d.Clock.Release())
		}
		return p.send(q)
	case p.file != nil:
		r, err = p.callOnOutsideClock(q)
	default:
		r, err = p.callOnOwnClock(q)
	}
	if errors.Is(err, driver.ErrSilent) {
		p.d.hungOnOwnClock.Store(p.file == nil)
		panic(stuck{finding{Verdict: Skip}})
	}
	if p.file != nil && strings.Contains(fmt.Sprint(err, r.Refusal()), "Invalid argument") {
		panic(found(Skip, "a call fails with \"Invalid argument\", as Python's time.sleep does under libfaketime; the built-in driver shows the remedy"))
	}
	mustReply(q, r, err)
	return r
}

// unseed replaces the chosen bytes that the library has left with random ones. Two
// draws of all ones would give a duplicate that is the suite's own doing.
func (p *process) unseed() {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // it never fails
	p.send(driver.Request{Op: driver.OpEntropy, Hex: hex.EncodeToString(random)})
}

func (p *process) callOnOwnClock(q driver.Request) (driver.Reply, error) {
	now := p.clock.lend()
	if err := p.send(driver.Request{Op: driver.OpClock, UnixMs: new(now.UnixMilli()), Nanos: now.Nanosecond() % 1e6}).Refusal(); err != nil {
		panic(found(Skip, "the driver cannot set its clock to %d: %.100v", now.UnixMilli(), err.Error()))
	}
	r, err := p.child.Exchange(q, p.d.opts.Timeout)
	p.catchUp(r)
	return r, err
}

func (p *process) callOnOutsideClock(q driver.Request) (driver.Reply, error) {
	start := p.clock.lend()
	if start.After(p.highest) {
		p.highest = start
	}
	p.mustSet(p.file.Freeze(start))

	answered, reached := make(chan struct{}), make(chan time.Time)
	go func() { reached <- p.moveClockUntil(answered, start) }()
	began := time.Now()
	r, err := p.child.Exchange(q, p.d.opts.Timeout+2*p.patience())
	close(answered)
	if end := <-reached; end.After(start) {
		p.clock.set(end)
		p.waits = p.waits || q.Count > few
	} else {
		p.slowest = max(p.slowest, time.Since(began))
	}
	return r, err
}

// patience is how long a silence must last to be a wait for the clock. It grows
// with the machine's load, so that a slow reply is not taken for one.
func (p *process) patience() time.Duration {
	return min(max(time.Second, 20*p.slowest), p.d.opts.Timeout/2)
}

// moveClockUntil moves the clock on for as long as the library is silent: by one
// tick, then past the step back if there was one, then tick by tick. It returns the
// time that it reached.
func (p *process) moveClockUntil(answered <-chan struct{}, now time.Time) time.Time {
	const soon = 5 * time.Millisecond
	pause := p.patience()
	switch {
	case now.Before(p.highest):
	case p.slow:
		pause = 6 * soon
	case p.waits:
		pause /= 10
	}
	for moves := 0; driver.SilentFor(answered, pause); moves++ {
		if moves > 0 && now.Before(p.highest) {
			now = p.highest
		}
		now = now.Add(p.clock.tick)
		_ = p.file.Freeze(now) // if this fails, the silence goes on and is reported
		if now.After(p.highest) || moves > 0 {
			pause = soon
		}
	}
	return now
}

// generate adds n IDs to texts, and stops at the library's first refusal.
func (p *process) generate(texts []string, n int) ([]string, error) {
	q := driver.Request{Op: driver.OpGenerate, Count: n}
	if p.clock != nil && p.d.isGo() {
		q.PaceNs = int64(p.clock.pace)
	}
	r := p.call(q)
	if len(r.IDs) > n || len(r.IDs) < n && r.Error == nil {
		panic(found(Fail, "the driver gave %s for %d", verdicts.Plural(len(r.IDs), "ID"), n).ShownBy(q.String()))
	}
	if len(r.IDs) == n {
		r.Error = nil
	}
	return append(texts, r.IDs...), r.Refusal()
}

// fork returns the parent's n IDs and then the child's.
func (p *process) fork(n int) []string {
	r := p.call(driver.Request{Op: driver.OpFork, Count: n})
	if len(r.IDs) == 0 || len(r.ChildIDs) == 0 {
		panic(found(Skip, "no IDs came from both sides of the fork: %.100v", r.Refusal()))
	}
	return append(r.IDs, r.ChildIDs...)
}

// threads has each of several threads make n IDs.
func (p *process) threads(n int) []driver.TimedCall {
	q := driver.Request{Op: driver.OpThreads, Threads: threads, Count: n}
	if p.clock != nil {
		q.PaceNs = int64(p.clock.tick / 8)
	}
	r := p.call(q)
	if r.Error != nil {
		panic(found(Skip, "the driver cannot run threads: %.100s", *r.Error))
	}
	return r.Calls
}
