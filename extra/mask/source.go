package mask

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// maxFileSize stops a wrong path, such as a device's, from being read for ever.
const maxFileSize = 64 << 10

// A source is where keys are written down. Its errors never quote its text.
type source struct {
	label string
	read  func() (string, error)
}

func file(path string) source {
	return source{label: "key file " + strconv.Quote(redact(path)), read: func() (string, error) {
		text, err := readFile(path)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // without the path, which may be a key
		}
		return text, err
	}}
}

func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(text) > maxFileSize {
		return "", fmt.Errorf("longer than %d bytes", maxFileSize)
	}
	return string(text), err
}

func environment(variable string) source {
	return source{label: "environment variable " + strconv.Quote(redact(variable)), read: func() (string, error) {
		text, ok := os.LookupEnv(variable)
		if !ok {
			return "", errors.New("not set")
		}
		return text, nil
	}}
}

// redact removes what could be a key from a text that an error will quote. It is easy
// to pass the key itself where a path, a name or a token belongs.
func redact(s string) string { return hexRun().ReplaceAllString(s, "...") }

var hexRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[[:xdigit:]]{16,}`) })

// keys returns one or more keys of size bytes.
func (s source) keys(size int) ([][]byte, error) {
	text, err := s.read()
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", name, s.label, err)
	}
	if strings.Contains(text, "\x00") { // as in the UTF-16 that Windows PowerShell writes
		return nil, fmt.Errorf("%s: %s: holds NUL bytes; save the keys as hex digits in UTF-8", name, s.label)
	}
	var keys [][]byte
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "\n")) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			key, err := hex.DecodeString(word)
			if err != nil || len(key) != size {
				return nil, fmt.Errorf("%s: %s: key %d is not %d hex digits", name, s.label, len(keys)+1, 2*size)
			}
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s: %s: holds no key", name, s.label)
	}
	return keys, nil
}
