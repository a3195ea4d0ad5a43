package inspect

import (
	"encoding/base64"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/byteorder"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/format/radix"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect/plausible"
)

// The digits of a short UUID, as Python's shortuuid and npm's short-uuid write it.
const (
	Base57Digits = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	FlickrDigits = "123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ"
)

const shortUUIDLength = 22

var shortUUIDs = []struct {
	name  string
	codec *radix.Codec
}{
	{"base57", radix.New("base57", Base57Digits, shortUUIDLength, false)},
	{"base58flickr", radix.New("base58flickr", FlickrDigits, shortUUIDLength, false)},
}

func wrapped(found []match, wrapping string) []match {
	for i := range found {
		found[i].wrapping = wrapping
	}
	return found
}

// unwrap returns the matches of an ID that has something around it.
func (r reader) unwrap(text string) []match {
	if inner := idlist.Unwrap(text); inner != text {
		if idlist.Unwrap(inner) != inner {
			return nil
		}
		found, _ := r.read(inner)
		return found
	}
	if b, ok := idlist.LiteralBytes(text); ok {
		if found := r.fromBytes(b); found != nil {
			return wrapped(found, "bytes")
		}
	}
	// A number in hex has no leading zeros. A short one is an address or a flag.
	if digits, ok := strings.CutPrefix(text, "0x"); ok && len(digits) > 12 {
		if n, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return wrapped(r.fromBytes(new(big.Int).SetUint64(n).FillBytes(make([]byte, numberSize))), "bytes")
		}
	}
	if host, rest, ok := cutLink(text); ok {
		return wrapped(r.inLink(host, rest), "link")
	}
	return r.afterPrefix(text)
}

// encodedUUIDs returns the matches of 16 bytes written in base64, as a short UUID or as an
// integer. Much other text looks the same. So unless the text has base64's padding, the bytes
// must also have a plausible date or be a UUID of version 3, 4 or 5.
func (r reader) encodedUUIDs(text string) (found []match) {
	try := func(b []byte, wrapping string) {
		all := reader{now: r.now}.fromBytes(b)
		isRandomOrHashed := b[8]>>6 == 0b10 && b[6]>>4 >= 3 && b[6]>>4 <= 5
		if all[0].isDated() || isRandomOrHashed || strings.HasSuffix(text, "==") {
			found = append(found, wrapped(r.fromBytes(b), wrapping)...)
		}
	}
	if b, ok := decodeBase64(text); ok {
		try(b, "base64")
	}
	switch n := len(text); {
	case n == shortUUIDLength:
		for _, short := range shortUUIDs {
			if b := make([]byte, uuidSize); short.codec.Parse(b, text, 8*uuidSize) == nil {
				try(b, short.name)
			}
		}
	case n > 2*uuidSize && n < 40 && isDigits(text):
		if value, _ := new(big.Int).SetString(text, 10); value.BitLen() <= 8*uuidSize {
			try(value.FillBytes(make([]byte, uuidSize)), "integer")
		}
	}
	return found
}

// decodeBase64 reads 16 bytes in either alphabet, with or without padding.
func decodeBase64(text string) ([]byte, bool) {
	if text = strings.TrimSuffix(text, "=="); len(text) != shortUUIDLength {
		return nil, false
	}
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		alphabet = base64.RawURLEncoding
	}
	b, err := alphabet.Strict().DecodeString(text)
	return b, err == nil && len(b) == uuidSize
}

// prefixWord returns the first word of a prefix such as "org_", "sk_live_" or "urn:li:activity:":
// letters, perhaps a digit, and a separator.
func prefixWord(text string) string {
	end := strings.IndexFunc(text, func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' })
	if end > 0 && end < len(text)-1 && isDigit(text[end]) {
		end++
	}
	if end <= 0 || strings.IndexByte("-_:.#", text[end]) < 0 {
		return ""
	}
	return text[:end+1]
}

// afterPrefix returns the matches of the longest ID that follows a prefix. Much text has
// a hyphen in it, so the ID must have a plausible date or be unmistakable without one.
func (r reader) afterPrefix(text string) []match {
	const mostWords = 4
	rest := text
	for range mostWords {
		word := prefixWord(rest)
		if rest = rest[len(word):]; word == "" || len(rest) < shortestID-1 {
			return nil
		}
		found := slices.DeleteFunc(r.bare(rest), func(m match) bool {
			switch m.notation() {
			case notation.Prefixed:
				return m.id.Spec().Info().Prefix == "" || !m.isPlausible() // a TypeID with a bad prefix is still a ULID
			case notation.UUID:
				return len(rest) < uuidLength && !isKnownVersion(m.id.Bytes())
			case notation.Characters:
				return !plausible.LooksRandom(rest) || word[len(word)-1] != '_'
			}
			if m.id.Spec() == ksuid && !plausible.LooksRandom(rest) {
				return true // a TypeID with one character too many
			}
			return !m.isDated() || len(rest) == shortestID && isDigits(rest) // Unix milliseconds
		})
		if len(found) > 0 {
			for i := range found {
				found[i].prefix = text[:len(text)-len(rest)-1]
			}
			return wrapped(found, "prefix")
		}
	}
	return nil
}

// withGuesses adds the readings that are worth showing to a person, but too uncertain for a
// conversion to rely on.
func (r reader) withGuesses(text string, found []match) []match {
	if r.isNamed() {
		return found
	}
	// A NanoID's alphabet has every character of "tw_175928847299117063".
	if len(found) == 1 && found[0].wrapping == "" && found[0].notation() == notation.Characters {
		return append(r.afterPrefix(text), found...)
	}
	// .NET and MongoDB's older drivers encode a UUID's bytes in their own orders.
	isSure := func(m match) bool { return m.isDated() || m.id.Spec() == uuidv4 }
	b, isBase64 := decodeBase64(text)
	if !isBase64 || slices.ContainsFunc(found, isSure) {
		return found
	}
	var guesses []match
	for _, name := range []string{"dotnet", "java"} {
		undone := byteorder.Named[name].Undo([uuidSize]byte(b))
		if m := r.match(asUUID(undone[:])); isSure(m) {
			m.wrapping = "base64, " + name + " order"
			guesses = append(guesses, m)
		}
	}
	if len(found) > 0 && found[0].isPlausible() && isKnownVersion(found[0].id.Bytes()) {
		return append(found, guesses...)
	}
	return append(guesses, found...)
}
