package tsid_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/tsid"
)

func TestPromise(t *testing.T) {
	for _, nodeBits := range []int{0, 10, 16} {
		layout, err := tsid.NewLayout(tsid.DefaultLayout().Epoch(), nodeBits)
		require.NoError(t, err)
		format := idtest.Format[tsid.ID]{
			New: func(opts *monotonic.Options) (idtest.Generator[tsid.ID], error) {
				return tsid.NewGenerator(layout, layout.Nodes()-1, opts)
			},
			Time: layout.Time, Epoch: layout.Epoch(), End: layout.End(), Tick: layout.Tick(), Node: true,
		}
		t.Run(layout.String(), func(t *testing.T) {
			idtest.Promise(t, format)
			idtest.Bounds(t, format, layout.MinAt, layout.MaxAt)
		})
	}
}

func TestSequenceStartsAtRandomAndAtZeroAfterAFullTick(t *testing.T) {
	layout, clock := tsid.DefaultLayout(), monotonic.NewManualClock(idtest.Start())
	g, err := tsid.NewGenerator(layout, 7, &tsid.Options{Clock: clock, Entropy: idtest.Constant(0xfe)})
	require.NoError(t, err)
	const first = 0xefe - 0xefe/8 // the top eighth is left free
	ids := make([]tsid.ID, 4096-first+1)
	_, err = g.Fill(ids)
	require.NoError(t, err)
	assert.Equal(t, first, layout.Sequence(ids[0]))
	assert.Equal(t, 0, layout.Sequence(ids[len(ids)-1]))

	clock.Advance(time.Millisecond)
	id, err := g.Next()
	require.NoError(t, err)
	assert.Equal(t, first, layout.Sequence(id))
	assert.Equal(t, 7, layout.Node(id))
}

// setEnv leaves only the given settings, such as "TSID_NODE=3 TSID_NODE_COUNT=4".
func setEnv(t *testing.T, settings string) {
	for _, key := range []string{"TSIDCREATOR_NODE", "TSIDCREATOR_NODE_COUNT", "TSID_NODE", "TSID_NODE_COUNT"} {
		t.Setenv(key, "")
		require.NoError(t, os.Unsetenv(key))
	}
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		t.Setenv(key, value)
	}
}

func TestNewFromEnv(t *testing.T) {
	for settings, want := range map[string]struct{ node, bits int }{
		"TSIDCREATOR_NODE=1023":                         {1023, 10},
		"TSIDCREATOR_NODE=010":                          {8, 10},
		"TSIDCREATOR_NODE=0x1F TSID_NODE=#1f":           {31, 10},
		"TSIDCREATOR_NODE=5 TSIDCREATOR_NODE_COUNT=256": {5, 8},
		"TSID_NODE=256 TSID_NODE_COUNT=257":             {256, 9},
		"TSID_NODE=0 TSID_NODE_COUNT=1":                 {0, 0},
	} {
		setEnv(t, settings)
		g, err := tsid.NewFromEnv(tsid.DefaultLayout(), nil)
		require.NoError(t, err, settings)
		assert.Equal(t, want.node, g.Status().Node, settings)
		assert.Equal(t, want.bits, g.Layout().NodeBits(), settings)
	}
}

func TestDefaultNodeBitsThatDisagreeWithTheEnvironmentAreRefused(t *testing.T) {
	for settings, refused := range map[string]bool{
		"TSIDCREATOR_NODE_COUNT=256": true, "TSID_NODE_COUNT=2048": true, "TSID_NODE_COUNT=1000": false, "TSID_NODE=3": false,
	} {
		setEnv(t, settings)
		_, err := tsid.NewGenerator(tsid.DefaultLayout(), 1, nil)
		assert.Equal(t, refused, err != nil, settings)
		_, err = tsid.NewBackfill(tsid.DefaultLayout(), 1, nil)
		assert.Equal(t, refused, err != nil, settings)

		g, err := tsid.NewGenerator(tsid.DefaultLayout().KeepNodeBits(), 1, nil)
		require.NoError(t, err)
		assert.Equal(t, tsid.DefaultLayout(), g.Layout())
	}
}

func TestNewFromEnvRefusesBadValues(t *testing.T) {
	for _, settings := range []string{
		"TSID_NODE=", "TSID_NODE=l2", "TSID_NODE=-1", "TSID_NODE=08", "TSID_NODE=1_0", "TSID_NODE=1024",
		"TSID_NODE=4 TSID_NODE_COUNT=4", "TSID_NODE=1 TSIDCREATOR_NODE=2",
		"TSID_NODE_COUNT=0", "TSID_NODE_COUNT=1048577", "TSID_NODE_COUNT=many",
	} {
		setEnv(t, settings)
		_, err := tsid.NewFromEnv(tsid.DefaultLayout(), nil)
		assert.ErrorContains(t, err, "TSID_NODE", settings)
	}
}

func TestNewFromEnvNeedsANode(t *testing.T) {
	for _, settings := range []string{"", "TSID_NODE_COUNT=256", "TSID_NODE_COUNT=1"} {
		setEnv(t, settings)
		_, err := tsid.NewFromEnv(tsid.DefaultLayout(), nil)
		assert.ErrorContains(t, err, "never defaulted", settings)
	}
}
