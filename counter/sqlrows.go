package counter

import (
	"context"
	"database/sql"
	"fmt"
)

// A checkpoint and a stamp each have a row of their own, and are kept in its description
// column in these stored formats. Leaf never writes that column, so it cannot spoil them.
const (
	checkpointFormat = "idkit checkpoint: history %d floor %d margin %d"
	stampFormat      = "idkit stamp: time %d rate %d history %d evidence %q"
)

func (c Checkpoint) description() string {
	return fmt.Sprintf(checkpointFormat, c.History, c.Floor, c.Margin)
}

func (s Stamp) description() string {
	return fmt.Sprintf(stampFormat, s.Time, s.Rate, s.History, s.Evidence)
}

func readSegments(ctx context.Context, c session, tag string) (State, error) {
	var (
		stored, checkpoint, stamp, pulse sql.NullString
		next, step                       sql.NullInt64
	)
	state, err := c.inspect(ctx, tag, "c.biz_tag, c.max_id, c.step, k.description, s.description, p.description", &stored, &next, &step, &checkpoint, &stamp, &pulse)
	if err != nil {
		return State{}, err
	}
	if state.Checkpoint, err = parseCheckpoint(tag, checkpoint); err != nil {
		return State{}, err
	}
	total, _ := parseCheckpoint(pulseTag, pulse) // Damage there is reported to those who need the pulse.
	state.now = stampTime(total.Floor)
	if s := &state.Stamp; stamp.Valid {
		if _, err := fmt.Sscanf(stamp.String, stampFormat, &s.Time, &s.Rate, &s.History, &s.Evidence); err != nil || s.description() != stamp.String {
			return State{}, damagedRow(stampRow(tag))
		}
	}
	c.compareOrigin(&state)
	switch state.Found = stored.Valid; {
	case !state.Found:
		return state, nil
	case stored.String != tag:
		return State{}, fmt.Errorf("%w: the table has %q, and its collation cannot tell the two apart", ErrUnknownTag, stored.String)
	case !next.Valid || !step.Valid:
		return State{}, refuse("its max_id or step is NULL")
	}
	state.Record = Record{Next: next.Int64, Step: step.Int64}
	return state, nil
}

func parseCheckpoint(tag string, text sql.NullString) (k Checkpoint, _ error) {
	if !text.Valid {
		return k, nil
	}
	if _, err := fmt.Sscanf(text.String, checkpointFormat, &k.History, &k.Floor, &k.Margin); err != nil || k.description() != text.String {
		return Checkpoint{}, damagedRow(checkpointRow(tag))
	}
	return k, nil
}

func damagedRow(row string) error {
	return refuse("the row %q is damaged; delete that row, and raise the counter if there has been a failover or a restore", row)
}

// SwapCheckpoint writes the checkpoint to a row of its own, whose biz_tag starts with a space.
func (s *SQLStore) SwapCheckpoint(ctx context.Context, from State, next Checkpoint) (bool, error) {
	return s.swap(ctx, from, checkpointRow(from.Tag), from.Checkpoint == Checkpoint{}, from.Checkpoint.description(), next.description())
}

// SwapStamp writes the stamp to a row of its own, whose biz_tag starts with a space.
func (s *SQLStore) SwapStamp(ctx context.Context, from State, next Stamp) (bool, error) {
	next, err := s.table.withWitness(ctx, s, from, next, `max_id, step`, 0, 1)
	if err != nil {
		return false, err
	}
	return s.swap(ctx, from, stampRow(from.Tag), from.Stamp == Stamp{}, from.Stamp.description(), next.description())
}

func (s *SQLStore) swap(ctx context.Context, from State, row string, missing bool, old, next string) (bool, error) {
	if missing {
		return s.table.insert(ctx, from, row, `max_id, step, description`, 0, 1, next)
	}
	return s.table.change(ctx, from, row, `UPDATE %s SET description = ? WHERE biz_tag = ? AND description = ? AND {safe}`, next, row, old)
}
