package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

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

func isCounterCommand(word string) bool {
	return slices.Contains([]string{"counters", "raise", "tickets", "raise-tickets"}, word)
}

// prepareCounterCommand returns an error for a wrong call. Otherwise run does the work,
// and closes the connection.
func prepareCounterCommand(words []string, url, table string, out io.Writer) (run func() error, err error) {
	c := counterCommand{tickets: strings.HasSuffix(words[0], "tickets")}
	switch raising := strings.HasPrefix(words[0], "raise"); {
	case raising && len(words) == 3:
		c.tag = words[1]
		if c.next, err = strconv.ParseInt(words[2], 10, 64); err != nil || c.next < 1 {
			return nil, fmt.Errorf("%.40q is not an ID; want decimal digits, from 1 to 2^63-1", words[2])
		}
	case raising || len(words) > 1:
		return nil, errors.New("want flags, then one command")
	}
	client, err := storeurl.Connect(url, 0)
	if err != nil {
		return nil, err
	}
	counters, err := c.open(client, table)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return func() error { return errors.Join(c.run(counters, out), client.Close()) }, nil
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
func (c *counterCommand) run(table counterTable, out io.Writer) error {
	ctx, cancel := context.WithTimeout(context.Background(), counterTimeout)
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
	rows := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(rows, "TAG\tNEXT\tSTEP\tSTATE")
	for _, info := range infos {
		switch tag := terminal.Escape(info.Tag); {
		case c.next != 0 && info.Tag != c.tag:
		case info.Err != nil:
			fmt.Fprintf(rows, "%s\t-\t-\tunreadable: %s\n", tag, terminal.Escape(info.Err.Error()))
		case info.InDoubt:
			fmt.Fprintf(rows, "%s\t%d\t%d\tin doubt\n", tag, info.Next, info.Step)
		default:
			fmt.Fprintf(rows, "%s\t%d\t%d\tok\n", tag, info.Next, info.Step)
		}
	}
	return rows.Flush()
}
