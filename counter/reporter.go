package counter

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// A reporter gives one counter's events to the observer, without repeating itself.
type reporter struct {
	subject  string // what starts an event's Detail
	observer func(monotonic.Event)

	doubted atomic.Bool // a loss has been reported, and has not been mended yet
	refused atomic.Bool // a refusal to issue has been reported for that loss
	warned  sync.Map    // the risks that have been reported
}

// warn reports each risk once. risk may be empty.
func (r *reporter) warn(risk string) {
	if risk == "" {
		return
	}
	if _, repeated := r.warned.LoadOrStore(risk, struct{}{}); !repeated {
		r.emit(monotonic.EventUnprotected, risk)
	}
}

func (r *reporter) reportLoss(reason string) {
	if !r.doubted.Swap(true) {
		r.emit(monotonic.EventLostWrites, reason)
	}
}

// refuse returns the error for a counter that waits to be raised.
func (r *reporter) refuse(reason string) error {
	if r.doubted.Store(true); !r.refused.Swap(true) {
		r.emit(monotonic.EventLostWrites, reason+"; no ID is issued until the counter is raised")
	}
	return lostWrites(reason)
}

func (r *reporter) lossIsMended() {
	r.doubted.Store(false)
	r.refused.Store(false)
}

func (r *reporter) emit(kind monotonic.EventKind, detail string) {
	event := monotonic.Event{Kind: kind, Time: time.Now(), Detail: r.subject + ": " + detail}
	if r.observer == nil {
		slog.Warn("idkit: "+kind.String(), "detail", event.Detail)
		return
	}
	r.observer(event)
}
