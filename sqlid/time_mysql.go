package sqlid

import (
	"fmt"
	"math/big"
	"strings"
)

// mysqlUnixEpoch is the origin of all times here. UNIX_TIMESTAMP would follow the
// session's time zone, and in MariaDB 10 it ends in 2038.
const mysqlUnixEpoch = "TIMESTAMP '1970-01-01 00:00:00'"

// writeMySQLFunction defines a function with no semicolon in it, which needs no DELIMITER
// and so runs through a driver as well as in the client.
func writeMySQLFunction(out *strings.Builder, name, parameter, result, expression string) {
	fmt.Fprintf(out, "-- The time is in UTC.\nCREATE FUNCTION %s(%s) RETURNS %s DETERMINISTIC NO SQL\nRETURN %s;\n\n", name, parameter, result, expression)
}

// weight returns the value of a 1 in a place, counted from the right. It ends in ".0" so
// that MySQL computes with DECIMAL, which does not overflow at 64 bits.
func (n numeral) weight(place int) string {
	return new(big.Int).Exp(big.NewInt(int64(len(n.alphabet))), big.NewInt(int64(place)), nil).String() + ".0"
}

func (c timeColumn) writeMySQLTimeOf(out *strings.Builder, name string) {
	parameter := map[Storage]string{Bigint: "bigint", Bytes: "varbinary(255)", Text: "varchar(255) CHARACTER SET ascii"}[c.storage]
	writeMySQLFunction(out, name, "id "+parameter, "datetime(6)", fmt.Sprintf(
		"%s + INTERVAL CAST((%s + %s * %s) * 1000000 AS SIGNED) MICROSECOND", mysqlUnixEpoch, epochSeconds(c.info), c.mysqlTick(), tickSeconds(c.info)))
}

// mysqlTick returns SQL for the tick of the argument id.
func (c timeColumn) mysqlTick() string {
	if c.storage == Bigint {
		return c.time.of("id")
	}
	if n, ok := c.numeral(); ok {
		text, terms := "id", make([]string, n.digits)
		if n.foldsCase {
			text = "UPPER(id)"
		}
		for i := range terms {
			terms[i] = fmt.Sprintf("(LOCATE(CAST(SUBSTRING(%s, %d, 1) AS BINARY), digits) - 1) * %s", text, i+1, n.weight(n.digits-1-i))
		}
		return fmt.Sprintf("(SELECT (\n  %s\n) DIV %v FROM (SELECT _binary'%s' AS digits) AS alphabet\nWHERE %s COLLATE ascii_bin REGEXP '%s')",
			strings.Join(terms, " +\n  "), n.perTick, n.alphabet, text, n.pattern)
	}
	digits, valid := "HEX(id)", fmt.Sprintf("LENGTH(id) = %d", c.info.Size)
	if c.storage == Text {
		digits = "REPLACE(id, '-', '')"
	}
	if isUUID(c.spec) {
		valid = "LOWER(" + digits + ") REGEXP '" + uuidv7Pattern + "'"
	}
	tick := fmt.Sprintf("CAST(CONV(LEFT(%s, %d), 16, 10) AS UNSIGNED)", digits, c.hexDigits)
	if isNumber(c.spec) {
		tick = c.time.of(tick)
	}
	return fmt.Sprintf("IF(\n  %s,\n  %s, NULL\n)", valid, tick)
}

func (c timeColumn) writeMySQLMinAt(out *strings.Builder, name, columnType string) {
	writeMySQLFunction(out, name, "t datetime(6)", columnType, fmt.Sprintf(
		"(SELECT GREATEST(%s, %s)\n  FROM (SELECT LEAST(GREATEST(TIMESTAMPDIFF(MICROSECOND, %s, t) * 0.000001 - %s, 0), %s) DIV %s AS tick) AS ticks)",
		c.mysqlMin(), c.literal(c.lowest()), mysqlUnixEpoch, epochSeconds(c.info), c.span(), tickSeconds(c.info)))
}

// mysqlMin returns SQL for the lowest ID of the column tick.
func (c timeColumn) mysqlMin() string {
	if n, ok := c.numeral(); ok {
		terms := make([]string, n.digits)
		for i := range terms {
			terms[i] = fmt.Sprintf("SUBSTRING('%s', MOD(tick * %v.0, %s) DIV %s + 1, 1)", n.alphabet, n.perTick, n.weight(n.digits-i), n.weight(n.digits-1-i))
		}
		return fmt.Sprintf("RPAD(CONCAT(\n  %s\n), %d, '0')", strings.Join(terms, ",\n  "), c.info.TextLength)
	}
	number := "tick"
	if c.time.shift > 0 {
		number = fmt.Sprint("tick << ", c.time.shift)
	}
	digits := fmt.Sprintf("LPAD(HEX(%s), %d, '0')", number, c.hexDigits)
	return map[Storage]string{
		Bigint: number,
		Bytes:  "UNHEX(CONCAT(" + digits + ", '" + c.hexTail() + "'))",
		Text:   "CONCAT(INSERT(LOWER(" + digits + "), 9, 0, '-'), '-7000-8000-000000000000')",
	}[c.storage]
}
