package config

import (
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/cluster/internal/storeurl"
)

// A setting has one name as a flag, a variable and a key of the file.
type setting struct {
	name     string
	argument string // empty for a switch
	help     string
	set      func(string) error
}

func (s setting) variable() string {
	return "IDKIT_" + strings.ToUpper(strings.ReplaceAll(s.name, "-", "_"))
}

func (s setting) isPath() bool { return s.argument == "FILE" || s.argument == "DIR" }

func defaults() *Config {
	return &Config{
		Listen: "127.0.0.1:8080", Generators: map[string]*Generator{},
		DefaultGenerator: "snowflake", RangeTTL: time.Minute,
		MaxBody: 4096, MaxCount: MaxCount, MaxRange: 1_000_000, MaxInFlight: 1024, MaxConnections: 2048,
		RequestTimeout: 10 * time.Second, ClientTimeout: 10 * time.Second,
	}
}

func (c *Config) settings() []setting {
	return []setting{
		{"config", "FILE", "read settings and generators from this YAML file", text(&c.file)},
		{"listen", "ADDR", "listen here (default 127.0.0.1:8080)", c.setListen},
		{"data", "DIR", "keep lock files and counters here (default: where idkit new does)", text(&c.Data)},
		{"store", "URL", "keep nodes and counters in this store, which a fleet shares", text(&c.Store)},
		{"only-replica", "", "listen beyond loopback with no store: no other host issues these IDs", boolean(&c.OnlyReplica)},
		{"token-file", "FILE", "require one of the bearer tokens in this file", text(&c.TokenFile)},
		{"no-auth", "", "serve anyone, beyond loopback and under any host name", boolean(&c.NoAuth)},
		{"tls-cert", "FILE", "serve HTTPS with this PEM certificate chain", text(&c.TLSCert)},
		{"tls-key", "FILE", "the certificate's PEM key", text(&c.TLSKey)},
		{"plain-http", "", "take tokens beyond loopback with no TLS: a proxy or a mesh encrypts", boolean(&c.PlainHTTP)},
		{"generator", "NAME=SPEC", "add or replace a generator; may be repeated", c.addGenerators},
		{"default-generator", "NAME", "serves requests that name none (default snowflake)", text(&c.DefaultGenerator)},
		{"range-generator", "NAME", "serves ranges that name none, or none (default segment)", text(&c.RangeGenerator)},
		{"mask-key-file", "FILE", "the keys of private generators", text(&c.MaskKeyFile)},
		{"lease-window", "DURATION", "how far ahead a node is held (default 30s; 3s in lock files)", duration(&c.LeaseWindow, time.Second)},
		{"counter-margin", "MARGIN", "a counter's jump after a failover: auto, a number, refuse or off (default auto)", c.CounterMargin.set},
		{"range-ttl", "DURATION", "the ttl_ms of a range (default 1m)", duration(&c.RangeTTL, time.Millisecond)},
		{"max-body", "BYTES", "the largest request body (default 4096)", number(&c.MaxBody, 64, 1<<20)},
		{"max-count", "N", "the most IDs in a request (default and most 100000)", number(&c.MaxCount, 1, MaxCount)},
		{"max-range", "N", "the most IDs in a range (default 1000000); a counter's margin is at least twice this", number(&c.MaxRange, 1, maxSafeInteger)},
		{"max-in-flight", "N", "the most requests at once for each generator that needs the store, and for the rest (default 1024)", number(&c.MaxInFlight, 1, math.MaxInt32)},
		{"max-connections", "N", "the most open connections; at that number idle ones are closed (default 2048)", number(&c.MaxConnections, 1, math.MaxInt32)},
		{"request-timeout", "DURATION", "the time to make a request's IDs (default 10s)", duration(&c.RequestTimeout, 100*time.Millisecond)},
		{"client-timeout", "DURATION", "a client's time to send, and again to read (default 10s)", duration(&c.ClientTimeout, 100*time.Millisecond)},
		{"drain-delay", "DURATION", "after SIGTERM, go on serving this long while not ready (default 0s)", duration(&c.DrainDelay, 0)},
		{"log-level", "LEVEL", "debug, info, warn or error (default info)", oneOf(&c.LogLevel, map[string]slog.Level{
			"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
		})},
		{"log-format", "FORMAT", "text or json (default text)", oneOf(&c.LogJSON, map[string]bool{"text": false, "json": true})},
	}
}

// Usage returns the text of --help.
func Usage() string {
	var b strings.Builder
	b.WriteString("idkitd serves unique IDs over HTTP.\n\nUsage:\n  idkitd [flags]\n" +
		"  idkitd --init [flags]   create the counters that a shared store lacks, and exit; run it once\n\nFlags:\n")
	for _, s := range defaults().settings() {
		fmt.Fprintf(&b, "  --%-25s %s\n", s.name+" "+s.argument, s.help)
	}
	b.WriteString("\nA store's URL is one of:\n" + storeurl.Help(storeurl.SharedKinds()) + `
Each flag is also a variable, such as IDKIT_TOKEN_FILE, and a key of the file, such
as token-file. A flag overrides a variable, and a variable the file.
SIGHUP reads the tokens and the certificate again.

The exit code is 0 after a clean stop, 1 for a failure and 2 for a wrong setting.
`)
	return b.String()
}

func text(dst *string) func(string) error {
	return func(value string) error {
		*dst = value
		return nil
	}
}

func boolean(dst *bool) func(string) error {
	set := oneOf(dst, map[string]bool{
		"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false,
	})
	return func(value string) error {
		if set(value) != nil {
			return fmt.Errorf("%s is not true or false", quote(value))
		}
		return nil
	}
}

func oneOf[T any](dst *T, choices map[string]T) func(string) error {
	return func(value string) error {
		choice, ok := choices[strings.ToLower(value)]
		if !ok {
			return fmt.Errorf("%s is not one of %s", quote(value), names(choices))
		}
		*dst = choice
		return nil
	}
}

func names[T any](set map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(set)), ", ")
}

func number[T int | int64](dst *T, least, most T) func(string) error {
	return func(value string) error {
		n, err := strconv.ParseInt(strings.ReplaceAll(value, "_", ""), 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return fmt.Errorf("%s is not a whole number from %d to %d", quote(value), least, most)
		}
		*dst = T(n)
		return nil
	}
}

func duration(dst *time.Duration, least time.Duration) func(string) error {
	const most = 24 * time.Hour
	return func(value string) error {
		d, err := time.ParseDuration(value)
		if err != nil || d < least || d > most {
			return fmt.Errorf("%s is not a duration from %v to 24h, such as 30s", quote(value), least)
		}
		*dst = d
		return nil
	}
}
