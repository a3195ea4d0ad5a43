package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
)

// A tree is the znodes under which a store keeps its data.
type tree struct {
	conn *zk.Conn
	root string
	acl  []zk.ACL
}

func newTree(conn *zk.Conn, root string, acl []zk.ACL) (tree, error) {
	switch {
	case conn == nil:
		return tree{}, errors.New("zookeeper: the connection is nil")
	case !path.IsAbs(root):
		return tree{}, fmt.Errorf("zookeeper: the root %.80q does not start with a slash", root)
	case len(acl) == 0:
		acl = zk.WorldACL(zk.PermAll)
	}
	return tree{conn: conn, root: path.Join(root, "v1"), acl: slices.Clone(acl)}, nil
}

// makePath creates what is missing, from the end, so that it needs no right to
// the znodes above.
func (t *tree) makePath(p string) error {
	_, err := t.conn.Create(p, nil, 0, t.acl)
	if errors.Is(err, zk.ErrNoNode) && strings.Count(p, "/") > 1 {
		if err = t.makePath(path.Dir(p)); err == nil {
			_, err = t.conn.Create(p, nil, 0, t.acl)
		}
	}
	return unless(err, zk.ErrNodeExists)
}

func unless(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

// detached returns when ctx ends even if op has not, since zk takes no context.
func detached[T any](ctx context.Context, op func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	r := result{err: ctx.Err()}
	if r.err == nil {
		done := make(chan result, 1)
		go func() {
			value, err := op()
			done <- result{value, err}
		}()
		select {
		case r = <-done:
		case <-ctx.Done():
			r.err = ctx.Err()
		}
	}
	if r.err != nil {
		r.err = fmt.Errorf("zookeeper: %w", r.err)
	}
	return r.value, r.err
}
