package sqlid

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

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
	// between the prefixed text and the column, in place of next_id and the functions that come with it.
	Prefix string

	// Functions asks for id_time(id), which gives an ID's time, and id_min_at(time), which
	// gives the lowest ID of a time's tick. They are for UUIDv7, ULID, KSUID, Snowflake and
	// TSID, on PostgreSQL and MySQL.
	Functions bool

	// Partition splits Table by ID, into a partition for each period from From up to To,
	// which is left out. It is for the same formats and dialects as Functions.
	Partition Period
	From, To  time.Time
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
	s := script{SchemaOptions: o, spec: spec, columnType: columnType, names: &namer{dialect: d, schema: o.Schema}}
	if err := cmp.Or(s.write(), s.names.err); err != nil {
		return "", fmt.Errorf("sqlid: %w", err)
	}
	return s.out.String(), nil
}

// A script is the result of [Schema] as it is written.
type script struct {
	SchemaOptions
	spec       idkit.Spec
	columnType string
	names      *namer
	out        strings.Builder
}

func (s *script) write() error {
	if err := checkPartitions(s.SchemaOptions); err != nil {
		return err
	}
	if how := howToWrite(s.spec, s.Storage); how != "" && s.Prefix == "" {
		fmt.Fprintf(&s.out, "-- Write the column with %s.\n", how)
	}
	lengthBefore := s.out.Len()
	columnDefault, err := s.writeFunctions()
	if err != nil {
		return err
	}
	column := s.names.quote(s.Column) + " " + s.columnType + " NOT NULL" + columnDefault
	switch hasFunctions := s.out.Len() > lengthBefore; {
	case s.Table != "":
		return s.writeTable(column)
	case hasFunctions:
		fmt.Fprintf(&s.out, "-- The column: %s\n", column)
	case s.Schema != "":
		return errors.New("a schema is named, but there is no table or function to put in it")
	default:
		fmt.Fprintln(&s.out, column)
	}
	return nil
}

// writeFunctions returns the column's DEFAULT clause, if it has one.
func (s *script) writeFunctions() (columnDefault string, err error) {
	info := s.spec.Info()
	makesIDs := s.names.dialect == Postgres && s.Storage == Bigint && info.Nodes > 0 && !info.ReadOnly && s.Prefix == ""
	if makesIDs && s.spec.Region() != nil {
		if !s.Functions && s.Partition == 0 {
			return "", fmt.Errorf("%s leaves part of the node to a lease, which a function cannot take; set every node field, or none", s.spec)
		}
		makesIDs = false
	}
	if s.Prefix != "" {
		writePrefixFunctions(&s.out, s.names, s.Prefix, s.Storage)
	}
	if makesIDs {
		f := newFunctions(s.spec, s.names, s.Column)
		if f.write(&s.out); !f.takesNode {
			columnDefault = " DEFAULT " + f.next + "()"
		}
	}
	if makesIDs || s.Functions {
		c, err := newTimeColumn(s.spec, s.names.dialect, s.Storage)
		if err != nil {
			return "", err
		}
		if c.writeTimeOf(&s.out, s.names.qualify(s.Column+"_time")); s.Functions {
			c.writeMinAt(&s.out, s.names.qualify(s.Column+"_min_at"), s.columnType)
		}
	}
	return columnDefault, nil
}

func (s *script) writeTable(column string) error {
	partitioning := ""
	if s.Partition != 0 {
		c, err := newTimeColumn(s.spec, s.names.dialect, s.Storage)
		if err != nil {
			return err
		}
		if partitioning, err = c.partitioning(s.names, s.SchemaOptions); err != nil {
			return err
		}
	}
	fmt.Fprintf(&s.out, "CREATE TABLE %s (\n  %s PRIMARY KEY\n)%s;\n", s.names.qualify(s.Table), column, partitioning)
	return nil
}

// howToWrite returns the wrapper that Go code needs to write an ID to the column, or "".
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
