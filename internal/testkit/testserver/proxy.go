//go:build unix

package testserver

import (
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Proxy forwards TCP connections to a server, and breaks them on request. It
// is safe for concurrent use.
type Proxy struct {
	listener net.Listener

	mu      sync.Mutex
	targets []string // the first gets the next connection
	changed *sync.Cond
	fault   fault
	conns   map[net.Conn]struct{}
}

type fault int

const (
	none fault = iota
	cut
	stalled
	repliesHeld
)

// NewProxy returns a proxy to target that runs until t ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{listener: listener, targets: []string{target}, conns: map[net.Conn]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
	})
	return p
}

// Addr returns the host and port on which the proxy listens.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Cut closes every connection, and each new one at once. What was held back is lost.
func (p *Proxy) Cut() { p.set(cut) }

// Stall holds back all bytes and leaves the connections open, as a partition does.
func (p *Proxy) Stall() { p.set(stalled) }

// HoldReplies lets requests through and holds back their replies. Follow it with
// Cut for lost acknowledgements, or with Restore for late ones.
func (p *Proxy) HoldReplies() { p.set(repliesHeld) }

// Restore ends the fault, and delivers what was held back.
func (p *Proxy) Restore() { p.set(none) }

// Redirect sends new connections to a target, as a change of DNS does, or to several in
// turn, as a balancer does. Open connections stay where they are.
func (p *Proxy) Redirect(targets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.targets = slices.Clone(targets)
}

func (p *Proxy) set(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
	if f == cut {
		for conn := range p.conns {
			conn.Close()
		}
		clear(p.conns)
	}
	p.changed.Broadcast()
}

func (p *Proxy) serve(client net.Conn) {
	defer p.drop(client)
	if !p.track(client) {
		return
	}
	p.mu.Lock()
	target := p.targets[0]
	p.targets = append(p.targets[1:], target)
	p.mu.Unlock()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer p.drop(server)
	if !p.track(server) {
		return
	}
	done := make(chan struct{}, 2)
	go func() { p.forward(server, client, false); done <- struct{}{} }()
	go func() { p.forward(client, server, true); done <- struct{}{} }()
	<-done
}

func (p *Proxy) track(conn net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns[conn] = struct{}{}
	return p.fault != cut
}

func (p *Proxy) drop(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.Close()
	delete(p.conns, conn)
}

func (p *Proxy) forward(dst, src net.Conn, replies bool) {
	buf := make([]byte, 32<<10)
	for {
		n, readErr := src.Read(buf)
		p.mu.Lock()
		for p.fault == stalled || p.fault == repliesHeld && replies {
			p.changed.Wait()
		}
		p.mu.Unlock()
		if _, err := dst.Write(buf[:n]); err != nil || readErr != nil {
			return
		}
	}
}
