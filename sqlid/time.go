package sqlid

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/idkit/idkit"
)

// A timeColumn is a column of IDs that sort by their time.
type timeColumn struct {
	spec    idkit.Spec
	info    idkit.Info
	dialect Dialect
	storage Storage

	// time is the timestamp's place in the number that the first hexDigits of an ID spell.
	time      place
	hexDigits int
}

func newTimeColumn(spec idkit.Spec, d Dialect, storage Storage) (timeColumn, error) {
	c := timeColumn{spec: spec, info: spec.Info(), dialect: d, storage: storage}
	_, isSnowflake := spec.SnowflakeLayout()
	_, isTSID := spec.TSIDLayout()
	switch name := spec.Name(); {
	case d == SQLite:
		return c, errors.New("SQLite has no stored functions or partitions; use the bounds of a time range")
	case isSnowflake || isTSID:
		c.time, c.hexDigits = placesOf(c.info).time, 16
	case name == "uuidv7" || name == "ulid":
		c.time, c.hexDigits = place{bits: 48}, 12
	case name == "ksuid":
		c.time, c.hexDigits = place{bits: 32}, 8
	default:
		return c, fmt.Errorf("functions and partitions by time are for uuidv7, ulid, ksuid, tsid and Snowflakes, not for %s", name)
	}
	if storage == Text && c.info.Prefix != "" {
		return c, errors.New("functions and partitions by time need an ID with a prefix to be stored as bigint")
	}
	return c, nil
}

// literal returns id as a constant for the column.
func (c timeColumn) literal(id idkit.ID) string {
	digits := hex.EncodeToString(id.Bytes())
	switch {
	case c.storage == Bigint:
		n, _ := id.Uint64()
		return fmt.Sprint(n)
	case c.storage == UUID:
		return fmt.Sprintf("'%s-%s-%s-%s-%s'", digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])
	case c.storage == Text:
		return literal(id.String())
	case c.dialect == Postgres:
		return literal(`\x` + digits)
	}
	return "X'" + digits + "'"
}

// lowest returns the lowest ID of the format's first tick.
func (c timeColumn) lowest() idkit.ID {
	id, _, _ := c.spec.Bounds(c.info.Epoch, c.info.Epoch) // it fails only for a format without a time
	return id
}

// span returns the seconds from the epoch to the last tick that a generator uses.
func (c timeColumn) span() string {
	return fmt.Sprintf("%d.0 * %s", c.time.lastIssued(), tickSeconds(c.info))
}

// hexTail returns the hexadecimal digits that follow hexDigits in the lowest ID of a tick.
func (c timeColumn) hexTail() string {
	if isUUID(c.spec) {
		return "70008000000000000000" // the version and the variant
	}
	return strings.Repeat("0", 2*c.info.Size-c.hexDigits)
}

// A numeral is a text that spells an ID as one number of a fixed length.
type numeral struct {
	alphabet  string
	pattern   string // of a valid text
	foldsCase bool
	digits    int      // how many, from the left, are needed to tell the time
	perTick   *big.Int // what one tick adds to the value of those digits
}

// numeral describes the text in the column. It reports false for a column of another type,
// and for UUIDs, whose text is read as hexadecimal.
func (c timeColumn) numeral() (numeral, bool) {
	const (
		crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
		base62    = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	)
	twoTo := func(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }
	switch {
	case c.storage != Text || isUUID(c.spec):
		return numeral{}, false
	case c.spec.Name() == "ulid":
		return numeral{crockford, "^[0-7][" + crockford + "]{25}$", true, 10, twoTo(0)}, true
	case c.spec.Name() == "ksuid":
		return numeral{base62, "^[0-9A-Za][0-9A-Za-z]{26}$", false, 27, twoTo(128)}, true
	}
	return numeral{crockford, "^[0-9A-F][" + crockford + "]{12}$", true, 13, twoTo(c.time.shift)}, true
}

// uuidv7Pattern matches the hexadecimal digits of a UUID whose start is a Unix time.
const uuidv7Pattern = "^[0-9a-f]{12}7[0-9a-f]{3}[89ab][0-9a-f]{15}$"

// writeTimeOf defines id_time, which gives NULL for a value that is not an ID of the format.
func (c timeColumn) writeTimeOf(out *strings.Builder, name string) {
	if c.dialect == Postgres {
		c.writePostgresTimeOf(out, name)
	} else {
		c.writeMySQLTimeOf(out, name)
	}
}

// writeMinAt defines id_min_at, which agrees with MinAt in Go.
func (c timeColumn) writeMinAt(out *strings.Builder, name, columnType string) {
	if c.dialect == Postgres {
		c.writePostgresMinAt(out, name)
	} else {
		c.writeMySQLMinAt(out, name, columnType)
	}
}
