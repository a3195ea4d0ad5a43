package nanoid

import (
	"errors"
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/format/purerandom"
	"github.com/idkit/idkit/monotonic"
)

const (
	maxSymbols = 256
	maxLength  = 1 << 16
	// maxRejected is how many unusable bytes in a row show that the source is broken. The chance
	// of that in a sound source is under 2^-256.
	maxRejected = 256
)

// A Custom generator makes NanoIDs of any alphabet and length, as plain strings.
// It is safe for concurrent use.
type Custom struct {
	source   *purerandom.Source
	symbols  map[rune]bool
	length   int
	maxBytes int // of one ID's text

	// A random byte below usable picks a symbol, and each symbol has equally many
	// such bytes. The others are thrown away, because they would favour some.
	usable int
	picks  [256]rune
}

// NewCustom returns a generator of IDs that are length symbols long, from 1 to
// 65536. The alphabet is 2 to 256 different printable characters, which need not
// be ASCII. nil options mean the defaults.
func NewCustom(alphabet string, length int, opts *Options) (*Custom, error) {
	symbols := []rune(alphabet)
	if len(symbols) < 2 || len(symbols) > maxSymbols {
		return nil, fmt.Errorf("%s: the alphabet has %d symbols, want 2 to %d", name, len(symbols), maxSymbols)
	}
	if length < 1 || length > maxLength {
		return nil, fmt.Errorf("%s: the length is %d, want 1 to %d", name, length, maxLength)
	}
	source, err := purerandom.New(name, opts)
	if err != nil {
		return nil, err
	}
	g := &Custom{source: source, symbols: map[rune]bool{}, length: length, usable: 256 - 256%len(symbols)}
	for _, symbol := range symbols {
		switch {
		case symbol == utf8.RuneError:
			return nil, errors.New(name + ": the alphabet is not valid UTF-8, or has U+FFFD")
		case !unicode.IsPrint(symbol):
			return nil, fmt.Errorf("%s: the alphabet has %q, which is not printable", name, symbol)
		case g.symbols[symbol]:
			return nil, fmt.Errorf("%s: the alphabet has %q twice, which would favour it", name, symbol)
		}
		g.symbols[symbol] = true
		g.maxBytes = max(g.maxBytes, length*utf8.RuneLen(symbol))
	}
	for b := range g.usable {
		g.picks[b] = symbols[b%len(symbols)]
	}
	return g, nil
}

// Bits returns the random bits in each ID. Among 2^(Bits/2) IDs, a duplicate is
// about as likely as not.
func (g *Custom) Bits() float64 { return float64(g.length) * math.Log2(float64(len(g.symbols))) }

// Next returns a random ID. After an error, g stays usable.
func (g *Custom) Next() (string, error) {
	var buffer [128]byte
	text := make([]byte, 0, g.maxBytes)
	for left, rejected := g.length, 0; left > 0; {
		// Read extra bytes for twice as many as are expected to be unusable, so that a second read
		// is rare.
		waste := (2*left*(256-g.usable) + g.usable - 1) / g.usable
		random := buffer[:min(left+waste, len(buffer))]
		if err := g.source.Read(random); err != nil {
			return "", err
		}
		for i := 0; i < len(random) && left > 0; i++ {
			if int(random[i]) < g.usable {
				text = utf8.AppendRune(text, g.picks[random[i]])
				left, rejected = left-1, 0
			} else if rejected++; rejected == maxRejected {
				return "", fmt.Errorf("%s: read entropy: %d unusable bytes in a row", name, rejected)
			}
		}
	}
	return marshal.String(text), nil
}

// Fill writes random IDs to dst. n is len(dst) unless there is an error, and
// dst[:n] is valid either way.
func (g *Custom) Fill(dst []string) (n int, err error) {
	for n = range dst {
		id, err := g.Next()
		if err != nil {
			return n, err
		}
		dst[n] = id
	}
	return len(dst), nil
}

// Parse returns s if it has g's alphabet and length. Errors match
// encoding.ErrInvalid.
func (g *Custom) Parse(s string) (string, error) {
	if n := utf8.RuneCountInString(s); n != g.length {
		return "", invalid.Text(name, s, fmt.Sprintf("length is %d, want %d", n, g.length))
	}
	for i, symbol := range s {
		if !g.symbols[symbol] {
			return "", invalid.Byte(name, s, i, "in the alphabet")
		}
	}
	return s, nil
}

// Status reports whether the generator is closed. Its End is zero: there is none.
func (g *Custom) Status() monotonic.Status { return g.source.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Custom) Close() error { return g.source.Close() }
