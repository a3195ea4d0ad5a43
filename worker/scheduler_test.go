package worker_test

import (
	"container/heap"
	"iter"
	"math/rand/v2"
	"time"
)

// A scheduler runs tasks one at a time in simulated time, so a seed fixes all that
// happens. Each task is a coroutine, and can block inside the code under test.
type scheduler struct {
	*rand.Rand
	elapsed time.Duration
	queue   eventQueue
	serial  int
	running *task
	tasks   []*task
}

type event struct {
	at     time.Duration
	serial int
	run    func()
}

type eventQueue []event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *eventQueue) Push(e any)   { *q = append(*q, e.(event)) }

func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].serial < q[j].serial
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (s *scheduler) after(d time.Duration, run func()) {
	s.serial++
	heap.Push(&s.queue, event{s.elapsed + max(d, 0), s.serial, run})
}

func (s *scheduler) runFor(d time.Duration) {
	end := s.elapsed + d
	for len(s.queue) > 0 && s.queue[0].at <= end {
		e := heap.Pop(&s.queue).(event)
		s.elapsed = e.at
		e.run()
	}
	s.elapsed = end
}

func (s *scheduler) upTo(d time.Duration) time.Duration { return time.Duration(s.Int64N(int64(d))) }

func (s *scheduler) chance(p float64) bool { return s.Float64() < p }

func oneOf[T any](s *scheduler, choices ...T) T { return choices[s.IntN(len(choices))] }

// A process is tasks that pause and die together.
type process struct {
	pausedUntil time.Duration
	dead        bool
}

type task struct {
	*process
	resume    func() (struct{}, bool)
	abort     func()
	yield     func(struct{}) bool
	sleeps    int // tells a stale alarm from the current one
	cancelled bool
	done      bool
}

// aborted unwinds a task at the end of a schedule.
type aborted struct{}

func (s *scheduler) spawn(p *process, body func()) *task {
	t := &task{process: p}
	t.resume, t.abort = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (aborted{}) {
				panic(r)
			}
		}()
		t.yield = yield
		body()
		t.done = true
	})
	s.tasks = append(s.tasks, t)
	s.alarm(t, 0)
	return t
}

// alarm ends t's present sleep after d, or after its process's pause.
func (s *scheduler) alarm(t *task, d time.Duration) {
	sleep := t.sleeps
	s.after(d, func() {
		switch {
		case t.dead || t.done || t.sleeps != sleep:
		case t.pausedUntil > s.elapsed:
			s.alarm(t, t.pausedUntil-s.elapsed)
		default:
			t.sleeps++
			s.running = t
			t.resume()
		}
	})
}

// sleep blocks the running task until d has passed or another alarm rings.
func (s *scheduler) sleep(d time.Duration) {
	t := s.running
	s.alarm(t, d)
	if !t.yield(struct{}{}) {
		panic(aborted{})
	}
}

func (s *scheduler) close() {
	for _, t := range s.tasks {
		s.running = t
		t.abort()
	}
}
