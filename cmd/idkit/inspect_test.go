package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/terminal"
)

func TestEchoedInputIsEscaped(t *testing.T) {
	const hostile = "a\x1b]0;x\a\u009b2J\u202e\x7f"
	for _, args := range [][]string{
		{"inspect", hostile}, {"inspect", "--json", hostile}, {"inspect", "--" + hostile}, {hostile},
		{"new", hostile}, {"new", "--at", hostile}, {"convert", "--to", "token", "--key-file", hostile},
	} {
		var out bytes.Buffer
		root := newRootCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		assert.NotEqual(t, exitOK, execute(root, args))
		assert.Contains(t, out.String(), "]0;x")
		assert.False(t, strings.ContainsAny(out.String(), "\x1b\a\u009b\u202e\x7f"), "%q", out.String())
	}
}

func TestATerminalGetsTheBitsDrawn(t *testing.T) {
	result := inspect.Inspect("175928847299117063", idkit.MustParseSpec("discord"))
	assert.Equal(t, `175928847299117063
  discord  2016-04-30T11:18:25.796Z  worker=1 process=0 sequence=7 node=32

  000000100111000100000110010110101100000100 00001    00000     000000000111
  └────────────────────────────────────────┘ └───┘    └───┘     └──────────┘
  time 42                                    worker 5 process 5 sequence 12
`, view{columns: 80}.render(result))
}

func TestTheDrawingFitsTheTerminalAndLosesNoBit(t *testing.T) {
	for _, spec := range idkit.Formats() {
		info := spec.Info()
		if info.Tick == 0 {
			continue
		}
		_, id, _ := spec.Bounds(info.End, info.End)
		for _, columns := range []int{40, 80, 200} {
			bits := 0
			for line := range strings.SplitSeq(view{columns: columns}.draw(inspect.Reading{ID: id}, false), "\n") {
				assert.LessOrEqual(t, terminal.Width(line), columns)
				if strings.Trim(line, "01 ") == "" {
					bits += len(strings.ReplaceAll(line, " ", ""))
				}
			}
			assert.Equal(t, info.Bits, bits, spec)
		}
	}
}

func TestATerminalFoldsUnlikelyReadings(t *testing.T) {
	result := inspect.Inspect("175928847299117063", idkit.Spec{})
	folded := view{columns: 80}.render(result)
	assert.Regexp(t, `\n  discord .*\n(.*\n)+  less likely: [^(]*baidu[^(]*\(--format`, folded)
	assert.NotContains(t, folded, "\n  baidu")
	assert.Contains(t, view{}.render(result), "\n  baidu")
}

func FuzzJSONIsWhatReflectionWrites(f *testing.F) {
	for _, text := range []string{
		"175928847299117063", "org_01FWHE4YDGFK1SHH6W1G60EECF", "O1FWHE4YDGFK1SHH6W1G60EECF", "V1StGXR8_Z5jdHi6B-myT",
		"https://x.com/i/status/1593572310593806338?a&b", "\"\xff\u202e\x7f<é", "",
	} {
		f.Add(text, len(text)%2)
	}
	f.Fuzz(func(t *testing.T, text string, line int) {
		result := inspect.Inspect(text, idkit.Spec{})
		result.File, result.Line = text, line
		var want strings.Builder
		assert.NoError(t, printJSON(&want, result))
		assert.Equal(t, want.String(), string(appendResult(nil, result)))
	})
}
