//go:build unix

package dbbench

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/sqldb"
)

// fakeClient stands in for psql, and adds the names of dropped tables to the file $1. The
// module interop has the tests with real servers.
const fakeClient = `while read -r line; do
	case $line in
	DROP*) echo "$line" >>"$1" && [ "$2" != refuse ] || { echo "ERROR: no" >&2; exit 3; } ;;
	*idkit-done*) echo idkit-done ;;
	SELECT*) echo 1 ;;
	esac
done`

func measureUntilCancelled(t *testing.T, onDrop string) (drops string, err error) {
	log := filepath.Join(t.TempDir(), "drops")
	server, err := Reach(t.Context(), Address{dialect: sqldb.Postgres, programs: []string{"sh"}, args: []string{"-c", fakeClient, "sh", log, onDrop}})
	require.NoError(t, err)
	server.prefix = "own_"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = server.Measure(ctx, "ulid", MinRows, func(int) { cancel() })
	text, _ := os.ReadFile(log)
	return string(text), err
}

func TestTheTableIsDroppedAfterACancellation(t *testing.T) {
	drops, err := measureUntilCancelled(t, "accept")
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, ErrLeftBehind)
	assert.Equal(t, "DROP TABLE IF EXISTS own_ulid;\n", drops)
}

func TestATableThatStaysIsNamed(t *testing.T) {
	_, err := measureUntilCancelled(t, "refuse")
	assert.ErrorIs(t, err, ErrLeftBehind)
	assert.ErrorContains(t, err, "ERROR: no\nto remove it, run: DROP TABLE IF EXISTS own_ulid;")
}
