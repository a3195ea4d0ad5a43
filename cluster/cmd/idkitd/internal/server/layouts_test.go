package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
	"github.com/idkit/idkit/worker"
)

const (
	firstEpoch = "snowflake:epoch=2020-01-01T00:00:00Z"
	movedEpoch = "snowflake:epoch=2020-01-01T00:00:01Z"
)

func tryStart(t *testing.T, data, generators string) error {
	f := prepare(t, "generators: {"+generators+"}", nil, "--data", data)
	defer f.catalog.Close()
	return f.catalog.Start(t.Context())
}

func nodesIn(data string) worker.Store { return worker.NewFolderStore(filepath.Join(data, "nodes")) }

// runProgram leases a node in the namespace default, as a Go program does.
func runProgram(data, spec string) error {
	g, err := idkit.New(spec, idkit.WithLease(worker.NewLease(nodesIn(data), nil)))
	if err != nil {
		return err
	}
	return g.Close()
}

func TestChangedLayoutIsRefusedAtStartUp(t *testing.T) {
	for _, name := range []string{"snowflake", "orders", strings.Repeat("x", 64)} {
		data := t.TempDir()
		require.NoError(t, tryStart(t, data, name+": '"+firstEpoch+"'"))
		err := tryStart(t, data, name+": '"+movedEpoch+"'")
		require.ErrorIs(t, err, catalog.ErrLayoutChanged, name)
		assert.Regexp(t, `00:00:00Z.*namespace layout-\w+.*00:00:01Z`, err.Error())
		require.ErrorContains(t, tryStart(t, data, name+": {spec: '"+firstEpoch+"', namespace: other}"), "is now other")
		require.ErrorIs(t, tryStart(t, data, name+": 'tsid:nodebits=8'"), catalog.ErrLayoutChanged)

		require.NoError(t, tryStart(t, data, name+": '"+firstEpoch+",prefix=order,worker=3'"), "the IDs have the same bits")
		require.NoError(t, tryStart(t, data, name+": '"+firstEpoch+"', renamed: '"+movedEpoch+"'"))
	}
}

func TestBuiltInGeneratorDoesNotTakeOverAName(t *testing.T) {
	data := t.TempDir()
	require.NoError(t, tryStart(t, data, "snowflake: '"+firstEpoch+"', tsid: 'tsid:epoch=2025-01-01'"))
	require.ErrorIs(t, tryStart(t, data, ""), catalog.ErrLayoutChanged)
	f := start(t, "default-generator: ulid", "--data", data)
	requireProblem(t, f.post(generatePath, `{"generator":"tsid"}`), http.StatusServiceUnavailable, "layout")
}

func TestSnowflakeAgreesWithAGoProgram(t *testing.T) {
	data := t.TempDir()
	require.NoError(t, runProgram(data, firstEpoch))
	err := tryStart(t, data, "")
	require.ErrorIs(t, err, catalog.ErrLayoutChanged)
	listed, _ := filepath.Glob(filepath.Join(data, "nodes", "layout-*"))
	require.Len(t, listed, 1)
	assert.Regexp(t, `2020-01-01.*`+filepath.Base(listed[0])+`.*2010-11-04`, err.Error())
	require.NoError(t, tryStart(t, data, "snowflake: '"+firstEpoch+"'"))

	data = t.TempDir()
	require.NoError(t, tryStart(t, data, ""))
	require.ErrorContains(t, runProgram(data, firstEpoch), "idkitd's generator snowflake")
	require.NoError(t, runProgram(data, "tsid"))
	require.NoError(t, tryStart(t, data, ""))
}

func TestLayoutsThatAStoreAlreadyHoldsAreAccepted(t *testing.T) {
	data := t.TempDir()
	require.NoError(t, tryStart(t, data, ""))
	require.NoError(t, os.RemoveAll(filepath.Join(data, "nodes", "_generator-snowflake")))
	require.NoError(t, runProgram(data, firstEpoch))
	require.NoError(t, tryStart(t, data, ""))
	require.ErrorIs(t, tryStart(t, data, "snowflake: '"+firstEpoch+"'"), catalog.ErrLayoutChanged, "from now on it is recorded")
}
