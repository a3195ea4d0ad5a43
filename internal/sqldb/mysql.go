package sqldb

import (
	"context"
	"database/sql"
	"strings"
)

func (t *Traits) askMySQL(ctx context.Context, c Querier) error {
	// Unlike @@name, SHOW does not fail for a variable that the server lacks.
	rows, err := c.QueryContext(ctx, "SHOW VARIABLES WHERE Variable_name IN ('version', 'server_uuid', 'gtid_slave_pos', "+
		"'log_bin', 'binlog_format', 'gtid_mode', 'wsrep_on', 'group_replication_group_name', 'innodb_flush_log_at_trx_commit')")
	if err != nil {
		return err
	}
	defer rows.Close()
	variables := map[string]string{}
	for rows.Next() {
		var name, value sql.NullString
		if err := rows.Scan(&name, &value); err != nil {
			return err
		}
		variables[strings.ToLower(name.String)] = value.String
	}
	t.fromMySQL(variables)
	return rows.Err()
}

func (t *Traits) fromMySQL(variables map[string]string) {
	// read_only is a number, but a word from MariaDB 12.
	t.ReadOnly = "(CONCAT(@@global.read_only) NOT IN ('0', 'OFF') OR @@global.innodb_read_only)"
	if flush, ok := variables["innodb_flush_log_at_trx_commit"]; ok && (flush == "0" || flush == "2") {
		t.Risk = "the server has innodb_flush_log_at_trx_commit = " + flush + ", so a crash can lose writes unnoticed; set it to 1"
	}
	_, mariaDB := variables["gtid_slave_pos"]
	galera, group := variables["wsrep_on"] == "ON", variables["group_replication_group_name"] != ""
	if t.ManyWriters = galera || group; galera {
		t.session = galeraSyncWait
	} else if group {
		t.session = groupConsistency
	}
	switch {
	case strings.Contains(variables["version"], "-TiDB-"):
		t.ManyWriters, t.ReadOnly, t.Risk = true, "0", "" // It is replicated by consensus, and only imitates InnoDB's settings.
	case variables["log_bin"] == "ON" && variables["binlog_format"] == "STATEMENT":
		// A replica would evaluate these in a write's condition too, and skip the write.
		t.ReadOnly = "0"
		t.Risk = "a failover cannot be noticed, because the server has binlog_format = STATEMENT; use ROW or MIXED"
	// The members of a group agree on each commit, and a client may write to any of them.
	case galera:
		status := "performance_schema.global_status"
		if mariaDB {
			status = "information_schema.global_status"
		}
		t.Identity = "CONCAT('galera:', LEFT(@@global.wsrep_cluster_name, 30))"
		t.Cluster = "COALESCE((SELECT variable_value FROM " + status + " WHERE variable_name = 'wsrep_cluster_state_uuid'), '')"
		t.Instance = "CONCAT(" + t.Identity + ", ':', " + t.Cluster + ")"
	case group:
		t.Identity = "CONCAT('group:', @@global.group_replication_group_name)"
	case mariaDB:
		// MariaDB has no server_uuid, but a replica's server_id must differ from its primary's.
		t.Identity = "CONCAT('mariadb:', @@global.server_id)"
		t.Promoted = "(@@global.gtid_slave_pos <> '')"
	case variables["server_uuid"] != "":
		t.Identity = "CONCAT('mysql:', @@global.server_uuid)"
		// A set of GTIDs has a comma between servers. Without GTIDs, the only sign of
		// replication is a server_id that someone has set.
		t.Promoted = "(@@global.server_id > 1)"
		if variables["gtid_mode"] == "ON" {
			t.Promoted = "(LOCATE(',', @@global.gtid_executed) > 0 OR " +
				"LEFT(@@global.gtid_executed, 36) NOT IN ('', @@global.server_uuid))"
		}
	default:
		t.Risk = "a failover cannot be noticed, because the server has no server_uuid"
	}
}
