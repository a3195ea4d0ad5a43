package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/retry"
)

// A state file is a header, then a line for each entry:
//
//	idkit-nodes FORMAT CHECKSUM
//	NAMESPACE KEY VERSION held|free DATA
//
// The checksum is the CRC-32 (IEEE) of all that follows the header, in hex.
const fileMagic = "idkit-nodes"

// A line is an entry in a file. Held says only that the entry's writer took the lock; that
// process may have ended since.
type line struct {
	namespace string
	Entry
}

func formatState(lines []line) []byte {
	var body []byte
	for _, l := range lines {
		hold := "free"
		if l.Held {
			hold = "held"
		}
		body = fmt.Appendf(body, "%s %s %d %s %s\n", l.namespace, l.Key, l.Version, hold, l.Data)
	}
	return fmt.Appendf(nil, "%s %d %08x\n%s", fileMagic, storedFormat, crc32.ChecksumIEEE(body), body)
}

func parseState(data []byte) ([]line, error) {
	header, body, _ := strings.Cut(string(data), "\n")
	fields := strings.Split(header, " ")
	if len(fields) < 2 || fields[0] != fileMagic {
		return nil, fmt.Errorf("%w: it does not start with %q", ErrDamaged, fileMagic)
	}
	format, err := strconv.Atoi(fields[1])
	if err := checkFormat(format, err); err != nil {
		return nil, err
	}

	var lines []line
	for text := range strings.Lines(body) {
		f := strings.SplitN(strings.TrimSuffix(text, "\n"), " ", 5)
		if len(f) < 5 || checkAddress(f[0], f[1]) != nil || find(lines, f[0], f[1]) >= 0 {
			break
		}
		version, _ := strconv.ParseUint(f[2], 10, 64)
		lines = append(lines, line{f[0], Entry{Key: f[1], Version: max(version, 1), Held: f[3] == "held", Data: f[4]}})
	}
	// Formatting the lines again checks the checksum, and any field that did not parse.
	if len(lines) == 0 || !bytes.Equal(formatState(lines), data) {
		return nil, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	}
	return lines, nil
}

func find(lines []line, namespace, key string) int {
	for i, l := range lines {
		if l.namespace == namespace && l.Key == key {
			return i
		}
	}
	return -1
}

// checkAddress keeps a namespace and a key from leaving their place in a path, a
// line or a column.
func checkAddress(namespace, key string) error {
	return cmp.Or(checkName("namespace", namespace), checkName("key", key))
}

// loadState reads a state file. A missing file has no entries, but an empty one is damaged.
func loadState(path string) ([]line, error) {
	var data []byte
	err := despiteSharing(func() (err error) {
		data, err = os.ReadFile(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines, err := parseState(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lines, nil
}

// A disk makes a file's data or a folder's entries durable. It is [os.File.Sync],
// except in the tests of power cuts.
type disk func(*os.File) error

// saveState replaces a state file whole, so that a crash leaves either the old file or
// the new one, and anything else found there is damage. The caller has the file's lock.
func (sync disk) saveState(path string, lines []line) error {
	temp := path + ".new"
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(formatState(lines))
	if err = cmp.Or(err, sync(f), f.Close()); err == nil {
		err = despiteSharing(func() error { return os.Rename(temp, path) })
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	return sync.syncFolder(filepath.Dir(path))
}

// despiteSharing retries op on Windows, where a file cannot be replaced while it
// is being read, nor read while it is being replaced.
func despiteSharing(op func() error) error {
	policy := retry.Policy{First: 2 * time.Millisecond, Longest: 4 * time.Millisecond, Attempts: 100}
	shared := func(err error) bool { return runtime.GOOS == "windows" && !errors.Is(err, fs.ErrNotExist) }
	return policy.Do(context.Background(), shared, op)
}

// makeFolder is os.MkdirAll, but durable.
func (sync disk) makeFolder(path string) error {
	_, err := os.Stat(path)
	parent := filepath.Dir(path)
	if !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := sync.makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return sync.syncFolder(parent)
}

func (sync disk) syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(sync(f), f.Close())
}
