package pushid_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
)

var format = idtest.Format[pushid.ID]{
	New:      func(opts *monotonic.Options) (idtest.Generator[pushid.ID], error) { return pushid.NewGenerator(opts) },
	Time:     pushid.ID.Time,
	Epoch:    time.UnixMilli(0).UTC(),
	End:      time.UnixMilli(1<<48 - 1).UTC(),
	Tick:     time.Millisecond,
	Variants: []monotonic.Options{{Method: monotonic.Counter}},
}

func TestPromise(t *testing.T) { idtest.Promise(t, format) }

func TestPackageLevel(t *testing.T) {
	idtest.PackageLevel(t, format, idtest.Functions[pushid.ID]{New: pushid.New, NewAt: pushid.NewAt, MinAt: pushid.MinAt, MaxAt: pushid.MaxAt})
}

func TestAddsOneAndBorrowsRatherThanWrap(t *testing.T) {
	for first, second := range map[string]string{
		"-MwXsbak0123456789ab": "-MwXsbak0123456789ac",
		"-MwXsbak-Ezzzzzzzzzz": "-MwXsbak-F----------", // past the low 64 bits
		"-MwXsbakzzzzzzzzzzzz": "-MwXsbalzzzzzzzzzzzz",
	} {
		id := pushid.MustParse(first)
		g, err := pushid.NewGenerator(&pushid.Options{
			Method:  monotonic.Counter,
			Clock:   monotonic.NewManualClock(id.Time()),
			Entropy: bytes.NewReader(bytes.Repeat(id[6:], 2)),
		})
		require.NoError(t, err)
		ids := make([]pushid.ID, 2)
		_, err = g.Fill(ids)
		require.NoError(t, err)
		assert.Equal(t, []string{first, second}, []string{ids[0].String(), ids[1].String()})
	}
}
