// Package config reads idkitd's settings from flags, the environment and a YAML
// file, and refuses those that are unsafe together.
package config

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/idkit/idkit/cluster/internal/storeurl"
)

// MaxCount is the most IDs that any server gives in one answer.
const MaxCount = 100_000

// A Config holds every setting. Each is described in settings.go.
type Config struct {
	Listen, Data, Store            string
	OnlyReplica, NoAuth, PlainHTTP bool

	TokenFile, TLSCert, TLSKey, MaskKeyFile string

	Generators                       map[string]*Generator
	DefaultGenerator, RangeGenerator string
	LeaseWindow, RangeTTL            time.Duration
	CounterMargin                    Margin

	MaxBody, MaxCount, MaxRange, MaxInFlight  int64
	MaxConnections                            int
	RequestTimeout, ClientTimeout, DrainDelay time.Duration

	LogLevel slog.Level
	LogJSON  bool

	// Init asks for the counters to be created, and for nothing to be served. It is only a
	// flag, so that no file or environment can turn every start into one.
	Init bool

	// Warnings are for the log. They concern settings that are allowed but look wrong.
	Warnings []string

	file string
}

// Load returns the settings in args, over those in the environment, over those in
// the file. It returns [flag.ErrHelp] for --help. No error quotes a store.
func Load(args []string, getenv func(string) string) (*Config, error) {
	// The first pass only finds the file.
	first := defaults()
	if err := first.override(args, getenv); err != nil {
		return nil, err
	}
	c := defaults()
	if first.file != "" {
		err := c.readFile(first.file)
		if errors.Is(err, errBlankFile) && len(first.Generators) > 0 {
			c.Warnings, err = append(c.Warnings, err.Error()), nil // The generators are set elsewhere.
		}
		if err != nil {
			return nil, err
		}
	}
	if err := c.override(args, getenv); err != nil {
		return nil, err
	}
	if err := c.finish(time.Now()); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) override(args []string, getenv func(string) string) error {
	flags := flag.NewFlagSet("idkitd", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&c.Init, "init", false, "")
	var failure error // the flag package would quote the value
	for _, s := range c.settings() {
		if value := strings.TrimSpace(getenv(s.variable())); value != "" {
			if err := s.set(value); err != nil {
				return fmt.Errorf("%s: %w", s.variable(), err)
			}
		}
		set := func(value string) error {
			if err := s.set(value); err != nil {
				failure = fmt.Errorf("--%s: %w", s.name, err)
			}
			return failure
		}
		if s.argument == "" {
			flags.BoolFunc(s.name, "", set)
		} else {
			flags.Func(s.name, "", set)
		}
	}
	switch err := flags.Parse(args); {
	case failure != nil:
		return failure
	case errors.Is(err, flag.ErrHelp):
		return err
	case err != nil:
		problem, name, _ := strings.Cut(err.Error(), ": ")
		return fmt.Errorf("%s: %s", problem, quote("--"+strings.TrimLeft(name, "-")))
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %s; every setting is a flag", quote(flags.Arg(0)))
	}
	return nil
}

// finish adds the built-in generators and checks the whole.
func (c *Config) finish(now time.Time) error {
	switch {
	case c.Data != "" && c.Store != "":
		return errors.New("set data or store, not both: with a store nothing is kept on this host")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("set tls-cert and tls-key together")
	case c.PlainHTTP && c.TLSCert != "":
		return errors.New("set tls-cert or plain-http, not both")
	case c.NoAuth && c.TokenFile != "":
		return errors.New("set token-file or no-auth, not both")
	}
	if err := c.checkExposure(); err != nil {
		return err
	}
	c.addBuiltins(now)
	return c.checkGenerators(now)
}

// NoCounters returns why this server has no segments and tickets, or nil if it has.
func (c *Config) NoCounters() error {
	if kind, ok := storeurl.KindOf(c.Store); ok && !kind.Counters {
		return fmt.Errorf("the store is %s, which holds nodes only, so this server has no segments or tickets", kind.Name)
	}
	return nil
}

// quote quotes a word, but not what may be a store's URL in the wrong place.
func quote(text string) string {
	if i := strings.IndexAny(text, ":=@"); i >= 0 {
		text = text[:i+1] + "..."
	}
	return fmt.Sprintf("%.60q", text)
}
