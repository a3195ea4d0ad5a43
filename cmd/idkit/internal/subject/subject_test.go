package subject

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/bench/harness"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/judge/driver"
)

// usersWorkspace has an old module that does not require idkit, with an internal
// package, and a dependency that only its go.work can find.
var usersWorkspace = fstest.MapFS{
	"go.work":        {Data: []byte("go 1.21\nuse ./app\nreplace example.com/lib => \"./the lib\"\n")},
	"the lib/go.mod": {Data: []byte("module example.com/lib\n")},
	"the lib/lib.go": {Data: []byte("package lib\n\nvar Kept []byte\n")},
	"app/go.mod":     {Data: []byte("module example.com/app\ngo 1.17\nrequire example.com/lib v1.0.0\n")},
	"app/internal/ids/ids.go": {Data: []byte(`package ids

import ("errors"; "example.com/lib")

var n uint64

func Next(node uint16, limit uint64) (uint64, error) {
	lib.Kept = make([]byte, 64)
	if n++; n > limit {
		return 0, errors.New("used up")
	}
	return n<<16 | uint64(node), nil
}
`)},
}

func TestAnExpressionIsTimedInTheRoundsOfItsFormat(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, usersWorkspace))
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "")
	code := driver.Code{
		Dir:   filepath.Join(root, "app"),
		Setup: `import ("os"; "strconv"; "example.com/app/internal/ids"); var limit, _ = strconv.ParseUint(os.Getenv("LIMIT"), 10, 64)`,
		Next:  "ids.Next(node, limit)", Parse: "strconv.ParseUint(text, 10, 64)",
	}
	program, err := Build(t.Context(), code, t.TempDir())
	require.NoError(t, err)
	assert.Len(t, program.Notes, 1)

	request := harness.Request{Formats: []string{"snowflake"}, SubjectFormat: "snowflake", Budget: 50 * time.Millisecond}
	t.Setenv("LIMIT", "1000000000")
	reply, err := program.Time(t.Context(), request)
	require.NoError(t, err)
	for _, op := range workload.Compared() {
		result, _ := reply.Results.Find("snowflake", op)
		timing, entered := result.Of(workload.Subject)
		assert.True(t, entered && len(result.Timings) == 3, op)
		if op == workload.Append || op == workload.Parse {
			assert.Less(t, timing.Allocs, 0.5, op)
		} else {
			assert.GreaterOrEqual(t, timing.Allocs, 1.0, op)
		}
	}

	t.Setenv("LIMIT", "4100")
	_, err = program.Time(t.Context(), request)
	assert.ErrorContains(t, err, "used up")

	for _, dir := range []string{root, code.Dir} {
		sums, _ := filepath.Glob(filepath.Join(dir, "go.*"))
		require.Len(t, sums, 1, "no file is added")
		text, err := os.ReadFile(sums[0])
		require.NoError(t, err)
		name, _ := filepath.Rel(root, sums[0])
		assert.Equal(t, usersWorkspace[filepath.ToSlash(name)].Data, text)
	}
}

func TestAWrongSourceFolderIsRefused(t *testing.T) {
	t.Setenv("IDKIT_SOURCE", t.TempDir())
	_, err := findSource(t.Context(), goCommand{})
	assert.ErrorContains(t, err, "not a clone")
}

func TestTheWorkspaceHasIdkitsGoLine(t *testing.T) {
	goMod, err := os.ReadFile("../../../../go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(goMod), "\ngo "+idkitGo+"\n")
}
