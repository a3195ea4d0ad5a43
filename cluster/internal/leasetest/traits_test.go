//go:build integration && unix

package leasetest

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

// A pairKind is a database that can fail over.
type pairKind struct {
	name    string
	dialect worker.Dialect
	start   func(testing.TB, ...string) *testserver.Pair
}

var pairKinds = []pairKind{
	{"postgres", worker.Postgres, testserver.PostgresPair},
	{"mysql", worker.MySQL, testserver.MySQLPair},
	{"mariadb", worker.MySQL, testserver.MariaDBPair},
}

// traitValues are what a server makes of its [sqldb.Traits].
type traitValues struct {
	identity           string
	promoted, readOnly int
	ageMillis          int64
}

func evaluateTraits(t *testing.T, db *sql.DB, d worker.Dialect) (v traitValues) {
	traits, err := sqldb.NewPool(db, d).Traits(t.Context())
	require.NoError(t, err)
	columns := strings.Join([]string{traits.Identity, traits.Promoted, traits.ReadOnly, traits.AgeMillis}, ", ")
	require.NoError(t, db.QueryRow("SELECT "+columns).Scan(&v.identity, &v.promoted, &v.readOnly, &v.ageMillis))
	return v
}

func TestIdentityChangesWithAPromotionAlone(t *testing.T) {
	t.Parallel()
	for _, kind := range pairKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			pair := kind.start(t)
			client := func() *sql.DB { return pair.Open(t) }
			if kind.dialect == worker.Postgres {
				pair.Primary.Exec("CREATE USER plain")
				client = func() *sql.DB { return openAs(t, "plain", pair.DSN()) }
			}
			before := evaluateTraits(t, client(), kind.dialect)
			assert.NotEmpty(t, before.identity)
			assert.Zero(t, before.promoted)
			assert.Zero(t, before.readOnly)
			assert.Equal(t, 1, evaluateTraits(t, pair.Replica.Open(t), kind.dialect).readOnly)

			pair.HoldBack()
			pair.Primary.Kill()
			pair.Primary.Start()
			assert.Equal(t, before.identity, evaluateTraits(t, client(), kind.dialect).identity, "after a restart")

			pair.FailOver()
			after := evaluateTraits(t, client(), kind.dialect)
			assert.NotEqual(t, before.identity, after.identity)
			assert.Equal(t, 1, after.promoted)
			assert.Zero(t, after.readOnly)
			t.Logf("%+v, then %+v", before, after)
		})
	}
}

// openAs opens a test server's PostgreSQL DSN as another user.
func openAs(t *testing.T, user, dsn string) *sql.DB {
	return openSQL(t, "pgx", strings.Replace(dsn, "//postgres@", "//"+user+"@", 1))
}

func openSQL(t *testing.T, driver, dsn string) *sql.DB {
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}
