package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/snowflake"
)

// A latency or a throughput is measured this many times, and the middle run stands.
const repeats = 3

type measurements struct {
	machine     bench.Machine
	speeds      bench.Results
	latencies   []*series[bench.Latency]
	throughputs []*series[bench.Throughput]
}

// A series is the repeated runs of one row of a table.
type series[T any] struct {
	labels []string
	run    func() (T, error)
	runs   []T
}

// middle returns the run with the median key.
func (s *series[T]) middle(key func(T) float64) T {
	slices.SortFunc(s.runs, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return s.runs[len(s.runs)/2]
}

func runInTurn[T any](all []*series[T]) error {
	for range repeats {
		for _, s := range all {
			result, err := s.run()
			if err != nil {
				return fmt.Errorf("%v: %w", s.labels, err)
			}
			s.runs = append(s.runs, result)
		}
	}
	return nil
}

// measure spends most of budget on the contests, and a 240th on each other run.
func measure(budget time.Duration, log io.Writer) (m measurements, err error) {
	seconds := budget.Seconds() / 240
	m.machine, m.latencies, m.throughputs = bench.ThisMachine(), latencySeries(seconds), throughputSeries(seconds)

	fmt.Fprintf(log, "Measuring for about %v on %v\n", budget, m.machine)
	// The contests with the floor get many more rounds, so that each has a turn on an unshared core.
	var overFloor, others []workload.Contest
	for _, c := range allContests() {
		if c.Op == workload.OverFloor {
			overFloor = append(overFloor, c)
		} else {
			others = append(others, c)
		}
	}
	if m.speeds, err = bench.Run(context.Background(), others, budget*5/8); err != nil {
		return m, err
	}
	floors, err := bench.Run(context.Background(), overFloor, budget/4)
	if err != nil {
		return m, err
	}
	m.speeds = append(m.speeds, floors...)
	fmt.Fprintln(log, "Measuring latency")
	if err := runInTurn(m.latencies); err != nil {
		return m, err
	}
	fmt.Fprintln(log, "Measuring Snowflake's ceiling")
	return m, runInTurn(m.throughputs)
}

// rewound stands for the library in the series that times idkit during a rollback.
const rewound = "rewound"

func latencySeries(seconds float64) (all []*series[bench.Latency]) {
	n := max(int(seconds*bench.PacedRate), 1)
	add := func(run func() (bench.Latency, error), labels ...string) {
		all = append(all, &series[bench.Latency]{labels: labels, run: run})
	}
	for _, s := range workload.Services() {
		addSteady := func(c workload.Contender) {
			add(func() (bench.Latency, error) { return bench.Pace(c, n) }, s.Format, c.Library)
		}
		addSteady(s.Ours(nil))
		add(func() (bench.Latency, error) { return bench.PaceRewound(s.Ours, n) }, s.Format, rewound)
		for _, peer := range s.Peers {
			addSteady(peer)
		}
	}
	return all
}

func throughputSeries(seconds float64) (all []*series[bench.Throughput]) {
	n := max(int(seconds*snowflake.Twitter().Rate()), 1)
	add := func(run func() (bench.Throughput, error), labels ...string) {
		all = append(all, &series[bench.Throughput]{labels: labels, run: run})
	}
	for _, c := range workload.TwitterService().Contenders() {
		add(func() (bench.Throughput, error) { return bench.Saturate(c, n) }, c.Library)
	}
	add(func() (bench.Throughput, error) { return bench.SeveralNodes(4, n) }, workload.Ours)
	return all
}
