package sqlid

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit"
)

// nextBody is the body of next_id. It keeps the last tick and sequence together in one
// SQL sequence, so a full tick carries into the next and does not wrap.
//
// setval can move a sequence back, so it needs a lock. A session's lock could leak, and a
// transaction's would make all writers wait for its commit. So the function takes the
// lock in an inner block and leaves that by an exception, which frees it at once.
const nextBody = `
DECLARE
  counter CONSTANT regclass := {counter};
  elapsed numeric;
  tick bigint;
  stamp bigint;
  ahead numeric;
BEGIN{checkNode}
  elapsed := extract(epoch FROM clock_timestamp())::numeric - {epoch};
  IF elapsed < 0 OR div(elapsed, {tick}) > {lastTick} THEN
    RAISE EXCEPTION 'the time is outside the layout''s range';
  END IF;
  tick := div(elapsed, {tick});
  BEGIN
    PERFORM pg_advisory_xact_lock('pg_class'::regclass::oid::integer, counter::oid::integer);
    stamp := nextval(counter);
    IF stamp < tick << {sequenceBits} THEN
      stamp := setval(counter, tick << {sequenceBits});
    END IF;
    RAISE SQLSTATE 'ID000'; -- frees the lock; sequences do not roll back
  EXCEPTION WHEN SQLSTATE 'ID000' THEN
  END;
  IF stamp >> {sequenceBits} > tick THEN -- the tick was full, or the clock went back
    tick := stamp >> {sequenceBits};
    ahead := {epoch} + tick * {tick} - extract(epoch FROM clock_timestamp())::numeric;
    IF tick > {lastTick} THEN
      RAISE EXCEPTION 'the layout''s last tick is used up';
    ELSIF ahead > 10 + {tick} THEN
      RAISE EXCEPTION 'the clock went back by % s', round(ahead, 3);
    END IF;
    PERFORM pg_sleep(least(ahead, {tick}));
  END IF;
  RETURN (tick << {timeShift}) | {node}((stamp & {sequenceMask}) << {sequenceShift});
END
`

// A place is where a field lies in an ID.
type place struct {
	name        string
	shift, bits int
}

func (p place) mask() int64 { return 1<<p.bits - 1 }

// lastIssued returns the highest timestamp that a generator uses. A higher one would make
// the ID negative in a bigint.
func (p place) lastIssued() int64 { return place{bits: min(p.bits, 63-p.shift)}.mask() }

// of returns the SQL that reads the field from a number.
func (p place) of(number string) string {
	return fmt.Sprintf("((%s >> %d) & %d)", number, p.shift, p.mask())
}

// places say where each field of a 64-bit layout lies.
type places struct {
	time, sequence place
	nodes          []place // from the lowest up
}

func placesOf(info idkit.Info) (all places) {
	shift := 0
	for _, field := range slices.Backward(info.Fields) {
		switch p := (place{field.Name, shift, field.Bits}); p.name {
		case "time":
			all.time = p
		case "sequence":
			all.sequence = p
		default:
			all.nodes = append(all.nodes, p)
		}
		shift += field.Bits
	}
	return all
}

// functions are the PostgreSQL functions that make a layout's IDs and read their nodes and sequence.
type functions struct {
	spec          idkit.Spec
	info          idkit.Info
	names         *namer
	stem          string
	next, counter string // quoted
	takesNode     bool
	places
}

func newFunctions(spec idkit.Spec, names *namer, stem string) *functions {
	f := &functions{spec: spec, info: spec.Info(), names: names, stem: stem, places: placesOf(spec.Info())}
	f.next, f.counter = names.qualify("next_"+stem), names.qualify("next_"+stem+"_seq")
	_, hasNode := spec.Node()
	f.takesNode = !hasNode && f.info.Nodes > 1
	return f
}

