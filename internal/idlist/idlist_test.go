package idlist

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	idA = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	idB = "017f22e2-79b1-7cc3-98c4-dc0c0c07398f"
)

// anyID takes UUIDs, ULIDs, TSIDs, numbers, and push IDs or NanoIDs.
var anyID = regexp.MustCompile(`(?i)^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-7][0-9A-HJKMNP-TV-Z]{25}|[0-9A-F][0-9A-TV-Z]{12}|\d{1,20}|[\w-]{20,21})$`).Match

type result struct {
	texts   []string
	entries []Entry
	skips   []string
	err     error
}

func readAll(in io.Reader, column string) (got result) {
	opts := Options{IsID: anyID, Column: column, Skipped: func(s string) { got.skips = append(got.skips, s) }}
	for entry, err := range Read(in, opts) {
		if got.err = err; err == nil {
			entry.Text = []byte(string(entry.Text))
			got.texts, got.entries = append(got.texts, string(entry.Text)), append(got.entries, entry)
		}
	}
	return got
}

// withIDs puts the two IDs in place of @A and @B.
var withIDs = strings.NewReplacer("@A", idA, "@B", idB).Replace

func readText(input, column string) result { return readAll(strings.NewReader(withIDs(input)), column) }

var uuidRule = strings.Repeat("-", len(idA))

