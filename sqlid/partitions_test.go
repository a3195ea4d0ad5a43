package sqlid_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/sqlid"
)

func TestPartitionsCoverTheRangeInUTC(t *testing.T) {
	from := time.Date(2025, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3600))
	for period, want := range map[sqlid.Period][]string{
		sqlid.Day:   {"p2024_12_31", "p2025_01_01", "p2025_01_02"},
		sqlid.Month: {"p2024_12", "p2025_01"},
		sqlid.Year:  {"p2024", "p2025"},
	} {
		script, err := sqlid.Schema(idkit.MustParseSpec("ulid"), sqlid.MySQL, &sqlid.SchemaOptions{
			Table: "t", Partition: period, From: from, To: from.AddDate(0, 0, 2),
		})
		require.NoError(t, err)
		assert.Equal(t, want, regexp.MustCompile(`\bp20\w+`).FindAllString(script, -1))
	}
}

func TestOptionsThatWouldBeIgnoredAreRefused(t *testing.T) {
	for want, opts := range map[string]*sqlid.SchemaOptions{
		"no period":      {Table: "t", From: time.Now()},
		"no such period": {Table: "t", Partition: 9},
		"a time range":   {Table: "t", Partition: sqlid.Day, To: time.Now()},
	} {
		_, err := sqlid.Schema(idkit.MustParseSpec("ulid"), sqlid.Postgres, opts)
		assert.ErrorContains(t, err, want)
	}
}
