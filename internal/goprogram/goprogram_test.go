package goprogram

import (
	"os"
	"os/exec"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oldModule has a go line from before generics, and an internal package.
var oldModule = fstest.MapFS{
	"go.mod":              {Data: []byte("module example.com/old\n\ngo 1.13\n")},
	"internal/ids/ids.go": {Data: []byte("package ids\n\nfunc One() int { return 1 }\n\nfunc Two() (string, error) { return \"two\", nil }\n")},
}

func TestBuildInAnOldModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, oldModule))
	toolchain, err := Find(t.Context(), "", dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=-mod=mod"))
	require.NoError(t, err)
	const setup = `import "example.com/old/internal/ids"`
	build := func(setup, next string) (string, error) {
		return toolchain.Build(t.Context(), &Program{
			Setup: setup, Next: next, Calls: "func show() { id, err := {{next}}; println(id, err == nil) }",
			Files: map[string]string{"main.go": "package main\n\nfunc call[T ~func()](f T) { f() }\n\nfunc main() { call(show) }"},
		}, t.TempDir())
	}
	for next, want := range map[string]string{"ids.One();": "1 true\n", "ids.Two() // a comment": "two true\n"} {
		executable, err := build("\ufeffpackage ids\r\n"+setup, next)
		require.NoError(t, err)
		out, err := exec.Command(executable).CombinedOutput()
		require.NoError(t, err)
		assert.Equal(t, want, string(out))
		assert.Equal(t, []string{"example.com/old (working copy)", toolchain.GOVERSION}, toolchain.Versions(executable, setup))
	}

	_, err = build(setup, "ids.Three()")
	assert.EqualError(t, err, "go build: --next:1:5: undefined: ids.Three")
	_, err = build(`import "example.com/absent"`, "absent.New()")
	assert.ErrorContains(t, err, "run this in the library's module")

	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2, "nothing is added to the module")
	goMod, err := os.ReadFile(dir + "/go.mod")
	require.NoError(t, err)
	assert.Equal(t, oldModule["go.mod"].Data, goMod)
}
