// Command idkit-nodes shows and repairs the nodes and counters in a store.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/internal/speclayout"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/terminal"
	"github.com/idkit/idkit/worker"
)

const usage = `Usage:
  idkit-nodes [flags] list [--json]        show each node's holder and mark, in every namespace or the one named
  idkit-nodes [flags] repair NODE          bring a mark in the future back to the present
  idkit-nodes [flags] set-aside SPEC JOB   take an unused node out of use for good, and print it
  idkit-nodes [flags] reserve SPEC NAME NODES
                                           keep leases off NODES, such as 0-7,12, which other generators use
  idkit-nodes [flags] unreserve NODES      give them back, once those generators have stopped
  idkit-nodes [flags] set-aside-damaged NODE
                                           take a node whose record is damaged out of use for good
  idkit-nodes [flags] resume               end the wait after a failover; only if no write was lost

  idkit-nodes [flags] counters             show each segment counter's next ID
  idkit-nodes [flags] raise TAG NEXT       issue no ID below NEXT, which must be above every ID in use
  idkit-nodes [flags] tickets              the same two for a SQL ticket server
  idkit-nodes [flags] raise-tickets TAG NEXT

Flags:
  --store STORE        the default is $IDKIT_STORE, which keeps a password off the command line
  --namespace NAME     the default is "default"
  --namespace-of SPEC  the namespace that "idkit new" and idkitd name after SPEC's layout
  --table NAME         in a SQL store; the default is "idkit_nodes", "leaf_alloc" or "idkit_tickets"

A STORE is one of:
`

func main() {
	storeurl.SilenceClients()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// run returns 0 for success, 1 for a failure and 2 for a wrong call.
func run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("idkit-nodes", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	url, table := flags.String("store", os.Getenv("IDKIT_STORE"), ""), flags.String("table", "", "")
	asJSON := flags.Bool("json", false, "")
	var opts worker.Options
	flags.StringVar(&opts.Namespace, "namespace", "", "")
	flags.Func("namespace-of", "", func(spec string) error {
		layout, err := layoutOf(spec)
		if err == nil {
			opts.Namespace = nodespace.Of(layout.String())
		}
		return err
	})
	help := usage + storeurl.Help(storeurl.Kinds())
	wrongCall := func(err error) int {
		fmt.Fprintf(stderr, "idkit-nodes: %s\n\n%s", terminal.Escape(err.Error()), help)
		return 2
	}

	err := flags.Parse(args)
	words := flags.Args()
	if err == nil && flags.Arg(0) == "list" { // which takes flags after it too
		err = flags.Parse(words[1:])
		words = append([]string{"list"}, flags.Args()...)
	}
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, help)
		return 0
	} else if err != nil {
		return wrongCall(err)
	}
	finish := func(err error) int {
		if err != nil {
			fmt.Fprintln(stderr, "idkit-nodes:", terminal.Escape(err.Error()))
			return 1
		}
		return 0
	}
	if len(words) > 0 && isCounterCommand(words[0]) && !*asJSON {
		command, err := prepareCounterCommand(words, *url, *table, stdout)
		if err != nil {
			return wrongCall(err)
		}
		return finish(command())
	}
	act, err := parseAction(words, &opts, *asJSON, stdout)
	if err != nil {
		return wrongCall(err)
	}
	store, closeClient, err := storeurl.Open(*url, *table)
	if err != nil {
		return wrongCall(err)
	}
	return finish(errors.Join(act(context.Background(), store), closeClient()))
}

type action func(context.Context, worker.Store) error

func parseAction(args []string, opts *worker.Options, asJSON bool, out io.Writer) (action, error) {
	switch {
	case len(args) == 1 && args[0] == "list":
		return func(ctx context.Context, store worker.Store) error { return list(ctx, store, *opts, asJSON, out) }, nil
	case asJSON:
		return nil, errors.New("only list takes --json")
	case len(args) >= 4 && args[0] == "reserve":
		return reserve(args[1], args[2], args[3:], opts)
	case len(args) >= 2 && args[0] == "unreserve":
		return unreserve(args[1:], opts)
	case len(args) == 2 && args[0] == "repair":
		node, err := parseNode(args[1])
		return func(ctx context.Context, store worker.Store) error { return worker.Repair(ctx, store, node, opts) }, err
	case len(args) == 2 && args[0] == "set-aside-damaged":
		return setAsideDamaged(args[1], opts)
	case len(args) == 1 && args[0] == "resume":
		return resume(opts), nil
	case len(args) == 3 && args[0] == "set-aside":
		layout, err := layoutOf(args[1])
		return func(ctx context.Context, store worker.Store) error {
			opts.Region = idkit.MustParseSpec(args[1]).Region()
			node, err := worker.SetAside(ctx, store, layout, args[2], opts)
			if err == nil {
				_, err = fmt.Fprintln(out, node)
			}
			return err
		}, err
	}
	return nil, errors.New("want flags, then one command")
}

func parseNode(text string) (int, error) {
	node, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a node", text)
	}
	return int(node), nil
}

func layoutOf(text string) (worker.Layout, error) {
	spec, err := idkit.ParseSpec(text)
	if err != nil {
		return nil, err
	}
	return speclayout.Of(spec)
}
