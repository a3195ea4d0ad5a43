package stats

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/idset"
)

// A kind is a format, and the prefix of a typed.Int64. Two counters give the same numbers,
// so IDs with different prefixes are no duplicates.
type kind struct {
	spec   idkit.Spec
	prefix string
}

// A group holds the IDs of one kind. Its times are Unix microseconds.
type group struct {
	kind
	info idkit.Info
	ids  *idset.List

	isNumber     bool
	holdsAnyUUID bool // so where its time is depends on the version
	epoch        int64
	timeShift    int // how many bits of the first 8 bytes lie below the time

	// The fields of a 64-bit layout. The node is what lies below the time, less the sequence.
	belowTime, sequence uint64
	belowSequence       int

	sources map[int]*source // by node; a format with no nodes has one, at 0
	recent  [256]*source    // by node % 256, to spare most IDs the map
	rate    histogram
	shards  *remainders // nil unless the IDs are numbers

	example string // of a duplicate
}

// A source is what one node made.
type source struct {
	node, count, duplicates int
	first, last             int64 // first is above last if no ID holds a time

	previous     []byte
	previousTime int64
	input        int  // that previous came from
	mayRepeat    bool // some ID was not above the one before
	unsorted     bool // some tick was before the one before, perhaps in another input

	steps, stepsBack int // between adjacent IDs of one input that differ in time
	worst            stepBack

	run, busiest int // IDs in the current tick and in the fullest
	busiestAt    int64
}

type stepBack struct {
	from, to int64
	at       place
}

func (s stepBack) size() int64 { return s.from - s.to }

func newGroup(k kind) *group {
	spec := k.spec
	g := &group{kind: k, info: spec.Info(), sources: map[int]*source{}, rate: newHistogram()}
	g.ids = idset.NewList(g.info.Size)
	g.holdsAnyUUID = spec == anyUUID || notation.Of(g.info) == notation.Prefixed
	g.epoch, g.timeShift = g.info.Epoch.UnixMicro(), 64-(8*g.info.Size-g.info.Bits)-g.info.Fields[0].Bits
	zero, err := spec.FromBytes(make([]byte, g.info.Size))
	if _, isNumber := zero.Uint64(); isNumber && err == nil {
		g.isNumber, g.shards = true, new(remainders)
	}
	if !g.hasNodes() {
		return g
	}
	below := g.info.Bits
	for _, f := range g.info.Fields {
		switch below -= f.Bits; f.Name {
		case "time":
			g.belowTime = 1<<below - 1
		case "sequence":
			g.sequence, g.belowSequence = (1<<f.Bits-1)<<below, below
		}
	}
	return g
}

func (g *group) hasNodes() bool { return g.info.Nodes > 1 && g.info.Size == 8 }

func (g *group) sourceOf(id []byte) *source {
	node := 0
	if g.belowTime != 0 {
		n, low := binary.BigEndian.Uint64(id)&g.belowTime, uint64(1)<<g.belowSequence-1
		node = int(n>>bits.Len64(g.sequence|low)<<g.belowSequence | n&low)
	}
	if s := g.recent[uint8(node)]; s != nil && s.node == node {
		return s
	}
	if g.sources[node] == nil {
		g.sources[node] = &source{node: node, first: math.MaxInt64, last: math.MinInt64}
	}
	g.recent[uint8(node)] = g.sources[node]
	return g.sources[node]
}

func (g *group) add(id []byte, at *place) {
	stored := g.ids.Spare()
	copy(stored, id)
	g.ids.Keep()
	if g.isNumber {
		g.shards.add(binary.BigEndian.Uint64(id))
	}
	s := g.sourceOf(stored)
	s.mayRepeat = s.mayRepeat || bytes.Compare(s.previous, stored) >= 0
	s.count, s.previous = s.count+1, stored
	if t, ok := g.timeOf(stored); ok {
		s.addTime(t, at)
		g.rate.add(t)
	}
}

// timeOf is ID.Time for stored bytes, at a fraction of its cost.
func (g *group) timeOf(id []byte) (int64, bool) {
	switch {
	case g.holdsAnyUUID:
		t, ok := uuid.ID(id).Time()
		return t.UnixMicro(), ok
	case g.info.Tick == 0:
		return 0, false
	}
	hi, lo := bits.Mul64(binary.BigEndian.Uint64(id)>>g.timeShift, uint64(g.info.Tick))
	if hi == 0 {
		return g.epoch + int64(lo/uint64(time.Microsecond)), true
	}
	// Times stop after 73,000 years, so that their differences cannot overflow.
	const latest = 1 << 61
	elapsed, _ := bits.Div64(min(hi, 999), lo, uint64(time.Microsecond))
	return g.epoch + int64(min(elapsed, latest)), true
}

func (s *source) addTime(t int64, at *place) {
	if isFirst := s.first > s.last; isFirst || t != s.previousTime {
		s.unsorted = s.unsorted || !isFirst && t < s.previousTime
		if !isFirst && at.input == s.input {
			s.step(stepBack{s.previousTime, t, *at})
		}
		s.first, s.last, s.run = min(s.first, t), max(s.last, t), 0
	}
	if s.run++; s.run > s.busiest {
		s.busiest, s.busiestAt = s.run, t
	}
	s.previousTime, s.input = t, at.input
}

func (s *source) step(step stepBack) {
	if s.steps++; step.size() > 0 {
		s.stepsBack++
	}
	if step.size() > s.worst.size() {
		s.worst = step
	}
}

// finish finds what could not be counted on the way, unless the IDs were in order.
func (g *group) finish() {
	var mayRepeat, unsorted bool
	for _, s := range g.sources {
		mayRepeat, unsorted = mayRepeat || s.mayRepeat, unsorted || s.unsorted
	}
	if !mayRepeat && !unsorted {
		return
	}
	table := g.ids.NewTable()
	for _, again := range g.ids.Repeats(table) {
		if g.sourceOf(g.ids.At(again)).duplicates++; g.example == "" {
			g.example = g.textOf(g.ids.At(again))
		}
	}
	if unsorted {
		g.recountTicks(table[:0])
	}
}

// idOf reads stored bytes, of which a NanoID's may be padded with zeros.
func (g *group) idOf(stored []byte) idkit.ID {
	if g.info.Alphabet != "" {
		stored = bytes.TrimRight(stored, "\x00")
	}
	id, _ := g.spec.FromBytes(stored)
	return id
}

// recountTicks finds the busiest tick of each unsorted source by sorting keys that
// are equal within a tick and node.
func (g *group) recountTicks(keys []uint64) {
	for id := range g.ids.All() {
		if !g.sourceOf(id).unsorted {
			continue
		}
		if g.hasNodes() {
			keys = append(keys, binary.BigEndian.Uint64(id)&^g.sequence)
		} else if t, ok := g.timeOf(id); ok {
			keys = append(keys, uint64(t))
		}
	}
	slices.Sort(keys)
	id := make([]byte, 8)
	for start, end := 0, 0; start < len(keys); start = end {
		for end < len(keys) && keys[end] == keys[start] {
			end++
		}
		binary.BigEndian.PutUint64(id, keys[start])
		if s := g.sourceOf(id); end-start > s.busiest {
			if s.busiest, s.busiestAt = end-start, int64(keys[start]); g.hasNodes() {
				s.busiestAt, _ = g.timeOf(id)
			}
		}
	}
}

func (g *group) textOf(id []byte) string {
	if g.prefix != "" {
		return string(marshal.AppendPrefixed64(nil, g.prefix, binary.BigEndian.Uint64(id)))
	}
	return g.idOf(id).String()
}
