//go:build integration && unix

package benchmarks_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
)

var (
	page = flag.String("page", "", "the Markdown `file` whose table BenchmarkDatabase rewrites")
	html = flag.String("html", "", "the `file` that BenchmarkReport writes")
	rows = flag.String("rows", "2000000", "the `rows` of each table")
)

// startSmallPostgres starts a server whose cache a million keys outgrow.
func startSmallPostgres(b *testing.B) *testserver.Database {
	return testserver.Postgres(b, "shared_buffers=16MB", "fsync=off", "autovacuum=off")
}

// BenchmarkReport writes the manual's report, for scripts/report-picture.
func BenchmarkReport(b *testing.B) {
	if *html == "" {
		b.Skip("it needs -html")
	}
	bench := exec.Command(buildIdkit(b), append([]string{"bench", "--rows", *rows}, manualsArguments(startSmallPostgres(b).DSN(), *html)...)...)
	bench.Stdout, bench.Stderr = os.Stdout, os.Stderr
	require.NoError(b, bench.Run())
}

// BenchmarkDatabase runs idkit bench on a PostgreSQL of its own, for make bench-db.
func BenchmarkDatabase(b *testing.B) {
	server := startSmallPostgres(b)
	bench := exec.Command(buildIdkit(b), "bench", "uuidv4", "uuidv7", "ulid", "ksuid", "snowflake", "nanoid",
		"--time", "1ms", "--database", server.DSN(), "--rows", *rows, "--markdown")
	bench.Stderr = os.Stderr
	report, err := bench.Output()
	require.NoError(b, err)

	parts := regexp.MustCompile(`(?s)(\| Primary key .*?\n\n)- (PostgreSQL \S+).*?(, with .*?)\n.*- (Machine: .*)`).FindSubmatch(report)
	require.NotNil(b, parts, "%s", report)
	section := fmt.Appendf(nil, "<!-- bench-db -->\n\n%s%s%s\n%s\n<!-- /bench-db -->", parts[1], parts[2], parts[3], parts[4])
	fmt.Printf("%s\n", section)
	if *page != "" {
		text, err := os.ReadFile(*page)
		require.NoError(b, err)
		old := regexp.MustCompile(`(?s)<!-- bench-db -->.*<!-- /bench-db -->`)
		require.Regexp(b, old, string(text))
		require.NoError(b, os.WriteFile(*page, old.ReplaceAllLiteral(text, section), 0o644))
	}
}
