package sqldb

import (
	"context"
	"fmt"
	"strings"
)

// The timeline is the first 8 hex digits of the current WAL file's name. The one in
// the control file stays the old one until the first checkpoint after a promotion.
const (
	timeline = "substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8)"

	postgresIdentity = "CASE WHEN pg_is_in_recovery() THEN '' ELSE " +
		"'postgres:' || (SELECT system_identifier FROM pg_control_system()) || ':' || " + timeline + " END"
	postgresPromoted = "CASE WHEN pg_is_in_recovery() THEN 1 WHEN " + timeline + " = '00000001' THEN 0 ELSE 1 END"

	// A primary keeps its timeline until it stops, and this reads no file as pg_control_system does.
	postgresInstance = "CAST(CAST(EXTRACT(EPOCH FROM pg_postmaster_start_time()) * 1000000 AS BIGINT) AS TEXT)"

	// The timeline is older than a checkpoint on it, whose time is cut to the second.
	postgresAge = "CASE WHEN pg_is_in_recovery() THEN 0 ELSE COALESCE((" +
		"SELECT CAST(GREATEST(EXTRACT(EPOCH FROM clock_timestamp() - checkpoint_time) - 1, 0) * 1000 AS BIGINT) " +
		"FROM pg_control_checkpoint() WHERE upper(lpad(to_hex(timeline_id), 8, '0')) = " + timeline + "), 0) END"
)

// Neon keeps PostgreSQL's identity when it restores or branches a database, but gives
// the branch a new ID of its own.
const neonBranch = "COALESCE(current_setting('neon.timeline_id', true), '')"

// Aurora's timeline shows neither a failover to another region nor a restored cluster, but
// both change the writer's name. The extension is how Amazon's own drivers recognise Aurora.
const (
	isAurora     = "EXISTS (SELECT 1 FROM pg_settings WHERE name = 'rds.extensions' AND strpos(setting, 'aurora_stat_utils') > 0)"
	auroraWriter = "aurora_db_instance_identifier()"
)

func (t *Traits) askPostgres(ctx context.Context, c Querier) error {
	t.ReadOnly = "CASE WHEN current_setting('transaction_read_only') = 'on' THEN 1 ELSE 0 END"
	var version, fsync, branch string
	if err := scanOne(ctx, c, "SELECT version()", &version); err != nil {
		return err
	}
	if strings.Contains(version, "-YB-") || strings.HasPrefix(version, "CockroachDB") {
		t.ManyWriters = true // They are replicated by consensus, and each node has its own control file, or none.
		return nil
	}
	var aurora bool
	err := scanOne(ctx, c, "SELECT COALESCE(current_setting('fsync', true), ''), "+neonBranch+", "+isAurora, &fsync, &branch, &aurora)
	if err == nil && aurora {
		err = t.askAurora(ctx, c)
	}
	if err != nil {
		return err
	}
	// The third argument limits the setting to this statement's transaction.
	t.Durable = "CASE WHEN current_setting('synchronous_commit') = 'off' " +
		"THEN set_config('synchronous_commit', 'local', true) = 'local' ELSE true END"
	switch {
	case branch != "": // Neon's commits are flushed by its storage service, and not by the server.
		t.Cluster = neonBranch
	case fsync == "off":
		t.Risk = "the server has fsync = off, so a power cut can lose writes unnoticed"
	}

	err = scanOne(ctx, c, "SELECT concat("+postgresIdentity+", "+postgresInstance+", "+postgresPromoted+", "+postgresAge+")", new(string))
	switch class := Classify(err); {
	case class == Denied:
		return fmt.Errorf("%w; to notice a failover, the account needs GRANT EXECUTE ON FUNCTION pg_control_system, pg_control_checkpoint, "+
			"pg_current_wal_lsn, pg_walfile_name, pg_is_in_recovery, pg_postmaster_start_time, which every account has by default", err)
	case class == Unsupported && t.Cluster == auroraWriter:
		t.Instance = auroraWriter
		return nil
	case class == Unsupported: // No grant would help.
		t.Risk = "a failover cannot be noticed, because the server does not tell its timeline: " + err.Error()
		return nil
	case err == nil:
		t.Identity, t.Instance, t.Promoted, t.AgeMillis = postgresIdentity, postgresInstance, postgresPromoted, postgresAge
	}
	return err
}

func (t *Traits) askAurora(ctx context.Context, c Querier) error {
	err := scanOne(ctx, c, "SELECT "+auroraWriter, new(string))
	if Classify(err) == Unsupported {
		return fmt.Errorf("%w; to notice a failover, upgrade Aurora PostgreSQL to 13.7 or later", err)
	}
	t.Cluster = auroraWriter
	return err
}
