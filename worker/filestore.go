package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// NewFolderStore returns a store with a state file and a lock file for each node,
// in a folder for each namespace. It creates the folder when it first writes.
//
// It keeps apart only the processes that share the folder, which must outlast
// them and be on a file system with working locks. A node is held for as long as
// its holder lives, even stopped. Never delete a lock file.
func NewFolderStore(path string) Store { return newFileStore(path, false) }

// NewFileStore returns a store that is one state file, with lock files beside it.
// With [NewFixed] it makes a restart on a fixed node safe:
//
//	lease := worker.NewFixed(worker.NewFileStore("/var/lib/app/node"), 7, nil)
//
// The first write creates the file. A damaged one gives [ErrDamaged] and is left
// alone; one that has gone while its lock files remain gives that error too. The
// limits are those of [NewFolderStore].
func NewFileStore(path string) Store { return newFileStore(path, true) }

// A fileStore keeps its locks in files of their own. A state file is replaced at each
// write, so a lock on it would stay with the old file, and a rival could lock the new one.
type fileStore struct {
	root    string
	rootErr error
	single  bool // root is the one state file
	disk    disk

	mu    sync.Mutex
	holds map[string]fileLock // by path
}

func newFileStore(path string, single bool) *fileStore {
	s := &fileStore{single: single, disk: (*os.File).Sync, holds: map[string]fileLock{}}
	if s.root, s.rootErr = filepath.Abs(path); path == "" {
		s.rootErr = errors.New("the path is empty")
	}
	return s
}

// paths returns an entry's state file and the lock that stands for its hold.
func (s *fileStore) paths(namespace, key string) (state, lock string, err error) {
	if err := cmp.Or(s.rootErr, checkAddress(namespace, key)); err != nil {
		return "", "", err
	}
	if !s.single {
		base := filepath.Join(s.root, namespace, key)
		return base + ".state", base + ".lock", nil
	}
	// Two names for one file must lead to one lock.
	state = s.root
	if info, statErr := os.Lstat(state); statErr == nil && info.Mode()&fs.ModeSymlink != 0 {
		state, err = filepath.EvalSymlinks(state)
	}
	return state, state + "." + namespace + "." + key + ".lock", err
}

func (s *fileStore) Read(ctx context.Context, q Query) (Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return Snapshot{}, err
	}
	state, _, err := s.paths(q.Namespace, cmp.Or(q.Key, layoutKey))
	if err != nil {
		return Snapshot{}, err
	}
	keys := []string{cmp.Or(q.Key, layoutKey)} // one for each file
	if q.Key == "" && !s.single {
		if keys, err = keysIn(filepath.Dir(state)); err != nil {
			return Snapshot{}, err
		}
	}

	snapshot := Snapshot{Locks: true}
	for _, key := range keys {
		lines, err := s.linesOf(q.Namespace, key)
		if err != nil {
			return Snapshot{}, err
		}
		for _, l := range lines {
			if l.namespace != q.Namespace || q.Key != "" && l.Key != q.Key {
				continue
			}
			if l.Held {
				if l.Held, err = s.locked(l); err != nil {
					return Snapshot{}, err
				}
			}
			snapshot.Entries = append(snapshot.Entries, l.Entry)
		}
	}
	return snapshot, nil
}

// keysIn returns the keys that have a state file or a lock file in a namespace's folder.
func keysIn(folder string) (keys []string, err error) {
	files, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if key, suffix, _ := strings.Cut(f.Name(), "."); (suffix == "state" || suffix == "lock") && checkName("key", key) == nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), err
}

// linesOf reads the file that holds a key. A record that has gone is damage, except to
// its holder, who can put it back.
func (s *fileStore) linesOf(namespace, key string) ([]line, error) {
	state, lock, err := s.paths(namespace, key)
	if err != nil {
		return nil, err
	}
	if s.single {
		return s.load(state)
	}
	// Check the lock file before the record, because a writer marks the lock file only after
	// saving the record.
	used := wasUsed(lock)
	lines, err := s.load(state)
	if err == nil && len(lines) == 0 && used && !s.holding(lock) {
		err = errRecordGone(state, key)
	}
	if errors.Is(err, ErrDamaged) {
		return []line{{namespace, Entry{Key: key, Version: 1, Held: true, Damage: err}}}, nil
	}
	return lines, err
}

func (s *fileStore) holding(lockPath string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, held := s.holds[lockPath]
	return held
}

// wasUsed reports whether a node has ever had a record. A node's lock file is empty at first,
// and gains one byte once a record has been saved. That tells a deleted record from one that
// never existed.
func wasUsed(lockPath string) bool {
	info, err := os.Stat(lockPath)
	return err == nil && info.Size() > 0
}

