//go:build integration && unix

package frameworks

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	oklog "github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/uptrace/bun"
	"gorm.io/gorm"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/idkittest"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
)

type keyRow[T any] struct {
	ID   T
	Note string
}

// neighbours returns 50 Snowflakes that are all the same float64.
func neighbours(t *testing.T) (rows []keyRow[idkit.ID]) {
	for i := range int64(50) {
		id, err := idkit.Parse("snowflake", fmt.Sprint(1541815603606036481+i))
		require.NoError(t, err)
		rows = append(rows, keyRow[idkit.ID]{id, fmt.Sprint(i)})
	}
	return rows
}

// checkNumberKeys queries a table that holds neighbours, and deletes one of them.
func checkNumberKeys(t *testing.T, db *gorm.DB, table string, isBigint bool) {
	rows := neighbours(t)
	notes := func(query string, args ...any) (notes []string) {
		require.NoError(t, db.Table(table).Where(query, args...).Order("id").Pluck("note", &notes).Error)
		return notes
	}
	var got keyRow[idkit.ID]
	require.NoError(t, db.Table(table).First(&got, rows[7].ID).Error)
	assert.Equal(t, "7", got.Note, table)
	assert.Equal(t, []string{"7"}, notes("id = ?", got.ID), table)
	assert.Equal(t, []string{"7"}, notes("id = ?", idkit.Pinned{Spec: rows[7].ID.Spec(), ID: rows[7].ID}), table)
	assert.Equal(t, []string{"3", "9"}, notes("id IN ?", []idkit.ID{rows[3].ID, rows[9].ID}), table)
	if isBigint {
		assert.Equal(t, []string{"3", "4"}, notes("id BETWEEN ? AND ?", rows[3].ID, rows[4].ID), table)
		assert.Equal(t, []string{"4"}, notes("id > ? AND id < ?", rows[3].ID, rows[5].ID), table)
	}
	assert.EqualValues(t, 1, db.Table(table).Delete(&keyRow[idkit.ID]{}, rows[20].ID).RowsAffected, table)
}

func testNumberKeys(t *testing.T, d database) {
	type bunRow struct {
		bun.BaseModel `bun:"table:numbers_bun"`

		ID   idkit.ID `bun:",pk"`
		Note string
	}
	ctx, viaBun := t.Context(), openBun(d)
	db, _ := openGORM(t, d)
	require.NoError(t, db.Table("numbers_gorm").AutoMigrate(&keyRow[idkit.ID]{}))
	d.exec(t, "CREATE TABLE numbers_bigint (id bigint PRIMARY KEY, note text)")
	d.exec(t, "CREATE TABLE numbers_unindexed (id bigint, note text)")
	for table, isBigint := range map[string]bool{"numbers_gorm": false, "numbers_bigint": true, "numbers_unindexed": true} {
		require.NoError(t, db.Table(table).Create(neighbours(t)).Error)
		checkNumberKeys(t, db, table, isBigint)
	}
	if d.dialect == sqlid.Postgres {
		return // bun needs its recipe there
	}

	_, err := viaBun.NewCreateTable().Model(&bunRow{}).Exec(ctx)
	require.NoError(t, err)
	rows := neighbours(t)
	for _, row := range rows {
		_, err := viaBun.NewInsert().Model(&bunRow{ID: row.ID, Note: row.Note}).Exec(ctx)
		require.NoError(t, err)
	}
	got := bunRow{ID: rows[7].ID}
	require.NoError(t, viaBun.NewSelect().Model(&got).WherePK().Scan(ctx))
	assert.Equal(t, "7", got.Note)
	n, err := viaBun.NewSelect().Model(&got).Where("id IN (?)", bun.List([]idkit.ID{rows[3].ID, rows[9].ID})).Count(ctx)
	require.NoError(t, counted("IN", 2, n, err))
	deleted, err := viaBun.NewDelete().Model(&got).WherePK().Exec(ctx)
	require.NoError(t, err)
	affected, err := deleted.RowsAffected()
	require.NoError(t, counted("Delete", 1, affected, err))
}

