package sqlid

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Period is the span of time that one partition holds. It starts at midnight in UTC.
type Period int

// The periods.
const (
	Day Period = iota + 1
	Month
	Year
)

// maxPartitions is MySQL's limit.
const maxPartitions = 8192

// start returns the start of the period that comes later periods after the one that holds t.
func (p Period) start(t time.Time, later int) time.Time {
	year, month, day := t.UTC().Date()
	switch p {
	case Day:
		return time.Date(year, month, day+later, 0, 0, 0, 0, time.UTC)
	case Month:
		return time.Date(year, month+time.Month(later), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(year+later, 1, 1, 0, 0, 0, 0, time.UTC)
}

// label names the period that starts at t.
func (p Period) label(t time.Time) string {
	return t.Format(map[Period]string{Day: "2006_01_02", Month: "2006_01", Year: "2006"}[p])
}

func checkPartitions(o SchemaOptions) error {
	switch {
	case o.Partition == 0 && (!o.From.IsZero() || !o.To.IsZero()):
		return errors.New("a time range is given, but no period to partition by")
	case o.Partition == 0:
		return nil
	case o.Partition < Day || o.Partition > Year:
		return errors.New("there is no such period")
	case o.Table == "":
		return errors.New("partitions need a table")
	case o.From.IsZero() || o.To.IsZero():
		return errors.New("partitions need a time range, from and to")
	case !o.From.Before(o.To):
		return errors.New("the partitions' range must end after it starts")
	}
	return nil
}

// A partition holds the IDs that are at least from and below to. Both are SQL constants.
type partition struct{ label, from, to string }

// partitions returns those that cover the options' range.
func (c timeColumn) partitions(o SchemaOptions) (all []partition, err error) {
	for start := o.Partition.start(o.From, 0); start.Before(o.To); start = o.Partition.start(start, 1) {
		end, label := o.Partition.start(start, 1), o.Partition.label(start)
		from, _, _ := c.spec.Bounds(start, start) // it fails only for a format without a time
		to, _, _ := c.spec.Bounds(end, end)
		switch {
		case from == to:
			return nil, fmt.Errorf("no ID of %s could be in the partition for %s; its ticks are %v long, from %s to %s",
				c.spec.Name(), label, c.info.Tick, c.info.Epoch.Format(time.DateOnly), c.info.End.Format(time.DateOnly))
		case len(all) == maxPartitions:
			return nil, fmt.Errorf("the range needs more than %d partitions; shorten it, or choose a longer period", maxPartitions)
		}
		all = append(all, partition{label, c.literal(from), c.literal(to)})
	}
	return all, nil
}

// partitioning returns what follows the columns in CREATE TABLE, up to the last semicolon.
func (c timeColumn) partitioning(names *namer, o SchemaOptions) (string, error) {
	partitions, err := c.partitions(o)
	if err != nil {
		return "", err
	}
	parts := make([]string, len(partitions))
	if c.dialect == MySQL {
		for i, p := range partitions {
			parts[i] = fmt.Sprintf("\n  PARTITION p%s VALUES LESS THAN (%s)", p.label, p.to)
		}
		return fmt.Sprintf(" PARTITION BY RANGE COLUMNS (%s) (%s\n)", names.quote(o.Column), strings.Join(parts, ",")), nil
	}
	for i, p := range partitions {
		parts[i] = fmt.Sprintf(";\nCREATE TABLE %s PARTITION OF %s\n  FOR VALUES FROM (%s) TO (%s)",
			names.qualify(o.Table+"_"+p.label), names.qualify(o.Table), p.from, p.to)
	}
	return fmt.Sprintf(" PARTITION BY RANGE (%s)%s", names.quote(o.Column), strings.Join(parts, "")), nil
}
