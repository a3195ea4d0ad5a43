// Command idkitd serves unique IDs over HTTP, to programs that cannot hold a node.
// docs/service.md is its manual, and docs/operations.md says how to run it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/server"
	"github.com/idkit/idkit/cluster/internal/storeurl"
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
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer close(hangups)
	defer signal.Stop(hangups)
	log := server.NewLogger(cfg, stderr)
	s, err := server.New(cfg, log, nil)
	if err == nil {
		go func() {
			for range hangups {
				s.Reload()
			}
		}()
		if err = s.Run(ctx); errors.Is(err, catalog.ErrLayoutChanged) {
			return wrongSetting(err)
		}
	} else if !errors.Is(err, storeurl.ErrLogin) {
		return wrongSetting(err)
	}
	if err != nil {
		log.Error("failed", "error", err)
		return 1
	}
	return 0
}
