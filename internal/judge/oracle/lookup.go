package oracle

import (
	"slices"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/inspect/plausible"
)

// Lookup returns the format of a spec. Settings that only tune a generator are ignored.
// It also knows the formats that have no spec: uuidv1, uuidv6, number and [UnknownName].
func Lookup(spec string) (*Format, error) {
	switch spec {
	case UnknownName:
		return unknown(), nil
	case "number":
		return formatOf(idkit.Spec{})
	case "uuidv1", "uuidv6":
		anyUUID, err := Lookup("uuid")
		if err != nil {
			return nil, err
		}
		return gregorian(anyUUID, spec[len("uuidv")]-'0'), nil
	}
	parsed, err := idkit.ParseSpec(spec)
	if err != nil {
		return nil, err
	}
	return formatOf(parsed)
}

// Detect returns the format that is the likeliest reading of most texts, or nil
// if none has a reading.
func Detect(texts []string) *Format {
	var specs []idkit.Spec
	for _, text := range texts {
		_, n, isTyped := inspect.CutTyped(text)
		if isTyped && n < plausible.LeastDated || isDecimal(text) && len(text) < plausible.FewestDigits && (text[0] != '0' || len(text) == 1) {
			specs = append(specs, idkit.Spec{})
		} else if isTyped {
			id, _ := inspect.TryParse(idkit.Spec{}, text) // any 64 bits are a TSID
			specs = append(specs, id.Spec())
		} else if readings := idkit.Detect(text); len(readings) > 0 {
			specs = append(specs, readings[0].Spec())
		}
	}
	if len(specs) == 0 {
		return nil
	}
	f, err := formatOf(commonest(specs))
	if err != nil {
		return nil
	}
	return f.As(texts).ByVersion(texts)
}

// As returns f in the spelling of most texts, where a spec leaves that open: a
// TSID may be a number, and a TypeID or a 64-bit ID may have any one prefix.
func (f *Format) As(texts []string) *Format {
	var numbers int
	var prefixes, typed []string
	for _, text := range texts {
		if isDecimal(text) && len(text) != len("0000000000000") {
			numbers++
		}
		if prefix, _, ok := inspect.CutTyped(text); ok {
			typed = append(typed, prefix)
		}
		prefixes = append(prefixes, text[:max(strings.LastIndexByte(text, '_'), 0)])
	}
	switch {
	case f.Size == 8 && !f.IsText && f.Prefix == "" && len(typed) > len(texts)/2:
		return f.typed(commonest(typed))
	case f.HasNode && !f.Decimal && numbers > len(texts)/2:
		decimal := *f
		decimal.Alphabet, decimal.Decimal, decimal.codec = digits, true, codec64(encoding.ParseDecimal, encoding.AppendDecimal, f.Bits)
		return &decimal
	case f.Prefixed && f.Prefix == "" && len(texts) > 0:
		if named, err := Lookup(f.Name + ":prefix=" + commonest(prefixes)); err == nil && named.Prefix == commonest(prefixes)+"_" {
			return named
		}
	}
	return f
}

// typed returns a 64-bit format in the text of a typed.Int64.
func (f *Format) typed(prefix string) *Format {
	typed := *f
	typed.Vectors, typed.Alphabet, typed.Prefix = "typed-int64", strings.ToLower(crockford), prefix+"_"
	typed.Prefixed, typed.AnyCase, typed.Decimal = true, false, false
	parse := func(text string) (uint64, error) {
		if got, n, ok := marshal.CutPrefixed64(text); ok && got == prefix {
			return n, nil
		}
		return 0, invalid.Text("", text, "want "+typed.Prefix+" and then 64 bits in 13 digits of lower-case base32")
	}
	typed.codec = codec64(parse, func(dst []byte, n uint64) []byte { return marshal.AppendPrefixed64(dst, prefix, n) }, f.Bits)
	return &typed
}

// IsNumber reports whether the text is a decimal number of 64 bits or a typed.Int64, neither
// of which shows its layout.
func (f *Format) IsNumber() bool {
	return f.Size == 8 && (f.Alphabet == digits && !f.IsText || f.Prefix != "")
}

func isDecimal(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// commonest returns the earliest of the most frequent values.
func commonest[T comparable](values []T) T {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
	}
	return slices.MaxFunc(values, func(a, b T) int { return counts[a] - counts[b] })
}
