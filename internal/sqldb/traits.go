package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
)

// Traits are SQL expressions that describe a server, and what is wrong with its
// settings. Put the expressions in the statement that they concern, because the
// next statement may reach another server. None needs a grant or holds a ? or a %.
type Traits struct {
	// Identity is text of up to 128 bytes that names the server's history of
	// writes. It changes when a replica is promoted, and stays through a restart. It
	// is empty if the server will not tell, and means nothing on a read-only server.
	Identity string

	// Instance is text that changes whenever Identity does, and may change at a restart
	// too. It is for a frequent statement, since it can be cheaper to evaluate.
	Instance string

	// Promoted is 1 if the server may once have been a replica, and otherwise 0.
	// Such a server may have lost even the first record of an identity.
	Promoted string

	// AgeMillis is a time for which the server has certainly had its identity, or 0.
	AgeMillis string

	// ReadOnly is 1 on a replica or a demoted primary, and otherwise 0.
	ReadOnly string

	// Durable is a condition that is always true. In a statement that writes, it
	// makes PostgreSQL flush the commit even under synchronous_commit = off.
	Durable string

	// Risk says how the server can lose a write with no change of identity. It is
	// empty if there is no known way.
	Risk string
}

// TraitsLifetime is how long MySQL's and MariaDB's traits are used before the server is
// asked again. Their settings choose the expression for Identity, and can change, as when
// Group Replication is turned on. Clients that went on using different expressions would
// each take the other's record for a failover.
const TraitsLifetime = 10 * time.Second

type answer struct {
	traits Traits
	asked  time.Time
}

// A Querier is a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Traits asks the server, unless it remembers an answer that has not expired.
func (p *Pool) Traits(ctx context.Context) (t Traits, err error) {
	if known := p.answer.Load(); known != nil && !p.isOlder(known, TraitsLifetime) {
		return known.traits, nil
	}
	if p.dialect == SQLite { // It has no replicas, and Do makes its commits durable.
		return p.ask(ctx, nil)
	}
	err = p.Do(ctx, func(c Conn) error {
		t, err = p.ask(ctx, c)
		return err
	})
	return t, err
}

// Recheck asks MySQL or MariaDB again, on q, if the last answer is at least maxAge old.
// [Pool.Traits] has succeeded.
func (p *Pool) Recheck(ctx context.Context, q Querier, maxAge time.Duration) (Traits, error) {
	if known := p.answer.Load(); !p.isOlder(known, maxAge) {
		return known.traits, nil
	}
	return p.ask(ctx, q)
}

func (p *Pool) isOlder(a *answer, maxAge time.Duration) bool {
	return p.dialect == MySQL && time.Since(a.asked) >= maxAge
}

func (p *Pool) ask(ctx context.Context, q Querier) (Traits, error) {
	t, asked := Traits{Identity: "''", Promoted: "0", AgeMillis: "0", ReadOnly: "0", Durable: "1 = 1"}, time.Now()
	var err error
	switch p.dialect {
	case Postgres:
		err = t.askPostgres(ctx, q)
	case MySQL:
		err = t.askMySQL(ctx, q)
	case SQLite:
	}
	if err != nil {
		return Traits{}, err
	}
	t.Instance = cmp.Or(t.Instance, t.Identity)
	p.answer.Store(&answer{t, asked})
	return t, nil
}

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

func (t *Traits) askPostgres(ctx context.Context, c Querier) error {
	t.ReadOnly = "CASE WHEN current_setting('transaction_read_only') = 'on' THEN 1 ELSE 0 END"
	// The third argument limits the setting to this statement's transaction.
	t.Durable = "CASE WHEN current_setting('synchronous_commit') = 'off' " +
		"THEN set_config('synchronous_commit', 'local', true) = 'local' ELSE true END"

	var identity, instance, promoted, age, fsync sql.NullString
	refusal := scanOne(ctx, c, "SELECT "+postgresIdentity+", "+postgresInstance+", "+postgresPromoted+", "+postgresAge,
		&identity, &instance, &promoted, &age)
	if class := Classify(refusal); refusal != nil && class != Denied && class != Unsupported {
		return refusal
	}
	// If this succeeds, the connection is sound and any error above was a refusal.
	if err := scanOne(ctx, c, "SELECT current_setting('fsync', true)", &fsync); err != nil {
		return err
	}
	if refusal != nil {
		t.Risk = "a failover cannot be noticed, because the server does not tell its timeline: " + refusal.Error()
		return nil //nolint:nilerr // the server can be used without an identity
	}
	t.Identity, t.Instance, t.Promoted, t.AgeMillis = postgresIdentity, postgresInstance, postgresPromoted, postgresAge
	if fsync.String == "off" {
		t.Risk = "the server has fsync = off, so a power cut can lose writes unnoticed"
	}
	return nil
}

func (t *Traits) askMySQL(ctx context.Context, c Querier) error {
	// Unlike @@name, SHOW does not fail for a variable that the server lacks.
	rows, err := c.QueryContext(ctx, "SHOW VARIABLES WHERE Variable_name IN ('server_uuid', 'gtid_slave_pos', "+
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
	switch {
	case variables["log_bin"] == "ON" && variables["binlog_format"] == "STATEMENT":
		// A replica would evaluate these in a write's condition too, and skip the write.
		t.ReadOnly = "0"
		t.Risk = "a failover cannot be noticed, because the server has binlog_format = STATEMENT; use ROW or MIXED"
	// The members of a group agree on each commit, and a client may write to any of them.
	case variables["wsrep_on"] == "ON":
		t.Identity = "CONCAT('galera:', LEFT(@@global.wsrep_cluster_name, 30))"
	case variables["group_replication_group_name"] != "":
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

func scanOne(ctx context.Context, c Querier, query string, dst ...any) error {
	rows, err := c.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dst...); err != nil {
			return err
		}
	}
	return rows.Err()
}
