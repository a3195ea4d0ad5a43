package idlist

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A source counts lines. As an io.Reader it gives encoding/json and encoding/csv
// one line at a time, so the count is that of the line they have reached, and the
// next line can go to another reader.
type source struct {
	in      *bufio.Reader
	line    int
	midLine bool // the last result of next was part of a long line

	unread  []byte // what Read has yet to return
	allowed int    // how many more bytes Read may take from later lines
}

var errTooLong = errors.New("longer than 1 MiB")

// next returns a line with its ending, valid until the next call. It returns part of
// a longer line than MaxLine with bufio.ErrBufferFull, and one that a failed read
// cut short with that error.
func (s *source) next() ([]byte, error) {
	line, err := s.in.ReadSlice('\n')
	if len(line) > 0 && !s.midLine {
		s.line++
	}
	s.midLine = err != nil && !errors.Is(err, io.EOF)
	switch {
	case len(line) > MaxLine && len(cutEnding(line)) > MaxLine:
		return line, bufio.ErrBufferFull
	case err != nil && len(line) > 0 && !s.midLine:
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

func cutEnding(line []byte) []byte {
	for n := len(line); n > 0 && (line[n-1] == '\n' || line[n-1] == '\r'); n-- {
		line = line[:n-1]
	}
	return line
}
