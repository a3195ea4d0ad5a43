package idkit_test

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/typed"
)

type invoice struct{}

func (invoice) Prefix() string { return "invoice" }

func TestPrefixChangesOnlyTheText(t *testing.T) {
	for _, name := range []string{"snowflake:", "discord:", "tsid:", "tsid:nodebits=8,", "snowflake:epoch=2020-01-01,layout=time41+node10+sequence12,"} {
		t.Run(name, func(t *testing.T) {
			bare, spec := idkit.MustParseSpec(name+"node=201"), idkit.MustParseSpec(name+"prefix=invoice,node=201")
			assert.Equal(t, name+"prefix=invoice,node=201", spec.String())
			assert.Equal(t, layoutsOf(bare), layoutsOf(spec), "a layout names its namespace")

			g, err := idkit.New(spec.String())
			require.NoError(t, err)
			defer g.Close()
			id, err := g.Next()
			require.NoError(t, err)
			n, _ := id.Uint64()
			text := typed.Int64From[invoice](n).String()
			assert.Equal(t, text, id.String())
			assert.Len(t, text, spec.Info().TextLength)
			assert.Equal(t, text+"\n", string(idkit.AppendStrings(nil, []idkit.ID{id}, "\n")))
			parsed, err := spec.Parse(text)
			require.NoError(t, err)
			assert.Equal(t, id, parsed)

			plain, err := bare.FromBytes(id.Bytes())
			require.NoError(t, err)
			assert.Equal(t, storedForms(t, plain), storedForms(t, id))
			assert.True(t, id.Equal(plain))

			data, err := json.Marshal(id)
			require.NoError(t, err)
			back := idkit.Pinned{Spec: spec}
			require.NoError(t, json.Unmarshal(data, &back))
			assert.Equal(t, id, back.ID)
			for _, stored := range []uint64{n, 42, 1234567890123} {
				require.NoError(t, back.Scan([]byte(strconv.FormatUint(stored, 10))), "MySQL gives a bigint as digits")
				assert.Equal(t, typed.Int64From[invoice](stored).String(), back.String())
			}
		})
	}
}

func layoutsOf(spec idkit.Spec) [2]string {
	if layout, ok := spec.SnowflakeLayout(); ok {
		return [2]string{layout.String()}
	}
	layout, _ := spec.TSIDLayout()
	return [2]string{layout.Epoch().String(), strconv.Itoa(layout.NodeBits())}
}

func storedForms(t *testing.T, id idkit.ID) []any {
	value, err := id.Value()
	require.NoError(t, err)
	raw, err := id.MarshalBinary()
	require.NoError(t, err)
	kind, bson, err := id.MarshalBSONValue()
	require.NoError(t, err)
	return []any{value, raw, kind, bson}
}

func TestPrefixedSpecReadsOneSpelling(t *testing.T) {
	for text, cause := range map[string]string{
		"user_1vbhtx4sm0400":  `the prefix is "user", want "order"`,
		"order_1VBHTX4SM0400": "lower-case base32",
		"order_gvbhtx4sm0400": "64 bits",
		"order_fvbhtx4sm0400": "the layout has 63",
		"175928847299117063":  "want order_",
	} {
		_, err := idkit.Parse("snowflake:prefix=order", text)
		assert.ErrorIs(t, err, encoding.ErrInvalid)
		assert.ErrorContains(t, err, cause)
	}
	for _, spec := range []string{"snowflake:prefix=Order", "tsid:prefix=order_", "tsid:prefix=a1"} {
		_, err := idkit.ParseSpec(spec)
		assert.ErrorIs(t, err, idkit.ErrInvalidSpec)
	}
}

func TestLayoutMayHaveAFieldNamedPrefix(t *testing.T) {
	node, ok := idkit.MustParseSpec("snowflake:layout=time41+prefix10+sequence12,prefix=7").Node()
	assert.True(t, ok)
	assert.Equal(t, 7, node)
}

func TestReadOnlyFormatsTakeAnEpoch(t *testing.T) {
	for _, preset := range idkit.Formats() {
		info := preset.Info()
		if !info.ReadOnly || info.Tick == 0 {
			continue
		}
		spelled := func(epoch time.Time) idkit.Spec {
			return idkit.MustParseSpec(preset.Name() + ":epoch=" + epoch.Format(time.RFC3339Nano))
		}
		assert.True(t, preset == spelled(info.Epoch), preset)
		later := spelled(info.Epoch.Add(time.Hour))
		assert.True(t, later == idkit.MustParseSpec(later.String()), preset)
		assert.Equal(t, info.End.Add(time.Hour), later.Info().End)
	}
	id, err := idkit.Parse("yitter:epoch=1582165202020", "4096")
	require.NoError(t, err)
	made, _ := id.Time()
	assert.Equal(t, time.Date(2020, 2, 20, 2, 20, 2, 21e6, time.UTC), made)
}
