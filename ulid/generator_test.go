package ulid_test

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/ulid"
)

var format = idtest.Format[ulid.ID]{
	New:      func(opts *monotonic.Options) (idtest.Generator[ulid.ID], error) { return ulid.NewGenerator(opts) },
	Time:     ulid.ID.Time,
	Epoch:    time.Unix(0, 0).UTC(),
	End:      time.Date(10889, 8, 2, 5, 31, 50, 655e6, time.UTC),
	Tick:     time.Millisecond,
	Variants: []monotonic.Options{{Method: monotonic.Counter}},
}

func TestPromise(t *testing.T) { idtest.Promise(t, format) }

func TestPackageLevel(t *testing.T) {
	idtest.PackageLevel(t, format, idtest.Functions[ulid.ID]{New: ulid.New, NewAt: ulid.NewAt, MinAt: ulid.MinAt, MaxAt: ulid.MaxAt})
}

// startingAt returns a generator whose first ID is the given one.
func startingAt(t *testing.T, text string) *ulid.Generator {
	id := ulid.MustParse(text)
	g, err := ulid.NewGenerator(&ulid.Options{Method: monotonic.Counter, Clock: monotonic.NewManualClock(id.Time()), Entropy: bytes.NewReader(id[6:])})
	require.NoError(t, err)
	return g
}

func TestAddsOneAcrossAllEightyBits(t *testing.T) {
	ids := make([]ulid.ID, 3)
	_, err := startingAt(t, "01BX5ZZKBK000FZZZZZZZZZZZY").Fill(ids)
	require.NoError(t, err)
	for i, want := range []string{"000FZZZZZZZZZZZY", "000FZZZZZZZZZZZZ", "000G000000000000"} {
		assert.Equal(t, "01BX5ZZKBK"+want, ids[i].String())
	}
}

func TestRandomStepsCarryAcrossAllEightyBits(t *testing.T) {
	generator := func() *ulid.Generator {
		// The counter starts a little below a carry out of the ID's low word.
		entropy := io.MultiReader(bytes.NewReader([]byte{0, 0, 0xff, 0xff, 0xff}), idtest.Constant(0xfe))
		g, err := ulid.NewGenerator(&ulid.Options{Clock: monotonic.NewManualClock(idtest.Start()), Entropy: entropy})
		require.NoError(t, err)
		return g
	}
	ids, single := make([]ulid.ID, 2000), generator()
	_, err := generator().Fill(ids)
	require.NoError(t, err)
	require.NotEqual(t, ids[0][7], ids[len(ids)-1][7], "the batch must carry")
	for _, id := range ids {
		if want, _ := single.Next(); id != want {
			t.Fatalf("got %v, want %v", id, want)
		}
	}
}

func TestOverflowFailsAsTheSpecSays(t *testing.T) {
	ids := make([]ulid.ID, 5)
	n, err := startingAt(t, "01BX5ZZKBKZZZZZZZZZZZZZZZX").Fill(ids)
	require.ErrorIs(t, err, monotonic.ErrOverflow)
	require.Equal(t, 3, n)
	assert.Equal(t, "01BX5ZZKBKZZZZZZZZZZZZZZZZ", ids[2].String())
}

func TestRefusesWhatItCannotHonour(t *testing.T) {
	for _, opts := range []ulid.Options{{Method: monotonic.Precision}, {CounterBits: 20}, {NoSpread: true}} {
		_, err := ulid.NewGenerator(&opts)
		assert.ErrorContains(t, err, "ulid: ", "%+v", opts)
	}
}
