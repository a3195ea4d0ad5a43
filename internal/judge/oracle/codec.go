package oracle

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
)

type codec struct {
	parse func(dst []byte, text string) error
	text  func(id []byte) string
}

func codec16(parse func(*[16]byte, string) error, appendText func([]byte, *[16]byte) []byte) codec {
	return codec{
		parse: func(dst []byte, text string) error { return parse((*[16]byte)(dst), text) },
		text:  func(id []byte) string { return string(appendText(nil, (*[16]byte)(id))) },
	}
}

func base62Codec() codec {
	return codec{
		parse: func(dst []byte, text string) error { return encoding.ParseBase62((*[20]byte)(dst), text) },
		text:  func(id []byte) string { return string(encoding.AppendBase62(nil, (*[20]byte)(id))) },
	}
}

// codec64 reads numbers of at most the given width.
func codec64(parse func(string) (uint64, error), appendText func([]byte, uint64) []byte, width int) codec {
	return codec{
		parse: func(dst []byte, text string) error {
			v, err := parse(text)
			if err == nil && v>>width != 0 {
				return invalid.Text("", text, fmt.Sprintf("the value is wider than the layout's %d bits", width))
			}
			binary.BigEndian.PutUint64(dst, v)
			return err
		},
		text: func(id []byte) string { return string(appendText(nil, binary.BigEndian.Uint64(id))) },
	}
}

// prefixed puts prefix before the text of inner.
func prefixed(prefix string, inner codec) codec {
	return codec{
		parse: func(dst []byte, text string) error {
			suffix, ok := strings.CutPrefix(text, prefix)
			if !ok {
				return invalid.Text("", text, fmt.Sprintf("it does not start with %q", prefix))
			}
			return inner.parse(dst, suffix)
		},
		text: func(id []byte) string { return prefix + inner.text(id) },
	}
}

const notDigit = 0xff

func digitValues(alphabets ...string) *[256]byte {
	values := new([256]byte)
	for i := range values {
		values[i] = notDigit
	}
	for _, alphabet := range alphabets {
		for i := range len(alphabet) {
			values[alphabet[i]] = byte(i)
		}
	}
	return values
}

// packed writes width bits a digit from the top down, with any spare bits as
// zeros at the end. It writes the first alphabet and reads them all.
func packed(size, width int, alphabets ...string) codec {
	values, length := digitValues(alphabets...), (8*size+width-1)/width
	parse := func(dst []byte, text string) error {
		if len(text) != length {
			return invalid.Length("", text, length)
		}
		var pending, held, written uint
		for i := range len(text) {
			value := values[text[i]]
			if value == notDigit {
				return invalid.Byte("", text, i, "in the alphabet")
			}
			pending, held = pending<<width|uint(value), held+uint(width)
			if held >= 8 {
				held -= 8
				dst[written] = byte(pending >> held)
				written++
			}
		}
		if pending&(1<<held-1) != 0 {
			return invalid.Byte("", text, length-1, "a digit whose spare bits are zero")
		}
		return nil
	}
	text := func(id []byte) string {
		digits := make([]byte, length)
		id = append(id[:size:size], 0)
		for i := range digits {
			window := int(binary.BigEndian.Uint16(id[i*width/8:]))
			digits[i] = alphabets[0][window>>(16-width-i*width%8)&(1<<width-1)]
		}
		return string(digits)
	}
	return codec{parse, text}
}

// indexed stores each character as its place in symbols, so that characters of
// any width take one byte.
func indexed(symbols []rune, length int) codec {
	var ascii [utf8.RuneSelf]byte // the place plus one
	for place, c := range symbols {
		if c < utf8.RuneSelf {
			ascii[c] = byte(place + 1)
		}
	}
	parse := func(dst []byte, text string) error {
		if n := utf8.RuneCountInString(text); n != length {
			return invalid.Text("", text, fmt.Sprintf("length is %d, want %d", n, length))
		}
		dst = dst[:0]
		for at, c := range text {
			place := -1
			if c < utf8.RuneSelf {
				place = int(ascii[c]) - 1
			} else if c != utf8.RuneError {
				place = slices.Index(symbols, c)
			}
			if place < 0 {
				return invalid.Byte("", text, at, "in the alphabet")
			}
			dst = append(dst, byte(place))
		}
		return nil
	}
	text := func(id []byte) string {
		var text strings.Builder
		for _, place := range id {
			text.WriteRune(symbols[place])
		}
		return text.String()
	}
	return codec{parse, text}
}
