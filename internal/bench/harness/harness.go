// Package harness is the main function of the program that idkit bench builds around a
// user's expression, so that one process times it with idkit and the peers.
package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// A Request says what to time. Its JSON is the program's argument.
type Request struct {
	Formats       []string
	SubjectFormat string // whose contests the subject enters
	Budget        time.Duration
	Timeout       time.Duration // for a call of the subject
	ReplyFile     string        // not standard output, to which the user's code may print
}

// A Reply is what the program found.
type Reply struct {
	Machine bench.Machine
	Results bench.Results
}

// A Subject is the user's code. Its loops spell the expressions out, so that they are
// called as directly as the peers are.
type Subject struct {
	NextLoop  func(n int) error
	Next      func() (any, error)
	ParseLoop func(n int, texts *[workload.Inputs]string) // nil without --parse
}

// Main answers the request in the program's argument, or exits with a message.
func Main(s Subject) {
	if err := answer(s); err != nil {
		exit(err)
	}
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// watch ends the process unless stop is called in time. It covers a whole turn of the
// subject, since a timer for each call would add to the call's time.
func watch(timeout time.Duration) (stop func()) {
	const longestTurn = 2 * time.Second
	timer := time.AfterFunc(timeout+longestTurn, func() { exit(fmt.Errorf("a call did not return within %v; --timeout sets that limit", timeout)) })
	return func() { timer.Stop() }
}

func answer(s Subject) error {
	var request Request
	if err := json.Unmarshal([]byte(os.Args[len(os.Args)-1]), &request); err != nil {
		return err
	}
	contests, selectErr := workload.Select(request.Formats)
	stop := watch(request.Timeout)
	loops, loopsErr := s.loops()
	stop()
	if err := errors.Join(selectErr, loopsErr); err != nil {
		return err
	}
	contests = loops.Enter(contests, request.SubjectFormat)
	for _, c := range contests {
		if last := &c.Contenders[len(c.Contenders)-1]; last.Library == workload.Subject {
			last.Start = func() (workload.Loop, func(), error) { return loops[c.Op], watch(request.Timeout), nil }
		}
	}
	results, err := bench.Run(context.Background(), contests, request.Budget)
	if err != nil {
		return err
	}
	chargeWaits(results)
	reply, err := json.Marshal(Reply{bench.ThisMachine(), results})
	if err != nil {
		return err
	}
	return os.WriteFile(request.ReplyFile, reply, 0o600)
}

func (s Subject) loops() (workload.Loops, error) {
	// These IDs are the inputs for timing Append and Parse. A slow function makes fewer.
	var ids []any
	for start := time.Now(); len(ids) == 0 || len(ids) < workload.Inputs && time.Since(start) < time.Second; {
		id, err := s.Next()
		if err != nil {
			return nil, fmt.Errorf("--next: %w", err)
		}
		ids = append(ids, id)
	}
	appendLoop, texts, err := workload.AppendLoop(ids)
	if err != nil {
		return nil, err
	}
	loops := workload.Generating(s.NextLoop)
	loops[workload.Append] = appendLoop
	if s.ParseLoop != nil {
		loops[workload.Parse] = func(n int) error {
			s.ParseLoop(n, texts)
			return nil // the conformance suite judges what it accepts
		}
	}
	return loops, nil
}

// chargeWaits raises the subject's time to that of its hot loop, at each call rate that is
// above what it can make. A generator at its ceiling now and then waits for the next tick,
// and the timing of spaced calls would drop those long calls as interruptions.
func chargeWaits(results bench.Results) {
	for _, r := range results {
		hotLoop, _ := results.Find(r.Format, workload.Next)
		fastest, _ := hotLoop.Of(workload.Subject)
		for i, t := range r.Timings {
			if interval := float64(r.Op.Interval()); t.Library == workload.Subject && interval > 0 && fastest.Ns > interval {
				r.Timings[i].Ns = max(t.Ns, fastest.Ns)
			}
		}
	}
}
