package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/idkit/idkit/internal/retry"
)

// A fileLock is the operating system's lock on a file, which ends with its process at
// the latest. The root package imports this one, so the lock uses x/sys and no library.
type fileLock struct{ file *os.File }

// lockExclusive creates the file if need be. It fails with [ErrConflict] if the file is locked.
func lockExclusive(path string) (fileLock, error) {
	return openLocked(path, os.O_CREATE|os.O_RDWR, true)
}

// pollLock tries until the context ends.
var pollLock = retry.Policy{First: time.Millisecond, Longest: time.Millisecond}

// awaitLock is lockExclusive for a lock that others hold only for a moment.
func awaitLock(ctx context.Context, path string) (lock fileLock, err error) {
	busy := func(err error) bool { return errors.Is(err, ErrConflict) }
	err = pollLock.Do(ctx, busy, func() (err error) {
		lock, err = lockExclusive(path)
		return err
	})
	if busy(err) {
		err = fmt.Errorf("lock %s: %w", path, ctx.Err())
	}
	return lock, err
}

// lockShared fails with [ErrConflict] if the file has an exclusive lock.
func lockShared(path string) (fileLock, error) { return openLocked(path, os.O_RDONLY, false) }

func openLocked(path string, flag int, exclusive bool) (fileLock, error) {
	file, err := os.OpenFile(path, flag, 0o666)
	if err != nil {
		return fileLock{}, err
	}
	if err := tryLock(file, exclusive); err != nil {
		file.Close()
		return fileLock{}, err
	}
	return fileLock{file}, nil
}

// release unlocks before it closes, because a child process that is starting may still
// have a copy of the descriptor, which would keep the lock.
func (l fileLock) release() error { return cmp.Or(unlock(l.file), l.file.Close()) }

// deleted reports whether the lock's file has gone, so that it keeps nobody out.
func (l fileLock) deleted() bool {
	locked, err := l.file.Stat()
	named, namedErr := os.Stat(l.file.Name())
	return errors.Is(namedErr, fs.ErrNotExist) || err == nil && namedErr == nil && !os.SameFile(locked, named)
}
