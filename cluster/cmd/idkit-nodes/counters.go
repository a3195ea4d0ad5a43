package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/terminal"
)

// counterTimeout bounds a command, since etcd's client would wait for a server for ever.
const counterTimeout = 30 * time.Second

// A counterCommand lists or raises the counters of segments, or those of a ticket server.
type counterCommand struct {
	tickets bool
	tag     string
	next    int64 // 0 to list
}

func addCounterCommands(root *cobra.Command, t *target) {
	add := func(usage, summary string, arguments cobra.PositionalArgs, c counterCommand) {
		root.AddCommand(&cobra.Command{Use: usage, Short: summary, Args: arguments, RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				c.tag = args[0]
				if c.next, err = strconv.ParseInt(args[1], 10, 64); err != nil || c.next < 1 {
					return fmt.Errorf("%.40q is not an ID; want decimal digits, from 1 to 2^63-1", args[1])
				}
			}
			return use(cmd.Context(), t,
				func(client *storeurl.Client) (counterTable, error) { return c.open(client, t.table) },
				func(ctx context.Context, table counterTable) error { return c.run(ctx, table, cmd.OutOrStdout()) })
		}})
	}
	add("counters", "Show each segment counter's next ID", cobra.NoArgs, counterCommand{})
	add("raise TAG NEXT", "Issue no ID below NEXT, which must be above every ID in use", cobra.ExactArgs(2), counterCommand{})
	add("tickets", "Show each counter of a SQL ticket server", cobra.NoArgs, counterCommand{tickets: true})
	add("raise-tickets TAG NEXT", "Raise a counter of a SQL ticket server", cobra.ExactArgs(2), counterCommand{tickets: true})
}

// A counterTable is where a command finds its counters.
type counterTable struct {
	list  func(context.Context) ([]counter.Info, error)
	raise func(ctx context.Context, tag string, next int64) error
}

// open takes a table for SQL; empty means the default.
func (c *counterCommand) open(client *storeurl.Client, table string) (_ counterTable, err error) {
	var store counter.Store
	switch {
	case client.DB != nil && c.tickets:
		server, opts := counter.TicketServer{DB: client.DB, Dialect: client.Dialect}, &counter.TicketOptions{Table: table}
		return counterTable{
			list: func(ctx context.Context) ([]counter.Info, error) { return counter.ListTickets(ctx, server, opts) },
			raise: func(ctx context.Context, tag string, next int64) error {
				return counter.RaiseTickets(ctx, server, tag, next, opts)
			},
		}, nil
	case client.DB != nil:
		store, err = counter.NewSQLStore(client.DB, client.Dialect, &counter.SQLOptions{Table: table})
	case table != "" || c.tickets:
		err = errors.New("only a SQL store has a table or is a ticket server; any other keeps its tickets with its counters")
	default:
		store, err = client.Counters()
	}
	return counterTable{
		list:  func(ctx context.Context) ([]counter.Info, error) { return counter.List(ctx, store) },
		raise: func(ctx context.Context, tag string, next int64) error { return counter.Raise(ctx, store, tag, next) },
	}, err
}

// run prints every counter, or the one that it has raised.
func (c *counterCommand) run(ctx context.Context, table counterTable, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, counterTimeout)
	defer cancel()
	if c.next != 0 {
		if err := table.raise(ctx, c.tag, c.next); err != nil {
			return err
		}
	}
	infos, err := table.list(ctx)
	if err != nil {
		return err
	}
	if len(infos) == 0 {
		return errors.New("there is no counter of that kind in this store")
	}
	var rows terminal.Table
	rows.Row("TAG", "NEXT", "STEP", "STATE")
	for _, info := range infos {
		switch tag, next, step := terminal.Escape(info.Tag), fmt.Sprint(info.Next), fmt.Sprint(info.Step); {
		case c.next != 0 && info.Tag != c.tag:
		case info.Err != nil:
			rows.Row(tag, "-", "-", "unreadable: "+terminal.Escape(info.Err.Error()))
		case info.InDoubt:
			rows.Row(tag, next, step, "in doubt")
		default:
			rows.Row(tag, next, step, "ok")
		}
	}
	return rows.Write(out)
}
