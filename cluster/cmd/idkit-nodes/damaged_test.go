package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// claimIn claims the node in the folder's namespace "n" with no wait, and frees it.
func claimIn(dir string, node int) error {
	lease := worker.NewFixed(worker.NewFolderStore(dir), node, &worker.Options{Namespace: "n", FailoverWait: -1})
	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
	if err != nil {
		return err
	}
	return g.Close()
}

func TestListAndSetAsideADamagedRecord(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("IDKIT_STORE", "folder:"+dir)
	require.NoError(t, claimIn(dir, 0))
	require.NoError(t, os.Truncate(filepath.Join(dir, "n", "0.state"), 40))

	status, stdout, stderr := call("--namespace=n", "list")
	assert.Equal(t, 1, status)
	assert.Regexp(t, `\n0 +damaged `, stdout)
	assert.Contains(t, stderr, "set-aside-damaged 0")

	status, _, stderr = call("--namespace=n", "set-aside-damaged", "0")
	require.Equal(t, 0, status, stderr)
	require.NoError(t, claimIn(dir, 1))
	_, stdout, _ = call("--namespace=n", "list")
	assert.Regexp(t, `\n0 +aside .* damaged-\w+\n1 +free `, stdout)
}

// A lineage record that cannot be read counts as lost writes.
func TestResume(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "_lineage"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "_lineage", "store.state"), nil, 0o600))
	require.ErrorIs(t, claimIn(dir, 0), worker.ErrLostWrites)

	status, _, stderr := call("--store=folder:"+dir, "resume")
	require.Equal(t, 0, status, stderr)
	require.NoError(t, claimIn(dir, 0))
}
