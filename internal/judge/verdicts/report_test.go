package verdicts

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func hostileReport() Report {
	return Report{Subject: "lib\x1b[2J", Format: "ulid", Method: "none", Checks: []Result{
		{Name: "a/b", Verdict: Pass, Detail: "fine", Rule: "One.", Source: "spec"},
		{Name: "a/cd", Verdict: Fail, Detail: "x|<b>\n", Rule: "Two.", Source: "spec", Evidence: []string{"```\n# id"}},
	}}
}

func TestReportAsText(t *testing.T) {
	var out strings.Builder
	require.NoError(t, hostileReport().WriteText(&out))
	assert.Equal(t, `lib\x1b[2J (ulid)

PASS  a/b   fine
FAIL  a/cd  x|<b>\n

FAIL a/cd
  Two. (spec)
    `+"```"+`\n# id

1 passed, 0 warned, 1 failed, 0 skipped
`, out.String())
}

func TestReportAsMarkdown(t *testing.T) {
	var out strings.Builder
	require.NoError(t, hostileReport().WriteMarkdown(&out))
	assert.Equal(t, `## lib\\x1b\[2J (ulid)

1 passed, 0 warned, 1 failed, 0 skipped.

| Verdict | Check | Detail |
|---|---|---|
| PASS | a/b | fine |
| FAIL | a/cd | x\|\<b\>\\n |

**FAIL a/cd.** Two. (spec)

    `+"```"+`\n# id
`, out.String())
}

func TestReportAsJSON(t *testing.T) {
	for _, want := range []Report{hostileReport(), {Format: "ulid", Counts: &Counts{Count: 2, Duplicates: 1}}} {
		data, err := json.Marshal(want)
		require.NoError(t, err)
		var got Report
		require.NoError(t, json.Unmarshal(data, &got))
		assert.Equal(t, want, got)
	}
}
