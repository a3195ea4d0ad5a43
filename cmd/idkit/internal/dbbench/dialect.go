package dbbench

import (
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/sqldb"
)

// A dialect has the SQL that differs between the servers. In a template, %[1]s is
// the table and %[2]s is the type of its key.
type dialect struct {
	version      string
	cacheSetting string
	cacheSize    string
	create       string
	indexSize    string
	// insert adds a row for each key, numbered from first. A key holds nothing to escape.
	insert func(table string, keys []string, first int) string
}

var dialects = map[sqldb.Dialect]dialect{
	sqldb.Postgres: {
		version:      "SELECT 'PostgreSQL ' || current_setting('server_version');",
		cacheSetting: "shared_buffers",
		cacheSize:    "SELECT pg_size_bytes(current_setting('shared_buffers'));",
		create:       "CREATE TABLE %[1]s (id %[2]s PRIMARY KEY, n bigint NOT NULL);",
		indexSize:    "SELECT pg_indexes_size('%[1]s');",
		insert: func(table string, keys []string, first int) string {
			var sql strings.Builder
			sql.WriteString("COPY " + table + " FROM STDIN;\n")
			for i, key := range keys {
				sql.WriteString(key + "\t" + strconv.Itoa(first+i) + "\n")
			}
			return sql.String() + `\.`
		},
	},
	sqldb.MySQL: {
		version:      "SELECT IF(version() LIKE '%MariaDB%', CONCAT('MariaDB ', SUBSTRING_INDEX(version(), '-', 1)), CONCAT('MySQL ', version()));",
		cacheSetting: "innodb_buffer_pool_size",
		cacheSize:    "SELECT @@innodb_buffer_pool_size;",
		// The DROP stops a user who may create a table but could not drop it afterwards.
		create: "DROP TABLE IF EXISTS %[1]s;\nCREATE TABLE %[1]s (id %[2]s PRIMARY KEY, n bigint NOT NULL) ENGINE=InnoDB;",
		// InnoDB keeps the rows in the primary key's index, and counts its pages only when asked.
		indexSize: "ANALYZE TABLE %[1]s;\n" +
			"SELECT data_length FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = '%[1]s';",
		insert: func(table string, keys []string, first int) string {
			rows := make([]string, len(keys))
			for i, key := range keys {
				rows[i] = "('" + key + "'," + strconv.Itoa(first+i) + ")"
			}
			return "INSERT INTO " + table + " VALUES " + strings.Join(rows, ",") + ";"
		},
	},
}
