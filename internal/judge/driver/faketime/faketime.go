// Package faketime sets the wall clock that a child process sees, by preloading
// libfaketime into it. The system's clock and all other processes are untouched.
package faketime

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Variable is the environment variable that holds the library's path, if it is
// in no usual place. The value "off" stops the suite from using the library.
const Variable = "IDKIT_LIBFAKETIME"

// ErrBefore1970 is for a time that no system clock can show.
var ErrBefore1970 = errors.New("a system clock cannot be set before 1970")

// Find returns the path of libfaketime, or an error that says how to get it.
func Find() (string, error) {
	switch path := os.Getenv(Variable); {
	case path == "off":
		return "", fmt.Errorf("libfaketime is turned off by %s", Variable)
	case path != "":
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("%s does not name libfaketime: %w", Variable, err)
		}
		return filepath.Abs(path)
	case runtime.GOOS != "linux":
		return "", errors.New("the suite can use libfaketime only on Linux")
	}
	for _, folder := range []string{"/usr/lib/*/faketime", "/usr/lib*/faketime", "/usr/lib*/libfaketime", "/usr/local/lib/faketime"} {
		// The MT build is the one that is safe in a program with threads.
		if found, _ := filepath.Glob(folder + "/libfaketimeMT.so.1"); len(found) > 0 {
			return found[len(found)-1], nil
		}
	}
	return "", fmt.Errorf("libfaketime is not installed: install the package libfaketime (apt-get install libfaketime), or set %s to the path of libfaketimeMT.so.1", Variable)
}

// A Clock is a file that libfaketime reads each time a process asks for the time.
// It is safe for concurrent use.
type Clock struct {
	library, path string

	mu      sync.Mutex
	written string
}

const realTime = "+0"

// New returns a clock that shows the real time, with its file in dir.
func New(library, dir string) (*Clock, error) {
	file, err := os.CreateTemp(dir, "clock")
	if err != nil {
		return nil, err
	}
	c := &Clock{library: library, path: file.Name()}
	return c, errors.Join(file.Close(), c.Release())
}

// Env returns the variables that make a new process use the clock.
func (c *Clock) Env() []string {
	return []string{
		"LD_PRELOAD=" + strings.TrimSpace(c.library+" "+os.Getenv("LD_PRELOAD")),
		"FAKETIME_TIMESTAMP_FILE=" + c.path, "FAKETIME_NO_CACHE=1", "FAKETIME_FMT=%s",
		// A step of the wall clock reaches neither the monotonic clock nor files' times.
		"FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0", "NO_FAKE_STAT=1",
		"TZ=UTC", // the library passes the seconds through local time
	}
}

// Freeze stops the clock at t, to the microsecond.
func (c *Clock) Freeze(t time.Time) error {
	if t.Unix() < 0 {
		return ErrBefore1970
	}
	// The library reads the fraction as a float and rounds down, which the final 1 offsets.
	return c.write(fmt.Sprintf("%d.%06d01", t.Unix(), t.Nanosecond()/1000))
}

// Release makes the clock show the real time.
func (c *Clock) Release() error { return c.write(realTime) }

// write replaces the file by renaming, so that no reader sees half of it.
func (c *Clock) write(text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text == c.written {
		return nil
	}
	next := c.path + ".next"
	if err := os.WriteFile(next, []byte(text+"\n"), 0o644); err != nil {
		return err
	}
	c.written = text
	return os.Rename(next, c.path)
}

// Tidy removes the shared memory that libfaketime made in the process pid, which
// must have ended. The library leaves it behind unless the process exits normally.
func Tidy(pid int) {
	for _, name := range []string{"faketime_shm_", "sem.faketime_sem_"} {
		_ = os.Remove(fmt.Sprintf("/dev/shm/%s%d", name, pid)) // usually it is gone already
	}
}
