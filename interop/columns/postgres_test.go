//go:build integration && unix

package columns

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/uuidv7"
)

func TestPostgres(t *testing.T) {
	c := client{dialect: sqlid.Postgres, db: testserver.Postgres(t).Open(t)}
	for name, run := range map[string]func(*testing.T, client){
		"uuidv7": testUUIDTimes, "mixed uuidv7": testMixedUUIDs, "fields": testFields, "full ticks": testFullTicks,
		"clock": testClockFaults, "open transaction": testOpenTransaction, "names": testNames,
	} {
		t.Run(name, func(t *testing.T) { run(t, c) })
	}
}

func testUUIDTimes(t *testing.T, c client) {
	for _, id := range []uuidv7.ID{uuidv7.New(), uuidv7.MinAt(time.Unix(0, 0)), uuidv7.MaxAt(time.Date(9999, 1, 1, 0, 0, 0, 999e6, time.UTC))} {
		assert.Equal(t, id.Time(), column(t, c, time.Time{}, "SELECT uuid_extract_timestamp(?)", id)[0].UTC())
		assert.Equal(t, []int{7}, column(t, c, 0, "SELECT uuid_extract_version(?)", id))
	}
	var theirs uuidv7.ID
	var at time.Time
	require.NoError(t, c.db.QueryRow("SELECT id, uuid_extract_timestamp(id) FROM uuidv7() AS id").Scan(&theirs, &at))
	assert.Equal(t, at.UTC(), theirs.Time())
}

// PostgreSQL puts a fraction of the millisecond where our default has its counter.
func testMixedUUIDs(t *testing.T, c client) {
	g, err := uuidv7.NewGenerator(&uuidv7.Options{Method: monotonic.Precision})
	require.NoError(t, err)
	defer g.Close()
	var ids []uuidv7.ID
	for range 500 {
		ours, err := g.Next()
		require.NoError(t, err)
		ids = append(ids, ours, column(t, c, uuidv7.ID{}, "SELECT uuidv7()")[0])
	}
	assert.True(t, slices.IsSortedFunc(ids, uuidv7.ID.Compare))
}

// install runs the spec's SQL in a new schema, with a table ids.
func install(t *testing.T, c client, schema, text string) snowflake.Layout {
	t.Helper()
	spec := idkit.MustParseSpec(text)
	script, err := sqlid.Schema(spec, sqlid.Postgres, &sqlid.SchemaOptions{Schema: schema, Table: "ids"})
	require.NoError(t, err)
	c.exec(t, "CREATE SCHEMA "+schema+";"+script)
	layout, _ := spec.SnowflakeLayout()
	return layout
}

func testFields(t *testing.T, c client) {
	for i, spec := range []string{
		"instagram", "snowflake", "discord", "sonyflake", "mastodon",
		"snowflake:epoch=1960-01-01T00:00:00.25Z,tick=2500us,layout=time42+zone4+sequence9+host8",
	} {
		schema := fmt.Sprint("fields", i)
		layout := install(t, c, schema, spec)
		node := layout.Nodes() * 5 / 7
		install(t, c, schema+"_fixed", fmt.Sprintf("snowflake:%v,node=%d", layout, node))
		calls := []string{schema + "_fixed.next_id()"}
		if layout.Nodes() > 1 {
			calls = append(calls, fmt.Sprintf("%s.next_id(%d)", schema, node))
			assert.ErrorContains(t, c.try(t, fmt.Sprintf("SELECT %s.next_id(%d)", schema, layout.Nodes())), "is not from 0 to")
		}
		ids := []snowflake.ID{1<<layout.Bits() - 1}
		for _, call := range calls {
			before := time.Now()
			id := column(t, c, snowflake.ID(0), "SELECT "+call)[0]
			assert.WithinRange(t, layout.Time(id), before.Add(-layout.Tick()), time.Now())
			assert.Equal(t, node, layout.Node(id))
			ids = append(ids, id)
		}
		for _, id := range ids {
			assert.Equal(t, layout.Time(id), column(t, c, time.Time{}, "SELECT "+schema+".id_time(?)", id)[0].UTC(), spec)
			for _, field := range layout.Fields()[1:] {
				want, _ := layout.Field(id, field.Name)
				assert.Equal(t, []uint64{want}, column(t, c, uint64(0), "SELECT "+schema+".id_"+field.Name+"(?)", id))
			}
		}
	}
}

