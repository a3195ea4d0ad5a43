package bitfield

// A Packer is the part of a layout that the hot path needs. The sequence may
// split the node in two.
type Packer struct {
	TimeShift     uint8
	sequenceBits  uint8
	SequenceShift uint8
}

func mask(width uint8) uint64 { return 1<<width - 1 }

// Pack joins parts that are known to fit, as monotonic.Sequencer.NextUint64 does.
func (p Packer) Pack(tick int64, node int, sequence uint64) uint64 {
	low := uint64(node) & (1<<(p.SequenceShift&63) - 1)
	return uint64(tick)<<(p.TimeShift&63) | (uint64(node)-low)<<(p.sequenceBits&63) | sequence<<(p.SequenceShift&63) | low
}

// Node returns all of id's node fields together.
func (p Packer) Node(id uint64) int {
	high := id & mask(p.TimeShift) >> (p.SequenceShift + p.sequenceBits)
	return int(high<<p.SequenceShift | id&mask(p.SequenceShift))
}

// Sequence returns id's sequence.
func (p Packer) Sequence(id uint64) int { return int(id >> p.SequenceShift & mask(p.sequenceBits)) }
