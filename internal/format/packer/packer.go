// Package packer joins the parts of a 64-bit ID. It is apart from package bitfield, which
// imports package monotonic, so that monotonic can use it too.
package packer

// A Packer is the part of a layout that is needed to make each ID. The sequence may lie
// between two parts of the node.
type Packer struct {
	TimeShift     uint8
	SequenceBits  uint8
	SequenceShift uint8
}

// Pack joins parts that are known to fit.
func (p Packer) Pack(tick int64, node int, sequence uint64) uint64 {
	low := uint64(node) & (1<<(p.SequenceShift&63) - 1)
	return uint64(tick)<<(p.TimeShift&63) | (uint64(node)-low)<<(p.SequenceBits&63) | sequence<<(p.SequenceShift&63) | low
}
