package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/monotonic"
)

// NewLocal returns a lease on a node that is free in [DefaultFolder]. Its
// IDs are unique only among this user's processes on this host. Unless the options
// name a namespace, each layout has one of its own.
func NewLocal(opts *Options) *Lease {
	l := NewLease(nil, opts)
	l.prepare = func(l *Lease, terms monotonic.Terms) error {
		folder, err := defaultFolder()
		l.store = NewFolderStore(folder)
		if l.opts.Namespace == "" {
			l.opts.Namespace = nodespace.Of(terms.Layout)
		}
		return err
	}
	return l
}

// DefaultFolder returns the path of idkit/nodes under the user's state directory:
// $XDG_STATE_HOME if it is set, and otherwise ~/.local/state, on macOS
// ~/Library/Application Support, and on Windows %LocalAppData%.
func DefaultFolder() (string, error) {
	folder, err := defaultFolder()
	if err != nil {
		return "", fmt.Errorf("worker: %w", err)
	}
	return folder, nil
}

// defaultFolder fails rather than use a temporary folder, whose marks could be deleted.
func defaultFolder() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	var err error
	switch {
	case state != "":
	case runtime.GOOS == "windows":
		state, err = os.UserCacheDir()
	case runtime.GOOS == "darwin":
		state, err = os.UserConfigDir()
	default:
		state, err = os.UserHomeDir()
		state = filepath.Join(state, ".local", "state")
	}
	if err == nil && !filepath.IsAbs(state) {
		err = fmt.Errorf("%q is not an absolute path", state)
	}
	if err != nil {
		return "", fmt.Errorf("no state directory (set XDG_STATE_HOME): %w", err)
	}
	return filepath.Join(state, "idkit", "nodes"), nil
}
