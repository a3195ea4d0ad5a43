package idlist

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// constructors are those of MongoDB's shells and tools, and of Python and .NET.
var constructors = []string{"objectid", "uuid", "guid", "ulid", "long", "numberlong", "int64"}

// annotated matches MongoDB's extended JSON, and a cast in PostgreSQL.
var annotated = regexp.MustCompile(`^(?:\{\s*"\$(?:oid|uuid|numberLong)"\s*:\s*"([^"]+)"\s*\}|'([^']+)'::(?:uuid|text|bigint))$`)

// Unwrap returns what is inside quotes, a constructor such as ObjectId("…"), a cast
// or an object such as {"$oid":"…"}. It returns any other text as it is.
func Unwrap(text string) string {
	inner := text
	switch {
	case strings.HasSuffix(text, ")"):
		name, argument, _ := strings.Cut(strings.TrimPrefix(text[:len(text)-1], "new "), "(")
		if slices.Contains(constructors, strings.ToLower(name)) {
			inner = argument
		}
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, "'"):
		inner = annotated.ReplaceAllString(text, "$1$2")
	}
	if n := len(inner); n >= 2 && inner[0] == inner[n-1] && (inner[0] == '"' || inner[0] == '\'') {
		inner = inner[1 : n-1]
	}
	if inner == "" {
		return text // a call, such as a column named UUID()
	}
	return inner
}

// hexMarks stand before and after bytes in hex.
var hexMarks = [][2]string{
	{"0x", ""}, {"0X", ""}, // MySQL, SQL Server, Cassandra
	{`\x`, ""}, {`\\x`, ""}, {`'\x`, "'"}, {`'\x`, "'::bytea"}, // PostgreSQL, whose COPY doubles the backslash
	{"x'", "'"}, {"X'", "'"}, // standard SQL, SQLite
	{"UNHEX('", "')"}, {"unhex('", "')"}, {"HEXTORAW('", "')"},
}

// Subtype 3 is left out, because the order of its bytes depends on the driver.
var mongoBinary = regexp.MustCompile(`^(?:BinData\([04], ?["']([\w+/=]+)["']\)|Binary\.createFromBase64\(["']([\w+/=]+)["'](?:, ?[04])?\))$`)

// LiteralBytes returns the value of a binary literal such as 0x01ab, \x01ab or X'01AB'.
func LiteralBytes(text string) ([]byte, bool) {
	if strings.HasPrefix(text, "Bin") {
		if match := mongoBinary.FindStringSubmatch(text); match != nil {
			b, err := base64.StdEncoding.DecodeString(match[1] + match[2])
			return b, err == nil
		}
	}
	for _, marks := range hexMarks {
		if digits, ok := strings.CutPrefix(text, marks[0]); ok && strings.HasSuffix(digits, marks[1]) {
			b, err := hex.DecodeString(strings.TrimSuffix(digits, marks[1]))
			if err == nil && len(b) > 0 {
				return b, true
			}
		}
	}
	return nil, false
}
