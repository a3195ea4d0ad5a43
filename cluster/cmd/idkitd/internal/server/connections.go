package server

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// leastIdle keeps a new connection open until its first request has had time to arrive.
const leastIdle = 250 * time.Millisecond

// spareFiles returns how many file descriptors clients may take. If they took those
// that the stores need, a lease could not be renewed.
func spareFiles(generators int) int {
	files := fileLimit()
	return files - min(64+4*generators, files/2)
}

// A connectionLimit is a listener that keeps at most a given number of connections. At
// that number it closes those that have been idle the longest, or else stops accepting.
type connectionLimit struct {
	net.Listener
	most   int
	log    *slog.Logger
	start  time.Time
	warned time.Time
	closed atomic.Bool

	mu   sync.Mutex
	open map[*connection]struct{}
}

type connection struct {
	*net.TCPConn
	idleSince atomic.Int64 // counted from the listener's start; 0 during a request
}

func limitConnections(listener net.Listener, most int, log *slog.Logger) *connectionLimit {
	return &connectionLimit{Listener: listener, most: most, log: log, start: time.Now(), open: map[*connection]struct{}{}}
}

func (l *connectionLimit) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{TCPConn: conn.(*net.TCPConn)}
	for !l.add(c) {
		if l.closed.Load() {
			c.Close()
			return nil, net.ErrClosed
		}
		time.Sleep(10 * time.Millisecond)
	}
	return c, nil
}

func (l *connectionLimit) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}

// add reports whether there was room for c, or room could be made.
func (l *connectionLimit) add(c *connection) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.most {
		if time.Since(l.warned) >= failureLogInterval {
			l.warned = time.Now()
			l.log.Warn("connections have reached max-connections or the limit on open files, so idle ones are being closed", "connections", l.most)
		}
		l.closeIdle()
	}
	if len(l.open) >= l.most {
		return false
	}
	l.open[c] = struct{}{}
	return true
}

// closeIdle closes up to an eighth of the connections, so that it is seldom needed.
func (l *connectionLimit) closeIdle() {
	type candidate struct {
		*connection
		since int64
	}
	var idle []candidate
	latest := int64(time.Since(l.start) - leastIdle)
	for c := range l.open {
		if since := c.idleSince.Load(); since != 0 && since <= latest {
			idle = append(idle, candidate{c, since})
		}
	}
	slices.SortFunc(idle, func(a, b candidate) int { return cmp.Compare(a.since, b.since) })
	for _, c := range idle[:min(len(idle), l.most/8+1)] {
		if c.idleSince.Load() == c.since {
			c.Close()
			delete(l.open, c.connection)
		}
	}
}

// noteState is an [http.Server.ConnState].
func (l *connectionLimit) noteState(conn net.Conn, state http.ConnState) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	switch c := conn.(*connection); state {
	case http.StateNew, http.StateIdle:
		c.idleSince.Store(int64(time.Since(l.start)) + 1)
	case http.StateActive:
		c.idleSince.Store(0)
	case http.StateClosed, http.StateHijacked:
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, c)
	}
}
