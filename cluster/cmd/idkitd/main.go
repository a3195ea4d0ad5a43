// Command idkitd serves unique IDs over HTTP, to programs that cannot hold a node.
// docs/service.md is its manual, and docs/operations.md says how to run it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/server"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/internal/terminal"
)

// version is set by release builds: -ldflags "-X main.version=v1.2.3".
var version = "(devel)"

func main() {
	storeurl.SilenceClients()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Getenv, os.Stdout, os.Stderr))
}

// run returns 0 after a clean stop, 1 for a failure and 2 for a wrong setting.
func run(ctx context.Context, args []string, getenv func(string) string, stdout, stderr io.Writer) int {
	wrongSetting := func(err error) int {
		fmt.Fprintf(stderr, "idkitd: %s\nidkitd --help lists the settings.\n", terminal.Escape(err.Error()))
		return 2
	}
	if slices.Contains(args, "--version") {
		fmt.Fprintln(stdout, "idkitd version", version)
		return 0
	}
	cfg, err := config.Load(args, getenv)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, config.Usage())
		return 0
	} else if err != nil {
		return wrongSetting(err)
	}
	log, act := server.NewLogger(cfg, stderr), serve
	if cfg.Init {
		act = createCounters
	}
	switch started, err := act(ctx, cfg, log); {
	case err == nil:
		return 0
	case !started && !errors.Is(err, storeurl.ErrLogin), errors.Is(err, catalog.ErrLayoutChanged):
		return wrongSetting(err)
	default:
		log.Error("failed", "error", err)
		return 1
	}
}

// serve reports whether the settings were good enough to start with.
func serve(ctx context.Context, cfg *config.Config, log *slog.Logger) (started bool, err error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer close(hangups)
	defer signal.Stop(hangups)
	s, err := server.New(cfg, log, nil)
	if err != nil {
		return false, err
	}
	go func() {
		for range hangups {
			s.Reload()
		}
	}()
	return true, s.Run(ctx)
}

// createCounters reads no token, certificate or key, so it can run where those are missing.
func createCounters(ctx context.Context, cfg *config.Config, log *slog.Logger) (started bool, err error) {
	generators, err := catalog.New(cfg, catalog.Options{Metrics: metrics.NewCollector(), Log: log})
	if err != nil {
		return false, err
	}
	return true, errors.Join(generators.CreateCounters(ctx), generators.Close())
}
