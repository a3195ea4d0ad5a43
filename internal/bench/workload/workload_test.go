package workload

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	bwmarrinflake "github.com/bwmarrin/snowflake"
	googleuuid "github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
)

func start(t *testing.T, c Contender) Loop {
	loop, stop, err := c.Start()
	require.NoError(t, err)
	t.Cleanup(stop)
	return loop
}

func TestEveryContenderRuns(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range All() {
		assert.Equal(t, Ours, c.Contenders[0].Library, "%s %s", c.Format, c.Op)
		for _, contender := range c.Contenders {
			name := c.Format + "/" + string(c.Op) + "/" + contender.Library
			assert.False(t, seen[name], "%s is entered twice", name)
			seen[name] = true
			t.Run(name, func(t *testing.T) { require.NoError(t, start(t, contender)(Inputs+1)) })
		}
	}
}

func TestEveryFormatHasContests(t *testing.T) {
	for _, spec := range idkit.Formats() {
		if _, isLayout := spec.SnowflakeLayout(); !isLayout && !spec.Info().ReadOnly {
			assert.Contains(t, Formats(), spec.Name())
		}
	}
}

func TestEveryFormatHasTheComparedOperations(t *testing.T) {
	contests, err := Select(nil)
	require.NoError(t, err)
	assert.Len(t, contests, len(Compared())*len(Formats()))
}

func TestAppendLoopWritesEveryKindOfID(t *testing.T) {
	type name string
	_, texts, err := AppendLoop([]any{name("a"), int32(-5), uint64(1 << 63), googleuuid.Max, idkit.ID{}})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "-5", "9223372036854775808", googleuuid.Max.String(), "0", "a"}, texts[:6])
}

type countingReader struct{ bytes int }

func (r *countingReader) Read(p []byte) (int, error) {
	r.bytes += len(p)
	return io.ReadFull(rand.Reader, p)
}

func TestProcessWideSettingsAreSetAndUndone(t *testing.T) {
	source := &countingReader{}
	googleuuid.SetRand(source)
	defer googleuuid.SetRand(nil)
	t.Run("during", func(t *testing.T) {
		require.NoError(t, start(t, uuidv7Peers()[0])(1))
		assert.Greater(t, source.bytes, 16, "the pool reads ahead")
		start(t, bwmarrinNext(wideNodeBits))
	})

	source.bytes = 0
	googleuuid.New()
	assert.Equal(t, 16, source.bytes)
	_, err := bwmarrinflake.NewNode(1023)
	assert.NoError(t, err)
}

func TestLoopsDoExactlyTheirWork(t *testing.T) {
	for _, n := range []int{0, 1, batch, batch + 1, 2*Inputs + 7} {
		var single, batched []int
		require.NoError(t, Repeat(n, func(i int) error {
			single = append(single, i)
			return nil
		}))
		require.NoError(t, inBatches(func(start, end int) error {
			for i := start; i < end; i++ {
				batched = append(batched, i)
			}
			return nil
		})(n))
		require.Len(t, single, n)
		require.Equal(t, single, batched)
	}

	failure := errors.New("failure")
	assert.ErrorIs(t, Repeat(2, func(int) error { return failure }), failure)
	assert.ErrorIs(t, inBatches(func(int, int) error { return failure })(2), failure)
}

// A countedID counts how often encoding/json reads it.
type countedID struct{}

var countedReads int

func (*countedID) UnmarshalJSON(data []byte) error {
	countedReads++
	return json.Unmarshal(data, new(string))
}

func TestJSONReadsOneIDPerOperation(t *testing.T) {
	var texts [Inputs]string
	for i := range texts {
		texts[i] = strings.Repeat("x", 5)
	}
	_, unmarshal := jsonContenders[countedID]("counted", &texts)
	loop := start(t, unmarshal)
	countedReads = 0
	require.NoError(t, loop(Inputs+batch+3))
	assert.Equal(t, Inputs+batch+3, countedReads)
}
