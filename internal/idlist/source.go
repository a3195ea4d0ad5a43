package idlist

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is the most bytes in a line, a CSV record or a JSON string.
const maxLine = 1 << 20

var errTooLong = errors.New("longer than 1 MiB")

// EachLine calls visit with each line of in and its number from 1, until visit fails. The
// line is valid only during the call.
func EachLine(in io.Reader, visit func(number int, line []byte) error) error {
	var s source
	err := s.open(in)
	for err == nil {
		var line []byte
		switch line, err = s.next(); {
		case err == nil:
			err = visit(s.line, cutEnding(line))
		case errors.Is(err, bufio.ErrBufferFull):
			err = fmt.Errorf("line %d is %w", s.line, errTooLong)
		case errors.Is(err, io.EOF):
			return nil
		}
	}
	return err
}

// A source reads lines and counts them. As an io.Reader it gives encoding/json and
// encoding/csv one line at a time. So the count is that of the line that the decoder has
// reached, and the next line is still free for other code to read.
type source struct {
	in      *bufio.Reader
	line    int
	midLine bool // the last result of next was part of a long line

	unread  []byte // what Read has yet to return
	allowed int    // how many more bytes Read may take from later lines
}

func (s *source) open(in io.Reader) (err error) {
	raw := bufio.NewReaderSize(in, 128<<10)
	in = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" { // a failure recurs at the next read
		if in, err = gzip.NewReader(raw); err != nil {
			return fmt.Errorf("the compressed input is damaged: %w", err)
		}
	}
	s.in = bufio.NewReaderSize(&lineEnds{in: transform.NewReader(in, unicode.BOMOverride(transform.Nop))}, maxLine+1)
	_, _ = s.in.Peek(1)
	if head, _ := s.in.Peek(s.in.Buffered()); bytes.IndexByte(head, 0) >= 0 {
		return errors.New("the input is not text: it holds NUL bytes; unpack it, or save it as UTF-8")
	}
	return nil
}

// next returns a line with its ending, valid until the next call. It returns part of
// a longer line than maxLine with bufio.ErrBufferFull, and one that a failed read
// cut short with that error.
func (s *source) next() ([]byte, error) {
	line, err := s.in.ReadSlice('\n')
	if len(line) > 0 && !s.midLine {
		s.line++
	}
	if s.midLine = err != nil && !errors.Is(err, io.EOF); len(line) > 0 && !s.midLine {
		return line, nil
	}
	return line, err
}

func (s *source) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.allowed <= 0 {
			return 0, errTooLong
		}
		whole := !s.midLine
		line, err := s.next()
		switch s.allowed -= len(line); {
		case len(line) == 0 && errors.Is(err, io.EOF):
			return 0, io.ErrUnexpectedEOF // at io.EOF, half a number would pass for a whole one
		case len(line) == 0:
			return 0, err
		case !whole || err != nil || len(bytes.TrimSpace(line)) > 0: // json.Decoder is slow over many blank lines
			s.unread = uncoloured(line)
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func cutEnding(line []byte) []byte { return bytes.TrimSuffix(line, []byte("\n")) }

// lineEnds turns CRLF and CR into LF.
type lineEnds struct {
	in      io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (size int, err error) {
	n, err := l.in.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed input is cut off")
	}
	for text := p[:n]; len(text) > 0; {
		if l.afterCR && text[0] == '\n' {
			text = text[1:]
		}
		line, rest, found := bytes.Cut(text, []byte("\r"))
		size += copy(p[size:], line)
		if text, l.afterCR = rest, found; found {
			size += copy(p[size:], "\n")
		}
	}
	return size, err
}