// No machine makes 1,024 calls in a millisecond, so one layout has a longer tick and
// another a shorter sequence. Instagram's own races at each new tick.
func testFullTicks(t *testing.T, c client) {
	for i, spec := range []string{"instagram:shard=5,tick=250ms", "snowflake:layout=time41+node13+sequence3,node=5", "instagram:shard=5"} {
		schema := fmt.Sprint("full", i)
		layout := install(t, c, schema, spec)
		var batches [8][]snowflake.ID
		var wg sync.WaitGroup
		for i := range batches {
			wg.Go(func() {
				batches[i] = column(t, c, snowflake.ID(0), "SELECT "+schema+".next_id() FROM generate_series(1, 1500)")
				assert.True(t, slices.IsSorted(batches[i]))
			})
		}
		wg.Wait()
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(batches[:]...))))
		require.Equal(t, 12000, len(all), spec)
		assert.False(t, layout.Time(all[len(all)-1]).After(time.Now()), "it waits rather than runs ahead")
		if i < 2 {
			last := 1<<layout.Fields()[2].Bits - 1
			assert.True(t, slices.ContainsFunc(all, func(id snowflake.ID) bool { return layout.Sequence(id) == last }), "no tick filled")
		}
	}
}

func testClockFaults(t *testing.T, c client) {
	layout := install(t, c, "clock", "instagram:shard=5")
	// leap makes the last ID the 1,024th of a later millisecond, as if the clock had since gone back.
	leap := func(gap time.Duration) time.Time {
		tick := time.Now().Add(gap).Sub(layout.Epoch()).Milliseconds()
		c.exec(t, "SELECT setval('clock.next_id_seq', ?)", tick<<10|1023)
		return layout.Epoch().Add(time.Duration(tick) * time.Millisecond)
	}
	at := leap(9 * time.Second)
	id := column(t, c, snowflake.ID(0), "INSERT INTO clock.ids DEFAULT VALUES RETURNING id")[0]
	assert.Equal(t, at.Add(time.Millisecond), layout.Time(id))
	assert.Zero(t, layout.Sequence(id))
	leap(time.Hour)
	assert.ErrorContains(t, c.try(t, "SELECT clock.next_id()"), "the clock went back by")

	for i, spec := range []string{"baidu:node=1", "instagram:shard=5,epoch=2500-01-01"} {
		install(t, c, fmt.Sprint("outside", i), spec)
		assert.ErrorContains(t, c.try(t, fmt.Sprintf("SELECT outside%d.next_id()", i)), "outside the layout's range")
	}
}

func testOpenTransaction(t *testing.T, c client) {
	script, err := sqlid.Schema(idkit.MustParseSpec("tsid:node=5"), sqlid.Postgres, nil)
	require.NoError(t, err)
	c.exec(t, script)
	c.exec(t, "CREATE SCHEMA postgres; CREATE SEQUENCE postgres.next_id_seq") // first on the default path
	defer c.exec(t, "DROP SCHEMA postgres CASCADE")
	tx, err := c.db.Begin()
	require.NoError(t, err)
	_, err = tx.Exec("SELECT public.next_id()")
	require.NoError(t, err)
	assert.Equal(t, []int{0}, column(t, c, 0, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))
	assert.Equal(t, []bool{false}, column(t, c, false, "SELECT is_called FROM postgres.next_id_seq"))
	assert.NoError(t, tx.Rollback())
}

func testNames(t *testing.T, c client) {
	const name = `A "b' \ $$ $q0$ {tick} %s; --`
	script, err := sqlid.Schema(idkit.MustParseSpec("instagram:shard=5"), sqlid.Postgres, &sqlid.SchemaOptions{Schema: name, Table: name, Column: name})
	require.NoError(t, err)
	c.exec(t, "CREATE SCHEMA "+pgx.Identifier{name}.Sanitize()+";"+script)
	assert.Equal(t, []int{5}, column(t, c, 0, fmt.Sprintf("INSERT INTO %s DEFAULT VALUES RETURNING %s(%s)",
		pgx.Identifier{name, name}.Sanitize(), pgx.Identifier{name, name + "_shard"}.Sanitize(), pgx.Identifier{name}.Sanitize())))
}