var forms = map[string]struct{ input, column string }{
	"clean":                     {input: "@A\n@B\n"},
	"no last newline":           {input: "@A\n@B"},
	"CRLF":                      {input: "@A\r\n@B\r\n"},
	"CR":                        {input: "@A\r@B\r"},
	"byte-order marks":          {input: "\ufeff@A\n\ufeff@B\n"},
	"blank lines":               {input: "\n\n@A\n \n,,\n@B\n\n"},
	"spaces":                    {input: "  @A\t\n\u00a0@B \n"},
	"quotes":                    {input: "\"@A\"\n'@B'\n"},
	"spreadsheet text":          {input: "=\"@A\"\n\"=\"\"@B\"\"\"\n"},
	"trailing commas":           {input: "\"@A\",\n@B,,\n"},
	"colour codes":              {input: "\x1b[01;31m\x1b[K@A\x1b[m\n\x1b[32m@B\x1b[0m\n"},
	"Markdown fence":            {input: "```json\n[\"@A\",\"@B\"]\n```\n"},
	"header":                    {input: "user_id\n@A\n@B\n"},
	"title and header":          {input: "Export 2025-03-01T10:00:00Z, 3rd run\n\"\"\nparentOrderID\n@A\n@B\n"},
	"joined files":              {input: "id\n@A\nid\n@B\n"},
	"psql":                      {input: "   uuidv7   \n------------\n @A\n @B\n(2 rows)\n\n"},
	"psql twice":                {input: " ?column? \n----\n @A\n(1 row)\n\n id \n----\n @B\n(1 row)\n"},
	"psql name like an ID":      {input: " correlationid \n--------------------\n @A\n @B\n(2 rows)\n"},
	"psql columns":              {" n | id \n---+----\n a, b, c | @A\n   | @B\n(2 rows)\n", "id"},
	"psql unaligned":            {"1|@A|x\n|@B|\n", "2"},
	"psql unicode":              {"┌───┬────┐\n│ n │ id │\n├───┼────┤\n│ 1 │ @A │\n│ 2 │ @B │\n└───┴────┘\n", "id"},
	"mysql":                     {input: "+------+\n| UUID() |\n+------+\n| @A |\n| @B |\n+------+\n2 rows in set (0.00 sec)\n"},
	"mysql columns":             {"+--+--+\n| n | id |\n+--+--+\n| 1 | @A |\n| 2 | @B |\n+--+--+\n", "2"},
	"PowerShell":                {input: "\r\nGuid\r\n----\r\n@A\r\n@B\r\n"},
	"CSV by name":               {"Orders\nname,ID\n\"a, \"\"b\"\"\",@A\n\"c\n\nd\",\"@B\"\n", "id"},
	"CSV by number":             {"name,id\nx,@A\ny,@B\n", "2"},
	"CSV without header":        {"@A,x\n@B,y\n", "1"},
	"semicolons":                {"sep=;\nprice;id\n1,5;@A\n2,5;@B\n", "id"},
	"TSV":                       {"note\tid\n\"hi\" there\t@A\n\t@B\n", "id"},
	"JSON":                      {input: `["@A","@B"]`},
	"JSON over lines":           {input: "\ufeff[\r\n  \"@A\",\r\n  \"@B\",\r\n]\r\n"},
	"JSON trailing comma":       {input: `["@A","@B",]`},
	"JSON arrays":               {input: "[\"@A\"]\n[]\n['@B']\n"},
	"JSON objects":              {`[{"id":"@A","x":["]\""]},{"id":"@B"}]`, "id"},
	"JSON with spaces":          {`{ "id": "@A" } {"id":"@B"}`, "id"},
	"JSON as jq prints it":      {"{\n  \"id\": \"@A\",\n\n  \"x\": {\"id\": 1}\n}\n{\n  \"id\": \"@B\"\n}\n", "id"},
	"JSON in colour":            {input: "\x1b[1;39m[\n  \x1b[0;32m\"@A\"\x1b[0m,\n\"@B\"\n\x1b[1;39m]\x1b[0m\n"},
	"JSON escapes":              {`{"\u0069d":"\u0030` + idA[1:] + `"}` + "\n" + `{"id":" @B "},`, "id"},
	"JSON path":                 {`{"id":1,"order":{"id":"@A"}} {"order.id":"@B"}`, "order.id"},
	"JSON path through arrays":  {`{"data":[{"ids":["@A"]},{"ids":[]},{"ids":"@B"}],"next":null}`, "data.ids"},
	"idkitd":                    {input: `{"ids":["@A","@B"],"issued_at_ms":1798200166612}`},
	"MongoDB":                   {input: `{"_id":{"$uuid":"@A"},"ids":[1]}` + "\n" + `{"_id":{"$binary":{"base64":"AX8i4nmxfMOYxNwMDAc5jw==","subType":"04"}}}`},
	"constructors":              {"n,id\n1,\"UUID(\"\"@A\"\")\"\n2,UUID('@B')\n", "id"},
	"psql INSERT":               {input: " id \n----\n @A\n(1 row)\n\nINSERT 0 1\n id \n----\n @B\n(1 row)\n\nDELETE 1\n"},
	"psql -At":                  {input: "BEGIN\nSET\nCREATE TABLE\n@A\nINSERT 0 1\n@B\nUPDATE 1\nCOMMIT\n"},
	"psql session":              {"Timing is on.\nshop=# select * from t;\n n | id \n---+---\n 1 | @A\n 2 | @B\n(2 rows)\n\nTime: 0.428 ms\nshop=# \n", "id"},
	"psql cell of two lines":    {" id | note \n---+---\n @A | two  +\n    | lines\n @B | C++\n", "id"},
	"psql bar in a later cell":  {" n | id | note\n---+" + strings.Repeat("-", 38) + "+---\n 1 | @A | a|b\n 2 | @B | c\n", "id"},
	"mysql -vvv":                {"--------------\nselect id\nfrom t\n--------------\n\n+--+\n| id |\n+--+\n| @A |\n| @B |\n+--+\n2 rows in set (0.000 sec)\n\nQuery OK, 3 rows affected (0.001 sec)\nRows matched: 3  Changed: 3  Warnings: 0\n\nBye\n", "id"},
	"sqlite3 timer":             {input: "@A\nRun Time: real 0.000 user 0.000091 sys 0.000000\nchanges: 0   total_changes: 0\n@B\n"},
	"sqlite3 columns":           {"n  name   id\n-  -----  " + uuidRule + "\n1  Åda L  @A\n2         @B\n", "id"},
	"sqlite3 columns by number": {"id" + strings.Repeat(" ", 36) + "name\n" + uuidRule + "  -----\n@A  Ada L\n@B\n", "1"},
	"wide characters":           {"name    id\n------  " + uuidRule + "\n日本語  @A\nx       @B\n", "id"},
	"DuckDB":                    {input: "┌──────┐\n│  id  │\n│ uuid │\n├──────┤\n│ @A │\n│ @B │\n├──────┤\n│ 2 rows │\n└──────┘\n"},
	"DuckDB twice":              {"┌──┬──┐\n│ n │ id │\n│ decimal(18,3) │ uuid │\n├──┼──┤\n│ 1 │ @A │\n└──┴──┘\n  10 rows   2 columns\n┌──┐\n│ id │\n│ uuid │\n├──┤\n│ @B │\n└──┘\n", "id"},
	"a tree's branches":         {"name,id\n┌ a,@A\n└ b,@B\n", "id"},
	"pandas":                    {"\tid\n0\t@A\n1\t@B\n", "2"},
	"empty cells at the end":    {"n,id\n1,@A,\n2,@B,,\n", "id"},
	"unnamed column":            {"id,n,\n@A,1\n@B,2,note\n", "id"},
	"Twitter's archive":         {"window.YTD.tweets.part0 = [\n {\"tweet\": {\"id\": \"@A\"}}\n];\nwindow.YTD.tweets.part1 = [ {\n\"tweet\": {\"id\": \"@B\"} } ]", "tweet.id"},
	"JSON from psql":            {" row_to_json \n-----\n {\"id\":\"@A\"}\n {\"id\":\"@B\"}\n(2 rows)\n", "id"},
	"JSON below a banner":       {strings.Repeat("> app start\n", 2*maxHeading) + "{\"id\":\"@A\"}\n{\n\"id\":\"@B\"\n}\n", "id"},
	"JSON Lines":                {"{\"id\":\"@A\"}\n{\"id\":\"@B\"}\n", "id"},
}

