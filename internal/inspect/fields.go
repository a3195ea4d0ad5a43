package inspect

import (
	"encoding/binary"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/notation"
)

// A Field is a named part of an ID, other than its time.
type Field struct {
	Name     string
	Value    string
	IsNumber bool // Value is decimal and below 2^31, so every JSON reader takes it exactly
}

// Fields is a JSON object that keeps its order.
type Fields []Field

// MarshalJSON implements json.Marshaler.
func (fields Fields) MarshalJSON() ([]byte, error) {
	var members []string
	for _, f := range fields {
		name, _ := json.Marshal(f.Name)
		value, _ := json.Marshal(f.Value)
		if f.IsNumber {
			value = []byte(f.Value)
		}
		members = append(members, string(name)+":"+string(value))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// A Run is one field's bits, as the digits 0 and 1.
type Run struct{ Name, Bits string }

// Runs splits id into its fields, from the highest bits down. A NanoID has none.
func Runs(id idkit.ID) (runs []Run) {
	b, info := id.Bytes(), infoOf(id.Spec())
	at := 8*len(b) - info.Bits
	for _, f := range layoutOf(info, b) {
		digits := make([]byte, f.Bits)
		for i := range digits {
			digits[i], at = '0'+byte(bitfield.Read(b, at, 1)), at+1
		}
		runs = append(runs, Run{f.Name, string(digits)})
	}
	return runs
}

var (
	otherVariant = []idkit.Field{{Name: "high", Bits: 64}, {Name: "variant", Bits: 2}, {Name: "low", Bits: 62}}
	version1     = gregorianFields("time_low", "time_high")
	version6     = gregorianFields("time_high", "time_low")
)

func gregorianFields(first, last string) []idkit.Field {
	return []idkit.Field{
		{Name: first, Bits: 32}, {Name: "time_mid", Bits: 16}, {Name: "version", Bits: 4}, {Name: last, Bits: 12},
		{Name: "variant", Bits: 2}, {Name: "clock_seq", Bits: 14}, {Name: "mac", Bits: 48},
	}
}

func layoutOf(info *idkit.Info, b []byte) []idkit.Field {
	switch notation.Of(info) {
	case notation.Characters:
		return nil
	case notation.Prefixed:
		return layoutOf(infoOf(asUUID(b).Spec()), b)
	case notation.UUID:
		switch {
		case b[8]>>6 != 0b10: // another variant has no version
			return otherVariant
		case b[6]>>4 == 1:
			return version1
		case b[6]>>4 == 6:
			return version6
		}
	}
	return info.Fields
}

// fieldsOf returns the fields of id, whose bytes are b.
func fieldsOf(id idkit.ID, b []byte) Fields {
	info := infoOf(id.Spec())
	layout := layoutOf(info, b)
	fields := make(Fields, 0, len(layout)+2)
	if notation.Of(info) == notation.Prefixed {
		fields = append(fields, Field{Name: "prefix", Value: info.Prefix}, Field{Name: "uuid", Value: asUUID(b).String()})
	}
	node, showsNode, end := uint64(0), false, 8*len(b)-info.Bits
	for _, f := range layout {
		from := end
		switch end += f.Bits; {
		case f.Name == "time" || info.Nodes == 0 && strings.HasPrefix(f.Name, "time_"):
			continue
		case info.Nodes == 0 && f.Name == "prefix": // a UPID's prefix, whose bits are the letters that start its text
			prefix, _, _ := strings.Cut(id.String(), "_")
			fields = append(fields, Field{Name: f.Name, Value: prefix})
		case f.Bits >= 32 || info.Nodes == 0 && f.Name == "machine": // an xid's machine is a hash, which its users know as hex
			fields = append(fields, Field{Name: f.Name, Value: hexBits(b, from, f.Bits)})
		default:
			fields = append(fields, number(f.Name, bitfield.Read(b, from, f.Bits)))
		}
		if info.Nodes > 0 && f.Name != "sequence" {
			node, showsNode = node<<f.Bits|bitfield.Read(b, from, f.Bits), showsNode || f.Name == "node"
		}
	}
	if info.Nodes > 0 && !showsNode {
		fields = append(fields, number("node", node))
	}
	if spellsNumber(id.Spec()) {
		fields = append(fields, Field{Name: "number", Value: strconv.FormatUint(binary.BigEndian.Uint64(b), 10)})
	}
	return fields
}

func number(name string, value uint64) Field {
	return Field{Name: name, Value: strconv.FormatUint(value, 10), IsNumber: true}
}

// hexBits writes width bits of b in hex, with leading zeros.
func hexBits(b []byte, from, width int) string {
	digits := make([]byte, 0, 32)
	for width > 0 {
		n := (width-1)%64 + 1
		value := bitfield.Read(b, from, n)
		for shift := (n - 1) / 4 * 4; shift >= 0; shift -= 4 {
			digits = append(digits, "0123456789abcdef"[value>>shift&0xf])
		}
		from, width = from+n, width-n
	}
	return string(digits)
}
