package worker

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/snowflake"
)

// The files under testdata/v1 are frozen: every release must open them.
func TestFrozenSamplesOpen(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	for _, store := range []Store{NewFileStore(filepath.Join(dir, "file")), NewFolderStore(filepath.Join(dir, "folder"))} {
		nodes, err := List(t.Context(), store, nil)
		require.NoError(t, err)
		require.Len(t, nodes, 3)
		noon := time.Date(2076, 3, 1, 12, 0, 0, 250e6, time.UTC)
		assert.Equal(t, Node{
			Node: 0, Layout: snowflake.Twitter().String(), Mark: noon.Add(3 * time.Second), Host: "web-0", Label: "eu-west", PID: 4242,
			Since: noon.Add(-time.Hour), Expires: noon.Add(30 * time.Second),
		}, nodes[0])
		assert.Equal(t, Node{Node: 1023, Layout: snowflake.Twitter().String(), Job: "orders"}, nodes[2])

		g, err := snowflake.NewLeased(snowflake.Twitter(), NewLease(store, nil).TakeLowest(), nil)
		require.NoError(t, err)
		assert.Equal(t, 1, g.Status().Node)
		require.NoError(t, g.Close())
	}
}

func sample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1/file")
	require.NoError(t, err)
	return data
}

func TestFrozenRecordsAreWhatIsWritten(t *testing.T) {
	lines, err := parseState(sample(t))
	require.NoError(t, err)
	for _, l := range lines[2:] {
		r, err := parseRecord(l.Data)
		require.NoError(t, err)
		token := r.Token
		data, err := r.seal()
		require.NoError(t, err)
		assert.NotEqual(t, token, r.Token)
		assert.Equal(t, l.Data, strings.Replace(data, r.Token, token, 1))
	}
}

func TestEveryFlippedBitAndTruncationIsNoticed(t *testing.T) {
	data := sample(t)
	for i := range data {
		_, err := parseState(data[:i])
		require.Error(t, err, "cut at byte %d", i)
		for bit := range 8 {
			data[i] ^= 1 << bit
			_, err := parseState(data)
			require.Error(t, err, "byte %d, bit %d", i, bit)
			data[i] ^= 1 << bit
		}
	}
}

func TestDamagedRecords(t *testing.T) {
	for _, data := range []string{
		``, `null`, `{}`, `[]`, `{"format":1,"token":"T"}`, `{"format":1,"token":"T","mark":null}`,
		`{"format":1,"token":"T","mark":0}`, `{"token":"T","mark":"2020-01-01T00:00:00Z"}`,
		`{"format":1,"token":"T","mark":"2020-01-01T00:00:00Z","from":"2021-01-01T00:00:00Z"}`,
		`{"format":1,"token":"T","mark":"2020-01-01T00:00:00Z","spent":[{}]}`,
	} {
		_, err := parseRecord(data)
		assert.ErrorIs(t, err, ErrDamaged, data)
	}
	_, err := parseRecord(`{"format":2,"mark":7}`)
	assert.ErrorContains(t, err, "later release")
}

// The checksum is made to fit, so that the fuzzer gets past it.
func FuzzStateFile(f *testing.F) {
	_, body, _ := strings.Cut(string(sample(f)), "\n")
	f.Add(body)
	f.Add(string(sample(f)))
	f.Fuzz(func(t *testing.T, body string) {
		for _, data := range []string{body, fmt.Sprintf("idkit-nodes 1 %08x\n%s", crc32.ChecksumIEEE([]byte(body)), body)} {
			lines, err := parseState([]byte(data))
			if err != nil {
				continue
			}
			require.Equal(t, data, string(formatState(lines)))
			for i, l := range lines {
				require.Positive(t, l.Version)
				require.Equal(t, i, find(lines, l.namespace, l.Key), "an entry stands twice")
			}
		}
	})
}

func FuzzRecord(f *testing.F) {
	lines, err := parseState(sample(f))
	require.NoError(f, err)
	for _, l := range lines {
		f.Add(l.Data, int64(1767225600))
	}
	f.Fuzz(func(t *testing.T, data string, unix int64) {
		_, _ = parseLayout(data)
		r, err := parseRecord(data)
		if err != nil {
			return
		}
		now := time.Unix(unix%1e11, 0)
		after := r.opening(now, now, shortestLead)
		require.False(t, after.Before(r.Mark), "a claim starts below the mark")
		require.False(t, r.covers(after.Add(1)), "a claim starts in a time that was granted")

		written, err := r.seal()
		if err != nil { // a time zone that Go reads but will not write
			return
		}
		again, err := parseRecord(written)
		require.NoError(t, err)
		require.True(t, again.Mark.Equal(r.Mark))
		require.Len(t, again.Spent, len(r.Spent))
	})
}
