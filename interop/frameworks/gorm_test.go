//go:build integration && unix

package frameworks

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/glebarez/sqlite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
	"github.com/idkit/idkit/sqlid"
)

// A statementLog is GORM's log of every statement.
type statementLog struct{ strings.Builder }

func (l *statementLog) Printf(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

func openGORM(t *testing.T, d database) (*gorm.DB, *statementLog) {
	log := new(statementLog)
	db, err := gorm.Open(map[sqlid.Dialect]gorm.Dialector{
		sqlid.Postgres: postgres.New(postgres.Config{Conn: d.DB}),
		sqlid.MySQL:    mysql.New(mysql.Config{Conn: d.DB}),
		sqlid.SQLite:   sqlite.Dialector{Conn: d.DB},
	}[d.dialect], &gorm.Config{Logger: logger.New(log, logger.Config{LogLevel: logger.Info})})
	require.NoError(t, err)
	return db, log
}

var noteField = reflect.StructField{Name: "Note", Type: reflect.TypeFor[string]()}

func gormStack(t *testing.T, d database) stack {
	db, log := openGORM(t, d)
	use := func(s subject, table, tag string) error {
		rows := func() *gorm.DB { return db.Table(table) }
		model := func(value id) any { return s.record(tag, value, noteField) }
		count := func(what string, want int64, query *gorm.DB) error {
			var n int64
			err := query.Count(&n).Error
			return counted(what, want, n, err)
		}
		return steps(
			func() error { return rows().AutoMigrate(model(nil)) },
			func() error {
				log.Reset()
				err := rows().AutoMigrate(model(nil))
				if text := log.String(); strings.Contains(text, "ALTER TABLE") || strings.Contains(text, "DROP TABLE") {
					return silent("a second AutoMigrate alters the table:\n%s", text)
				}
				return err
			},
			func() error { return rows().Create(model(s.a)).Error },
			func() error { return rows().Create(model(s.b)).Error },
			func() error {
				got := model(nil)
				err := rows().First(got, s.b).Error
				return same(s.b, idOf(got), err)
			},
			func() error { return count("=", 1, rows().Where("id = ?", s.a)) },
			func() error { return count("IN", 2, rows().Where("id IN ?", s.both())) },
			func() error {
				deleted := rows().Delete(model(nil), s.a)
				return counted("Delete", 1, deleted.RowsAffected, deleted.Error)
			},
			func() error { return count("after Delete", 1, rows().Where("id = ?", s.b)) },
			func() error {
				if rows().Create(model(nil)).Error == nil && s.name != "uuid" {
					return silent("Create stored an ID that was never set")
				}
				return nil
			},
		)
	}
	return stack{
		name: "GORM", server: d.name, recipe: "gorm",
		try: func(s subject) error { return use(s, "gorm_"+s.name, "") },
		retry: func(s subject) error {
			return use(s, "gorm_tagged_"+s.name, `gorm:"type:`+s.columnType(d.dialect)+`"`)
		},
	}
}

// gormSliceStack deletes two of a tenant's five rows by a slice of keys. GORM takes a slice
// of structs for models, and makes conditions of their fields that are not zero.
func gormSliceStack(t *testing.T, d database) stack {
	db, _ := openGORM(t, d)
	return stack{name: "GORM `Delete(&row, keys)`", server: d.name, try: func(s subject) error {
		table := "slice_" + s.name
		d.exec(t, "CREATE TABLE "+table+" (tenant int, id "+s.column(d.dialect)+")")
		require.NoError(t, db.Exec("INSERT INTO "+table+" VALUES (1, ?), (1, ?), (1, NULL), (1, NULL), (1, NULL), (2, ?)", s.a, s.b, s.a).Error)
		remove := func(keys any) *gorm.DB {
			return db.Table(table).Where("tenant = 1").Delete(&struct{ ID string }{}, keys)
		}
		if n := remove(reflect.MakeSlice(reflect.SliceOf(s.typ()), 2, 2).Interface()).RowsAffected; n != 0 {
			return silent("keys that were never set deleted %d rows", n)
		}
		deleted := remove(s.both())
		return counted("a slice of keys", 2, deleted.RowsAffected, deleted.Error)
	}}
}

type (
	Shopper struct {
		ID        idtypes.UserID `gorm:"type:char(36)"`
		Purchases []Purchase
	}
	Purchase struct {
		ID         idtypes.OrderID
		ShopperID  idtypes.UserID `gorm:"type:char(36)"`
		ReplacesID *idtypes.OrderID
	}
	Parcel struct {
		ID   idtypes.Binary `gorm:"type:bytes;size:16"`
		Note string
	}
)

func testGORMKeys(t *testing.T, d database) {
	db, _ := openGORM(t, d)
	require.NoError(t, db.AutoMigrate(&Shopper{}, &Purchase{}, &Parcel{}))
	values := all()

	want := Shopper{values.TypedUUID, []Purchase{{ID: values.TypedInt64, ShopperID: values.TypedUUID}}}
	require.NoError(t, db.Create(&want).Error)
	var got Shopper
	require.NoError(t, db.Preload("Purchases").First(&got, want.ID).Error)
	assert.Equal(t, want, got)

	require.ErrorIs(t, db.Create(&Purchase{ShopperID: want.ID}).Error, encoding.ErrInvalid)
	require.ErrorIs(t, db.Create(&Shopper{}).Error, encoding.ErrInvalid)
	require.Error(t, db.Delete(&Purchase{}, idtypes.OrderID{}).Error, "a key that is not set must not delete every row")

	type nullable struct {
		ID      int
		Any     sql.Null[idkit.ID]
		Wrapped sql.Null[idtypes.Binary] `gorm:"type:bytes"`
	}
	row, back := nullable{1, sql.Null[idkit.ID]{V: values.AnyNumber, Valid: true}, sql.Null[idtypes.Binary]{V: values.AsBinary, Valid: true}}, nullable{}
	require.NoError(t, errors.Join(db.AutoMigrate(&row), db.Create(&row).Error, db.First(&back).Error))
	assert.Equal(t, row, back, "sql.Null must not inherit the tag that marks a key")

	key, other := values.AsBinary, subjectNamed("as_binary").b.(idtypes.Binary)
	require.Contains(t, key.ID.Bytes(), byte(0))
	require.NoError(t, db.Create(&Parcel{ID: other}).Error)
	for _, form := range []any{key, &key, map[string]any{"id": key}} {
		require.NoError(t, db.Create(&Parcel{ID: key}).Error)
		require.NoError(t, db.Delete(&Parcel{}, form).Error)
		var left []Parcel
		require.NoError(t, db.Find(&left).Error)
		require.Equal(t, []Parcel{{ID: other}}, left, "%T", form)
	}
	require.Error(t, db.Delete(&Parcel{}, sql.Null[idtypes.Binary]{V: key, Valid: true}).Error)
}
