package machine

import (
	"bytes"
	"crypto/fips140"
	"crypto/rand"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(n int) []byte {
	p := make([]byte, n)
	ReadRandom(p)
	return p
}

func TestReadFillsEveryLength(t *testing.T) {
	assert.Empty(t, read(0))
	for _, n := range []int{8, 16, 300, 1 << 20} {
		assert.NotEqual(t, read(n)[n-8:], read(n)[n-8:], n)
	}
}

// This also fails if a new Go moves the standard Reader to another package.
func TestTheKernelIsUsedExceptInFIPSMode(t *testing.T) {
	require.Equal(t, !fips140.Enabled(), RandomIsKernel())
	if fips140.Enabled() || runtime.GOARCH != "amd64" { // an emulator cannot start the child
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GODEBUG=fips140=on")
	out, err := child.CombinedOutput()
	if bytes.Contains(out, []byte("purego")) {
		t.Skip("this build has no FIPS mode")
	}
	require.NoError(t, err, "%s", out)
}

func TestAReplacedReaderIsObeyed(t *testing.T) {
	saved := rand.Reader
	defer func() { rand.Reader = saved }()
	rand.Reader = bytes.NewReader([]byte("0123456789"))
	assert.Equal(t, "0123", string(read(4)))
}

func TestCryptotestIsObeyed(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	first := read(16)
	cryptotest.SetGlobalRandom(t, 1)
	assert.Equal(t, first, read(16))
}
