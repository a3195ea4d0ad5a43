package counter

import "time"

// segmentReviewPeriod is how long [Segments] serve from memory before a call has the counter
// reviewed in the background. A segment can last for days, and after a loss such as a disk image
// only its holder knows that it was given out. A generator that gets no call makes no review.
const segmentReviewPeriod = time.Minute

// scheduleReview makes a review due one period from now. g.mu is held.
func (g *Segments) scheduleReview() {
	g.cancelReview()
	if g.life.Err() != nil {
		return
	}
	g.reviewTimer = time.AfterFunc(segmentReviewPeriod, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reviewDue = true
		g.current.Load().quiet.Store(0)
	})
}

func (g *Segments) cancelReview() {
	g.reviewDue = false
	if g.reviewTimer != nil {
		g.reviewTimer.Stop()
	}
}

// review waits for its turn among the generators of a [Tags], so that thousands of them do not
// take the connections that fetches and leases need. It gives way to a fetch of its own.
func (g *Segments) review() {
	select {
	case g.reviewing <- struct{}{}:
		defer g.reviewing.release()
		g.mu.Lock()
		g.scheduleReview()
		g.mu.Unlock()
		g.source.review(g.life)
	case <-g.called:
	case <-g.life.Done():
	}
}
