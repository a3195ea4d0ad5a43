// Package bitfield lays out 64-bit IDs: time first, then a sequence and node
// fields in any order. Snowflake and TSID are both built on it.
package bitfield

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/format/packer"
	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/internal/spectext"
)

const (
	timeField     = "time"
	sequenceField = "sequence"
	nodeField     = "node"

	maxFields = 8
	// Nodes and sequences are ints, which may have 32 bits.
	maxNodeBits     = 30
	maxSequenceBits = 31
)

// A Layout is comparable. Its zero value has no fields.
type Layout struct {
	packer.Packer

	fields [maxFields]Field
	count  int
	scale  timescale.Scale // every tick that the time field holds
	issued timescale.Scale // the ticks whose IDs have the top bit clear, which a generator may use
}

// New returns the layout with the given fields, such as
// "time41+datacenter5+worker5+sequence12".
func New(epoch time.Time, tick time.Duration, fields string) (Layout, error) {
	var l Layout
	list, err := ParseFields(fields)
	for i := 0; i < len(list) && err == nil; i++ {
		err = l.add(list[i])
	}
	if err == nil {
		err = l.place(epoch, tick)
	}
	if err != nil {
		return Layout{}, fmt.Errorf("layout %.80q: %w", fields, err)
	}
	return l, nil
}

func (l *Layout) add(field Field) error {
	switch {
	case field.Bits < 1 || field.Bits > 64:
		return fmt.Errorf("field %.40s has %d bits, want 1 to 64", field.Name, field.Bits)
	case l.count == maxFields:
		return fmt.Errorf("it has more than %d fields", maxFields)
	case slices.ContainsFunc(l.fields[:l.count], func(f Field) bool { return f.Name == field.Name }):
		return fmt.Errorf("field %.40s appears twice", field.Name)
	}
	l.fields[l.count] = field
	l.count++
	return nil
}

// place checks the fields as a whole and works out where each lies.
func (l *Layout) place(epoch time.Time, tick time.Duration) (err error) {
	if l.fields[0].Name != timeField {
		return errors.New("the first field must be time, or IDs would not sort")
	}
	var below, sequenceBits, lowBits int
	for _, f := range slices.Backward(l.fields[1:l.count]) {
		if f.Name == sequenceField {
			sequenceBits, lowBits = f.Bits, below
		}
		below += f.Bits
	}
	timeBits, nodeBits := l.fields[0].Bits, below-sequenceBits
	nodes := l.nodeFields()
	switch {
	case timeBits+below > 64:
		return fmt.Errorf("it has %d bits, want at most 64", timeBits+below)
	case sequenceBits == 0:
		return errors.New("it has no sequence field")
	case sequenceBits > maxSequenceBits:
		return fmt.Errorf("the sequence has %d bits, want at most %d", sequenceBits, maxSequenceBits)
	case nodeBits > maxNodeBits:
		return fmt.Errorf("the node fields have %d bits, want at most %d", nodeBits, maxNodeBits)
	case len(nodes) > 1 && slices.ContainsFunc(nodes, func(f Field) bool { return f.Name == nodeField }):
		return errors.New("node names all the node fields together, so it cannot be one of several")
	}
	l.Packer = packer.Packer{TimeShift: uint8(below), SequenceBits: uint8(sequenceBits), SequenceShift: uint8(lowBits)}
	if l.scale, err = timescale.New(epoch, tick, timeBits); err != nil {
		return err
	}
	l.issued, err = timescale.New(epoch, tick, min(timeBits, 63-below))
	return err
}

// Fields returns the fields from the highest down.
func (l *Layout) Fields() []Field { return slices.Clone(l.fields[:l.count]) }

func (l *Layout) nodeFields() []Field {
	return slices.DeleteFunc(l.Fields(), func(f Field) bool { return f.Name == timeField || f.Name == sequenceField })
}

// Issued returns the scale of the ticks that a generator may use.
func (l *Layout) Issued() timescale.Scale { return l.issued }

// Bits returns the width of all fields together.
func (l *Layout) Bits() int { return l.fields[0].Bits + int(l.TimeShift) }

// NodeBits returns the width of the node fields together.
func (l *Layout) NodeBits() int { return int(l.TimeShift - l.SequenceBits) }

// Rate returns how many IDs one node can make in a second.
func (l *Layout) Rate() float64 {
	return float64(uint64(1)<<l.SequenceBits) * float64(time.Second) / float64(l.scale.Tick())
}

// String spells the layout as the settings of a spec. Leases store it, so it
// must never change.
func (l *Layout) String() string {
	parts := make([]string, l.count)
	for i, f := range l.fields[:l.count] {
		parts[i] = f.Name + strconv.Itoa(f.Bits)
	}
	tick := spectext.SpellDuration(l.scale.Tick())
	return "epoch=" + l.scale.Epoch().Format(time.RFC3339Nano) + ",tick=" + tick + ",layout=" + strings.Join(parts, "+")
}

// Time returns the start of id's tick.
func (l *Layout) Time(id uint64) time.Time {
	return l.scale.Time(int64(id>>l.TimeShift) & l.scale.Last())
}

func mask(width uint8) uint64 { return 1<<width - 1 }

// Node returns all of id's node fields together.
func (l *Layout) Node(id uint64) int {
	high := id & mask(l.TimeShift) >> (l.SequenceShift + l.SequenceBits)
	return int(high<<l.SequenceShift | id&mask(l.SequenceShift))
}

// Sequence returns id's sequence.
func (l *Layout) Sequence(id uint64) int { return int(id >> l.SequenceShift & mask(l.SequenceBits)) }

// Field returns the named field of id.
func (l *Layout) Field(id uint64, name string) (uint64, bool) {
	shift := l.Bits()
	for _, f := range l.fields[:l.count] {
		if shift -= f.Bits; f.Name == name {
			return id >> shift & mask(uint8(f.Bits)), true
		}
	}
	return 0, false
}

// NodeOf joins a value for each node field into a node.
func (l *Layout) NodeOf(values map[string]int) (int, error) {
	fields := l.nodeFields()
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return 0, fmt.Errorf("%.40q is not one of the node fields %v", name, names)
		}
	}
	node := 0
	for _, f := range fields {
		value, ok := values[f.Name]
		if !ok {
			return 0, fmt.Errorf("%s is not set", f.Name)
		}
		if err := checkRange(f.Name, value, uint8(f.Bits)); err != nil {
			return 0, err
		}
		node = node<<f.Bits | value
	}
	return node, nil
}

// Compose builds the ID with the given parts, anywhere in the time field's range.
func (l *Layout) Compose(t time.Time, node, sequence int) (uint64, error) {
	tick, err := l.scale.At(t)
	err = errors.Join(err, checkRange(nodeField, node, uint8(l.NodeBits())), checkRange(sequenceField, sequence, l.SequenceBits))
	if err != nil {
		return 0, err
	}
	return l.Pack(tick, node, uint64(sequence)), nil
}

func checkRange(name string, value int, width uint8) error {
	if value < 0 || uint64(value) > mask(width) {
		return fmt.Errorf("%s %d is not from 0 to %d", name, value, mask(width))
	}
	return nil
}

// MinAt returns the lowest ID of t's tick. It is clamped to the ticks that a
// generator may use, since a bound with its top bit set is negative in a BIGINT.
func (l *Layout) MinAt(t time.Time) uint64 { return max(uint64(l.issued.Clamp(t))<<l.TimeShift, 1) }

// MaxAt returns the highest ID of t's tick, clamped like MinAt.
func (l *Layout) MaxAt(t time.Time) uint64 { return l.MinAt(t) | mask(l.TimeShift) }
