//go:build integration && unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

// programs is the folder that holds idkitd and idkit, built as users build them.
var programs string

func TestMain(m *testing.M) {
	if addr := os.Getenv(bareAddrVariable); addr != "" {
		serveBare(addr)
	}
	var err error
	if programs, err = os.MkdirTemp("", "idkitd-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

var build = sync.OnceValue(func() error {
	for _, dir := range []string{".", "../../../cmd/idkit"} {
		if output, err := exec.Command("go", "-C", dir, "build", "-o", programs, ".").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	return nil
})

func command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	require.NoError(t, build())
	cmd := exec.Command(filepath.Join(programs, program), args...)
	cmd.Env = []string{"XDG_STATE_HOME=" + t.TempDir()} // and none of the developer's settings
	return cmd
}

// A replica is a running idkitd.
type replica struct {
	*testserver.Process
	t       testing.TB
	addr    string
	args    []string
	adjust  func(*exec.Cmd) // may be nil
	pid     int
	logFile string
}

func startReplica(t testing.TB, args ...string) *replica {
	t.Helper()
	r := newReplica(t, args...)
	r.start()
	return r
}

func newReplica(t testing.TB, args ...string) *replica {
	t.Helper()
	r := &replica{t: t, addr: testserver.FreeAddr(t), args: args, logFile: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log of %s:\n%s", r.addr, r.log())
		}
	})
	return r
}

func (r *replica) url() string { return "http://" + r.addr }

// initStore runs idkitd --init with the replica's settings.
func (r *replica) initStore() (output []byte, err error) {
	return command(r.t, "idkitd", append([]string{"--init"}, r.args...)...).CombinedOutput()
}

// start creates the counters too, the first time. Some tests expect that to be refused.
func (r *replica) start() {
	r.t.Helper()
	if r.Process == nil && slices.Contains(r.args, "--store") {
		if output, err := r.initStore(); err != nil {
			r.t.Logf("--init: %v: %s", err, output)
		}
	}
	r.launch()
	r.await("/readyz", http.StatusOK)
}

func (r *replica) launch() {
	r.t.Helper()
	log, err := os.OpenFile(r.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(r.t, err)
	defer log.Close()
	cmd := command(r.t, "idkitd", append([]string{"--listen", r.addr}, r.args...)...)
	if cmd.Stderr = log; r.adjust != nil {
		r.adjust(cmd)
	}
	r.Process = testserver.StartProcess(r.t, cmd)
	r.pid = cmd.Process.Pid
}

func (r *replica) await(path string, status int) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		got, _ := r.call(http.MethodGet, path, "")
		return got == status
	}, time.Minute, 20*time.Millisecond, "%s never gave %d", path, status)
}

func (r *replica) stop() {
	r.t.Helper()
	r.Signal(syscall.SIGTERM)
	require.NoError(r.t, r.Wait())
}

func (r *replica) log() string {
	text, _ := os.ReadFile(r.logFile)
	return string(text)
}

// call returns status 0 if there was no answer.
func (r *replica) call(method, path, body string) (status int, answer []byte) {
	request, err := http.NewRequest(method, r.url()+path, strings.NewReader(body))
	if err != nil {
		return 0, nil
	}
	request.Header.Set("Accept", "text/plain")
	request.Close = true
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); err != nil {
		return 0, []byte(err.Error())
	}
	return response.StatusCode, bytes.TrimSpace(answer)
}

// take asks a generator for one ID.
func (r *replica) take(generator string) (status int, answer string) {
	status, body := r.call(http.MethodPost, "/v1/ids:generate", `{"generator":"`+generator+`"}`)
	return status, string(body)
}

// awaitID asks a generator until it gives an ID.
func (r *replica) awaitID(generator string) (id int64) {
	r.t.Helper()
	require.EventuallyWithT(r.t, func(t *assert.CollectT) {
		status, answer := r.take(generator)
		require.Equal(t, http.StatusOK, status, "%s: %s", generator, answer)
		id, _ = strconv.ParseInt(answer, 10, 64)
	}, time.Minute, 50*time.Millisecond)
	return id
}

// A store is a real server, and its URL at any address.
type store struct {
	*testserver.Server
	urlAt func(addr string) string
}

// onEachStore runs test on a server of each kind that a fleet can share.
func onEachStore(t *testing.T, test func(*testing.T, storeurl.Kind, store)) {
	onStores(t, func(storeurl.Kind) bool { return true }, test)
}

func onStores(t *testing.T, wanted func(storeurl.Kind) bool, test func(*testing.T, storeurl.Kind, store)) {
	for _, kind := range storeurl.SharedKinds() {
		if !wanted(kind) {
			continue
		}
		t.Run(kind.Scheme, func(t *testing.T) {
			t.Parallel()
			require.Contains(t, servers, kind.Scheme, "say in servers how to start %s", kind.Name)
			test(t, kind, servers[kind.Scheme](t))
		})
	}
}

// servers start a server for each scheme of package storeurl.
var servers = map[string]func(testing.TB) store{
	"etcd": func(t testing.TB) store {
		return store{testserver.Etcd(t), func(addr string) string { return "etcd://" + addr }}
	},
	"zookeeper": func(t testing.TB) store {
		return store{testserver.ZooKeeper(t), func(addr string) string { return "zookeeper://" + addr }}
	},
	"kubernetes": func(t testing.TB) store {
		s := testserver.Kubernetes(t)
		return store{s.Server, s.StoreURL}
	},
	"redis": func(t testing.TB) store {
		s := store{testserver.Redis(t), func(addr string) string { return "redis://" + addr }}
		nodes, closeClient, err := storeurl.Open(s.urlAt(s.Addr()), "")
		require.NoError(t, err)
		require.NoError(t, cmp.Or(worker.Resume(t.Context(), nodes, nil), closeClient())) // a new server has lost nothing
		return s
	},
	"postgres": func(t testing.TB) store {
		db := testserver.Postgres(t)
		return store{db.Server, db.DSNAt}
	},
	"mysql": func(t testing.TB) store {
		return store{testserver.MariaDB(t).Server, func(addr string) string { return "mysql://root@" + addr + "/idkit" }}
	},
}
