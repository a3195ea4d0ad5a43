//go:build !purego

package encoding

import "golang.org/x/sys/cpu"

// useAVX2 is read by the assembly. Only tests change it.
var useAVX2 = cpu.X86.HasAVX2

// Each kernel does the common case with AVX2. Given anything else (an older
// processor, a rare spelling, an invalid ID) it jumps, having written nothing,
// to the function of the same name that ends in Generic. Choosing in assembly
// lets the exported wrappers inline, which saves a call.

// encodeUUID, like encodeBase32, overwrites the end of dst with the text of id.
//
//go:noescape
func encodeUUID(dst []byte, id *[16]byte)

// encodeUUIDs, like encodeBase32s, writes an ID and the word sep at every
// stride of text, which must be len(ids)*stride + sepWord bytes long.
//
//go:noescape
func encodeUUIDs(text []byte, ids [][16]byte, stride int, sep uint64)

//go:noescape
func parseUUID(dst *[16]byte, s string) error

//go:noescape
func encodeBase32(dst []byte, id *[16]byte)

//go:noescape
func encodeBase32s(text []byte, ids [][16]byte, stride int, sep uint64)

//go:noescape
func parseBase32(dst *[16]byte, s string) error

//go:noescape
func parseBase32Lower(dst *[16]byte, s string) error

//go:noescape
func parseBase62(dst *[20]byte, s string) error

// A jump hands over the kernel's arguments as they lie, so the signatures must match.
var (
	_ = [...]func([]byte, *[16]byte){encodeUUID, encodeUUIDGeneric, encodeBase32, encodeBase32Generic}
	_ = [...]func([]byte, [][16]byte, int, uint64){encodeUUIDs, encodeUUIDsGeneric, encodeBase32s, encodeBase32sGeneric}
	_ = [...]func(*[20]byte, string) error{parseBase62, parseBase62Generic}
	_ = [...]func(*[16]byte, string) error{
		parseUUID, parseUUIDGeneric, parseBase32, parseBase32Generic, parseBase32Lower, parseBase32LowerGeneric,
	}
)
