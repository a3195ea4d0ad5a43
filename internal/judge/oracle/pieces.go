package oracle

import (
	"math/big"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/vectors"
)

// piecesCodec returns the codec of a text that joins several numbers, for IDs of size bytes.
func piecesCodec(d vectors.Description, size int) codec {
	numbers := make([]codec, len(d.Pieces))
	for i, p := range d.Pieces {
		numbers[i] = plainNumber(vectors.Description{Alphabet: d.Alphabet, Length: p.Digits}, p.Bits)
	}
	below := func(p vectors.Piece) uint { return uint(8*size - p.From - p.Bits) }
	parse := func(dst []byte, text string) error {
		if len(text) != d.Length {
			return invalid.Length("", text, d.Length)
		}
		var value, n big.Int
		rest := text
		for i, p := range d.Pieces {
			digits, ok := strings.CutPrefix(rest, p.Before)
			if !ok || numbers[i].parse(dst, digits[:p.Digits]) != nil {
				return invalid.Byte("", text, len(text)-len(rest), "the start of a valid field")
			}
			value.Or(&value, n.Lsh(n.SetBytes(dst), below(p)))
			rest = digits[p.Digits:]
		}
		value.FillBytes(dst)
		return nil
	}
	text := func(id []byte) (text string) {
		for i, p := range d.Pieces {
			n := new(big.Int).SetBytes(id)
			n.Mod(n.Rsh(n, below(p)), new(big.Int).Lsh(big.NewInt(1), uint(p.Bits)))
			digits := numbers[i].text(n.Bytes())
			text += p.Before + digits[len(digits)-p.Digits:]
		}
		return text
	}
	return codec{parse, text}
}
