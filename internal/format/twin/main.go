// Command twin copies source files from another format's package into the current one.
//
// Snowflake and TSID share their generator, and so do ObjectId and xid. An alias of one
// generic type would hide the methods from each package's documentation, so one package
// has the source and the other a copy.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	for _, source := range os.Args[1:] {
		name, text, err := copyOf(source, ".")
		if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// copyOf returns the path and the text of the copy in dir of source, which is relative to dir.
func copyOf(source, dir string) (path, text string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	original, err := os.ReadFile(filepath.Join(dir, source))
	if err != nil {
		return "", "", err
	}
	_, body, _ := strings.Cut(string(original), "\n") // the first line is the package clause
	path = filepath.Join(dir, strings.TrimSuffix(filepath.Base(source), ".go")+"_gen.go")
	return path, fmt.Sprintf("// Code generated from %s; DO NOT EDIT.\n\npackage %s\n%s", source, filepath.Base(dir), body), nil
}
