//go:build unix

package testserver

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// An EtcdNetwork is an etcd whose members reach each other through proxies.
type EtcdNetwork struct {
	Members []*Server

	mu       sync.Mutex
	peerURLs []string
	isolated string          // a peer URL
	links    context.Context // ends the open streams between members
	cutLinks context.CancelFunc
}

// NewEtcdNetwork starts an etcd of n members.
func NewEtcdNetwork(t testing.TB, n int) *EtcdNetwork {
	t.Helper()
	e := &EtcdNetwork{peerURLs: make([]string, n)}
	e.links, e.cutLinks = context.WithCancel(context.Background())
	e.Members = startEtcd(t, n, func(member int, peer string) string {
		target, err := url.Parse(peer)
		require.NoError(t, err)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.FlushInterval, proxy.ErrorLog = -1, log.New(io.Discard, "", 0)
		server := httptest.NewServer(e.unlessIsolated(proxy))
		t.Cleanup(server.Close)
		e.peerURLs[member] = server.URL
		return server.URL
	}, nil)
	return e
}

// unlessIsolated knows a request's sender by the header in which etcd names it.
func (e *EtcdNetwork) unlessIsolated(proxy http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		isolated, links := e.isolated, e.links
		e.mu.Unlock()
		if isolated != "" && (isolated == "http://"+r.Host || isolated == r.Header.Get("X-PeerURLs")) {
			panic(http.ErrAbortHandler)
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(links, cancel)()
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Isolate cuts a member off from its peers, but not from clients, until heal is called.
func (e *EtcdNetwork) Isolate(member int) (heal func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cutLinks()
	e.links, e.cutLinks = context.WithCancel(context.Background())
	e.isolated = e.peerURLs[member]
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.isolated = ""
	}
}

// Follower waits until every member has a leader, and returns one that is not it.
func (e *EtcdNetwork) Follower() int {
	for _, m := range e.Members {
		m.Start()
	}
	return slices.IndexFunc(e.Members, func(m *Server) bool {
		return ask(m.t.Context(), m.addr, "GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n", "\netcd_server_is_leader 0") == nil
	})
}

// ForceNewCluster kills every member, and starts one of them again as a cluster of its own.
func (e *EtcdNetwork) ForceNewCluster(member int) *Server {
	for _, m := range e.Members {
		m.Kill()
	}
	survivor := e.Members[member]
	survivor.argv = append(survivor.argv, "--force-new-cluster")
	survivor.Start()
	return survivor
}
