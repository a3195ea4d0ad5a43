//go:build !amd64 || purego

package encoding

func encodeUUID(dst []byte, id *[16]byte) { encodeUUIDGeneric(dst, id) }

func encodeUUIDs(text []byte, ids [][16]byte, stride int, sep uint64) {
	encodeUUIDsGeneric(text, ids, stride, sep)
}

func parseUUID(dst *[16]byte, s string) error { return parseUUIDGeneric(dst, s) }

func encodeBase32(dst []byte, id *[16]byte) { encodeBase32Generic(dst, id) }

func encodeBase32s(text []byte, ids [][16]byte, stride int, sep uint64) {
	encodeBase32sGeneric(text, ids, stride, sep)
}

func parseBase32(dst *[16]byte, s string) error { return parseBase32Generic(dst, s) }

func parseBase32Lower(dst *[16]byte, s string) error { return parseBase32LowerGeneric(dst, s) }

func parseBase62(dst *[20]byte, s string) error { return parseBase62Generic(dst, s) }
