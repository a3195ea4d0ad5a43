package main

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPagesThroughEveryChangeOfFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.db")
	orders := func(args ...string) string {
		var out strings.Builder
		require.NoError(t, run(t.Context(), append([]string{"-db", path}, args...), &out))
		return out.String()
	}
	var added []string
	item := func() string {
		added = append(added, strconv.Quote(strconv.Itoa(len(added))))
		return strconv.Itoa(len(added) - 1)
	}
	for _, format := range []string{"snowflake", "snowflake", "uuidv4", "uuidv7", "ulid", "ksuid", "objectid", "typeid:prefix=order"} {
		orders("-format", format, "add", item())
	}
	// The numbers of a second 64-bit layout could meet those of the first.
	assert.ErrorContains(t, run(t.Context(), []string{"-db", path, "-format", "tsid", "add", "tea"}, io.Discard), "layout")
	for _, format := range []string{"snowflake:node=1023", "ulid"} {
		orders("-format", format, "import", "2021-05-06="+item(), "2021-05-06="+item())
	}

	var listed []string
	for page := orders("list"); page != ""; {
		var id, item string
		for line := range strings.Lines(page) {
			id, item, _ = strings.Cut(strings.TrimSpace(line), " ")
			listed = append(listed, item)
		}
		require.LessOrEqual(t, len(listed), len(added))
		page = orders("-after", id, "list")
	}
	assert.ElementsMatch(t, added, listed)
}
