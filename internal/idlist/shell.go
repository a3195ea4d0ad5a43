package idlist

import (
	"bytes"
	"regexp"
	"strings"
)

// This file knows what psql, mysql and sqlite3 print around a result. Their errors
// are left out, because a list with an error in it may be incomplete.

// mysqlEcho is the line above and below each statement that mysql -v repeats.
const mysqlEcho = "--------------"

var (
	rowCount = regexp.MustCompile(`^(\(\d+ rows?( affected)?\)|(\d+ rows? in set|Empty set)(, \d+ warnings?)?( \([\d.,]+ sec\))?)$`)

	shellMessage = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(INSERT \d+|UPDATE|DELETE|MERGE|SELECT|COPY|FETCH|MOVE) \d+$`,
		`(BEGIN|START TRANSACTION|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|SET|RESET|DO|CALL|PREPARE|ANALYZE|VACUUM)$`,
		`(CREATE|ALTER|DROP|TRUNCATE|LOCK|DECLARE|CLOSE)( [A-Z]+)+$`,
		`Time: [\d.,]+ ms|(Timing|Pager usage|Expanded display|Tuples only|Output format|Null display) is .*\.$|NOTICE:  `,
		`Query OK, \d|Rows matched: \d|Records: \d+  Duplicates|Database changed$|Bye$|mysql: \[Warning\]`,
		`Run Time: real |changes: +\d+ +total_changes`,
		`(\w+[=-][*!]?[#>]|mysql>|(MariaDB|MySQL) \[\S+\]>|sqlite>)( |$)`, // prompts
	}, "|") + `)`)
)

// isShellMessage spares most rows the regular expression, which is slow.
func isShellMessage(line []byte) bool {
	first, _, _ := bytes.Cut(line, []byte(" "))
	return len(first) > 0 && first[0] > '9' && !bytes.ContainsAny(first, ",;|\t") && shellMessage.Match(line)
}

func isRowCount(line []byte) bool {
	return (line[len(line)-1] == ')' || bytes.HasSuffix(line, []byte(" set"))) && rowCount.Match(line)
}

// isBorder reports whether line is drawn only with the characters of a table's rule.
func isBorder(line []byte) bool {
	strokes := 0
	for _, c := range string(line) {
		switch {
		case c == '-', c == '=', c >= '─' && c <= '╿' && c != '│':
			strokes++
		case !strings.ContainsRune("+|│: ", c):
			return false
		}
	}
	return strokes >= 2
}

// isAligned reports whether the first bars of row stand under the joints of rule. If so,
// none of them is part of a cell's text.
func isAligned(row []byte, rule string, bars int) bool {
	joints := []rune(rule)
	for i, c := range []rune(string(row)) {
		if c != '|' && c != '│' {
			continue
		}
		if bars--; i >= len(joints) || !strings.ContainsRune("+|├┼", joints[i]) {
			return false
		} else if bars == 0 {
			return true
		}
	}
	return false
}
