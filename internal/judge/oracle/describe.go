package oracle

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/internal/vectors"
)

// formatOf builds a format from the description in its vector file. It asks idkit
// only for what the spec's settings change, such as an epoch of the user's own.
func formatOf(spec idkit.Spec) (*Format, error) {
	d, ok := vectors.Describe(spec.Name())
	if !ok {
		return nil, fmt.Errorf("no vector file describes %s", spec.Name())
	}
	fields, err := bitfield.ParseFields(d.Fields)
	if err != nil {
		return nil, fmt.Errorf("the vectors of %s: %w", spec.Name(), err)
	}
	epoch, tick := time.UnixMilli(d.EpochMs), time.Duration(d.TickUs)*time.Microsecond
	info := spec.Info()
	if strings.Contains(spec.String(), ":") && (info.Nodes > 0 || info.ReadOnly) {
		epoch, tick, fields = info.Epoch, info.Tick, nil
		for _, field := range info.Fields {
			fields = append(fields, bitfield.Field{Name: field.Name, Bits: field.Bits})
		}
	}

	f := &Format{
		Name: d.Spec, Source: d.Source, Vectors: d.File, Version: d.Version,
		Alphabet: d.Alphabet, AnyCase: d.AnyCase, Decimal: d.Length == 0, Prefixed: d.Notation == "prefixed",
		HasNode: d.HasNode, Wraps: d.Wraps, MustNotWrap: d.MustNotWrap, AddsOne: d.AddsOne, RandomBits: d.RandomBits,
	}
	for _, field := range slices.Backward(fields) {
		if field.Name == "sequence" {
			f.Sequence = (1<<field.Bits - 1) << f.Bits
		}
		f.Bits += field.Bits
	}
	f.Size = (f.Bits + 7) / 8
	if tick > 0 {
		if f.Scale, err = timescale.New(epoch, tick, fields[0].Bits); err != nil {
			return nil, fmt.Errorf("the vectors of %s: %w", spec.Name(), err)
		}
	}

	switch d.Notation {
	case "":
		if f.codec = numberCodec(d, f.Bits); info.Prefix != "" {
			return f.typed(info.Prefix), nil
		}
	case "prefixed":
		if info.Prefix != "" {
			f.Prefix = info.Prefix + "_"
		}
		f.codec = prefixed(f.Prefix, numberCodec(d, f.Bits))
	case "uuid":
		f.codec = codec16(encoding.ParseUUID, encoding.AppendUUID)
	case "left-aligned":
		f.codec = packed(f.Size, bits.Len(uint(len(d.Alphabet)))-1, d.Alphabet, d.AlsoRead)
	case "pieces":
		f.codec = piecesCodec(d, f.Size)
	case "characters":
		symbols := slices.Sorted(slices.Values([]rune(info.Alphabet)))
		f.Size, f.Bits, f.Alphabet, f.IsText = info.TextLength, 8*info.TextLength, string(symbols), true
		f.codec = indexed(symbols, f.Size)
	default:
		return nil, fmt.Errorf("the vectors of %s have the unknown notation %q", spec.Name(), d.Notation)
	}
	return f, nil
}
