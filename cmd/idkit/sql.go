package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/sqlid"
)

var periods = map[string]sqlid.Period{"day": sqlid.Day, "month": sqlid.Month, "year": sqlid.Year}

func newSQLCommand() *cobra.Command {
	var (
		dialectName, storageName, period string
		from, to                         timeFlag
		opts                             sqlid.SchemaOptions
	)
	cmd := &cobra.Command{
		Use:   "sql SPEC --dialect postgres|mysql|sqlite",
		Short: "Print a column, a table and SQL functions for a format",
		Long: `Print the definition of a column in which IDs keep their order and stay distinct.

For a Snowflake or a TSID on PostgreSQL, also print next_id(), which makes IDs in
the database, and functions such as id_time(id) and id_shard(id), which read them.

With --prefix, print instead two PostgreSQL functions that convert between the
column and an ID of package typed, such as user_01fwhe4ydgfk1shh6w1g60eecf.

--functions and --partition are for UUIDv7, ULID, KSUID, Snowflake and TSID, on
PostgreSQL and MySQL. Partitions start at midnight in UTC.

` + timeHelp,
		Example: `  idkit sql ksuid --dialect mysql
  idkit sql ulid --dialect postgres --storage uuid --table orders
  idkit sql instagram:shard=5 --dialect postgres --schema shard5
  idkit sql uuidv7 --dialect postgres --prefix user
  idkit sql uuidv7 --dialect postgres --table events --functions --partition month --from 2025-01-01 --to 2025-04-01`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSpec,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.From, opts.To = from.Time, to.Time
			if opts.Partition = periods[strings.ToLower(period)]; opts.Partition == 0 && cmd.Flags().Changed("partition") {
				return wrongCallf("unknown period %q: want day, month or year", period)
			}
			text, err := sqlSchema(args[0], dialectName, storageName, opts)
			if err != nil {
				return wrongCall(err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&dialectName, "dialect", "", "postgres, mysql or sqlite")
	flags.StringVar(&storageName, "storage", "", "bigint, uuid, bytes or text (default: the one that needs no wrapper in Go)")
	flags.StringVar(&opts.Column, "column", "id", "the column's `name`, after which the functions are named")
	flags.StringVar(&opts.Table, "table", "", "print a CREATE TABLE of this `name`, with the column as its primary key")
	flags.StringVar(&opts.Schema, "schema", "", "the `name` of the schema for the table and the functions")
	flags.StringVar(&opts.Prefix, "prefix", "", "print parse_PREFIX_id(text) and format_PREFIX_id(id) for this `PREFIX`")
	flags.BoolVar(&opts.Functions, "functions", false, "print id_time(id) and id_min_at(time), which convert between IDs and times")
	flags.StringVar(&period, "partition", "", "partition --table by ID, with a partition for each `PERIOD`: day, month or year")
	flags.Var(&from, "from", "with --partition, a time in the first partition")
	flags.Var(&to, "to", "with --partition, the end of the range to cover, not included")
	cmd.MarkFlagsRequiredTogether("partition", "from", "to")
	completeFlag(cmd, "partition", []string{"day", "month", "year"})
	cobra.CheckErr(cmd.MarkFlagRequired("dialect"))
	completeFlag(cmd, "dialect", []string{"postgres", "mysql", "sqlite"})
	completeFlag(cmd, "storage", []string{"bigint", "uuid", "bytes", "text"})
	return cmd
}

func sqlSchema(specText, dialectName, storageName string, opts sqlid.SchemaOptions) (string, error) {
	spec, err := idkit.ParseSpec(specText)
	if err != nil {
		return "", err
	}
	d, err := sqldb.ParseDialect(dialectName)
	if err != nil {
		return "", err
	}
	for storage := sqlid.Bigint; storage <= sqlid.Text; storage++ {
		if strings.EqualFold(storageName, storage.String()) {
			opts.Storage = storage
		}
	}
	if storageName != "" && opts.Storage == 0 {
		return "", fmt.Errorf("unknown storage %q: want bigint, uuid, bytes or text", storageName)
	}
	return sqlid.Schema(spec, d, &opts)
}
