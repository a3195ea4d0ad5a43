package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/internal/speclayout"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/worker"
)

// An action is a command's work, once its arguments have been read.
type action func(context.Context, worker.Store) error

func addNodeCommands(root *cobra.Command, t *target) {
	var (
		opts        worker.Options
		namespaceOf string
		asJSON      bool
	)
	root.PersistentFlags().StringVar(&opts.Namespace, "namespace", "", "the namespace's `NAME`; the default is \"default\"")
	root.PersistentFlags().StringVar(&namespaceOf, "namespace-of", "", "the namespace that \"idkit new\" and idkitd name after this `SPEC`'s layout")
	root.PersistentFlags().BoolVar(&asJSON, "json", false, "make list print JSON")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if asJSON && cmd.Name() != "list" {
			return errors.New("only list takes --json")
		}
		return nil
	}
	root.MarkFlagsMutuallyExclusive("namespace", "namespace-of")

	add := func(usage, summary string, arguments cobra.PositionalArgs, parse func(args []string) (action, error)) {
		root.AddCommand(&cobra.Command{Use: usage, Short: summary, Args: arguments, RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("namespace-of") {
				layout, err := layoutOf(namespaceOf)
				if err != nil {
					return fmt.Errorf("--namespace-of: %w", err)
				}
				opts.Namespace = nodespace.Of(layout.String())
			}
			act, err := parse(args)
			if err != nil {
				return err
			}
			return use(cmd.Context(), t, func(c *storeurl.Client) (worker.Store, error) { return c.Nodes(t.table) }, act)
		}})
	}
	onNode := func(do func(context.Context, worker.Store, int, *worker.Options) error) func([]string) (action, error) {
		return func(args []string) (action, error) {
			node, err := parseNode(args[0])
			return func(ctx context.Context, store worker.Store) error { return do(ctx, store, node, &opts) }, err
		}
	}

	add("list", "Show each node's holder and mark, in every namespace or the one named", cobra.NoArgs, func([]string) (action, error) {
		return func(ctx context.Context, store worker.Store) error {
			return list(ctx, store, opts, asJSON, root.OutOrStdout())
		}, nil
	})

	add("repair NODE", "Bring a mark in the future back to the present", cobra.ExactArgs(1), onNode(worker.Repair))

	add("set-aside-damaged NODE", "Take a node whose record is damaged out of use for good", cobra.ExactArgs(1), onNode(worker.SetAsideDamaged))

	add("set-aside SPEC JOB", "Take an unused node out of use for good, and print it", cobra.ExactArgs(2), func(args []string) (action, error) {
		layout, err := layoutOf(args[0])
		return func(ctx context.Context, store worker.Store) error {
			opts.Region = idkit.MustParseSpec(args[0]).Region()
			node, err := worker.SetAside(ctx, store, layout, args[1], &opts)
			if err == nil {
				_, err = fmt.Fprintln(root.OutOrStdout(), node)
			}
			return err
		}, err
	})

	add("reserve SPEC NAME NODES", "Keep leases off nodes, such as 0-7,12, that other generators use", cobra.MinimumNArgs(3), func(args []string) (action, error) {
		layout, layoutErr := layoutOf(args[0])
		nodes, nodesErr := parseNodes(args[2:])
		return func(ctx context.Context, store worker.Store) error {
			return worker.Reserve(ctx, store, layout, args[1], nodes, &opts)
		}, cmp.Or(layoutErr, nodesErr)
	})

	add("unreserve NODES", "Give nodes back, once those generators have stopped", cobra.MinimumNArgs(1), func(args []string) (action, error) {
		nodes, err := parseNodes(args)
		return func(ctx context.Context, store worker.Store) error { return worker.Unreserve(ctx, store, nodes, &opts) }, err
	})

	add("resume", "End the wait after a failover; only if no write was lost", cobra.NoArgs, func([]string) (action, error) {
		return func(ctx context.Context, store worker.Store) error { return worker.Resume(ctx, store, &opts) }, nil
	})
}

func layoutOf(text string) (worker.Layout, error) {
	spec, err := idkit.ParseSpec(text)
	if err != nil {
		return nil, err
	}
	return speclayout.Of(spec)
}

func parseNode(text string) (int, error) {
	node, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a node", text)
	}
	return int(node), nil
}

// maxNodes is the limit of [worker.Reserve]. A longer range is refused before it is expanded.
const maxNodes = 1024

// parseNodes reads nodes and ranges, such as 0-7, with commas or spaces between them.
func parseNodes(words []string) (nodes []int, err error) {
	for item := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(words, " "), ",", " ")) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 31)
		last, lastErr := strconv.ParseUint(to, 10, 31)
		switch {
		case firstErr != nil || lastErr != nil || last < first:
			return nil, fmt.Errorf("%.40q is not a node or a range of nodes, such as 0-7", item)
		case uint64(len(nodes))+last-first >= maxNodes:
			return nil, fmt.Errorf("that is more than %d nodes; keep leases off a wider range with their first node and node count", maxNodes)
		}
		for node := first; node <= last; node++ {
			nodes = append(nodes, int(node))
		}
	}
	return nodes, nil
}