func (f *functions) write(out *strings.Builder) {
	fmt.Fprintf(out, "-- IDs of %s. No other database or generator may use the same node.\n", f.spec)
	parameter := ""
	if f.takesNode {
		parameter = "node integer"
		out.WriteString("-- The spec sets no node, so the function takes one. Add node=N to the spec to fix it.\n")
	}
	fmt.Fprintf(out, "CREATE SEQUENCE %s AS bigint CACHE 1 NO CYCLE;\n\n", f.counter)
	fmt.Fprintf(out, "CREATE FUNCTION %s(%s) RETURNS bigint\nLANGUAGE plpgsql VOLATILE AS %s;\n\n",
		f.next, parameter, dollarQuote(f.nextBody()))
	if f.names.schema == "" {
		// Fix the function's search path. A caller's path could find a sequence of the same name in
		// another schema, which would repeat IDs.
		fmt.Fprintf(out, "DO %s;\n\n", dollarQuote(fmt.Sprintf(
			" BEGIN\n  EXECUTE format('ALTER FUNCTION %%s SET search_path = %%I, pg_temp', %s, current_schema());\nEND ",
			literal(f.next+"("+parameter+")"))))
	}
	for _, p := range append(slices.Clone(f.nodes), f.sequence) {
		writePostgresFunction(out, f.names.qualify(f.stem+"_"+p.name), "id bigint", "integer", p.of("id")+"::integer")
	}
}

func (f *functions) nextBody() string {
	checkNode := ""
	if f.takesNode {
		checkNode = fmt.Sprintf("\n  IF node IS NULL OR node NOT BETWEEN 0 AND %[1]d THEN\n"+
			"    RAISE EXCEPTION 'node %% is not from 0 to %[1]d', node;\n  END IF;", f.info.Nodes-1)
	}
	return strings.NewReplacer(
		"{counter}", literal(f.counter),
		"{checkNode}", checkNode,
		"{epoch}", epochSeconds(f.info),
		"{tick}", tickSeconds(f.info),
		"{lastTick}", strconv.FormatInt(f.time.lastIssued(), 10),
		"{timeShift}", strconv.Itoa(f.time.shift),
		"{node}", f.nodeTerms(),
		"{sequenceBits}", strconv.Itoa(f.sequence.bits),
		"{sequenceMask}", strconv.FormatInt(f.sequence.mask(), 10),
		"{sequenceShift}", strconv.Itoa(f.sequence.shift),
	).Replace(nextBody)
}

// nodeTerms returns SQL that puts each part of the node in its field.
func (f *functions) nodeTerms() (terms string) {
	node, _ := f.spec.Node()
	below := 0
	for _, p := range f.nodes {
		value := fmt.Sprintf("%d::bigint", int64(node)>>below&p.mask())
		if f.takesNode {
			value = fmt.Sprintf("((node::bigint >> %d) & %d)", below, p.mask())
		}
		terms = fmt.Sprintf("(%s << %d) | ", value, p.shift) + terms
		below += p.bits
	}
	return terms
}

func epochSeconds(info idkit.Info) string {
	return seconds(info.Epoch.Unix(), time.Duration(info.Epoch.Nanosecond()))
}

func tickSeconds(info idkit.Info) string { return seconds(0, info.Tick) }

// seconds returns whole plus rest as an exact SQL constant, in seconds.
func seconds(whole int64, rest time.Duration) string {
	sum := big.NewRat(int64(rest), int64(time.Second))
	sum.Add(sum, big.NewRat(whole, 1))
	digits, _ := sum.FloatPrec()
	return sum.FloatString(max(digits, 1))
}

// literal quotes s so that it reads the same whatever standard_conforming_strings is.
func literal(s string) string {
	quoted := "'" + strings.ReplaceAll(s, "'", "''") + "'"
	if strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// dollarQuote quotes body with a tag that no name in it can close.
func dollarQuote(body string) string {
	tag := "$$"
	for n := 0; strings.Contains(body, tag); n++ {
		tag = fmt.Sprintf("$q%d$", n)
	}
	return tag + body + tag
}
