package sqlid

import (
	"fmt"
	"strings"
)

// writePostgresFunction defines a function as immutable, so that the planner can use
// a call with a constant to choose partitions and to search an index.
func writePostgresFunction(out *strings.Builder, name, parameter, result, query string) {
	fmt.Fprintf(out, "CREATE FUNCTION %s(%s) RETURNS %s\nLANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$\n  SELECT %s\n$$;\n\n",
		name, parameter, result, query)
}

func (c timeColumn) postgresType() string {
	if c.storage == Bytes {
		return "bytea"
	}
	return c.storage.String()
}

func (c timeColumn) writePostgresTimeOf(out *strings.Builder, name string) {
	// to_timestamp takes a float, which is exact only for whole seconds.
	writePostgresFunction(out, name, "id "+c.postgresType(), "timestamptz", fmt.Sprintf(
		"to_timestamp(trunc(s)) + make_interval(secs => s - trunc(s))\n  FROM (SELECT %s + %s * %s AS s) AS seconds",
		epochSeconds(c.info), c.postgresTick(), tickSeconds(c.info)))
}

// postgresTick returns SQL for the tick of the argument id.
func (c timeColumn) postgresTick() string {
	if c.storage == Bigint {
		return c.time.of("id")
	}
	if n, ok := c.numeral(); ok {
		text := `id COLLATE "C"`
		if n.foldsCase {
			text = "upper(" + text + ")"
		}
		return fmt.Sprintf("(\n    SELECT div(sum((strpos('%s', substr(%s, %d - i, 1)) - 1) * %d::numeric ^ i), %v)\n"+
			"    FROM generate_series(0, %d) AS i WHERE %[2]s ~ '%[7]s'\n  )",
			n.alphabet, text, n.digits, len(n.alphabet), n.perTick, n.digits-1, n.pattern)
	}
	digits := map[Storage]string{
		UUID: "replace(id::text, '-', '')", Bytes: "encode(id, 'hex')", Text: `replace(lower(id COLLATE "C"), '-', '')`,
	}[c.storage]
	valid := fmt.Sprintf("length(hex) = %d", 2*c.info.Size)
	if isUUID(c.spec) {
		valid = "hex ~ '" + uuidv7Pattern + "'"
	}
	tick := fmt.Sprintf("('x' || left(hex, %d))::bit(%d)::bigint", c.hexDigits, 4*c.hexDigits)
	if isNumber(c.spec) {
		tick = c.time.of(tick)
	}
	return fmt.Sprintf("(\n    SELECT %s\n    FROM %s AS hex WHERE %s\n  )", tick, digits, valid)
}

func (c timeColumn) writePostgresMinAt(out *strings.Builder, name string) {
	writePostgresFunction(out, name, "t timestamptz", c.postgresType(), fmt.Sprintf(
		"greatest(%s, %s)\n  FROM (SELECT div(least(greatest(extract(epoch FROM t)::numeric - %s, 0), %s), %s)::bigint AS tick) AS ticks",
		c.postgresMin(), c.literal(c.lowest()), epochSeconds(c.info), c.span(), tickSeconds(c.info)))
}

// postgresMin returns SQL for the lowest ID of the column tick.
func (c timeColumn) postgresMin() string {
	if n, ok := c.numeral(); ok {
		return fmt.Sprintf("(\n    SELECT rpad(string_agg(substr('%s', mod(div(tick * %v::numeric, %d::numeric ^ i), %[3]d)::integer + 1, 1), '' ORDER BY i DESC), %d, '0')\n"+
			"    FROM generate_series(0, %d) AS i\n  )", n.alphabet, n.perTick, len(n.alphabet), c.info.TextLength, n.digits-1)
	}
	number := "tick"
	if c.time.shift > 0 {
		number = fmt.Sprint("tick << ", c.time.shift)
	}
	digits := fmt.Sprintf("lpad(to_hex(%s), %d, '0') || '%s'", number, c.hexDigits, c.hexTail())
	return map[Storage]string{
		Bigint: number, Bytes: "decode(" + digits + ", 'hex')", UUID: "(" + digits + ")::uuid", Text: "(" + digits + ")::uuid::text",
	}[c.storage]
}
