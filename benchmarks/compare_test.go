package benchmarks

import (
	"crypto/rand"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var keptID []byte

// BenchmarkCompare times a function that makes one allocation of 4,096 bytes.
func BenchmarkCompare(b *testing.B) {
	Compare(b, "ULID", func() ([]byte, error) {
		keptID = make([]byte, 4096)
		_, err := rand.Read(keptID[:16])
		return keptID, err
	})
}

func TestCompareReportsEveryRateAndLibrary(t *testing.T) {
	out, err := exec.Command(os.Args[0], "-test.run", "^$", "-test.bench", "Compare", "-test.benchtime", "3x").CombinedOutput()
	require.NoError(t, err, "%s", out)
	line := regexp.MustCompile(`op=next\S*\s+3\s.* idkit-ns/op.* oklog-ulid-ns/op\s+4\d\d\d B/op\s+[12] allocs/op`) // the race detector may add one
	assert.Len(t, line.FindAll(out, -1), 4, "%s", out)
}