func errRecordGone(path, key string) error {
	return fmt.Errorf("%s: %w: the record of node %s has gone, though its lock file shows that there was one", path, ErrDamaged, key)
}

// load reads a state file, and refuses one that was copied from another node's place.
func (s *fileStore) load(path string) ([]line, error) {
	lines, err := loadState(path)
	if s.single || len(lines) == 0 {
		return lines, err
	}
	if own, _, _ := s.paths(lines[0].namespace, lines[0].Key); own != path || len(lines) > 1 {
		return nil, fmt.Errorf("%s: %w: it holds what belongs in %s", path, ErrDamaged, own)
	}
	return lines, nil
}

// locked reports whether an entry's holder is alive, by taking its lock for an
// instant. A write that meets the probe conflicts, and is tried again.
func (s *fileStore) locked(l line) (bool, error) {
	_, path, err := s.paths(l.namespace, l.Key)
	if err != nil {
		return false, err
	}
	switch probe, err := lockShared(path); {
	case err == nil:
		return false, probe.release()
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case errors.Is(err, ErrConflict):
		return true, nil
	default:
		return true, err
	}
}

// errWriting means that the layout's or the lineage's entry is locked. Those are locked only during
// a write, so Write waits for it. Given [ErrConflict], a lease would use up its retries meanwhile.
var errWriting = errors.New("another process is still writing it")

func (s *fileStore) Write(ctx context.Context, c Change) error {
	return pollLock.Do(ctx, func(err error) bool { return errors.Is(err, errWriting) }, func() error { return s.write(ctx, c) })
}

func (s *fileStore) write(ctx context.Context, c Change) (err error) {
	state, lockPath, err := s.paths(c.Namespace, c.Key)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if strings.Contains(c.Data, "\n") {
		return errors.New("the data is not one line")
	}
	if err := s.disk.makeFolder(filepath.Dir(state)); err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	lock, wasHeld := s.holds[lockPath]
	if wasHeld && lock.deleted() {
		delete(s.holds, lockPath)
		wasHeld, _ = false, lock.release()
	}
	isNode := c.Key != layoutKey && c.Namespace != lineageNamespace
	if !wasHeld {
		if lock, err = lockExclusive(lockPath); errors.Is(err, ErrConflict) && !isNode {
			return fmt.Errorf("%s: %w", state, errWriting)
		} else if err != nil {
			return err
		}
	}
	used := wasUsed(lockPath)
	if c.OverDamage {
		err = s.replaceDamaged(state, c)
	} else {
		err = s.replace(ctx, state, c, used && !wasHeld) // only its holder may put back a record that has gone
	}
	if err == nil && !used && isNode {
		_ = os.Truncate(lockPath, 1) // for wasUsed; if this fails, the next write tries again
	}

	// Keep the lock while the caller holds the entry. A release unlocks even if its write
	// failed, because a lock never expires.
	if c.Hold > 0 && err == nil || wasHeld && (c.Hold > 0 || errors.Is(err, ErrConflict)) {
		s.holds[lockPath] = lock
		return err
	}
	delete(s.holds, lockPath)
	return cmp.Or(err, lock.release())
}

func (s *fileStore) replace(ctx context.Context, path string, c Change, mustExist bool) error {
	if s.single { // other keys share the file
		lock, err := awaitLock(ctx, path+".lock")
		if err != nil {
			return err
		}
		defer func() { _ = lock.release() }() // closing the file ends the lock in any case
	}
	lines, err := s.load(path)
	if err != nil {
		return err
	}
	i := find(lines, c.Namespace, c.Key)
	if i < 0 && mustExist {
		return errRecordGone(path, c.Key)
	}
	if i < 0 {
		i, lines = len(lines), append(lines, line{namespace: c.Namespace})
	}
	if lines[i].Version != c.Version || c.Previous != "" && lines[i].Data != c.Previous {
		return ErrConflict
	}
	lines[i].Entry = Entry{Key: c.Key, Version: c.Version + 1, Data: c.Data, Held: c.Hold > 0}
	return s.disk.saveState(path, lines)
}

// replaceDamaged replaces a folder's state file that is damaged or has gone. It keeps a
// copy for whoever looks into the cause.
func (s *fileStore) replaceDamaged(path string, c Change) error {
	if lines, err := s.load(path); len(lines) > 0 {
		return ErrConflict
	} else if err != nil && !errors.Is(err, ErrDamaged) {
		return err
	}
	if data, err := os.ReadFile(path); err == nil {
		if err := os.WriteFile(path+".damaged", data, 0o666); err != nil {
			return err
		}
	}
	return s.disk.saveState(path, []line{{c.Namespace, Entry{Key: c.Key, Version: c.Version + 1, Data: c.Data}}})
}
