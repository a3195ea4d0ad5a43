//go:build integration && unix

package columns

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/sqlid"
)

func month(m time.Month) time.Time { return time.Date(2025, m, 1, 0, 0, 0, 0, time.UTC) }

// A timeTable is a table events, partitioned from January to March 2025, in a schema
// of its own that also has the functions.
type timeTable struct {
	client
	spec    idkit.Spec
	storage sqlid.Storage
	schema  string
}

func TestTimeInSQL(t *testing.T) {
	// The sessions' time zone and collation must not matter.
	for name, start := range map[string]func(*testing.T) client{
		"PostgreSQL": func(t *testing.T) client {
			server := testserver.Postgres(t, "timezone=Pacific/Chatham")
			server.Exec("CREATE DATABASE danish TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da'")
			return client{dialect: sqlid.Postgres, db: open(t, "pgx", "postgres://postgres@"+server.Addr()+"/danish?sslmode=disable")}
		},
		"MySQL":   func(t *testing.T) client { return mysqlClient(t, testserver.MySQL(t, "--default-time-zone=+12:45")) },
		"MariaDB": func(t *testing.T) client { return mysqlClient(t, testserver.MariaDB(t, "--default-time-zone=+12:45")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t)
			for i, text := range []string{
				"uuidv7", "ulid", "ksuid", "tsid", "snowflake", "instagram", "sonyflake", "mastodon",
				"snowflake:epoch=1960-01-01T00:00:00.25Z,tick=2500us,layout=time42+zone4+sequence9+host8",
			} {
				for storage := sqlid.Bigint; storage <= sqlid.Text; storage++ {
					table := timeTable{c, idkit.MustParseSpec(text), storage, fmt.Sprint(storage, "_", i)}
					if _, err := sqlid.ColumnType(table.spec, c.dialect, storage); err != nil || i > 5 && storage != sqlid.Bigint {
						continue
					}
					t.Run(fmt.Sprint(table.spec.Name(), " as ", storage), func(t *testing.T) {
						table.create(t)
						table.testFunctions(t)
						table.testPartitions(t)
						table.testPlans(t)
					})
				}
			}
			t.Run("the manual", func(t *testing.T) { testManualsPartitions(t, c) })
		})
	}
}

func mysqlClient(t *testing.T, server *testserver.Database) client {
	db := open(t, "mysql", server.DSN()+"?multiStatements=true&parseTime=true")
	db.SetMaxOpenConns(1) // indexReads needs one session
	return client{dialect: sqlid.MySQL, db: db}
}

func (e timeTable) create(t *testing.T) {
	script, err := sqlid.Schema(e.spec, e.dialect, &sqlid.SchemaOptions{
		Storage: e.storage, Schema: e.schema, Table: "events", Functions: true, Partition: sqlid.Month, From: month(1), To: month(4),
	})
	require.NoError(t, err)
	e.exec(t, "CREATE SCHEMA "+e.schema+";\n"+script)
}

// constant writes id as the column holds it.
func (e timeTable) constant(id idkit.ID) string {
	switch n, _ := id.Uint64(); {
	case e.storage == sqlid.Bigint:
		return fmt.Sprint(n)
	case e.storage == sqlid.Text:
		return "'" + id.String() + "'"
	case e.storage == sqlid.UUID:
		return "'" + hex.EncodeToString(id.Bytes()) + "'"
	case e.dialect == sqlid.Postgres:
		return `'\x` + hex.EncodeToString(id.Bytes()) + "'"
	}
	return "X'" + hex.EncodeToString(id.Bytes()) + "'"
}

func (e timeTable) minAt(at time.Time) string {
	zone := map[sqlid.Dialect]string{sqlid.Postgres: "Z"}[e.dialect]
	return fmt.Sprintf("%s.id_min_at('%s%s')", e.schema, at.UTC().Format("2006-01-02 15:04:05.999999"), zone)
}

