package sqlid_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/sqlid"
)

func uuidBytes(t *testing.T, text string) [16]byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	require.NoError(t, err)
	return [16]byte(b)
}

func TestDotNetOrder(t *testing.T) {
	id, guid := uuidBytes(t, "00112233-4455-6677-8899-aabbccddeeff"), uuidBytes(t, "33221100-5544-7766-8899-aabbccddeeff")
	assert.Equal(t, guid, sqlid.ToDotNet(id))
	assert.Equal(t, id, sqlid.FromDotNet(guid))
}

func TestSQLServerOrder(t *testing.T) {
	// SQL Server sorts these from the lowest up, so each has the next weightier byte.
	for i, stored := range []string{
		"01000000-0000-0000-0000-000000000000", "00010000-0000-0000-0000-000000000000",
		"00000100-0000-0000-0000-000000000000", "00000001-0000-0000-0000-000000000000",
		"00000000-0100-0000-0000-000000000000", "00000000-0001-0000-0000-000000000000",
		"00000000-0000-0100-0000-000000000000", "00000000-0000-0001-0000-000000000000",
		"00000000-0000-0000-0001-000000000000", "00000000-0000-0000-0100-000000000000",
		"00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000100",
		"00000000-0000-0000-0000-000000010000", "00000000-0000-0000-0000-000001000000",
		"00000000-0000-0000-0000-000100000000", "00000000-0000-0000-0000-010000000000",
	} {
		var id [16]byte
		id[15-i] = 1
		assert.Equal(t, uuidBytes(t, stored), sqlid.ToSQLServer(id))
		assert.Equal(t, id, sqlid.FromSQLServer(uuidBytes(t, stored)))
	}
}