func testUnsetKeys(t *testing.T, d database) {
	db, _ := openGORM(t, d)
	// 6e0cf57's AutoMigrate gave these types an int64's column, which increments by itself.
	for _, name := range []string{"snowflake", "tsid"} {
		require.Equal(t, "int size=64 auto=true", loadStored(t)[name].GORM)
	}
	old := func() *gorm.DB { return db.Table("unset_old") }
	require.NoError(t, old().AutoMigrate(&keyRow[int64]{}))
	for _, unset := range []any{&keyRow[snowflake.ID]{}, &keyRow[tsid.ID]{}} {
		require.NoError(t, old().AutoMigrate(unset))
		require.ErrorIs(t, old().Create(unset).Error, encoding.ErrInvalid)
		require.ErrorIs(t, old().Save(unset).Error, encoding.ErrInvalid)
	}
	require.ErrorIs(t, old().Create([]keyRow[tsid.ID]{{ID: 7}, {}}).Error, encoding.ErrInvalid)
	require.NoError(t, old().Create(&keyRow[snowflake.ID]{ID: 7}).Error)

	if d.dialect == sqlid.Postgres {
		var made struct {
			ID snowflake.ID `gorm:"default:next_id()"`
		}
		d.exec(t, "CREATE FUNCTION next_id() RETURNS bigint RETURN 42")
		require.NoError(t, db.Table("unset_default").AutoMigrate(&made))
		require.NoError(t, db.Table("unset_default").Create(&made).Error)
		assert.EqualValues(t, 42, made.ID)
	}

	for _, s := range subjects {
		read := s.blank()
		require.NoError(t, d.QueryRow("SELECT NULL").Scan(read), s.name)
		if s.name != "uuid" {
			require.ErrorContains(t, db.Exec("UPDATE unset_old SET note = ?", read).Error, "not set", "%s: a NULL is saved again", s.name)
		}
	}

	d.exec(t, "UPDATE unset_old SET note = '00000000000000000000000000'")
	zeros := ulid.New()
	require.NoError(t, old().Select("note").Where("note = ?", ulid.ID{}.String()).Row().Scan(&zeros))
	assert.Zero(t, zeros, "stored zeros are found by their text, and read")
}

// checkOtherColumn stores a value that only Wrapper can find again.
func checkOtherColumn[Bare, Wrapper any](t *testing.T, d database, spec string, storage sqlid.Storage, stored any, remedy string) {
	db, _ := openGORM(t, d)
	column, err := sqlid.ColumnType(idkit.MustParseSpec(spec), d.dialect, storage)
	require.NoError(t, err)
	table := "other_" + spec
	d.exec(t, "CREATE TABLE "+table+" (id "+column+")")
	require.NoError(t, db.Exec("INSERT INTO "+table+" VALUES (?)", stored).Error)

	require.ErrorContains(t, d.QueryRow("SELECT id FROM "+table).Scan(new(Bare)), remedy)
	require.ErrorContains(t, db.Table(table).First(new(struct{ ID Bare })).Error, remedy)
	var read Wrapper
	require.NoError(t, d.QueryRow("SELECT id FROM "+table).Scan(&read))
	require.NoError(t, db.Table(table).Select("id").Where("id = ?", read).Row().Scan(&read))
}

func testOtherColumns(t *testing.T, d database) {
	checkOtherColumn[ulid.ID, idkit.Binary[ulid.ID]](t, d, "ulid", sqlid.Bytes, oklog.MustParse(ulids[1]), "idkit.Binary")
	checkOtherColumn[tsid.ID, idkit.Text[tsid.ID]](t, d, "tsid", sqlid.Text, tsids[1], "idkit.Text")
}

// checkLetterCase stores the texts in the column that GORM makes for T.
func checkLetterCase[T fmt.Stringer](t *testing.T, d database, table string, texts []string) {
	db, _ := openGORM(t, d)
	require.NoError(t, db.Table(table).AutoMigrate(&keyRow[T]{}))
	rows := make([]keyRow[T], len(texts))
	for i, text := range texts {
		require.NoError(t, any(&rows[i].ID).(sql.Scanner).Scan(text))
	}
	require.NoError(t, db.Table(table).Create(rows).Error)
	var got []string
	require.NoError(t, db.Table(table).Where("id = ?", rows[0].ID).Pluck("id", &got).Error)
	assert.Equal(t, texts[:1], got)
	if d.dialect != sqlid.Postgres { // where the order is that of the database's collation
		require.NoError(t, db.Table(table).Order("id").Pluck("id", &got).Error)
		assert.Equal(t, slices.Sorted(slices.Values(texts)), got, table)
	}
}

func testLetterCase(t *testing.T, d database) {
	var pushIDs, ksuids []string
	first, generator := pushid.MustParse("-Clenuk-QCMYZglsnW--"), idkittest.New[ksuid.ID](t, "ksuid", 1)
	for i := range 100 {
		first[len(first)-1] = byte(i) // as in one tick
		id, err := generator.Next()
		require.NoError(t, err)
		pushIDs, ksuids = append(pushIDs, first.String()), append(ksuids, id.String())
	}
	ksuids = append(ksuids, strings.ToUpper(ksuids[0]))
	checkLetterCase[pushid.ID](t, d, "case_pushid", pushIDs)
	checkLetterCase[ksuid.ID](t, d, "case_ksuid", ksuids)
	checkLetterCase[nanoid.ID](t, d, "case_nanoid", []string{strings.Repeat("a", 21), strings.Repeat("A", 21)})
	checkLetterCase[idkit.ID](t, d, "case_any", ksuids)
	checkLetterCase[idkit.Text[ksuid.ID]](t, d, "case_text", ksuids)
}
