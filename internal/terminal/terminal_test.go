package terminal

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`plain "é" \ 日本`:    `plain "é" \ 日本`,
		"a\x1b[2Jb\r\n\x00": `a\x1b[2Jb\r\n\x00`,
		"\u202eabc\u009b":   `\u202eabc\u009b`,
		"\xff\ufffd":        `\xff` + "\ufffd",
	} {
		assert.Equal(t, want, Escape(text))
	}
}

func TestTableAlignsPaintedAndWideCells(t *testing.T) {
	red := Style{colored: true}.Paint(Red, "no")
	table := Table{Indent: " ", Right: []int{1}}
	table.Row("name", "bits", "note")
	table.Row(red, "64", "")
	table.Row("日本", "128", "wide")
	assert.Equal(t, " name  bits  note\n \x1b[31mno\x1b[0m      64\n 日本   128  wide\n", table.String())
}

func TestAFileGetsNoColourAndNoProgress(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/out")
	require.NoError(t, err)
	defer file.Close()

	assert.Equal(t, "x", StyleFor(file).Paint(Red, "x"))
	progress := NewProgress(file)
	progress.Update("working")
	progress.Clear()
	info, err := file.Stat()
	require.NoError(t, err)
	assert.Zero(t, info.Size())
}

func TestProgressRedrawsInPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		progress := &Progress{w: &screen}
		progress.Update("%d\n", 1)
		progress.Update("too soon")
		time.Sleep(redrawEvery)
		progress.Update("%s", strings.Repeat("x", 200))
		progress.Clear()
		assert.Equal(t, `1\n`+"\r   \r"+strings.Repeat("x", 79)+"\r"+strings.Repeat(" ", 79)+"\r", screen.String())
	})
}
