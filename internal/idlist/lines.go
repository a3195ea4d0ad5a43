package idlist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the most bytes in a line, a CSV record or a JSON string.
const MaxLine = 1 << 20

// EachLine calls visit with each line of in and its number from 1, until visit fails. The
// line is valid only during the call.
func EachLine(in io.Reader, visit func(number int, line []byte) error) error {
	text := bufio.NewScanner(NewTextReader(in))
	text.Buffer(make([]byte, 64<<10), MaxLine+len("\r\n"))
	number := 1
	for ; text.Scan(); number++ {
		if err := visit(number, text.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(text.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than 1 MiB", number)
	}
	return text.Err()
}

// NewTextReader returns in as UTF-8 in which every line ends in LF or CRLF. Its buffer
// holds a line of MaxLine bytes.
func NewTextReader(in io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(&lineEnds{in: toUTF8(in)}, MaxLine+len("\r\n"))
}

func toUTF8(in io.Reader) io.Reader {
	buffered := bufio.NewReader(in)
	switch head, _ := buffered.Peek(2); { // a failure recurs at the next read
	case len(head) < 2:
	case string(head) == "\xff\xfe", head[0] != 0 && head[1] == 0:
		return transform.NewReader(buffered, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder())
	case string(head) == "\xfe\xff", head[0] == 0 && head[1] != 0:
		return transform.NewReader(buffered, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder())
	}
	return buffered
}

// lineEnds turns each lone CR into LF.
type lineEnds struct {
	in     io.Reader
	dropLF bool // the last read ended in a CR, which became LF
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.in.Read(p[:min(len(p), 128<<10)]) // more would not stay in the cache
	if n > 0 && l.dropLF {
		if l.dropLF = false; p[0] == '\n' {
			n = copy(p, p[1:n])
		}
	}
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		if last := i == len(rest)-1; last || rest[i+1] != '\n' {
			rest[i], l.dropLF = '\n', last
		}
		rest = rest[i+1:]
	}
}
