//go:build integration && unix

package kubernetes_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/idkit/idkit/cluster/kubernetes"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/storetest"
)

// patience is how long anything may take on a loaded machine.
const patience = 90 * time.Second

// Package leasetest in the cluster module kills and pauses holders, and restarts the server.
func TestOnAnAPIServer(t *testing.T) {
	server := testserver.Kubernetes(t)
	for _, test := range []struct {
		namespace string
		run       func(*testing.T, *tenant)
	}{
		{"suite", testSuite}, {"manifests", testManifests}, {"errors", testErrors},
		{"objects", testObjects}, {"pod", testInAPod}, {"hundred", testAHundredPods},
	} {
		t.Run(test.namespace, func(t *testing.T) {
			if test.namespace != "hundred" { // which is timed, and so runs alone
				t.Parallel()
			}
			test.run(t, newTenant(t, server, test.namespace))
		})
	}
}

// A tenant is a namespace with the shipped Role, and a token of its service account.
type tenant struct {
	t                *testing.T
	server           *testserver.APIServer
	namespace, token string
}

func newTenant(t *testing.T, server *testserver.APIServer, namespace string) *tenant {
	n := &tenant{t: t, server: server, namespace: namespace}
	n.kubectl("create", "namespace", namespace)
	n.kubectl("apply", "--validate=false", "-f", "../deploy/rbac.yaml")
	n.token = n.kubectl("create", "token", "idkit")
	require.Eventually(t, func() bool {
		_, err := n.open().Read(t.Context(), worker.Query{Namespace: "n"})
		return err == nil
	}, patience, 50*time.Millisecond)
	return n
}

func (n *tenant) kubectl(args ...string) string {
	n.t.Helper()
	out, err := n.server.Kubectl(append([]string{"--namespace", n.namespace}, args...)...)
	require.NoError(n.t, err)
	return out
}

// open returns a store with a connection of its own.
func (n *tenant) open(edits ...func(*rest.Config)) worker.Store {
	config := &rest.Config{
		Host: "https://" + n.server.Addr(), BearerToken: n.token, Dial: new(net.Dialer).DialContext,
		TLSClientConfig: rest.TLSClientConfig{CAFile: n.server.CAFile},
	}
	for _, edit := range edits {
		edit(config)
	}
	store, err := kubernetes.NewNodeStore(config, &kubernetes.NodeOptions{Namespace: n.namespace})
	require.NoError(n.t, err)
	return store
}

func lease(store worker.Store, host string) (*snowflake.Generator, error) {
	return snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &worker.Options{Host: host, Timeout: patience}), nil)
}

func testSuite(t *testing.T, n *tenant) {
	storetest.Run(t, storetest.Subject{Open: func() (worker.Store, error) { return n.open(), nil }})
	names, err := worker.Namespaces(t.Context(), n.open(), nil)
	require.NoError(t, err)
	assert.Contains(t, names[0], "storetest-")
}

// Warnings count as errors, so the pods must also meet the strictest security standard.
func testManifests(t *testing.T, n *tenant) {
	n.kubectl("label", "namespace", n.namespace, "pod-security.kubernetes.io/warn=restricted")
	paths, err := filepath.Glob("../deploy/*.yaml")
	require.NoError(t, err)
	var manifests []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.Contains(string(text), "\napiVersion: ") {
			n.kubectl("apply", "--dry-run=server", "--validate=strict", "-f", path)
			manifests = append(manifests, filepath.Base(path))
		}
	}
	assert.Subset(t, manifests, []string{"deployment.yaml", "rbac.yaml", "statefulset.yaml"})
}

func testErrors(t *testing.T, n *tenant) {
	refusal := func(store worker.Store) string {
		g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &worker.Options{NodeCount: 1, Timeout: patience}), nil)
		if err == nil {
			return fmt.Sprint("no refusal; closed with ", g.Close())
		}
		return err.Error()
	}
	assert.Contains(t, refusal(n.open(func(c *rest.Config) { c.BearerToken = "wrong" })), "renew the token")
	assert.Contains(t, refusal(n.open(func(c *rest.Config) { c.CAFile = "" })), "check the certificate authority")
	assert.Contains(t, refusal(n.open(func(c *rest.Config) { c.Host = "https://" + testserver.FreeAddr(t) })), "check that the API server is up")
	mistyped := &tenant{t, n.server, "eroors", n.server.AdminToken}
	assert.Contains(t, refusal(mistyped.open()), `check that the namespace "eroors" exists`)

	// Each verb of the Role is needed. Once node 0 exists, a claim updates it.
	const advice = `a Role in the namespace "errors" that allows list, create and update`
	for _, step := range []struct{ verbs, want string }{
		{`"list","update"`, "cannot create resource"}, {`"create","update"`, "cannot list resource"},
		{`"list","create","update"`, "no refusal; closed with <nil>"}, {`"list","create"`, "cannot update resource"},
	} {
		n.kubectl("patch", "role", "idkit", "--type=json", "-p", `[{"op":"replace","path":"/rules/0/verbs","value":[`+step.verbs+`]}]`)
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			got := refusal(n.open())
			assert.Contains(t, got, step.want)
			assert.Equal(t, strings.HasPrefix(step.want, "cannot"), strings.Contains(got, advice))
		}, patience, 100*time.Millisecond)
	}
}

