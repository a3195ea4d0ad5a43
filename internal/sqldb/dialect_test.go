package sqldb

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseReadsWhatStringWrites(t *testing.T) {
	for _, d := range []Dialect{Postgres, MySQL, SQLite} {
		got, err := ParseDialect(strings.ToUpper(d.String()))
		require.NoError(t, err)
		assert.Equal(t, d, got)
	}
	_, err := ParseDialect("oracle")
	assert.ErrorContains(t, err, "postgres, mysql or sqlite")
}

func TestQuoteTable(t *testing.T) {
	for d, want := range map[Dialect]string{
		Postgres: "\"app\".\"a\"\"b`c\"",
		MySQL:    "`app`.`a\"b``c`",
		SQLite:   "\"app\".\"a\"\"b`c\"",
	} {
		got, err := QuoteTable(d, "app.a\"b`c")
		require.NoError(t, err)
		assert.Equal(t, want, got)
		for _, bad := range []string{"", "a.", ".a", "a.b.c", "a\x00", "a\nb", "\xff"} {
			_, err := QuoteTable(d, bad)
			assert.Error(t, err, "%v %q", d, bad)
		}
	}
	_, err := Quote(0, "a")
	assert.ErrorContains(t, err, "unknown SQL dialect")
}

func TestQuoteRefusesWhatWouldBeShortened(t *testing.T) {
	for d, limit := range map[Dialect]int{Postgres: 63, MySQL: 64} {
		_, err := Quote(d, strings.Repeat("a", limit))
		require.NoError(t, err)
		_, err = Quote(d, strings.Repeat("a", limit+1))
		assert.ErrorContains(t, err, "longer")
	}
}

func TestStatementLeavesNamesAlone(t *testing.T) {
	const template = "UPDATE %s SET a = ? WHERE b = ?"
	assert.Equal(t, `UPDATE "why?%s" SET a = $1 WHERE b = $2`, Statement(Postgres, template, `"why?%s"`))
	assert.Equal(t, `UPDATE "t" SET a = ? WHERE b = ?`, Statement(SQLite, template, `"t"`))
}
