package inspect

import (
	"encoding/binary"
	"slices"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/marshal"
)

// CutTyped returns the prefix and the number in the text of a typed.Int64.
func CutTyped(text string) (prefix string, n uint64, ok bool) {
	if prefix, n, ok = marshal.CutPrefixed64(text); !ok || !marshal.ValidPrefix(prefix) {
		return "", 0, false
	}
	return prefix, n, true
}

// typed returns the matches of a typed.Int64, whose text does not show its layout.
func (r reader) typed(text string) []match {
	prefix, n, ok := CutTyped(text)
	if !ok || r.isNamed() && !takesAnyPrefix(r.spec) {
		return nil
	}
	found := r.fromBytes(binary.BigEndian.AppendUint64(nil, n))
	if !r.isNamed() { // a typed.Int64 holds only formats that idkit makes
		found = slices.DeleteFunc(found, func(m match) bool { return infoOf(m.id.Spec()).ReadOnly })
	}
	for i := range found {
		found[i].wrapping, found[i].prefix, found[i].isTyped = "prefix", prefix, true
	}
	return found
}

func takesAnyPrefix(spec idkit.Spec) bool {
	info := infoOf(spec)
	return info.Size == numberSize && info.Tick > 0 && info.Prefix == ""
}
