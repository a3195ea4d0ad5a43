//go:build integration && unix

package frameworks

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the matrix in docs/frameworks.md")

const page = "../../docs/frameworks.md"

// A stack is a row of the matrix.
type stack struct {
	name   string
	server string // rows that differ only in this are merged if their cells agree
	recipe string // the anchor of its heading on the page, if it has one

	// try uses the ID as a new user would, and retry with the line that the recipe gives.
	// Either may be nil. A wrong result must match errSilent.
	try, retry func(s subject) error
}

// A result is a cell of the matrix. Each is worse than the one before.
type result int

const (
	works result = iota
	worksWithLine
	failsLoudly
)

func (r result) String() string { return [...]string{"yes", "line", "error"}[r] }

func attempt(try func(subject) error, s subject) (err error) {
	if try == nil {
		return errors.ErrUnsupported
	}
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return try(s)
}

// judge fails the test if an ID is lost or changed with no error.
func (st stack) judge(t *testing.T, s subject) result {
	err := attempt(st.try, s)
	if err == nil {
		return works
	}
	cell := strings.TrimSpace(st.name+" "+st.server) + ", " + s.name
	again := attempt(st.retry, s)
	t.Logf("%s: %.200v; with the line: %.200v", cell, err, again)
	assert.NotErrorIs(t, errors.Join(err, again), errSilent, cell)
	if again == nil {
		return worksWithLine
	}
	return failsLoudly
}

func groups() (names []string) {
	for _, s := range subjects {
		names = append(names, s.group)
	}
	return slices.Compact(names)
}

// cells returns the worst result of each group.
func (st stack) cells(t *testing.T) (row []string) {
	worst := map[string]result{}
	for _, s := range subjects {
		worst[s.group] = max(worst[s.group], st.judge(t, s))
	}
	for _, group := range groups() {
		row = append(row, worst[group].String())
	}
	return row
}

func matrix(t *testing.T, stacks []stack) string {
	type row struct {
		name, cells string
		servers     []string
	}
	var rows []*row
	variants := map[string]int{}
	for _, st := range stacks {
		cells := strings.Join(st.cells(t), " | ")
		if st.recipe != "" {
			st.name = "[" + st.name + "](#" + st.recipe + ")"
		}
		at := slices.IndexFunc(rows, func(r *row) bool { return r.name == st.name && r.cells == cells })
		if at < 0 {
			at, rows = len(rows), append(rows, &row{name: st.name, cells: cells})
			variants[st.name]++
		}
		rows[at].servers = append(rows[at].servers, st.server)
	}
	text := "| Stack | " + strings.Join(groups(), " | ") + " |\n" + strings.Repeat("|---", 1+len(groups())) + "|\n"
	var names []string // of neighbours with the same cells, which share a line
	for i, r := range rows {
		if variants[r.name] > 1 {
			r.name += " on " + strings.Join(r.servers, ", ")
		}
		if names = append(names, r.name); i == len(rows)-1 || rows[i+1].cells != r.cells {
			text += "| " + strings.Join(names, ", ") + " | " + r.cells + " |\n"
			names = nil
		}
	}
	return text
}

var matrixBlock = regexp.MustCompile(`(?s)(<!-- matrix -->\n)(.*)(<!-- /matrix -->)`)

func TestFrameworks(t *testing.T) {
	databases, documents, cache := startDatabases(t), startMongoDB(t), startRedis(t)

	t.Run("matrix", func(t *testing.T) {
		stacks := pgxStacks(t, databases[0])
		for _, orm := range []func(*testing.T, database) stack{sqlcStack, gormStack, gormSliceStack, entStack, bunStack} {
			for _, d := range databases {
				stacks = append(stacks, orm(t, d))
			}
		}
		got := matrix(t, slices.Concat(stacks, mongoStacks(t, documents), redisStacks(t, cache), routerStacks(), encoderStacks()))

		text, err := os.ReadFile(page)
		require.NoError(t, err)
		if *update {
			require.NoError(t, os.WriteFile(page, matrixBlock.ReplaceAll(text, []byte("${1}"+got+"${3}")), 0o644))
			return
		}
		assert.Equal(t, string(matrixBlock.FindSubmatch(text)[2]), got, "run this test with -update")
	})
	for _, d := range databases {
		t.Run("ent keys on "+d.name, func(t *testing.T) { testEntKeys(t, d) })
		t.Run("GORM keys on "+d.name, func(t *testing.T) { testGORMKeys(t, d) })
		t.Run("64-bit keys on "+d.name, func(t *testing.T) { testNumberKeys(t, d) })
		t.Run("unset keys on "+d.name, func(t *testing.T) { testUnsetKeys(t, d) })
		t.Run("other columns on "+d.name, func(t *testing.T) { testOtherColumns(t, d) })
		t.Run("letter case on "+d.name, func(t *testing.T) { testLetterCase(t, d) })
		t.Run("upgrade on "+d.name, func(t *testing.T) { testSQLUpgrade(t, d) })
	}
	t.Run("prefix functions", func(t *testing.T) { testPrefixFunctions(t, databases[0]) })
	t.Run("native BSON", func(t *testing.T) { testNativeBSON(t, documents) })
	t.Run("released BSON", func(t *testing.T) { testReleasedBSON(t, documents) })
	t.Run("upgrade of ObjectIds", func(t *testing.T) { testObjectIDUpgrade(t, documents) })
	t.Run("upgrade of embedded IDs", func(t *testing.T) { testEmbeddedUpgrade(t, documents) })
	t.Run("upgrade on Redis", func(t *testing.T) { testRedisUpgrade(t, cache) })
	t.Run("Redis text", func(t *testing.T) { testRedisText(t, cache) })
	t.Run("recipes", func(t *testing.T) { testRecipes(t, databases[0], documents, cache) })
}
