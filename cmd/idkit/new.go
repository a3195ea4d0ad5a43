package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/terminal"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/worker"
)

func newNewCommand() *cobra.Command {
	var (
		count           int64
		at              timeFlag
		seed            uint64
		namespace, name string
	)
	cmd := &cobra.Command{
		Use:   "new [SPEC]",
		Short: "Make IDs",
		Long: `Print new IDs, one a line. SPEC is a name from "idkit formats" and then, after a
colon, any settings. The default is uuidv7.

A Snowflake or TSID with no node leases one from lock files, which makes its IDs
unique on this host only. A TSID first looks at TSIDCREATOR_NODE and its kin.

uuidv5, uuidv3 and uuidv8 are the hash of --name in --namespace, by SHA-1, MD5
and SHA-256.

--seed is for test data only. It gives the same IDs on every run, one tick apart,
from --at or else from a time long past.

` + timeHelp,
		Example: `  idkit new
  idkit new ulid -n 1000
  idkit new snowflake:datacenter=3,worker=17
  idkit new typeid:prefix=user
  idkit new ksuid --at "2024-05-01 12:00"
  idkit new uuidv5 --namespace dns --name shop.example
  idkit new ulid -n 3 --seed 7`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSpec,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, given := append(args, "uuidv7")[0], cmd.Flags().Changed
			if version := strings.ToLower(text); nameBased[version] != nil || given("namespace") || given("name") {
				return printNameBased(cmd, version, namespace, name)
			}
			spec, err := specArgument(text)
			switch {
			case err != nil:
				return err
			case count < 0:
				return wrongCallf("the count is %d, want 0 or more", count)
			case given("seed"):
				return printSeeded(cmd, spec, count, seed, at)
			case at.isSet:
				return printPast(cmd, spec, count, at.Time)
			}
			return printNew(cmd, spec, count)
		},
	}
	cmd.Flags().Int64VarP(&count, "count", "n", 1, "make `N` IDs")
	cmd.Flags().Var(&at, "at", "give the IDs this time instead of the present")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "make predictable IDs from the number `N`, for test data only")
	cmd.Flags().StringVar(&namespace, "namespace", "", "dns, url, oid, x500 or a `UUID`, for a name-based UUID")
	cmd.Flags().StringVar(&name, "name", "", "the `text` to hash, for a name-based UUID")
	completeFlag(cmd, "namespace", slices.Sorted(maps.Keys(namespaces)))
	return cmd
}

func printNew(cmd *cobra.Command, spec idkit.Spec, count int64) error {
	// From here on a signal must not end the process before the lease is released.
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	var opts []idkit.Option
	lease := &watchedLease{Lease: worker.NewLocal(nil)}
	leased := needsLease(spec)
	if leased {
		opts = append(opts, idkit.WithLease(lease))
	}
	g, err := spec.New(opts...)
	switch {
	case err != nil && lease.asked:
		return fmt.Errorf("%w; or give a node, as in %s:node=1", err, spec.Name())
	case err != nil:
		return wrongCall(err)
	case leased && terminal.Is(cmd.ErrOrStderr()):
		warn(cmd, errors.New("no node was given, so these IDs are unique on this host only"))
	}

	// A write to a full pipe can block for good, so it is not waited for.
	done := make(chan error, 1)
	go func() { done <- printBatches(cmd.OutOrStdout(), spec, count, g.Fill) }()
	select {
	case err = <-done:
	case s := <-signals:
		err = signalError{s.(syscall.Signal)}
	}
	if closeErr := g.Close(); closeErr != nil {
		// The IDs stand, and the node comes free when its window has passed.
		warn(cmd, closeErr)
	}
	return err
}

// needsLease reports whether neither the spec nor, for a TSID, the environment sets the node.
func needsLease(spec idkit.Spec) bool {
	_, isTSID := spec.TSIDLayout()
	inEnvironment := slices.ContainsFunc([]string{"TSIDCREATOR_NODE", "TSID_NODE"}, func(variable string) bool {
		_, set := os.LookupEnv(variable)
		return set
	})
	return spec.Info().NeedsNode && (!isTSID || !inEnvironment)
}

// A watchedLease tells a fault of the lock files from one in the spec, which the
// generator finds before it asks for a node.
type watchedLease struct {
	monotonic.Lease
	asked bool
}

func (l *watchedLease) Acquire(terms monotonic.Terms) (monotonic.Window, error) {
	l.asked = true
	return l.Lease.Acquire(terms)
}

// printBatches writes whole lines, and no more at once than a pipe takes in one
// piece, so that parallel runs never splice two IDs.
func printBatches(w io.Writer, spec idkit.Spec, count int64, fill func([]idkit.ID) (int, error)) error {
	const atomicWrite = 4096
	info := spec.Info()
	batch := make([]idkit.ID, max(atomicWrite/(max(info.TextLength, info.Size)+1), 1))
	var text []byte
	for count > 0 {
		n, fillErr := fill(batch[:min(int64(len(batch)), count)])
		text = idkit.AppendStrings(text[:0], batch[:n], "\n")
		if _, err := w.Write(text); err != nil {
			return err
		}
		if fillErr != nil {
			return fillErr
		}
		count -= int64(n)
	}
	return nil
}
