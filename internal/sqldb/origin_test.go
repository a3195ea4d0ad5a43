package sqldb_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/internal/sqldb"
)

// Each reading is compared with the origin that the one before it left.
func TestCompareOrigin(t *testing.T) {
	type reading struct {
		text string
		want sqldb.TableChange
	}
	const same, rebuilt, replaced = sqldb.SameTable, sqldb.TableRebuilt, sqldb.TableReplaced
	for name, c := range map[string]struct {
		dialect     sqldb.Dialect
		manyWriters bool
		readings    []reading
		last        sqldb.Origin
	}{
		"PostgreSQL": {sqldb.Postgres, false, []reading{
			{"4000000000:1:7:", same}, {"4000000000:1:7:", same}, {"", same}, {"4000000000:7:1:", rebuilt}, {"4000000000:none:1:", rebuilt},
			{"4000000000:7:1:branch", rebuilt}, {"4000000000:7:1:branch", same}, {"3:1:3:", replaced}, {"3:1:3:", same},
		}, 3<<32 | 0x72489c1d},
		"one MySQL": {sqldb.MySQL, false, []reading{
			{"0:50:", same}, {"100:500:", same}, {"100:600:", same}, {"0:600:", same}, {"101:600:", rebuilt}, {"99:700:", same},
		}, 101},
		"members with creation times of their own": {sqldb.MySQL, true, []reading{
			{"100:500:a", same}, {"400:500:a", same}, {"100:501:", same}, {"600:700:a", rebuilt}, {"601:700:a", same},
			{"100:700:b", rebuilt}, {"100:700:b", same},
		}, 0x71beeff9<<32 | 701},
		"SQLite": {sqldb.SQLite, false, []reading{{"", same}, {"", same}}, 0},
	} {
		var origin sqldb.Origin
		for _, r := range c.readings {
			var got sqldb.TableChange
			origin, got = sqldb.CompareOrigin(c.dialect, sqldb.Traits{ManyWriters: c.manyWriters}, origin, r.text)
			assert.Equal(t, r.want, got, "%s: %q", name, r.text)
		}
		assert.Equal(t, c.last, origin, name)
	}
}
