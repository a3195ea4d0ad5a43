package idlist

import (
	"bytes"
	"regexp"
	"strings"
)

// This file recognises what psql, mysql, sqlite3 and DuckDB print around a result, so that it
// can be skipped. Their error messages are not skipped, because a list with an error in it may
// be incomplete.

const (
	mysqlEcho = "--------------" // above and below each statement that mysql -v repeats
	useScan   = "inspect and stats find the IDs in any text with --scan"
)

var (
	rowCount = regexp.MustCompile(`^(\(\d+ rows?( affected)?\)|(\d+ rows? in set|Empty set)(, \d+ warnings?)?( \([\d.,]+ sec\))?|[│ ]*\d+ rows( +\d+ columns)?[│ ]*)$`)

	shellMessage = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(INSERT \d+|UPDATE|DELETE|MERGE|SELECT|COPY|FETCH|MOVE) \d+$`,
		`(BEGIN|START TRANSACTION|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|SET|RESET|DO|CALL|PREPARE|ANALYZE|VACUUM)$`,
		`(CREATE|ALTER|DROP|TRUNCATE|LOCK|DECLARE|CLOSE)( [A-Z]+)+$`,
		`Time: [\d.,]+ ms|(Timing|Pager usage|Expanded display|Tuples only|Output format|Null display) is .*\.$|NOTICE:  `,
		`Query OK, \d|Rows matched: \d|Records: \d+  Duplicates|Database changed$|Bye$|mysql: \[Warning\]`,
		`Run Time: real |changes: +\d+ +total_changes|` + "```[a-z]*$",    // and Markdown's fence
		`(\w+[=-][*!]?[#>]|mysql>|(MariaDB|MySQL) \[\S+\]>|sqlite>)( |$)`, // prompts
	}, "|") + `)`)

	border     = regexp.MustCompile(`^[+|│: ]*([-=─━┃-╿][+|│: ]*){2,}$`)
	spacedRule = regexp.MustCompile(`^ *-+( +-+)+ *$`)
	gap        = regexp.MustCompile(`  +`)
	sqlDump    = regexp.MustCompile(`^(-- .* dump\b|/\*M?!\d|PRAGMA |COPY .* FROM stdin;|INSERT INTO .*(\);|\),|VALUES)$)`)
	expanded   = regexp.MustCompile(`^(\S{0,2}\[ RECORD \d+ \]|\* Record \d+|\*+ \d+\. row \*+$)`)
)

// isShellMessage reports whether line is a database shell's message or prompt. The regular
// expression is slow, so it runs only if the line's first word could match.
func isShellMessage(line []byte) bool {
	first, _, _ := bytes.Cut(line, []byte(" "))
	known := len(first) < 12 && strings.Contains(shellMessage.String(), string(first))
	return len(first) > 0 && (known || first[0] == '`' || strings.IndexByte("#>", first[len(first)-1]) >= 0) && shellMessage.Match(line)
}

// endsResult reports whether line is a count of rows or the bottom of a box.
func endsResult(line []byte) bool {
	return bytes.HasPrefix(line, []byte("└")) && border.Match(line) || (bytes.Contains(line, []byte(" row")) || line[0] == 'E') && rowCount.Match(line)
}

func isStroke(c rune) bool { return c == '-' || c == '=' || c == '─' || c == '═' || c == '━' }

// cutAtRule splits row into cells at the columns shown by the table's rule, which is the line
// of dashes under its header. If that would cut through a value, it returns the argument
// otherwise.
func (r *reader) cutAtRule(row []byte, otherwise [][]byte) (cells [][]byte) {
	cell := func(text []rune) []byte { return unquote([]byte(strings.Trim(string(text), "|│ "))) }
	rule, text, start := []rune(r.rule), []rune(string(row)), 0
	for i := 1; i < len(rule)-1; i++ {
		if isStroke(rule[i]) || !isStroke(rule[i+1]) {
			continue
		}
		end := min(i, len(text))
		if i < len(text) && (text[i] != ' ' || !r.spaced) && text[i] != '|' && text[i] != '│' {
			return otherwise
		}
		cells, start = append(cells, cell(text[start:end])), end
	}
	return append(cells, cell(text[start:]))
}
