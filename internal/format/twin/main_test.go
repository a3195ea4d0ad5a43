package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCopiesAreUpToDate(t *testing.T) {
	for source, dir := range map[string]string{
		"../snowflake/generator.go": "tsid", "../snowflake/backfill.go": "tsid", "../snowflake/parts.go": "tsid",
		"../objectid/generator.go": "extra/xid",
	} {
		path, want, err := copyOf(source, "../../../"+dir)
		require.NoError(t, err)
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(got), "run go generate ./%s", dir)
	}
}
