package counterkv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/counterkv"
)

func TestFrozenSample(t *testing.T) {
	assert.Equal(t, "Shop:eu%2Forders%2Ev2%20%25%E8%AE%A2", counterkv.Key("Shop:eu/orders.v2 %订"))
	value, err := counterkv.Advance([]byte(`{"next":9007199254740993,"step":1000}`), 9007199254740993, 9007199254741993)
	require.NoError(t, err)
	assert.Equal(t, `{"next":9007199254741993,"step":1000}`, string(value))
}

func TestDamagedValuesAreRefused(t *testing.T) {
	for _, value := range []string{"", "null", "{}", "7", `{"step":1}`, `{"next":1.5,"step":1}`, `{"next":1,"step":1}x`} {
		_, err := counterkv.Decode([]byte(value))
		assert.ErrorContains(t, err, "is not a counter", value)
	}
}