func TestEveryFormGivesTheCleanList(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			inputs := []string{withIDs(form.input)}
			for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
				wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(inputs[0])
				require.NoError(t, err)
				inputs = append(inputs, wide)
			}
			for _, input := range append(inputs, gzipped(inputs[0]), gzipped(inputs[1])) {
				got := readAll(iotest.OneByteReader(strings.NewReader(input)), form.column)
				require.NoError(t, got.err)
				require.Equal(t, []string{idA, idB}, got.texts)
				assert.NoError(t, errors.Join(got.entries[0].Err, got.entries[1].Err))
			}
		})
	}
}

func TestDamagedFirstLineIsNoHeader(t *testing.T) {
	const ulid, nanoid = "01ARZ3NDEKTSV4RRFFQ69G5FAV", "V1StGXR8_Z5jdHi6B-myT"
	damaged := map[string][]string{
		idA:                  {"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "ID: " + idA, "undefined", "#VALUE!", "ERROR: connection timed out", strings.ReplaceAll(idA, "-", " ")},
		ulid:                 {strings.Repeat("Z", 26), strings.Repeat("!", 26), "OLARZENDEKTSVARRFFQGGSFAV"},
		nanoid:               {"VaStGXRb_Zcjdhi_myT", "aWgEPTltmebfsQzFPbxWgyV"},
		"175928847299117063": {"1.75929E+17", "17592884729911706x", "-175928847299117063"},
	}
	for _, id := range []string{idA, ulid} {
		for i := range id {
			damaged[id] = append(damaged[id], id[:i]+"?"+id[i+1:], id[:i]+" x"+id[i:], id[:i+1])
		}
	}
	for id, texts := range damaged {
		for _, text := range texts {
			got := readText(text+"\n"+id+"\n", "")
			assert.Equal(t, []string{strings.TrimSpace(text), id}, got.texts)
		}
	}
}

func TestSkipsAreReported(t *testing.T) {
	got := readText(" id \n----\n @A\n(1 row)\n\n", "")
	assert.Equal(t, []string{`line 1: skipped header "id"`}, got.skips)
}

func TestRowsWithNoValueKeepTheirPlace(t *testing.T) {
	for _, c := range []struct{ input, column string }{
		{"n,id\n1,@A\n2,\n,\n3,@B\n", "id"},
		{"id\n@A\n\n@B\n\n", "id"},
		{"id\n@A\n\"\"\n@B\n", ""},
		{"1\t@A\n2\t\\N\n3\t@B\n", "2"},
		{"@A\nNULL\n@B\n", ""},
		{"n,id\n1,@A\n2,0x\n3,@B\n", "id"},
		{"@A\nnull\n@B\n", ""},
		{" id \n----\n @A\n \n @B\n(3 rows)\n\n", ""},
		{" id \n----\n @A\n \n @B\n(3 rows)\n\n", "id"},
		{" n | id \n---+---\n 1 | @A\n   | \n 3 | @B\n", "id"},
		{"+--+\n| id |\n+--+\n| @A |\n| NULL |\n| @B |\n+--+\n", ""},
		{`["@A",null,"@B"]`, ""},
		{`[{"id":"@A"},{"id":""},{"id":"@B"}]`, "id"},
		{`[{"id":"@A"},{"n":1},{"id":"@B"}]`, "id"},
		{`[{"a":{"id":"@A"}},{"a":null},{"a":{"id":"@B"}}]`, "a.id"},
	} {
		got := readText(c.input, c.column)
		require.NoError(t, got.err, c.input)
		require.Equal(t, []string{idA, "", idB}, got.texts, c.input)
		assert.True(t, got.entries[1].IsEmpty(), c.input)
	}
}

func TestJSONNumbersKeepEveryDigit(t *testing.T) {
	got := readText(`{"n":18446744073709551615}{"n":{"$numberLong":"175928847299117063"}}`, "n")
	assert.Equal(t, []string{"18446744073709551615", "175928847299117063"}, got.texts)
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a Builder does not fail
	_ = w.Close()
	return packed.String()
}

func TestDamagedJSONLineCountsOnceAndSpoilsNoOther(t *testing.T) {
	record := withIDs(`{"n":1, "id":"@B", "tags":[1,2]}`)
	damaged := []string{"panic: oops", "[notice] started", "[2025-01-01 12:00] started", withIDs(`{"id":"@B","score":NaN}`), record + " x"}
	for end := len(`{"`); end < len(record); end++ {
		damaged = append(damaged, record[:end])
	}
	for _, line := range damaged {
		for _, rest := range []string{"", "\n", "\n" + record} {
			got := readText(`{"id":"@A"}`+"\n"+line+rest, "id")
			require.NoError(t, got.err, line)
			assert.Equal(t, []string{idA, strings.TrimSpace(line), idB}[:2+len(rest)/len(record)], got.texts)
			assert.Error(t, got.entries[1].Err, line)
		}
	}
	assert.Equal(t, []string{idB + `"}`, idA}, readText(`@B"}`+"\n"+`{"id":"@A"}`, "id").texts, "the first line may be cut too")
}

func TestSmallNumbersThatAreNoBytes(t *testing.T) {
	for _, input := range []string{
		"[1,2,3,4,5,6,7,7]", "[9,2,3,4,5,6,7,800]", `["9","2","3","4","5","6","7","8"]`, "[[9,2,3,4],[5,6,7,8]]",
		`[{"_id":9},{"_id":2},{"_id":3},{"_id":4},{"_id":5},{"_id":6},{"_id":7},{"_id":8}]`,
	} {
		assert.Len(t, readText(input, "").texts, 8, input)
	}
	many := readText("["+strings.Repeat("[9,2,3,4,5,6,7,8],", 3*maxPending)+"]", "")
	assert.Len(t, many.texts, 3*maxPending, "each is one entry, wherever a flush falls")
}

func TestWordsAreEntriesUnlessTheyHeadIDs(t *testing.T) {
	assert.Equal(t, []string{"hello"}, readText("hello\n", "").texts)
	assert.Equal(t, []string{idA, "id", idB}, readText("@A\nid\n@B\n", "").texts)
	assert.Len(t, readText(strings.Repeat("word\n", maxHeading+1)+"@A\n", "").texts, maxHeading+2)
	for _, header := range []string{"Orders\nuser_id\n", " value \n-------\n", "+---+\n| value |\n+---+\n"} {
		assert.Equal(t, []string{"not set", idA}, readText(header+"not set\n@A\n", "").texts, "words below the header are a bad row")
	}
	dashes := strings.Repeat("-", 20)
	assert.Equal(t, []string{dashes, dashes}, readText("id\n"+dashes+"\n"+dashes, "").texts)
}

func TestBadEntriesSayWhereAndWhy(t *testing.T) {
	for _, c := range []struct{ input, column, want string }{
		{"1\n1.75929E+17\n", "", "line 2: a spreadsheet has rounded"},
		{"id\n1,75929E+17\n", "", "line 2: a spreadsheet has rounded"},
		{"n;id\n1;1,75929E+17\n", "id", "line 2: a spreadsheet has rounded"},
		{"[1,\n1.5e18]", "", "line 2, element 2: a spreadsheet has rounded"},
		{"175,928,847,299,117,000\n", "", "line 1: a spreadsheet has formatted"},
		{"@A\n@A,@B\n", "", "line 2: the line has several columns"},
		{"n,id\n1\n", "id", "line 2: the row ends before column 2"},
		{"n,id\n1,@A,@B\n", "id", "line 2: the row has 3 columns and the header 2"},
		{" n | id\n" + strings.Repeat("-", 41) + "+---\n 1|@B | @A\n", "id", "line 3: the row has 3 columns and the header 2"},
		{"\"id\"\t\"lang\"\n\"1\"\t175928847299117063\t\"en\"\n", "id", "line 2: the row has 3 columns and the header 2"},
		{"id\tlang\n1\t175928847299117063\t\n", "id", "line 2: the row has 3 columns and the header 2"},
		{"id\n1\t175928847299117063\n", "id", "line 2: the row has 2 columns and the header 1"},
		{"id,lang\n1,175928847299117063,en\n", "1", "line 2: the row has 3 columns and the header 2"},
		{"n,id,parent\n@A,@B\n", "id", "line 2: the row ends before column 3"},
		{"n   id\n--  ----\n175928847299117063\n", "id", "line 3: the row ends before column 2"},
		{"\"1\" @A\n", "2", "line 1: spaces do not separate columns"},
		{"n id\n1 @A\n", "", "line 2: spaces do not separate columns"},
		{`{"id":[1,127,34,226,121,176,124,195,152,196,220,12,12,7,57,143]}`, "id", "line 1: this array of 16 numbers looks like the bytes"},
		{`[[9],[1,127,34,-30,121,-80,124,-61,-104,-60,-36,12]]`, "", "line 1, element 2: this array of 12 numbers looks like the bytes"},
		{`{"order":"@A"}`, "order.id", `line 1: not an object, so it has no member "id"`},
		{`[[1,"@A"]]`, "2", "line 1, element 2: not an object"},
		{`{"_id":{"$binary":{"base64":"AX8i4nmxfMOYxNwMDAc5jw==","subType":"03"}}}`, "", "line 1: the bytes of a legacy UUID"},
	} {
		got := readText(c.input, c.column)
		require.NoError(t, got.err, c.input)
		last := got.entries[len(got.entries)-1]
		assert.Contains(t, fmt.Sprintf("%s: %v", last.Position, last.Err), c.want)
	}
}

func TestUnreadableInput(t *testing.T) {
	for _, c := range []struct{ input, column, want string }{
		{"", "", "no IDs"},
		{"\n \n", "", "no IDs"},
		{"[]", "", "no IDs"},
		{" id \n----\n(0 rows)\n", "", "no IDs"},
		{"n,id\n1,@A\n", "", "line 2 has 2 columns: choose"},
		{"n,id\n1,@A\n", "key", `line 1: no column is named "key" in "n,id"`},
		{"id,id\n@A,@B\n", "id", "two columns named"},
		{"@A\n", "0", "numbered from 1"},
		{`[{"id":"@A"}]`, "", `JSON object with the members ["id"]: choose`},
		{`[{"n":1}]`, "id", `no object has a value at "id"; the members include ["n"]`},
		{"1\t\t\t@A\n", "", "line 1 has 4 columns"},
		{"n  id\n-  --\n1  @A\n", "", "line 3 has 2 columns"},
		{"\"n\" \"id\"\n1 @A\n", "id", "spaces do not separate columns"},
		{"Orders\nn,key\n" + strings.Repeat("1,@A\n", 2*maxStray), "id", `line 2: no column is named "id" in "n,key"`},
		{"1,@A\nn,id\n2,@B\n", "id", "no column is named"},
		{" n \n---\n 1\n(1 row)\n", "id", `no column is named "id" in " n "`},
		{"--\n-- PostgreSQL database dump\n--\n", "id", "line 2: this is an SQL dump; inspect and stats find the IDs in any text with --scan"},
		{"COPY public.t (id, n) FROM stdin;\n@A\t1\n\\.\n", "1", "SQL dump"},
		{"INSERT INTO t (n, id, m) VALUES (1, '@A', 2);\n", "id", "SQL dump"},
		{"name = x\n  id = @A\n", "id", "--scan"},
		{"-[ RECORD 1 ]---\nid | @A\n", "id", "expanded form"},
		{"*************************** 1. row ***************************\nid: @A\n", "", "expanded form"},
		{"┌──┐\n│ id │\n│ uuid │\n├──┤\n│ @A │\n│  ·  │\n", "", "line 6: DuckDB has left rows out"},
		{"1\x002\x00\n\x00", "", "not text"},
		{"PK\x03\x04\n\x14\x00", "", "not text"},
		{gzipped(gzipped("1\n")), "", "not text"},
		{gzipped(strings.Repeat("7", 2*maxLine)), "", "longer than 1 MiB"},
		{gzipped("{\"id\":1}\n")[:20], "id", "the compressed input is cut off"},
		{"\x1f\x8b", "", "the compressed input is damaged"},
		{`["@A" "@B"]`, "", "line 1, element 2: not valid JSON"},
		{`[["@A",]]`, "", "not valid JSON"},
		{strings.Repeat("[", 2*maxDepth), "", "nested more than"},
		{"n,id\n1,\n", "id", "no IDs"},
		{`["@A",`, "", "line 1, element 2: the JSON is cut off"},
		{"id,n\n@A,\"x\n@B,\"y\"\n", "id", "line 2: a quote opens"},
		{"id,n\n@A,\"x\n@B,y\n", "id", "line 2: a quote opens"},
	} {
		assert.ErrorContains(t, readText(c.input, c.column).err, c.want, c.input)
	}
}

func TestFailedReadYieldsNoPartialID(t *testing.T) {
	for _, input := range []string{"123\n45", "[123,45"} {
		got := readAll(io.MultiReader(strings.NewReader(input), iotest.ErrReader(io.ErrClosedPipe)), "")
		assert.Equal(t, []string{"123"}, got.texts)
		assert.ErrorIs(t, got.err, io.ErrClosedPipe)
	}
	assert.Equal(t, []string{"123"}, readText("[123,45", "").texts)
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += copy(p, bytes.Repeat([]byte("7"), len(p)))
	return len(p), nil
}

func TestLongLineIsRefusedAtOnce(t *testing.T) {
	for prefix, want := range map[string]string{"1\n": "line 2: longer than 1 MiB", "[1,": "element 2: longer than 1 MiB"} {
		var digits endless
		assert.ErrorContains(t, readAll(io.MultiReader(strings.NewReader(prefix), &digits), "").err, want)
		assert.LessOrEqual(t, digits.read, 3*maxLine)
	}
}

func TestLongArrayIsStreamed(t *testing.T) {
	const n = 2 * maxLine / len(idA)
	array := "[" + strings.Repeat(`"@A",`, n) + `"@B"]`
	got := readText(`{"other":`+array+`,"ids":`+array+"}", "ids")
	require.NoError(t, got.err)
	assert.Equal(t, Entry{Position: Position{1, n + 1}, Text: []byte(idB)}, got.entries[n])
}

func TestLeavingTheLoopStopsTheReader(t *testing.T) {
	for _, form := range forms {
		for entry, err := range Read(strings.NewReader(withIDs(form.input)), Options{IsID: anyID, Column: form.column}) {
			require.NoError(t, err)
			assert.Equal(t, idA, string(entry.Text))
			break
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, form := range forms {
		f.Add(withIDs(form.input), form.column)
	}
	f.Fuzz(func(t *testing.T, input, column string) {
		got := readAll(strings.NewReader(input), column)
		if strings.HasPrefix(input, "\x1f") || strings.Contains(input, "\x00") { // only the first read is searched for NUL
			return
		}
		require.Equal(t, got.texts, readAll(iotest.OneByteReader(strings.NewReader(input)), column).texts, "how the input is cut into reads must not matter")
		if got.err != nil || column != "" || strings.ContainsAny(input, "[{") || !utf8.ValidString(input) {
			return
		}
		for line := range strings.Lines(input) {
			if line = strings.TrimSuffix(line, "\n"); line == idA || line == idB {
				require.Contains(t, got.texts, line, "an ID on a line of its own is never skipped")
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const lines = 100_000
	isID := func(text []byte) bool { return len(text) == len(idA) }
	for _, form := range []struct{ name, head, line, tail, column string }{
		{"plain", "", "@A\n", "", ""},
		{"CRLF", "", "@A\r\n", "", ""},
		{"psql", " id\n----\n", " @A\n", "", ""},
		{"CSV", "n,id\n", "12,@A\n", "", "id"},
		{"JSON", "[", `"@A",`, "]", ""},
		{"JSON Lines", "", `{"n":12,"id":"@A"}` + "\n", "", "id"},
	} {
		input := withIDs(form.head + strings.Repeat(form.line, lines) + form.tail)
		b.Run(form.name, func(b *testing.B) {
			for b.Loop() {
				for _, err := range Read(strings.NewReader(input), Options{IsID: isID, Column: form.column}) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/ID")
		})
	}
}
