package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/monotonic"
)

// A problem is an error as RFC 9457 writes it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func newProblem(status int, format string, args ...any) *problem {
	return &problem{"about:blank", http.StatusText(status), status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *problem {
	return newProblem(http.StatusBadRequest, format, args...)
}

// unavailable names the kind of err, and none of its details.
func unavailable(err error) *problem {
	detail := "the generator cannot issue IDs now; the server's log says why"
	switch {
	case errors.Is(err, monotonic.ErrClosed):
		detail = "the replica is shutting down"
	case errors.Is(err, monotonic.ErrLostWrites) && errors.Is(err, counter.ErrUnavailable):
		detail = "the store may have lost writes, so an operator must raise the counter"
	case errors.Is(err, monotonic.ErrLostWrites):
		detail = "the store may have lost writes, so it grants no node until the leases that it may have lost have ended"
	case errors.Is(err, catalog.ErrNotCreated):
		detail = catalog.ErrNotCreated.Error()
	case errors.Is(err, catalog.ErrLayoutChanged):
		detail = "the generator's layout differs from the one that the store has recorded; the server's log has both"
	case errors.Is(err, monotonic.ErrNoLease):
		detail = "the generator has no lease on a node"
	case errors.Is(err, monotonic.ErrClockRollback):
		detail = "the replica's clock is too far behind"
	case errors.Is(err, monotonic.ErrTimeRange):
		detail = "the replica's clock is outside the format's range"
	case errors.Is(err, monotonic.ErrOverflow):
		detail = "the tick has no ID left"
	case errors.Is(err, counter.ErrExhausted):
		detail = "the counter has fewer IDs left than were asked for"
	case errors.Is(err, counter.ErrUnavailable):
		detail = "the store is unavailable"
	case errors.Is(err, context.DeadlineExceeded):
		detail = "the IDs could not be made in time"
	}
	return newProblem(http.StatusServiceUnavailable, "%s", detail)
}

func (p *problem) write(w http.ResponseWriter) {
	if p.Status == http.StatusServiceUnavailable || p.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the client has left
}
