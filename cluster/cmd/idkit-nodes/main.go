// Command idkit-nodes shows and repairs the nodes and counters in a store.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/terminal"
)

func main() {
	storeurl.SilenceClients()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// A failure is an error of the store. Any other error is a wrong call.
type failure struct{ error }

// run returns 0 for success, 1 for a failure and 2 for a wrong call.
func run(args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for the process's own
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(stderr, "idkit-nodes:", terminal.Escape(line))
	}
	if _, failed := errors.AsType[failure](err); failed {
		return 1
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return 2
}

// A target is the store that the flags name.
type target struct{ url, table string }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:  "idkit-nodes",
		Long: "Show and repair the nodes and counters in a store, whose URL is one of:\n" + storeurl.Help(storeurl.Kinds()),
		RunE: func(*cobra.Command, []string) error { return errors.New("name a command") },

		SilenceErrors: true, SilenceUsage: true, DisableSuggestions: true,
	}
	t := &target{}
	flags := root.PersistentFlags()
	flags.StringVar(&t.url, "store", "", "the store's `URL`; the default is $IDKIT_STORE, which keeps a password off the command line")
	flags.StringVar(&t.table, "table", "", "the table's `NAME` in a SQL store; the default is idkit_nodes, leaf_alloc or idkit_tickets")
	t.url = os.Getenv("IDKIT_STORE") // only now, or the help would print it

	addNodeCommands(root, t)
	addCounterCommands(root, t)
	return root
}

// use connects, opens what a command needs, and does its work. An error in the first two
// steps is a wrong call, unless the server turned the client away.
func use[T any](ctx context.Context, t *target, open func(*storeurl.Client) (T, error), work func(context.Context, T) error) error {
	client, err := storeurl.Connect(t.url)
	if errors.Is(err, storeurl.ErrLogin) {
		return failure{err}
	} else if err != nil {
		return err
	}
	opened, err := open(client)
	if err != nil {
		return errors.Join(err, client.Close())
	}
	if err := errors.Join(work(ctx, opened), client.Close()); err != nil {
		return failure{err}
	}
	return nil
}