func (e timeTable) bounds(t *testing.T, at time.Time) []idkit.ID {
	lowest, highest, err := e.spec.Bounds(at, at)
	require.NoError(t, err)
	return []idkit.ID{lowest, highest}
}

// testFunctions compares the functions with Go, in and outside the format's range.
func (e timeTable) testFunctions(t *testing.T) {
	info, random := e.spec.Info(), rand.New(rand.NewPCG(1, 2))
	last := slices.MinFunc([]time.Time{info.End, time.Date(9998, 1, 1, 0, 0, 0, 0, time.UTC)}, time.Time.Compare)
	times := []time.Time{
		info.Epoch.AddDate(-1, 0, 0), info.Epoch, info.Epoch.Add(info.Tick), month(2).Add(-time.Microsecond), month(2), last, last.AddDate(1, 0, 0),
	}
	for range 8 {
		times = append(times, time.UnixMicro(info.Epoch.UnixMicro()+random.Int64N(last.UnixMicro()-info.Epoch.UnixMicro())))
	}
	for _, at := range times {
		ids := e.bounds(t, at)
		assert.Equal(t, []bool{true}, column(t, e.client, false, "SELECT "+e.minAt(at)+" = "+e.constant(ids[0])), "%v: want %v", at, ids[0])
		want, _ := ids[1].Time()
		for _, id := range ids {
			assert.Equal(t, want.UTC(), column(t, e.client, time.Time{}, "SELECT "+e.schema+".id_time("+e.constant(id)+")")[0].UTC(), id)
		}
	}

	nulls := []string{"id_min_at(NULL)", "id_time(NULL)"}
	if e.storage == sqlid.Text {
		text := e.constant(e.bounds(t, month(2))[1])
		nulls = append(nulls, "id_time('!"+text[2:]+")", "id_time('z"+text[2:]+")", "id_time('0"+text[1:]+")")
		if e.spec.Name() != "ksuid" {
			assert.Equal(t, []bool{true}, column(t, e.client, false, fmt.Sprintf("SELECT %[1]s.id_time(lower(%[2]s)) = %[1]s.id_time(upper(%[2]s))", e.schema, text)))
		}
	}
	if e.spec.Name() == "uuidv7" {
		v4, err := idkit.Parse("uuidv4", "919108f7-52d1-4320-9bac-f847db4148a8")
		require.NoError(t, err)
		nulls = append(nulls, "id_time("+e.constant(v4)+")")
	}
	for _, call := range nulls {
		assert.Equal(t, []bool{true}, column(t, e.client, false, "SELECT "+e.schema+"."+call+" IS NULL"), call)
	}
}

func (e timeTable) insert(t *testing.T, ids ...idkit.ID) error {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = "(" + e.constant(id) + ")"
	}
	return e.try(t, "INSERT INTO "+e.schema+".events VALUES "+strings.Join(rows, ","))
}

func (e timeTable) partition(m time.Month) string {
	if e.dialect == sqlid.MySQL {
		return fmt.Sprintf("%s.events PARTITION (p2025_%02d)", e.schema, m)
	}
	return fmt.Sprintf("%s.events_2025_%02d", e.schema, m)
}

// testPartitions stores the lowest and the highest ID of the ticks on both sides of each boundary.
func (e timeTable) testPartitions(t *testing.T) {
	for m := time.January; m <= time.March; m++ {
		require.NoError(t, e.insert(t, append(e.bounds(t, month(m)), e.bounds(t, month(m+1).Add(-time.Microsecond))...)...))
	}
	for m := time.January; m <= time.March; m++ {
		for _, rows := range []string{e.partition(m), e.schema + ".events WHERE id >= " + e.minAt(month(m)) + " AND id < " + e.minAt(month(m+1))} {
			times := column(t, e.client, time.Time{}, "SELECT "+e.schema+".id_time(id) FROM "+rows)
			assert.Len(t, times, 4, rows)
			for _, at := range times {
				assert.Equal(t, m, at.UTC().Month(), rows)
			}
		}
	}
	assert.ErrorContains(t, e.insert(t, e.bounds(t, month(4))[0]), "no partition")
	if before := e.bounds(t, month(1).Add(-time.Microsecond))[1]; e.dialect == sqlid.Postgres {
		assert.ErrorContains(t, e.insert(t, before), "no partition")
	}
}

