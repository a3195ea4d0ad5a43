package sqldb

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
)

// A dump that is loaded into the server that it came from leaves the server's identity as it
// was. What shows the restore is the table's origin: facts from the catalog that a dump does
// not carry. A client keeps them in a row of the table, and the restore brings back that row.
//
// A restore can also keep the table and replace only its rows. PostgreSQL tells which
// transaction wrote each row, in xmin. So there the origin includes the xmin of a witness: a row
// that is inserted once and never updated, and whose xmin changes only if it is loaded again.

// An Origin is those facts as they are stored, and its layout must never change. 0 means none.
//
//	PostgreSQL   the sum of the table's and the database's OIDs, then a digest of the table's
//	             relfilenode, the witness's xmin and [Traits.Cluster], in 32 bits each
//	MySQL        a digest of [Traits.Cluster], then a time by which the table existed, likewise
type Origin int64

// A TableChange is what has happened to a table since its origin was recorded.
type TableChange int

// The changes.
const (
	// SameTable means that nothing shows a change.
	SameTable TableChange = iota

	// TableRebuilt means that the rows have been written anew. A restore does that, and so
	// do VACUUM FULL, OPTIMIZE TABLE and a move to another cluster.
	TableRebuilt

	// TableReplaced means that the table has been dropped and created again, which no
	// maintenance does.
	TableReplaced
)

// OriginSQL returns an expression for the text that [CompareOrigin] takes, and the values of
// its placeholders. It needs no grant but SELECT on the table, whose name is one that [QuoteTable]
// accepts. isWitness is the condition that finds the witness. The expression is for a template
// of [Statement] that names the table as %[1]s.
func OriginSQL(d Dialect, t Traits, table, isWitness string) (expression string, args []any) {
	switch d {
	case Postgres:
		quoted, _ := QuoteTable(d, table)
		witness := `COALESCE((SELECT CAST(xmin AS text) FROM %[1]s WHERE ` + isWitness + `), '` + noWitness + `')`
		if t.ManyWriters { // CockroachDB and YugabyteDB have no xmin.
			witness = "''"
		}
		// A database that is copied from a template keeps its tables' OIDs.
		const database = `(SELECT CAST(oid AS bigint) FROM pg_catalog.pg_database WHERE datname = current_database())`
		// CockroachDB's concat long took only text, so the numbers are cast.
		return `COALESCE((SELECT concat(CAST((CAST(oid AS bigint) + ` + database + `) & 4294967295 AS text), ':', ` +
			witness + `, ':', CAST(CAST(relfilenode AS bigint) AS text), ':', ` + t.Cluster +
			`) FROM pg_catalog.pg_class WHERE oid = to_regclass(?)), '')`, []any{quoted}
	case MySQL:
		schema, args := "DATABASE()", []any{table}
		if first, second, qualified := strings.Cut(table, "."); qualified {
			schema, args = "?", []any{first, second}
		}
		return `CONCAT(COALESCE((SELECT FLOOR(UNIX_TIMESTAMP(MAX(create_time))) FROM information_schema.tables WHERE table_schema = ` +
			schema + ` AND table_name = ?), 0), ':', UNIX_TIMESTAMP(), ':', ` + t.Cluster + `)`, args
	case SQLite: // A copy of the file is the same in every byte.
	}
	return "''", nil
}

const noWitness = "none"

// LacksWitness reports whether the text of [OriginSQL] is from a table that needs a witness and
// has none. Insert it before recording an origin, or its arrival will look like a restore.
func LacksWitness(present string) bool {
	_, rest, _ := strings.Cut(present, ":")
	return strings.HasPrefix(rest, noWitness+":")
}

// CompareOrigin compares a recorded origin with the present text of [OriginSQL], and returns
// the origin to record from now on. The change means something only if the server's identity
// is still the same, since a replica's catalog can differ from its primary's.
func CompareOrigin(d Dialect, t Traits, recorded Origin, present string) (Origin, TableChange) {
	first, rest, _ := strings.Cut(present, ":")
	if d == MySQL {
		now, cluster, _ := strings.Cut(rest, ":")
		return compareCreation(recorded, parseUint32(first), parseUint32(now), digest(cluster), t.ManyWriters)
	}
	switch origin := joinOrigin(parseUint32(first), digest(rest)); {
	case origin == 0 || recorded == 0 || origin == recorded:
		return cmp.Or(origin, recorded), SameTable
	case origin>>32 == recorded>>32:
		return origin, TableRebuilt
	default:
		return origin, TableReplaced
	}
}

// Ancestors returns the identities that a PostgreSQL server may have had before its last
// thousand promotions. Its tables had the same OIDs under them. For other servers it returns none.
func Ancestors(identity string) (earlier []string) {
	fields := strings.Split(identity, ":")
	if len(fields) != 3 || fields[0] != "postgres" {
		return nil
	}
	present, _ := strconv.ParseInt(fields[2], 16, 64)
	for timeline := max(present-1000, 1); timeline < present; timeline++ {
		earlier = append(earlier, fmt.Sprintf("postgres:%s:%08X", fields[1], timeline))
	}
	return earlier
}

// compareCreation asks whether the table was created after the recorded time, and not whether
// the two differ. Each member of a cluster has its own creation time, and in the hour that
// daylight saving time repeats, the answer depends on the session's time zone.
func compareCreation(recorded Origin, created, now, cluster uint32, manyWriters bool) (Origin, TableChange) {
	oldCluster, existedBy := uint32(recorded>>32), uint32(recorded)
	newCluster := cmp.Or(cluster, oldCluster)
	change := SameTable
	if existedBy != 0 && created > existedBy || oldCluster != 0 && newCluster != oldCluster {
		change = TableRebuilt
	}
	if manyWriters {
		created = max(created, now+1) // Another member may be creating the table this very second.
	}
	return joinOrigin(newCluster, max(existedBy, created)), change
}

// digest is 0 only for empty text.
func digest(text string) uint32 {
	if text == "" {
		return 0
	}
	return crc32.ChecksumIEEE([]byte(text))&math.MaxInt32 | 1
}

func joinOrigin(high, low uint32) Origin { return Origin(high)<<32 | Origin(low) }

// parseUint32 returns 0, which stands for no evidence, for any other text.
func parseUint32(text string) uint32 {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0
	}
	return uint32(n)
}