// The names and annotations are frozen, and others may edit the rest of a Lease.
func testObjects(t *testing.T, n *tenant) {
	const name = "idkit-my-orders-7-3d81b6d0de0f2526"
	store := n.open()
	change := worker.Change{Namespace: "my_orders", Key: "7", Data: "first", Hold: time.Hour}
	require.NoError(t, store.Write(t.Context(), change))
	get := func(path string) string { return n.kubectl("get", "lease", name, "-o", "jsonpath={"+path+"}") }
	assert.JSONEq(t, `{"idkit/data": "first", "idkit/format": "1", "idkit/key": "7", "idkit/namespace": "my_orders", "idkit/version": "1"}`,
		get(".metadata.annotations"))
	assert.Empty(t, get(".metadata.ownerReferences"))

	n.kubectl("patch", "lease", name, "-p",
		`{"metadata": {"labels": {"team": "shop"}, "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "web", "uid": "1"}]}}`)
	change.Version, change.Previous = 1, "another's"
	require.ErrorIs(t, store.Write(t.Context(), change), worker.ErrConflict)
	change.Previous = "first"
	require.NoError(t, store.Write(t.Context(), change))
	assert.JSONEq(t, `{"idkit/namespace-hash": "d38f263f366d428f", "team": "shop"}`, get(".metadata.labels"))
	assert.Empty(t, get(".metadata.ownerReferences"))

	n.kubectl("annotate", "lease", name, "idkit/version-")
	opts := &worker.Options{Namespace: "my_orders", Timeout: patience}
	_, err := worker.List(t.Context(), store, opts)
	require.ErrorIs(t, err, worker.ErrDamaged)
	require.NoError(t, worker.SetAsideDamaged(t.Context(), store, 7, opts))

	n.kubectl("annotate", "--overwrite", "lease", name, "idkit/key=8")
	_, err = worker.List(t.Context(), store, opts)
	require.ErrorContains(t, err, "do not match its name")
}

// A meter counts one client's requests, and notes when its successful writes began.
type meter struct {
	next     http.RoundTripper
	mu       sync.Mutex
	requests int
	writes   []time.Time
}

func (m *meter) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := m.next.RoundTrip(request)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	if err == nil && request.Method != http.MethodGet && response.StatusCode < http.StatusMultipleChoices {
		m.writes = append(m.writes, began)
	}
	return response, err
}

func (m *meter) read() (requests int, writes []time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests, m.writes
}

// The time depends on the machine, so it is logged, and the requests are counted.
func testAHundredPods(t *testing.T, n *tenant) {
	const pods = 100
	meters, nodes := make([]meter, pods), make([]int, pods)
	var requests atomic.Int64
	var wg sync.WaitGroup
	began := time.Now()
	for i := range pods {
		store := n.open(func(c *rest.Config) {
			c.Wrap(func(next http.RoundTripper) http.RoundTripper { meters[i].next = next; return &meters[i] })
		})
		wg.Go(func() {
			if g, err := lease(store, fmt.Sprint("pod-", i)); assert.NoError(t, err) {
				t.Cleanup(func() { g.Close() })
				count, _ := meters[i].read()
				requests.Add(int64(count))
				nodes[i] = g.Status().Node
			}
		})
	}
	wg.Wait()
	claimed := time.Now()
	t.Logf("%d pods had their nodes after %v and %d requests", pods, claimed.Sub(began).Round(time.Millisecond), requests.Load())
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(nodes))), pods)
	assert.Less(t, requests.Load(), int64(40*pods))

	// A claim that was slow has used up some of its window, so two renewals are compared.
	for i := range meters {
		var last []time.Time
		require.Eventually(t, func() bool {
			_, writes := meters[i].read()
			last = writes[max(len(writes)-2, 0):]
			return len(last) == 2 && last[0].After(claimed)
		}, patience, 10*time.Millisecond)
		assert.GreaterOrEqual(t, last[1].Sub(last[0]), 10*time.Second)
	}
}