func (e timeTable) testPlans(t *testing.T) {
	var ids []idkit.ID
	for i := range 2000 {
		ids = append(ids, e.bounds(t, month(2).Add(time.Duration(i+1)*20*time.Minute))[1])
	}
	require.NoError(t, e.insert(t, ids...))
	from := month(2).AddDate(0, 0, 9)
	query := "SELECT * FROM " + e.schema + ".events WHERE id >= " + e.minAt(from) + " AND id < " + e.minAt(from.Add(time.Hour))
	assert.Len(t, column(t, e.client, sql.NullString{}, query), 3)

	if e.dialect == sqlid.MySQL {
		// MySQL's EXPLAIN does not run a stored function, so count what the query really reads.
		reads := e.indexReads(t, query)
		assert.Equal(t, 1, reads["Handler_read_key"], "one search, in one partition")
		assert.LessOrEqual(t, reads["Handler_read_next"], 3)
		assert.Zero(t, reads["Handler_read_first"])
		return
	}
	e.exec(t, "ANALYZE "+e.schema+".events")
	plan := strings.Join(column(t, e.client, "", "EXPLAIN "+query), "\n")
	assert.Regexp(t, `Index Cond: \(\(id >= .*\) AND \(id < `, plan)
	assert.Equal(t, []string{"2025_02"}, slices.Compact(regexp.MustCompile(`2025_\d\d`).FindAllString(plan, -1)), plan)

	// With now(), partitions are pruned as the query starts.
	recent := column(t, e.client, "", "EXPLAIN SELECT * FROM "+e.schema+".events WHERE id >= "+e.schema+".id_min_at(now() - interval '1 day')")
	assert.Contains(t, strings.Join(recent, "\n"), "Subplans Removed: 3")
	assert.Equal(t, []bool{true}, column(t, e.client, false, fmt.Sprintf("SELECT %[1]s.id_min_at('-infinity') < %[1]s.id_min_at('infinity')", e.schema)))
}

// indexReads returns MySQL's counts for a query. The first run loads the functions.
func (e timeTable) indexReads(t *testing.T, query string) map[string]int {
	e.exec(t, query+"; FLUSH STATUS; "+query)
	status, err := e.db.Query("SHOW SESSION STATUS LIKE 'Handler_read%'")
	require.NoError(t, err)
	defer status.Close()
	counts := map[string]int{}
	for status.Next() {
		var name string
		var count int
		require.NoError(t, status.Scan(&name, &count))
		counts[name] = count
	}
	require.NoError(t, status.Err())
	return counts
}

// testManualsPartitions runs the manual's SQL that adds April and drops January.
func testManualsPartitions(t *testing.T, c client) {
	e := timeTable{c, idkit.MustParseSpec("uuidv7"), sqlid.UUID, "docs"}
	use, heading := "SET search_path = docs", "-- PostgreSQL\n"
	if c.dialect == sqlid.MySQL {
		e.storage, use, heading = sqlid.Text, "USE docs", "-- MySQL\n"
	}
	e.create(t)
	require.NoError(t, e.insert(t, e.bounds(t, month(1))...))
	page, err := os.ReadFile("../../docs/databases.md")
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(page), heading)
	require.True(t, found)
	statements, _, _ := strings.Cut(rest, "```")
	e.exec(t, use+";"+statements)

	require.NoError(t, e.insert(t, e.bounds(t, month(4))[0], e.bounds(t, month(5).Add(-time.Microsecond))[1]))
	assert.ErrorContains(t, e.insert(t, e.bounds(t, month(5))[0]), "no partition")
	for _, rows := range []string{e.partition(4), "docs.events"} {
		assert.Equal(t, []int{2}, column(t, c, 0, "SELECT count(*) FROM "+rows))
	}
}
