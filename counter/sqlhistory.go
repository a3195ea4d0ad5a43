package counter

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/idkit/idkit/internal/sqldb"
)

// checkpointFormat is the description of a checkpoint's row, and is a stored format.
// Leaf never writes that column, so it cannot spoil a checkpoint.
const checkpointFormat = "idkit checkpoint: history %d floor %d margin %d"

func describe(c Checkpoint) string {
	return fmt.Sprintf(checkpointFormat, c.History, c.Floor, c.Margin)
}

// Inspect returns the tag's state. It fails on a read-only server.
func (s *SQLStore) Inspect(ctx context.Context, tag string) (State, error) {
	if !s.noDescription.Load() {
		state, err := s.inspect(ctx, tag, "k.description")
		if !isColumnRefused(err) {
			return state, err
		}
	}
	state, err := s.inspect(ctx, tag, "NULL")
	s.noDescription.Store(err == nil)
	state.History = ""
	state.Risk = sentences(state.Risk, "the table's column description, which holds checkpoints, is missing or may not be read, "+
		"so only a running generator can notice that it has lost writes")
	return state, err
}

// isColumnRefused reports whether a column is missing, or the role may not read it.
func isColumnRefused(err error) bool {
	class := sqldb.Classify(err)
	return class == sqldb.NoColumn || class == sqldb.Denied
}

func (s *SQLStore) inspect(ctx context.Context, tag, description string) (state State, err error) {
	err = s.table.do(ctx, func(c session) error {
		return c.confirm(ctx, func() (State, error) {
			state, err = readSegments(ctx, c, tag, description)
			return state, err
		})
	})
	return state, err
}

func readSegments(ctx context.Context, c session, tag, description string) (State, error) {
	var (
		stored, text sql.NullString
		next, step   sql.NullInt64
	)
	state, _, err := c.inspect(ctx, tag, "c.biz_tag, c.max_id, c.step, "+description, &stored, &next, &step, &text)
	if err != nil {
		return State{}, err
	}
	if text.Valid {
		c := &state.Checkpoint
		if _, err := fmt.Sscanf(text.String, checkpointFormat, &c.History, &c.Floor, &c.Margin); err != nil || describe(*c) != text.String {
			return State{}, refuse("the checkpoint in row %q is damaged; delete that row, and raise the counter if there has been a failover",
				checkpointRow(tag))
		}
	}
	if state.Found = stored.Valid; !state.Found {
		return state, nil
	}
	if !next.Valid || !step.Valid {
		return State{}, refuse("its max_id or step is NULL")
	}
	state.Record = Record{Next: next.Int64, Step: step.Int64}
	return state, sameTag(stored.String, tag)
}

// SwapCheckpoint writes the checkpoint to a row of its own, whose biz_tag starts
// with a space.
func (s *SQLStore) SwapCheckpoint(ctx context.Context, history, tag string, old, next Checkpoint) (bool, error) {
	row := checkpointRow(tag)
	if old == (Checkpoint{}) {
		return s.table.insert(ctx, history, row, `max_id, step, description`, 0, 1, describe(next))
	}
	return s.table.change(ctx, history, row,
		`UPDATE %s SET description = ? WHERE biz_tag = ? AND description = ? AND {safe}`, describe(next), row, describe(old))
}
