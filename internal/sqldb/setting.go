package sqldb

import (
	"context"
	"fmt"
	"strings"
)

// A setting belongs to a connection, and must have a certain value while our statements
// run. The connection is the user's, so the old value is put back afterwards.
type setting struct {
	get, set string // statements; the value follows set
	value    string

	// local says that the server is in this process, so that no statement can hang.
	local bool
}

var (
	// Below EXTRA, which is 3, a power cut can undo a commit in one journal mode or another.
	fullSync = setting{get: "PRAGMA synchronous", set: "PRAGMA synchronous = ", value: "3", local: true}

	// By default a member answers from its own copy, which can lack a write that another
	// member has just acknowledged. That would look like a lost write. Galera's value is
	// a bit each for SELECT, UPDATE and INSERT.
	galeraSyncWait   = setting{get: "SELECT @@session.wsrep_sync_wait", set: "SET SESSION wsrep_sync_wait = ", value: "7"}
	groupConsistency = setting{
		get: "SELECT QUOTE(@@session.group_replication_consistency)", set: "SET SESSION group_replication_consistency = ", value: "'BEFORE'",
	}
)

// apply does nothing for the zero setting.
func (s setting) apply(ctx context.Context, c Conn) (restore func(), err error) {
	old := s.value
	if s.get != "" {
		err = scanOne(ctx, c, s.get, &old)
	}
	if err != nil || old == s.value {
		return func() {}, err
	}
	if _, err := c.ExecContext(ctx, s.set+s.value); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.TrimSuffix(s.set, " = "), err)
	}
	if s.local {
		ctx = context.WithoutCancel(ctx)
	}
	// If this fails, the user's statements are only slower.
	return func() { _, _ = c.ExecContext(ctx, s.set+old) }, nil
}
