package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/idlist"
)

// readExpected returns the names in a file of known failures: one on each line,
// where # starts a comment.
func readExpected(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var names []string
	err = idlist.EachLine(file, func(number int, line []byte) error {
		name, _, _ := strings.Cut(string(line), "#")
		if name = strings.TrimSpace(name); name == "" {
			return nil
		}
		names = append(names, name)
		if err := (conformance.Policy{Expect: []string{name}}).Validate(); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return names, nil
}

// writeJUnit replaces the file at path. With no reports it leaves a document with
// no tests, so that an earlier run's results cannot pass for this one's.
func writeJUnit(path string, reports []conformance.Report) error {
	var document bytes.Buffer
	if err := conformance.WriteJUnit(&document, reports...); err != nil {
		return err
	}
	return os.WriteFile(path, document.Bytes(), 0o666)
}
