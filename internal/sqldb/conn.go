package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
)

// A Conn is one connection of a [Pool]. Once a pooler in transaction mode has been
// noticed, its statements through pgx leave nothing prepared on the server.
type Conn struct {
	// Traits are those of the server, as it told them at most [TraitsLifetime] ago.
	Traits Traits

	conn    *sql.Conn
	options []any // for the driver, which takes them before the arguments
}

// ExecContext is like [sql.Conn.ExecContext].
func (c Conn) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return c.conn.ExecContext(ctx, query, slices.Concat(c.options, args)...)
}

// QueryContext is like [sql.Conn.QueryContext].
func (c Conn) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return c.conn.QueryContext(ctx, query, slices.Concat(c.options, args)...)
}

// unprepared returns pgx.QueryExecModeExec if conn is pgx's and would prepare its
// statements. Only a value of pgx's own type has that effect, and this module must
// not require pgx, so the type comes from conn.Conn().Config().DefaultQueryExecMode.
func unprepared(conn *sql.Conn) (options []any) {
	_ = conn.Raw(func(driverConn any) error {
		v := reflect.ValueOf(driverConn)
		if t := v.Type(); t.Kind() != reflect.Pointer || t.Elem().PkgPath() != "github.com/jackc/pgx/v5/stdlib" {
			return nil
		}
		config := v.MethodByName("Conn").Call(nil)[0].MethodByName("Config").Call(nil)[0]
		mode := config.Elem().FieldByName("DefaultQueryExecMode") // of a copy
		if fmt.Sprint(mode) != "simple protocol" {
			const queryExecModeExec = 4
			mode.SetInt(queryExecModeExec)
			options = []any{mode.Interface()}
		}
		return nil
	})
	return options
}
