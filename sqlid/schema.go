package sqlid

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/sqldb"
)

// SchemaOptions configure [Schema]. Names are quoted, so their letter case counts.
// A zero field means the default.
type SchemaOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	Storage Storage

	// Column is the column's name, "id" by default. The functions are named after it.
	Column string

	// Table asks for a CREATE TABLE of that name, with the column as its primary key.
	Table string

	// Schema holds the table and the functions. By default the connection decides.
	Schema string

	// Prefix is that of a typed.UUID or typed.Int64 in the column, on PostgreSQL. With
	// "user" it asks for parse_user_id(text) and format_user_id(id), which convert
	// between the prefixed text and the column, in place of all other functions.
	Prefix string
}

// Schema returns the SQL for a column of the spec's IDs, as `idkit sql` prints it.
// nil options mean the defaults.
//
// For a Snowflake or a TSID in a PostgreSQL bigint it also defines next_id(),
// id_time(id), and a function such as id_shard(id) for each other field. next_id
// takes the node as its argument if the spec sets none. Its IDs rise and never
// repeat, however many connections call it, provided that nothing else uses the
// node. With the functions, and no table, the column's definition is a comment.
func Schema(spec idkit.Spec, d Dialect, opts *SchemaOptions) (string, error) {
	o := *cmp.Or(opts, &SchemaOptions{})
	if o.Prefix != "" {
		o.Storage = cmp.Or(o.Storage, prefixedStorage(spec))
		if err := checkPrefix(spec, d, o); err != nil {
			return "", err
		}
	}
	o.Column, o.Storage = cmp.Or(o.Column, "id"), cmp.Or(o.Storage, plainStorage(spec, d))
	columnType, err := ColumnType(spec, d, o.Storage)
	if err != nil {
		return "", err
	}
	names := &namer{dialect: d, schema: o.Schema}
	column := names.quote(o.Column) + " " + columnType + " NOT NULL"

	var out strings.Builder
	if how := howToWrite(spec, o.Storage); how != "" && o.Prefix == "" {
		fmt.Fprintf(&out, "-- Write the column with %s.\n", how)
	}
	hasFunctions := d == Postgres && o.Storage == Bigint && spec.Info().Nodes > 0 && !spec.Info().ReadOnly || o.Prefix != ""
	if o.Prefix != "" {
		writePrefixFunctions(&out, names, o.Prefix, o.Storage)
	} else if hasFunctions {
		if spec.Region() != nil {
			return "", fmt.Errorf("sqlid: %s leaves part of the node to a lease, which a function cannot take; set every node field, or none", spec)
		}
		f := newFunctions(spec, names, o.Column)
		f.write(&out)
		if !f.takesNode {
			column += " DEFAULT " + f.next + "()"
		}
	}
	switch {
	case o.Table != "":
		fmt.Fprintf(&out, "CREATE TABLE %s (\n  %s PRIMARY KEY\n);\n", names.qualify(o.Table), column)
	case hasFunctions:
		fmt.Fprintf(&out, "-- The column: %s\n", column)
	case o.Schema != "":
		return "", errors.New("sqlid: a schema is named, but there is no table or function to put in it")
	default:
		fmt.Fprintln(&out, column)
	}
	if names.err != nil {
		return "", fmt.Errorf("sqlid: %w", names.err)
	}
	return out.String(), nil
}

// howToWrite names what must stand in for the bare ID, if anything must.
func howToWrite(spec idkit.Spec, storage Storage) string {
	switch {
	case storage == Bytes:
		return "idkit.Binary"
	case storage == UUID && !isUUID(spec):
		return "idkit.UUID"
	case storage == Text && isNumber(spec):
		return "idkit.Text"
	}
	return ""
}

// A namer quotes names, and keeps the first error.
type namer struct {
	dialect Dialect
	schema  string
	err     error
}

func (n *namer) quote(name string) string {
	quoted, err := sqldb.Quote(n.dialect, name)
	n.err = cmp.Or(n.err, err)
	return quoted
}

func (n *namer) qualify(name string) string {
	if n.schema == "" {
		return n.quote(name)
	}
	return n.quote(n.schema) + "." + n.quote(name)
}
