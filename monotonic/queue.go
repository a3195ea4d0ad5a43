package monotonic

import (
	"encoding/binary"
	"slices"
)

// A queue holds the calls that are asleep, waiting for a new tick. Callers that are awake
// could use up every new tick before the sleepers woke. To bound the wait, a call that is
// about to issue sets aside one stamp for each sleeper ahead of it, and only then takes its
// own.
type queue struct {
	waiting []*sleeper // not yet served, the oldest first
	spare   []*sleeper // kept so that a wait does not allocate
}

type sleeper struct {
	served bool
	stamp  Stamp
}

// join queues req, unless it is in the queue already.
func (q *queue) join(req *request) {
	if req.sleeper == nil {
		if last := len(q.spare) - 1; last >= 0 {
			req.sleeper, q.spare = q.spare[last], q.spare[:last]
		} else {
			req.sleeper = new(sleeper)
		}
		req.sleeper.served = false
	} else if slices.Contains(q.waiting, req.sleeper) {
		return
	}
	q.waiting = append(q.waiting, req.sleeper)
}

// leave takes req out of the queue, if it is there.
func (q *queue) leave(req *request) {
	if req.sleeper == nil {
		return
	}
	if i := slices.Index(q.waiting, req.sleeper); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	q.spare, req.sleeper = append(q.spare, req.sleeper), nil
}

// serveSleepers takes a stamp for each sleeper ahead of req, while the tick has any.
func (s *Sequencer) serveSleepers(req *request, now reading) (err error) {
	served := 0
	for _, w := range s.queue.waiting {
		if w == req.sleeper || s.counter.room == 0 {
			break
		}
		one := request{limit: 1}
		if err = s.take(&one, &sink{}, now); err != nil {
			break
		}
		w.stamp, w.served = one.first, true
		served++
	}
	s.queue.waiting = slices.Delete(s.queue.waiting, 0, served)
	return err
}

// collect answers req with the stamp that was taken for it while it slept.
func (s *Sequencer) collect(req *request, dst *sink) {
	req.first, req.n = req.sleeper.stamp, 1
	if dst.stamps != nil {
		dst.stamps[0] = req.first
	} else if dst.tails != nil {
		var value [16]byte
		binary.BigEndian.PutUint64(value[:8], req.first.Hi)
		binary.BigEndian.PutUint64(value[8:], req.first.Lo)
		copy(dst.tails, value[len(value)-s.scheme.valueBytes:])
	}
	s.queue.leave(req)
}

// giveUp takes a call that has failed out of the queue.
func (s *Sequencer) giveUp(req *request) {
	s.lock()
	defer s.unlock()
	s.queue.leave(req)
}
