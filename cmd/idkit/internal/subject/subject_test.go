package subject

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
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

import ("errors"; "os"; "example.com/lib")

var n uint64

func Next(node uint16, limit uint64) (uint64, error) {
	lib.Kept = make([]byte, 64)
	if n++; n > limit {
		switch os.Getenv("THEN") {
		case "panic":
			for i := 0; i < 1000; i++ {
				println("a line of a log")
			}
			panic("used up")
		case "hang":
			select {}
		case "exit":
			os.Exit(0)
		}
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
	program, err := New(t.Context(), code, "", t.TempDir())
	require.NoError(t, err)
	require.NoError(t, program.Build(t.Context()))
	assert.Len(t, program.Notes, 1)

	request := harness.Request{Formats: []string{"snowflake"}, SubjectFormat: "snowflake", Budget: 50 * time.Millisecond, Timeout: time.Minute}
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
	for then, want := range map[string]string{"fail": "used up$", "panic": "\npanic: used up$", "exit": "before the timing was done$", "hang": "did not return within 1ms"} {
		t.Setenv("THEN", then)
		request := request
		if then == "hang" {
			request.Timeout = time.Millisecond
		}
		_, err = program.Time(t.Context(), request)
		require.Error(t, err, then)
		assert.Regexp(t, want, err.Error())
		assert.Less(t, len(err.Error()), 200)
	}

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
	_, err := findSource(t.Context(), goCommand{}, "")
	assert.ErrorContains(t, err, "not a clone")
}

func TestAReleaseDownloadsItsSource(t *testing.T) {
	proxy := t.TempDir()
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	goMod := []byte("module " + idkitModule + "\n")
	file, err := files.Create(idkitModule + "@v1.2.3/go.mod")
	require.NoError(t, err)
	_, err = file.Write(goMod)
	require.NoError(t, errors.Join(err, files.Close()))
	require.NoError(t, os.CopyFS(filepath.Join(proxy, idkitModule, "@v"), fstest.MapFS{
		"v1.2.3.info": {Data: []byte(`{"Version": "v1.2.3"}`)}, "v1.2.3.mod": {Data: goMod}, "v1.2.3.zip": {Data: archive.Bytes()},
	}))
	for name, value := range map[string]string{
		"GOPROXY": "file:///" + strings.TrimPrefix(filepath.ToSlash(proxy), "/"), "GONOPROXY": "none", "GOSUMDB": "off",
		"GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw", "GOWORK": "off", "GOTOOLCHAIN": "local",
	} {
		t.Setenv(name, value)
	}
	g := goCommand{dir: t.TempDir()}

	dir, err := downloadSource(t.Context(), g, "v1.2.3")
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "go.mod"))
	_, err = downloadSource(t.Context(), g, "v1.2.4")
	assert.Regexp(t, `set IDKIT_SOURCE.*v1\.2\.4`, err)
	_, err = downloadSource(t.Context(), g, "(devel)")
	assert.Regexp(t, `set IDKIT_SOURCE.*no version`, err)
}

func TestAReplacedPeerIsGivenAsACause(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"go.mod":     {Data: []byte("module example.com/app\nreplace github.com/rs/xid => ./xid\n")},
		"xid/go.mod": {Data: []byte("module github.com/rs/xid\n")},
		"xid/xid.go": {Data: []byte("package xid\n")},
	}))
	t.Setenv("GOWORK", "")
	program, err := New(t.Context(), driver.Code{Dir: root, Next: "1"}, "", t.TempDir())
	require.NoError(t, err)
	assert.Regexp(t, `(?s)together with idkit.*undefined.*replace line`, program.Build(t.Context()))
}

func TestTheWorkspaceHasIdkitsGoLine(t *testing.T) {
	goMod, err := os.ReadFile("../../../../go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(goMod), "\ngo "+idkitGo+"\n")
}
