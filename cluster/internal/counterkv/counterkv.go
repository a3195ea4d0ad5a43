// Package counterkv keeps counters in etcd and ZooKeeper. Its keys and values are
// stored formats, which must never change.
package counterkv

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/idkit/idkit/counter"
)

// Key returns the tag as one element of a path. Dots are escaped too, since
// ZooKeeper refuses "." and "..".
func Key(tag string) string { return strings.ReplaceAll(url.PathEscape(tag), ".", "%2E") }

// Encode returns the record as JSON.
func Encode(r counter.Record) []byte {
	return fmt.Appendf(nil, `{"next":%d,"step":%d}`, r.Next, r.Step)
}

// Decode refuses a value that lacks a field, which would restart the counter at 0.
func Decode(value []byte) (counter.Record, error) {
	var fields struct{ Next, Step *int64 }
	if err := json.Unmarshal(value, &fields); err != nil || fields.Next == nil || fields.Step == nil {
		return counter.Record{}, fmt.Errorf("the stored value %.80q is not a counter", value)
	}
	return counter.Record{Next: *fields.Next, Step: *fields.Step}, nil
}

// Advance returns value with its Next moved from old to next, or nil if it is not at old.
func Advance(value []byte, old, next int64) ([]byte, error) {
	if next <= old {
		return nil, fmt.Errorf("a counter cannot go from %d to %d", old, next)
	}
	record, err := Decode(value)
	if err != nil || record.Next != old {
		return nil, err
	}
	record.Next = next
	return Encode(record), nil
}

// These are appended to a counter's key to make the keys of its checkpoint and its stamp. No
// counter's key holds a space, so no other key sorts between the three.
const (
	CheckpointSuffix = " checkpoint"
	StampSuffix      = " stamp"
)

func encodeCheckpoint(c counter.Checkpoint) []byte {
	return fmt.Appendf(nil, `{"history":%d,"floor":%d,"margin":%d}`, c.History, c.Floor, c.Margin)
}

func decodeCheckpoint(e Entry) (counter.Checkpoint, error) {
	if !e.Found {
		return counter.Checkpoint{}, nil
	}
	var fields struct{ History, Floor, Margin *int64 }
	if err := json.Unmarshal(e.Value, &fields); err != nil || fields.History == nil || fields.Floor == nil || fields.Margin == nil {
		return counter.Checkpoint{}, fmt.Errorf("the checkpoint %.80q is damaged; delete its key, and raise the counter if a backup has been restored", e.Value)
	}
	return counter.Checkpoint{History: *fields.History, Floor: *fields.Floor, Margin: *fields.Margin}, nil
}

type storedStamp struct {
	Time     *int64 `json:"time"`
	Rate     uint32 `json:"rate"`
	History  uint32 `json:"history"`
	Evidence string `json:"evidence"`
}

func encodeStamp(s counter.Stamp) ([]byte, error) {
	return json.Marshal(storedStamp{&s.Time, s.Rate, s.History, s.Evidence})
}

func decodeStamp(e Entry) (counter.Stamp, error) {
	if !e.Found {
		return counter.Stamp{}, nil
	}
	var s storedStamp
	if err := json.Unmarshal(e.Value, &s); err != nil || s.Time == nil {
		return counter.Stamp{}, fmt.Errorf("the stamp %.80q is damaged; delete its key, and raise the counter if a backup has been restored", e.Value)
	}
	return counter.Stamp{Time: *s.Time, Rate: s.Rate, History: s.History, Evidence: s.Evidence}, nil
}
