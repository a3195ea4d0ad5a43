//go:build integration && unix

package frameworks

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/dialect/sqlitedialect"

	"github.com/idkit/idkit/sqlid"
)

func openBun(d database) *bun.DB {
	switch d.dialect {
	case sqlid.Postgres:
		return bun.NewDB(d.DB, pgdialect.New())
	case sqlid.MySQL:
		return bun.NewDB(d.DB, mysqldialect.New())
	}
	return bun.NewDB(d.DB, sqlitedialect.New())
}

func bunStack(t *testing.T, d database) stack {
	ctx, db := t.Context(), openBun(d)
	use := func(s subject, table, tag string) error {
		base := reflect.StructField{
			Name: "BaseModel", Type: reflect.TypeFor[bun.BaseModel](), Anonymous: true, Tag: reflect.StructTag(`bun:"table:` + table + `,alias:r"`),
		}
		model := func(value id) any { return s.record(`bun:",pk`+tag+`"`, value, base) }
		insert := func(value id) func() error {
			return func() error {
				_, err := db.NewInsert().Model(model(value)).Exec(ctx)
				return err
			}
		}
		return steps(
			func() error {
				create := db.NewCreateTable().Model(model(nil))
				// Text in these keeps its value, but no other client expects it there.
				if ddl := strings.ToLower(create.String()); tag == "" && d.dialect == sqlid.Postgres && s.storage != sqlid.Bytes &&
					(strings.Contains(ddl, "jsonb") || strings.Contains(ddl, "bytea")) {
					return errors.New("the wrong column: " + ddl)
				}
				_, err := create.Exec(ctx)
				return err
			},
			insert(s.a), insert(s.b),
			func() error {
				got := model(nil)
				err := db.NewSelect().Model(got).Where("id = ?", s.b).Scan(ctx)
				return same(s.b, idOf(got), err)
			},
			func() error {
				n, err := db.NewSelect().Model(model(nil)).Where("id IN (?)", bun.List(s.both())).Count(ctx)
				return counted("IN", 2, n, err)
			},
			func() error {
				result, err := db.NewDelete().Model(model(s.a)).WherePK().Exec(ctx)
				if err != nil {
					return err
				}
				n, err := result.RowsAffected()
				return counted("Delete", 1, n, err)
			},
		)
	}
	return stack{
		name: "bun", server: d.name, recipe: "bun",
		try:   func(s subject) error { return use(s, "bun_"+s.name, "") },
		retry: func(s subject) error { return use(s, "bun_tagged_"+s.name, ",type:"+s.columnType(d.dialect)) },
	}
}
