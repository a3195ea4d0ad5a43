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
	ReplyFile     string // since the user's code may print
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
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func answer(s Subject) error {
	var request Request
	if err := json.Unmarshal([]byte(os.Args[len(os.Args)-1]), &request); err != nil {
		return err
	}
	contests, selectErr := workload.Select(request.Formats)
	loops, loopsErr := s.loops()
	if err := errors.Join(selectErr, loopsErr); err != nil {
		return err
	}
	results, err := bench.Run(context.Background(), loops.Enter(contests, request.SubjectFormat), request.Budget)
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
	// A slow function gets fewer inputs for its text.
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

// chargeWaits corrects the subject's time at each rate that it cannot keep up. There its
// rare, long waits for the next tick would pass for interruptions, and be left out.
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
