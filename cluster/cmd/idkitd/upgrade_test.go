//go:build integration && unix

package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

var upgradeFrom = flag.String("upgrade-from", "", "the commit whose idkitd TestRollingUpgrade runs beside this one")

// stageLength lets each replica renew its lease and its counters' stamps.
const stageLength = 11 * time.Second

// TestRollingUpgrade takes two replicas from a release to this version, back, and forward again,
// on default settings and under load. No step may cause a duplicate, a jump or a wait.
func TestRollingUpgrade(t *testing.T) {
	if *upgradeFrom == "" {
		t.Skip("it takes minutes; run make upgrade")
	}
	release := buildRelease(t, *upgradeFrom)
	onEachStore(t, func(t *testing.T, kind storeurl.Kind, s store) { roll(t, release, s.urlAt(s.Addr()), kind.Counters) })

	// These name their servers in other ways than MariaDB alone does.
	for name, start := range map[string]func(testing.TB) *testserver.Database{
		"oracle-mysql": func(t testing.TB) *testserver.Database { return testserver.MySQL(t) },
		"galera":       func(t testing.TB) *testserver.Database { return testserver.Galera(t, 1)[0] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			roll(t, release, "mysql:"+start(t).DSN(), true)
		})
	}
}

// buildRelease returns the path of the idkitd of a commit in this repository.
func buildRelease(t *testing.T, commit string) string {
	dir := t.TempDir()
	archive, program := filepath.Join(dir, "source.tar"), filepath.Join(dir, "idkitd")
	output, err := exec.Command("git", "-C", "../../..", "archive", "--output", archive, commit).CombinedOutput()
	require.NoError(t, err, "%s is not in this clone; if that is shallow, run git fetch --unshallow: %s", commit, output)
	for _, argv := range [][]string{
		{"tar", "-xf", archive, "-C", dir},
		{"go", "-C", filepath.Join(dir, "cluster"), "build", "-o", program, "./cmd/idkitd"},
	} {
		output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return program
}

func roll(t *testing.T, release, storeURL string, counters bool) {
	generators := []string{"snowflake"}
	if counters {
		generators = append(generators, "segment", "ticket")
	}
	var all []*servingReplica
	start := func(program string) *servingReplica {
		r := newReplica(t, "--store", storeURL)
		r.adjust = func(cmd *exec.Cmd) { cmd.Path = cmp.Or(program, cmd.Path) }
		r.launch() // with no --init, which an upgrade must not need
		r.await("/readyz", http.StatusOK)
		all = append(all, putUnderLoad(r, generators))
		return all[len(all)-1]
	}
	const thisVersion = ""
	fleet := []*servingReplica{start(release), start(release)}
	time.Sleep(stageLength)
	for _, program := range []string{thisVersion, release, thisVersion} {
		// One replica is replaced after a clean stop, and the other after a crash.
		for i, end := range []func(*replica){(*replica).stop, func(r *replica) { r.Kill() }} {
			fleet[i].endLoad()
			end(fleet[i].replica)
			fleet[i] = start(program)
			time.Sleep(stageLength)
		}
	}
	for _, r := range fleet {
		r.endLoad()
		r.stop()
	}

	for _, r := range all {
		assert.NotRegexp(t, "lost_writes|counter_raised", r.log(), "a wait or a jump")
	}
	assertNoNodeWasShared(t, all)
	for _, generator := range generators {
		var ids []int64
		for _, r := range all {
			require.NotEmpty(t, r.ids[generator])
			ids = append(ids, r.ids[generator]...)
		}
		slices.Sort(ids)
		count, highest := len(ids), ids[len(ids)-1]
		assert.Zero(t, count-len(slices.Compact(ids)), "duplicates from %s", generator)
		if generator != "snowflake" {
			assert.Less(t, highest, int64(1_000_000), "%s has jumped", generator)
		}
		t.Logf("%s: %d IDs up to %d", generator, count, highest)
	}
}

// A servingReplica has a client that keeps what it is given, and whose every call must succeed.
type servingReplica struct {
	*replica
	endLoad func()
	ids     map[string][]int64 // by generator; complete after endLoad
}

func putUnderLoad(r *replica, generators []string) *servingReplica {
	ctx, cancel := context.WithCancel(context.Background())
	var client sync.WaitGroup
	s := &servingReplica{replica: r, ids: map[string][]int64{}, endLoad: func() { cancel(); client.Wait() }}
	r.t.Cleanup(s.endLoad)
	client.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			for _, generator := range generators {
				status, answer := r.call(http.MethodPost, "/v1/ids:generate", fmt.Sprintf(`{"generator":%q,"count":10}`, generator))
				if !assert.Equal(r.t, http.StatusOK, status, "%s: %s", generator, answer) {
					return
				}
				for text := range strings.FieldsSeq(string(answer)) {
					id, err := strconv.ParseInt(text, 10, 64)
					assert.NoError(r.t, err)
					s.ids[generator] = append(s.ids[generator], id)
				}
			}
		}
	})
	return s
}

// assertNoNodeWasShared fails if two replicas used a node in turns, which under this light load
// would seldom give the same Snowflake.
func assertNoNodeWasShared(t *testing.T, replicas []*servingReplica) {
	const sequenceBits, nodeMask = 12, 1023
	highest := map[int64]int64{} // by node, the last ID of the replicas that started earlier
	for _, r := range replicas {
		ids := r.ids["snowflake"]
		for _, id := range ids {
			node := id >> sequenceBits & nodeMask
			require.Greater(t, id>>sequenceBits, highest[node]>>sequenceBits, "node %d had two holders", node)
		}
		for _, id := range ids {
			highest[id>>sequenceBits&nodeMask] = id
		}
	}
}
