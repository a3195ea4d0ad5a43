package worker_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

func onStateFile(path string) *worker.Lease {
	return worker.NewFixed(worker.NewFileStore(path), 7, nil)
}

func TestRestartAfterACrash(t *testing.T) {
	for _, back := range []time.Duration{0, 5 * time.Second, 6900 * time.Millisecond, 11 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "node")
			store := worker.NewFileStore(path)
			ids, err := crashAfter(4*time.Second, store, worker.NewFixed(store, 7, nil), clockOffBy(0))
			require.NoError(t, err)
			assert.InDelta(t, 2.5, time.Until(list(t, store)[0].Mark).Seconds(), 0.5)

			opts, began := &snowflake.Options{Clock: clockOffBy(-back)}, time.Now()
			if back > 10*time.Second {
				require.ErrorIs(t, refusal(onStateFile(path), opts), monotonic.ErrClockRollback)
				return
			}
			assert.Greater(t, next(t, start(t, onStateFile(path), opts)), ids[len(ids)-1])
			assert.LessOrEqual(t, time.Since(began), 251*time.Millisecond)
		})
	}
}

func TestCrashesDoNotPushTheMarkAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := worker.NewFileStore(filepath.Join(t.TempDir(), "node"))
		for i := range 40 {
			life := time.Duration(i%4) * 100 * time.Millisecond
			_, err := crashAfter(life, store, worker.NewFixed(store, 7, nil), clockOffBy(time.Duration(min(i, 1))*-5*time.Second))
			require.NoError(t, err)
			require.LessOrEqual(t, time.Until(list(t, store)[0].Mark), 250*time.Millisecond)
		}
	})
}

func TestStateFileIsLockedUnderEveryName(t *testing.T) {
	dir := t.TempDir()
	path, alias := filepath.Join(dir, "node"), filepath.Join(dir, "alias")
	start(t, onStateFile(path), nil)
	assert.ErrorContains(t, refusal(onStateFile(path), nil), "is held by process")
	if runtime.GOOS != "windows" {
		require.NoError(t, os.Symlink(path, alias))
		assert.ErrorContains(t, refusal(onStateFile(alias), nil), "is held by process")
	}
}

func TestDamageIsNeverAFreshStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "node")
	require.NoError(t, start(t, onStateFile(path), nil).Close())
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, damaged := range [][]byte{
		nil, sound[:len(sound)/2], sound[:bytes.IndexByte(sound, '\n')+1], make([]byte, len(sound)),
		bytes.Replace(sound, []byte(`"mark":"`), []byte(`"mark":"1`), 1),
	} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		err := refusal(onStateFile(path), nil)
		require.ErrorIs(t, err, worker.ErrDamaged)
		assert.ErrorContains(t, err, path)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(damaged), string(after))
	}

	require.NoError(t, os.WriteFile(path, []byte("idkit-nodes 2 anything"), 0o600))
	assert.ErrorContains(t, refusal(onStateFile(path), nil), "format 2 is from a later release")
	assert.Error(t, refusal(onStateFile(filepath.Dir(path)), nil), "a folder is no state file")
	assert.ErrorContains(t, refusal(onStateFile(""), nil), "the path is empty")
}

func TestFullDisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "node")
		// Each failed write removes its temporary file, and so this link.
		fill := func() { _ = os.Symlink("/dev/full", path+".new") }
		fill()
		require.ErrorIs(t, refusal(worker.NewFixed(fullDisk{worker.NewFileStore(path), fill}, 7, nil), nil), syscall.ENOSPC)
		require.NoFileExists(t, path)

		full := make(chan struct{}, 1)
		g := start(t, worker.NewFixed(fullDisk{worker.NewFileStore(path), func() {
			if len(full) > 0 {
				fill()
			}
		}}, 7, nil), nil)
		last := next(t, g)
		full <- struct{}{}
		time.Sleep(time.Second)
		_, err := g.Next()
		require.ErrorIs(t, err, monotonic.ErrNoLease)
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.ErrorIs(t, g.Close(), syscall.ENOSPC)
		assert.Greater(t, next(t, start(t, onStateFile(path), nil)), last)
	})
}

