package bitfield

// Read returns width bits of the big-endian b, skipping the number of bits given by from.
// width is at most 64.
func Read(b []byte, from, width int) (value uint64) {
	for end := from + width; from < end; {
		n := min(8-from%8, end-from)
		value = value<<n | uint64(b[from/8]<<(from%8)>>(8-n))
		from += n
	}
	return value
}
