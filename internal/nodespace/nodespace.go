// Package nodespace derives the name of a layout's default namespace, and finds the nodes in
// which some of a layout's fields have given values.
package nodespace

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/spectext"
)

// Of returns the namespace for a layout's String. Layouts that make the same IDs from the same
// node get the same namespace. Stores keep their records of nodes under this name, so the
// result must never change.
func Of(layout string) string {
	sum := sha256.Sum256([]byte(bitsOf(layout)))
	return fmt.Sprintf("layout-%x", sum[:6])
}

// bitsOf returns a layout's String without what does not show in an ID: the format, the
// fields' names, how the node is divided, and the width of the time. The layout of a format
// from outside idkit is returned whole.
func bitsOf(layout string) string {
	var epoch, tick string
	var fields []bitfield.Field
	var nodeBits int
	list := spectext.Split(layout)
	hasEpoch := spectext.Read(list, "epoch", &epoch, spectext.Text)
	if spectext.Read(list, "nodebits", &nodeBits, spectext.Between(0, tsidLowBits)) {
		tick = "1ms"
		fields = []bitfield.Field{{Name: "time"}, {Name: "node", Bits: nodeBits}, {Name: "sequence", Bits: tsidLowBits - nodeBits}}
	} else {
		spectext.Read(list, "tick", &tick, spectext.Text)
		spectext.Read(list, "layout", &fields, bitfield.ParseFields)
	}
	at := slices.IndexFunc(fields, func(f bitfield.Field) bool { return f.Name == "sequence" })
	if list.Finish() != nil || !hasEpoch || tick == "" || at < 1 || fields[0].Name != "time" {
		return layout
	}
	return fmt.Sprintf("epoch=%s,tick=%s,node=%d,sequence=%d,node=%d", epoch, tick, width(fields[1:at]), fields[at].Bits, width(fields[at+1:]))
}

// tsidLowBits is the width of a TSID's node and sequence together.
const tsidLowBits = 22

func width(fields []bitfield.Field) (bits int) {
	for _, f := range fields {
		bits += f.Bits
	}
	return bits
}