type fullDisk struct {
	worker.Store
	beforeWrite func()
}

func (d fullDisk) Write(ctx context.Context, c worker.Change) error {
	d.beforeWrite()
	return d.Store.Write(ctx, c)
}

func TestMissingStateIsNeverAFreshStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "node")
		g := start(t, onStateFile(path), nil)
		last := next(t, g)
		require.NoError(t, os.Remove(path))
		time.Sleep(time.Second) // its holder puts it back
		require.NoError(t, g.Close())
		g = start(t, onStateFile(path), &snowflake.Options{Clock: clockOffBy(-3 * time.Second)})
		assert.Greater(t, next(t, g), last)
		require.NoError(t, g.Close())

		require.NoError(t, os.Remove(path))
		require.ErrorIs(t, refusal(onStateFile(path), nil), worker.ErrDamaged)
		require.NoError(t, os.Remove(path+"."+layoutNamespace+".7.lock"))
		require.NoError(t, refusal(onStateFile(path), nil))

		folder := worker.NewFolderStore(dir)
		require.NoError(t, refusal(worker.NewLease(folder, nil), nil))
		require.NoError(t, os.Remove(filepath.Join(dir, layoutNamespace, "layout.state")))
		require.ErrorIs(t, refusal(worker.NewLease(folder, nil), nil), worker.ErrDamaged)
	})
}

func TestFolderRefusesACopiedFile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, start(t, worker.NewLease(worker.NewFolderStore(dir), nil), nil).Close())
	require.NoError(t, os.Link(filepath.Join(dir, layoutNamespace, "0.state"), filepath.Join(dir, layoutNamespace, "1.state")))
	require.ErrorIs(t, refusal(worker.NewLease(worker.NewFolderStore(dir), nil), nil), worker.ErrDamaged)
}

func TestHolderLocksAgainWhenItsFolderIsDeleted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "nodes")
		start(t, worker.NewLease(worker.NewFolderStore(dir), nil), nil)
		require.NoError(t, os.RemoveAll(dir))
		time.Sleep(time.Second)
		assert.True(t, list(t, worker.NewFolderStore(dir))[0].Held)
	})
}

func TestLocalKeepsLayoutsApartUnderTheStateDirectory(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	for node := range 2 {
		assert.Equal(t, node, start(t, worker.NewLocal(nil), nil).Status().Node)
	}
	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLocal(nil).TakeLowest(), nil)
	require.NoError(t, err)
	require.NoError(t, g.Close())

	// Marks are stored under this name, so it must never change.
	folder, err := worker.DefaultFolder()
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(state, "idkit", "nodes"), folder)
	assert.FileExists(t, filepath.Join(folder, twitterNamespace, "0.state"))

	t.Setenv("XDG_STATE_HOME", "relative")
	assert.ErrorContains(t, refusal(worker.NewLocal(nil), nil), "not an absolute path")
}

// While one process flushes the layout's record, the others can neither read nor write it.
func TestLeaseOutwaitsARivalOnASlowDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, flushing := t.TempDir(), make(chan struct{})
		slow, first := worker.NewFolderStore(folder), sync.OnceFunc(func() { close(flushing); time.Sleep(time.Second) })
		worker.ReplaceSync(slow, func(f *os.File) error {
			if strings.HasSuffix(f.Name(), ".new") {
				first()
			}
			return nil
		})
		var wg sync.WaitGroup
		wg.Go(func() { assert.NoError(t, refusal(worker.NewLease(slow, nil), nil)) })
		<-flushing
		store, began := worker.NewFolderStore(folder), time.Now()
		wg.Go(func() { assert.NoError(t, refusal(worker.NewLease(store, nil), nil)) })
		synctest.Wait()
		assert.NoError(t, store.Write(t.Context(), worker.Change{Namespace: "other", Key: "1", Data: "{}"}))
		assert.Zero(t, time.Since(began), "the wait holds up no other namespace")
		wg.Wait()
	})
}
