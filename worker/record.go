package worker

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// storedFormat is the version of the records, of the state file and of the SQL rows.
const storedFormat = 1

// layoutKey is the entry in which a namespace records its layout. Every other key
// is a node in decimal.
const layoutKey = "layout"

// A record is a node's entry.
type record struct {
	Format int `json:"format"`

	// Token is drawn anew for each write, so that a holder can tell a write of
	// its own from one by a clone of its process.
	Token string `json:"token"`

	grants
	Holder   holder `json:"holder,omitzero"` // the latest
	Released bool   `json:"released,omitempty"`
	Job      string `json:"job,omitempty"`
}

// A holder is the process that claimed a node. Its times are by its own clock.
type holder struct {
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Label   string    `json:"datacenter,omitempty"`
	Since   time.Time `json:"since"`
	Renewed time.Time `json:"renewed,omitzero"`
	Expires time.Time `json:"expires"`

	// HorizonMillis is the furthest ahead of the store's clock that this holder puts a
	// mark. It is 0 in records that were written without it.
	HorizonMillis int64 `json:"horizon_ms,omitempty"`

	// Long says that the hold is a long one. It is stored as longSuffix.
	Long bool `json:"-"`
}

// longSuffix is appended to the stored Host during a long hold. A lease may take over a hold
// that has its own host's name, and no real name has a tab. So no lease takes over a long
// hold, even in a program that does not know of long holds.
const longSuffix = "\t"

// wasHeld reports whether the record is that of a holder, past or present.
func (r *record) wasHeld() bool { return !r.Holder.Since.IsZero() }

// horizon returns the horizon of the record's holder, cut so that it cannot overflow.
func (r *record) horizon() time.Duration {
	return time.Duration(min(r.Holder.HorizonMillis, 4*longestDuration.Milliseconds())) * time.Millisecond
}

func (h holder) String() string {
	s := fmt.Sprintf("process %d on %q", h.PID, h.Host)
	if h.Label != "" {
		s += fmt.Sprintf(" in %q", h.Label)
	}
	return s
}

// seal gives the record a new token and returns its text.
func (r *record) seal() (string, error) {
	r.Format, r.Token = storedFormat, rand.Text()
	stored := *r
	if r.Holder.Long {
		stored.Holder.Host += longSuffix
	}
	data, err := json.Marshal(stored)
	return string(data), err
}

func parseRecord(data string) (record, error) {
	// This Mark shadows the record's with a pointer, to tell a missing mark from a zero one.
	var v struct {
		record
		Mark *time.Time `json:"mark"`
	}
	err := json.Unmarshal([]byte(data), &v)
	if err := checkFormat(v.Format, err); err != nil {
		return record{}, err
	}
	if v.Mark == nil || v.Token == "" {
		return record{}, fmt.Errorf("%w: the record has no mark or no token", ErrDamaged)
	}
	r := v.record
	r.Mark = *v.Mark
	r.Holder.Host, r.Holder.Long = strings.CutSuffix(r.Holder.Host, longSuffix)
	disordered := r.From.After(r.Mark)
	for i, s := range r.Spent {
		disordered = disordered || !s.Until.After(s.After) || i > 0 && s.After.Before(r.Spent[i-1].After)
	}
	if disordered {
		return record{}, fmt.Errorf("%w: the record's times are out of order", ErrDamaged)
	}
	return r, nil
}

// checkFormat returns the error for stored data with the given format version and parse
// error. Data from a later release need not parse, and is not damaged.
func checkFormat(got int, parseErr error) error {
	switch {
	case got > storedFormat:
		return fmt.Errorf("format %d is from a later release; this one reads format %d", got, storedFormat)
	case parseErr != nil:
		return fmt.Errorf("%w: %w", ErrDamaged, parseErr)
	case got != storedFormat:
		return fmt.Errorf("%w: it names no format", ErrDamaged)
	}
	return nil
}

// A layoutRecord is the entry under layoutKey.
type layoutRecord struct {
	Format int    `json:"format"`
	Layout string `json:"layout"`

	// Seed, if it is not 0, chooses the namespace's first node. Leases that start together
	// all read it, and so get nodes near each other.
	Seed int `json:"seed,omitempty"`
}

func parseLayout(data string) (layoutRecord, error) {
	var r layoutRecord
	err := json.Unmarshal([]byte(data), &r)
	if err == nil && r.Layout == "" {
		err = errors.New("the record has no layout")
	}
	return r, checkFormat(r.Format, err)
}

// A slot is a node as the store has it. A node that was never used has version 0.
type slot struct {
	record
	node    int
	version uint64
	data    string // the record's text at that version
	held    bool

	damage     error // why the record cannot be read
	unreadable bool  // the store could not even give its text
}

// parseSlot reports a damaged record in the slot, and any other fault as an error.
func parseSlot(e Entry) (slot, error) {
	node, err := strconv.Atoi(e.Key)
	if err != nil || node < 0 || strconv.Itoa(node) != e.Key || e.Version == 0 {
		return slot{}, fmt.Errorf("%w: it is not a node's", ErrDamaged)
	}
	s := slot{node: node, version: e.Version, data: e.Data, held: e.Held, unreadable: e.Damage != nil}
	s.record, err = parseRecord(e.Data)
	if err = cmp.Or(e.Damage, err); errors.Is(err, ErrDamaged) {
		s.damage, err = err, nil
	}
	return s, err
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
