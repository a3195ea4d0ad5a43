package main

import (
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	directive   = regexp.MustCompile(`(?m)^//go:generate go run \S+/marshal/gen ?(.*?)\r?$`)
	packageName = regexp.MustCompile(`(?m)^package (\w+)`)
)

func TestEveryOutputIsCurrent(t *testing.T) {
	var asked, found []string
	err := filepath.WalkDir("../../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		if strings.HasPrefix(string(source), header) {
			found = append(found, path)
		}
		for _, match := range directive.FindAllStringSubmatch(string(source), -1) {
			line := csv.NewReader(strings.NewReader(match[1]))
			line.Comma = ' '
			args, err := line.Read()
			if match[1] != "" {
				require.NoError(t, err, path)
			}
			s, err := parseSubject(packageName.FindStringSubmatch(string(source))[1], args)
			require.NoError(t, err, path)
			want, err := s.render()
			require.NoError(t, err, path)

			output := filepath.Join(filepath.Dir(path), s.Output)
			asked = append(asked, output)
			got, _ := os.ReadFile(output) // a missing file differs too
			assert.Equal(t, string(want), string(got), "%s is out of date; run go generate ./...", output)
		}
		return err
	})
	require.NoError(t, err)
	require.NotEmpty(t, asked)
	assert.ElementsMatch(t, asked, found, "each generated file needs a go:generate line")
}
