package judge

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// This file has the searches for races that are too rare to show in a few thousand calls.

// hammerCalls is how often each thread calls in one round, if it can in a quarter of a second.
const hammerCalls = 25_000

// hammer looks only for duplicates, so that nothing slows the calls down or orders them.
func (t *trial) hammer(live *source) (finding, bool) {
	rounds := 8
	switch {
	case t.slow() || t.format.Collisions(threads*hammerCalls) > 1e-6:
		return finding{}, false
	case t.driver == nil && t.hasClock():
		rounds = 2 // the paced clock has shown most races already
	case t.driver != nil && !t.driver.has(driver.OpHammer):
		return t.raceAgain(live)
	}
	defer live.settle()
	for range rounds {
		var r driver.Reply
		if t.enter("Next", nil); live.process == nil {
			r = t.hammerHere(live)
		} else {
			r = live.process.call(driver.Request{Op: driver.OpHammer, Threads: threads, Count: hammerCalls})
		}
		if t.leave(); r.Repeats > 0 {
			return found(Fail, "%s from %d %s repeat", verdicts.Portion(r.Repeats, r.Made, "ID"), threads, t.threadsNoun()).ShownBy(r.IDs...), true
		}
		if t.overdue() {
			break
		}
	}
	return finding{}, false
}

// raceAgain is the hammer of a driver that has none.
func (t *trial) raceAgain(live *source) (finding, bool) {
	for round, start := 0, time.Now(); round < 200 && time.Since(start) < 1500*time.Millisecond; round++ {
		if outcome, repeated := t.race(live, driver.MostBatch); repeated {
			return outcome, true
		}
	}
	return finding{}, false
}

// hammering lets one check at a time change GOMAXPROCS.
var hammering = make(chan struct{}, 1)

// hammerHere gives each goroutine a thread, so that the system interrupts them even on one core.
func (t *trial) hammerHere(live *source) (r driver.Reply) {
	t.await(func() { hammering <- struct{}{} })
	before := runtime.GOMAXPROCS(threads)
	release := sync.OnceFunc(func() { runtime.GOMAXPROCS(before); <-hammering })
	defer time.AfterFunc(t.Timeout, release).Stop() // the generator may hang
	defer release()

	made := make(chan []string, threads)
	t.together(threads, func() {
		mine := make([]string, 0, hammerCalls)
		for i, start := 0, time.Now(); i < hammerCalls && (i%8 != 0 || time.Since(start) < 250*time.Millisecond); i++ {
			var text string
			if refusing(func() (err error) { text, err = live.Next(); return err }) == nil {
				mine = append(mine, text)
			}
			if rand.IntN(500) == 0 {
				time.Sleep(time.Microsecond) // on waking, it interrupts another thread
			}
		}
		made <- mine
	})
	seen := make(map[string]bool, threads*hammerCalls)
	for range threads {
		for _, text := range <-made {
			if r.Made++; seen[text] && len(r.IDs) < verdicts.MostEvidence {
				r.IDs = append(r.IDs, text)
			}
			seen[text] = true
		}
	}
	r.Repeats = r.Made - len(seen)
	return r
}

// racingAccess finds each of the two accesses in the race detector's report: its kind, function and line.
var racingAccess = regexp.MustCompile(`(?i)((?:previous )?(?:read|write)) at 0x\w+ by [\w ]+: (\S+) \S*?([^/\s]+:\d+)`)

// detectRaces runs a Go driver under the race detector, which needs no luck.
func (t *trial) detectRaces(*source) (finding, bool) {
	if t.driver == nil || !t.driver.isGo() {
		return finding{}, false
	}
	var args []string
	var err error
	t.await(func() { args, err = t.driver.WithRaceDetector() })
	t.restartBudget()
	var child *driver.Child
	if err == nil {
		child, _, err = t.driver.launch(args, []string{"GORACE=halt_on_error=1 atexit_sleep_ms=0"})
	}
	if err != nil {
		return found(Pass, "; the race detector did not run: %.200v", err.Error()), false
	}
	_, _ = child.Exchange(driver.Request{Op: driver.OpHammer, Threads: threads, Count: 2000}, t.driver.opts.Timeout) // a race ends it
	child.Stop()
	if !strings.Contains(child.Stderr(), "DATA RACE") {
		return found(Pass, ", and the race detector finds nothing"), false
	}
	outcome := found(Fail, "the race detector finds a data race, which can repeat or spoil IDs")
	for _, access := range racingAccess.FindAllStringSubmatch(child.Stderr(), 2) {
		outcome.Evidence = append(outcome.Evidence, fmt.Sprintf("%s in %s at %s", strings.ToLower(access[1]), access[2], access[3]))
	}
	return outcome, true
}
