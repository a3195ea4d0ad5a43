package tsid_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/tsid"
)

var idType = idtest.Type[tsid.ID]{Vectors: "tsid", Parse: tsid.Parse, FromBytes: tsid.FromBytes, Numeric: true}

func TestMethods(t *testing.T) {
	idtest.Methods(t, idType)
	others := idType
	others.Vectors = "tsid-nodebits"
	idtest.Methods(t, others)
}

func TestFields(t *testing.T) {
	type row struct {
		vectors.Row
		NodeBits       int `json:"node_bits"`
		Node, Sequence int
		Decimal        string
	}
	for _, row := range append(vectors.Load[row]("tsid"), vectors.Load[row]("tsid-nodebits")...) {
		layout, err := tsid.NewLayout(tsid.DefaultLayout().Epoch(), row.NodeBits)
		require.NoError(t, err)
		id, err := layout.Parse(row.Text)
		require.NoError(t, err)
		assert.Equal(t, row.Time(), layout.Time(id))
		assert.Equal(t, row.Node, layout.Node(id))
		assert.Equal(t, row.Sequence, layout.Sequence(id))
		composed, err := layout.Compose(row.Time(), row.Node, row.Sequence)
		require.NoError(t, err)
		assert.Equal(t, id, composed)

		if len(row.Decimal) != len(row.Text) && int64(id) >= 0 {
			var scanned tsid.ID
			require.NoError(t, scanned.Scan([]byte(row.Decimal)))
			assert.Equal(t, id, scanned, "a BIGINT as text")
		}
	}
}

func TestThirteenDigitsAreText(t *testing.T) {
	var id tsid.ID
	require.NoError(t, json.Unmarshal([]byte("1000079900181"), &id))
	assert.Equal(t, "1000079900181", id.String())
	for _, text := range []string{"1000079900181", "0000000000010", "0AWE5HZP3SKTK"} {
		require.ErrorContains(t, id.Scan(text), "idkit.Text", "a query sends an integer")
	}
}

func TestStringTag(t *testing.T) {
	for _, text := range []string{"0AWE5HZP3SKTK", "0123456789012", "1AWE5HZP3SKTK"} {
		var row, back struct {
			ID tsid.ID `json:",string"`
		}
		row.ID = tsid.MustParse(text)
		data, err := json.Marshal(row)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &back))
		assert.Equal(t, row, back)
	}
}

func TestLayouts(t *testing.T) {
	assert.Equal(t, "2089-09-06T15:47:35.551Z", tsid.DefaultLayout().End().Format(time.RFC3339Nano))
	assert.Equal(t, "epoch=2020-01-01T00:00:00Z,nodebits=10", tsid.DefaultLayout().String())
	custom, err := tsid.NewLayout(idtest.Start(), 20)
	require.NoError(t, err)
	assert.Equal(t, idtest.Start().Add(time.Millisecond), custom.Time(1<<22))
	assert.InDelta(t, 4000, custom.Rate(), 0)
	for _, nodeBits := range []int{-1, 21} {
		_, err := tsid.NewLayout(idtest.Start(), nodeBits)
		assert.ErrorContains(t, err, "want 0 to 20")
	}
}

func FuzzParse(f *testing.F) {
	lookalikes := strings.NewReplacer("I", "1", "L", "1", "O", "0")
	f.Add("0IiLlOo000000")
	idtest.Fuzz(f, idType, func(text string) []byte {
		if len(text) != 13 {
			return nil
		}
		return idtest.Digits(lookalikes.Replace(idtest.UpperASCII(text)), idtest.Crockford, 8)
	})
}

// The text of about one TSID in a million is also a valid JSON number.
func TestTextOfDigitsSurvivesTheStringTag(t *testing.T) {
	type tagged struct {
		ID      tsid.ID  `json:",string"`
		Pointer *tsid.ID `json:",string"`
	}
	for _, text := range []string{"1000079900181", "0000079900181", "1E00000000001", "0E12345678901"} {
		id := tsid.MustParse(text)
		data, err := json.Marshal(tagged{id, &id})
		require.NoError(t, err)
		var back tagged
		require.NoError(t, json.Unmarshal(data, &back), text)
		assert.Equal(t, tagged{id, &id}, back, text)
	}
}
