package dbbench

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPasswordGoesOnlyIntoTheEnvironment(t *testing.T) {
	for _, c := range []struct{ url, shown, env, args string }{
		{"postgres://app:hunter2@db/scratch", "postgres://app@db/scratch", "PGPASSWORD=hunter2", "--dbname=postgres://app@db/scratch"},
		{" PostgreSQL://app:hunter@2%2F@db:5433/s\n", "postgres://app@db:5433/s", "PGPASSWORD=hunter@2/", "--dbname=postgres://app@db:5433/s"},
		{
			"postgres://a:1,b:2/s?user=app&pass%77ord=hunter+2&options=-c%20jit=off", "postgres://a:1,b:2/s", "PGPASSWORD=hunter+2",
			"--dbname=postgres://a:1,b:2/s?user=app&options=-c%20jit=off",
		},
		{`postgres://app:hunter2 ^{"\é:@db/s`, "postgres://app@db/s", `PGPASSWORD=hunter2 ^{"\é:`, "--dbname=postgres://app@db/s"},
		{"postgres://me%40corp:hunter2@db/s", "postgres://me%40corp@db/s", "PGPASSWORD=hunter2", "--dbname=postgres://me%40corp@db/s"},
		{"postgres:///s?host=/run/pg&password=hunter2", "postgres:///s", "PGPASSWORD=hunter2", "--dbname=postgres:///s?host=/run/pg"},
		{
			"mysql://app:hunter2@localhost:3307/s?ssl-mode=REQUIRED", "mysql://app@localhost:3307/s", "MYSQL_PWD=hunter2",
			"--database=s --user=app --protocol=tcp --host=localhost --port=3307 --ssl-mode=REQUIRED",
		},
		{"mariadb://app:hunter2@/s?socket=/run/my", "mysql://app@/s", "MYSQL_PWD=hunter2", "--database=s --user=app --socket=/run/my"},
	} {
		a, err := ParseAddress(c.url)
		require.NoError(t, err, c.url)
		args := strings.Join(a.args, " ")
		assert.Equal(t, c.shown, a.String())
		assert.Contains(t, a.env, c.env)
		assert.True(t, strings.HasSuffix(args, c.args), args)
		assert.NotContains(t, args, "hunter")
	}
}

func TestARefusalDoesNotQuoteThePassword(t *testing.T) {
	for url, want := range map[string]string{
		"host=db password=hunter2":             "want postgres://",
		"app:hunter2@tcp(db:3306)/s":           "want postgres://",
		"sqlite://hunter2":                     "want postgres://",
		"mysql://app:hunter2@tcp(db:3306)/s":   "HOST:PORT",
		"postgres://app:12/hunter@db/s":        "percent-encoded",
		"postgres://app:12?hunter=@db/s":       "percent-encoded",
		"postgres://app:#hunter@db/s":          "percent-encoded",
		"postgres://app:hunter%@db/s":          "percent-encoded",
		"postgres://db/s?password=a&hunter2":   "percent-encoded",
		"postgres://db/s?sslpassword=hunter2":  "command line",
		"postgres://db/s?pwd=hunter2":          "command line",
		"postgres://app%3Ahunter2@db/s":        "USER:PASSWORD",
		"postgres://db/s&password=hunter2":     "another part",
		"postgres://db/s password = hunter2":   "another part",
		"postgres://db/s?a=b?password=hunter2": "another part",
		"mysql://db/s;Pwd=hunter2":             "another part",
		"mysql://app:hunter2@db":               "names no database",
		"mysql://app:hunter2@db/s?execute=one": `unknown parameter "execute"`,
	} {
		_, err := ParseAddress(url)
		require.ErrorContains(t, err, want, url)
		assert.NotContains(t, err.Error(), "hunter")
	}
}
