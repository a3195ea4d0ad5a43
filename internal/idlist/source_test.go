package idlist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEach(t *testing.T) {
	for input, want := range map[string]string{
		"a\nb":                           "1:a 2:b <nil>",
		"a\r\n\rb\r":                     "1:a 2: 3:b <nil>",
		"\xff\xfea\x00\r\x00\n\x00b\x00": "1:a 2:b <nil>",
		gzipped("a\r") + gzipped("\nb"):  "1:a 2:b <nil>",
		"a\n" + strings.Repeat("b", maxLine)[1:] + "\x00\r\n": "1:a 2:" + strings.Repeat("b", maxLine)[1:] + "\x00 <nil>",
		"a\n" + strings.Repeat("b", maxLine+3):                "1:a line 2 is longer than 1 MiB",
	} {
		got := ""
		err := EachLine(strings.NewReader(input), func(number int, line []byte) error {
			got += fmt.Sprintf("%d:%s ", number, line)
			return nil
		})
		assert.Equal(t, want, got+fmt.Sprint(err))
	}
}
