// Command figures measures everything, and rewrites the figures in docs/benchmarks.md,
// the chart docs/benchmarks.svg and the README's times. It leaves the prose alone.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func main() {
	root := flag.String("root", "..", "the folder that holds README.md and docs")
	budget := flag.Duration("time", 3*time.Minute, "about how long to measure for")
	flag.Parse()
	if err := run(*root, *budget); err != nil {
		fmt.Fprintln(os.Stderr, "figures:", err)
		os.Exit(1)
	}
}

func run(root string, budget time.Duration) error {
	m, err := measure(budget, os.Stderr)
	if err != nil {
		return err
	}
	sections := m.sections()
	fmt.Printf("%s\nLosses:\n%s", sections["floor"], sections["losses"]) // so that runs can be compared
	return errors.Join(
		edit(filepath.Join(root, "docs", "benchmarks.md"), func(page string) (string, error) { return rewrite(page, sections) }),
		edit(filepath.Join(root, "README.md"), m.rewriteReadme),
		os.WriteFile(filepath.Join(root, "docs", "benchmarks.svg"), []byte(m.chart()), 0o644))
}

func edit(path string, change func(text string) (string, error)) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	changed, err := change(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, []byte(changed), 0o644)
}
