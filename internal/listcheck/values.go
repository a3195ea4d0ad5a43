package listcheck

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// usualText returns the bytes that a database prints, such as 0x017f…, as the text of the
// usual format of that size, so that they count in detecting the list's format. Other text is
// unchanged.
func usualText(text string) string {
	b, isBytes := idlist.LiteralBytes(text)
	if !isBytes {
		return text
	}
	for _, spec := range []idkit.Spec{{}, idkit.MustParseSpec("objectid"), idkit.MustParseSpec("uuid"), idkit.MustParseSpec("ksuid")} {
		if id, err := spec.FromBytes(b); err == nil {
			return id.String()
		}
	}
	return text
}

// readValue writes to dst the ID that text spells, or gives as a database's bytes.
func (s *stream) readValue(dst []byte, text string) error {
	err := s.format.Read(dst, text)
	if err == nil || s.format.IsText {
		return err
	}
	if b, isBytes := idlist.LiteralBytes(text); isBytes && len(b) == s.format.Size {
		return s.format.Read(dst, s.format.Text(b))
	}
	return err
}

// nodeOf returns the bits of id that are neither time nor sequence, and false if the
// format has no nodes.
func (s *stream) nodeOf(id []byte) (uint64, bool) {
	if s.format.Nodes() == 0 || s.isShort(id) {
		return 0, false
	}
	return uint64(s.format.Node(id)), true
}

// nameNodes returns the end of a sentence about duplicates, given each node's count.
func (s *stream) nameNodes(duplicates map[uint64]int) string {
	const shown = 5
	nodes := slices.SortedFunc(maps.Keys(duplicates), func(a, b uint64) int {
		return cmp.Or(duplicates[b]-duplicates[a], cmp.Compare(a, b))
	})
	var text string
	switch len(nodes) {
	case 0:
		return ""
	case 1:
		text = fmt.Sprintf(", all from node %d", nodes[0])
	default:
		var names []string
		for _, node := range nodes[:min(len(nodes), shown)] {
			names = append(names, fmt.Sprintf("node %d (%s)", node, verdicts.Grouped(duplicates[node])))
		}
		if text = ", from " + strings.Join(names, ", "); len(nodes) > shown {
			text += " and " + verdicts.Plural(len(nodes)-shown, "other node")
		}
	}
	if s.named == nil {
		text += ", if the layout is " + s.format.Name + "'s"
	}
	return text
}
