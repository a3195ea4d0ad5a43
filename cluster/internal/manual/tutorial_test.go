//go:build integration && unix

package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

var saveAs = regexp.MustCompile("Save this as `([^`]+)`:\\s*$")

// asScript turns a page into one shell script that runs its commands and saves its
// Go files where the sentence before each says to.
func asScript(t *testing.T, page string) string {
	var script strings.Builder
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		switch code := page[at[4]:at[5]]; page[at[2]:at[3]] {
		case "bash":
			script.WriteString(code)
		case "go":
			name := saveAs.FindStringSubmatch(page[:at[0]])
			require.NotNil(t, name, "the page does not say where to save:\n%s", code)
			fmt.Fprintf(&script, "mkdir -p %s\ncat >%s <<'END'\n%sEND\n", filepath.Dir(name[1]), name[1], code)
		}
	}
	return script.String()
}

func TestTutorial(t *testing.T) {
	testserver.Program(t, "psql")
	postgres := testserver.Postgres(t, "fsync=on")
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	home, bin := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(checkout, filepath.Join(home, "idkit")))

	shell := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", asScript(t, pages(t)["docs/tutorial.md"]))
	shell.Dir = home
	shell.Env = append(os.Environ(), "DATABASE_URL="+postgres.DSN(), "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
	out, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "3,000")

	var user string
	var orders int
	row := postgres.Open(t).QueryRow("SELECT user_id, count(*) FROM orders GROUP BY user_id")
	require.NoError(t, row.Scan(&user, &orders))
	assert.Equal(t, 3000, orders, "%s", out)
	assert.Contains(t, string(out), user)

	printed, err := os.ReadFile(filepath.Join(home, "shop", "orders-1.txt"))
	require.NoError(t, err)
	first, err := idkit.Parse("snowflake:prefix=order", strings.Fields(string(printed))[0])
	require.NoError(t, err)
	var stored string
	require.NoError(t, postgres.Open(t).QueryRow("SELECT id FROM orders WHERE id = $1", first).Scan(&stored))
	assert.Contains(t, string(out), stored, "inspect shows the stored number")
}
