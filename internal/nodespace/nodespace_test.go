package nodespace_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

// Marks are stored under these names, which the released version computed.
func TestNamesNeverChange(t *testing.T) {
	for layout, want := range map[string]string{
		"epoch=2020-01-01T00:00:00Z,nodebits=10":                                              "layout-7ed1994125ed",
		"epoch=2020-01-01T00:00:00.5Z,nodebits=0":                                             "layout-06c0e7a1379e",
		"epoch=2014-09-01T00:00:00Z,tick=10ms,layout=time39+sequence8+machine16":              "layout-171c44cb25f3",
		"epoch=1970-01-01T00:00:00Z,tick=1ms,layout=time48+sequence16":                        "layout-442e6c117e1a",
		"epoch=2025-01-01T00:00:00Z,tick=500us,layout=time40+zone3+sequence9+rack_row4+slot2": "layout-5ee679021010",
		"ulid":                 "layout-c906580883a2",
		"my format, version=2": "layout-3129311ef952",
	} {
		assert.Equal(t, want, nodespace.Of(layout), layout)
	}
}

func TestLayoutsThatMakeTheSameIDsShareANamespace(t *testing.T) {
	epoch := snowflake.Twitter().Epoch()
	of := func(epoch time.Time, tick time.Duration, fields string) string {
		layout, err := snowflake.NewLayout(epoch, tick, fields)
		require.NoError(t, err)
		return nodespace.Of(layout.String())
	}
	twitter := nodespace.Of(snowflake.Twitter().String())
	assert.Equal(t, "layout-079e0d223d86", twitter, "stored marks depend on this name")

	asTSID, err := tsid.NewLayout(epoch, 10)
	require.NoError(t, err)
	assert.Equal(t, twitter, nodespace.Of(asTSID.String()))
	assert.Equal(t, twitter, of(epoch, time.Millisecond, "time41+node10+sequence12"))
	assert.Equal(t, twitter, of(epoch, time.Millisecond, "time42+sub_sequence3+rack7+sequence12"))

	assert.NotEqual(t, twitter, of(epoch, time.Millisecond, "time41+sequence12+node10"))
	assert.NotEqual(t, twitter, of(epoch, time.Millisecond, "time41+node9+sequence13"))
	assert.NotEqual(t, twitter, of(epoch, 2*time.Millisecond, "time41+node10+sequence12"))
	assert.NotEqual(t, twitter, of(epoch.Add(time.Second), time.Millisecond, "time41+node10+sequence12"))
}
