package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

func call(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestSeeAndRepairAMark(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("IDKIT_STORE", "folder:"+dir)
	lease := worker.NewLease(worker.NewFolderStore(dir), &worker.Options{Host: "web-0", Label: "eu", NodeCount: 1})
	clock := monotonic.NewManualClock(time.Date(2079, 1, 1, 0, 0, 0, 0, time.UTC))
	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, &snowflake.Options{Clock: clock})
	require.NoError(t, err)
	_, err = g.Next()
	require.NoError(t, err)

	status, _, stderr := call("repair", "0")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "stop that first")
	require.NoError(t, g.Close())

	_, stdout, _ := call("list")
	assert.Regexp(t, `\n0 +ahead +2079-01-01T00:00:00Z +web-0 +\d+ +eu +- +-\n$`, stdout)
	status, _, stderr = call("repair", "0")
	require.Equal(t, 0, status, stderr)
	_, stdout, _ = call("list")
	assert.Regexp(t, `\n0 +free `, stdout)
}

func TestSetAside(t *testing.T) {
	store := "--store=folder:" + t.TempDir()
	for spec, want := range map[string]string{"snowflake": "1023\n", "tsid:nodebits=4": "15\n"} {
		namespace := "--namespace=" + spec[:4]
		_, stdout, stderr := call(store, namespace, "set-aside", spec, "orders")
		assert.Equal(t, want, stdout, stderr)
		_, stdout, _ = call(store, namespace, "list")
		assert.Regexp(t, `aside .* orders\n$`, stdout)
	}
}

func TestNamespaceOfFindsTheLocalNodes(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLocal(nil), nil)
	require.NoError(t, err)
	defer g.Close()
	folder, err := worker.DefaultFolder()
	require.NoError(t, err)

	_, stdout, _ := call("--store=folder:"+folder, "--namespace-of=snowflake", "list")
	assert.Regexp(t, `\n\d+ +held `, stdout)
	status, _, stderr := call("--store=folder:"+folder, "--namespace=default", "list")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "no node was ever claimed")
}

func TestWrongCalls(t *testing.T) {
	t.Setenv("IDKIT_STORE", "")
	store := "--store=folder:" + t.TempDir()
	for _, args := range [][]string{
		{}, {"list"}, {"--store=nosuch:x", "list"}, {store, "list", "x"}, {store, "repair", "-1"}, {"--\x1b"},
		{store, "set-aside", "ulid", "job"}, {store, "--table=t", "list"},
	} {
		status, stdout, stderr := call(args...)
		assert.Equal(t, 2, status, args)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, "--help' for usage")
		assert.NotContains(t, stderr, "\x1b")
	}
}

func TestHelpDoesNotPrintTheStore(t *testing.T) {
	t.Setenv("IDKIT_STORE", "postgres://app:s3cret@db/ids")
	status, stdout, _ := call("--help")
	assert.Equal(t, 0, status)
	assert.Contains(t, stdout, "--store URL")
	assert.NotContains(t, stdout, "s3cret")
}
