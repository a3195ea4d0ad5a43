package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/sqldb"
)

// Namespaces returns, in order, the namespaces under which a store keeps nodes.
// "default" is not among them, since its nodes are in the namespace that is named
// after its layout.
//
// The store must be a [NamespaceLister], or the error matches [errors.ErrUnsupported].
func Namespaces(ctx context.Context, store Store, opts *Options) ([]string, error) {
	ns, _, err := open(store, opts)
	if err != nil {
		return nil, fmt.Errorf("worker: %w", err)
	}
	lister, ok := store.(NamespaceLister)
	if !ok {
		return nil, fmt.Errorf("worker: the store cannot list its namespaces: %w", errors.ErrUnsupported)
	}
	ctx, cancel := context.WithTimeout(ctx, ns.timeout)
	defer cancel()
	names, err := lister.Namespaces(ctx)
	if err != nil {
		return nil, fmt.Errorf("worker: read the store: %w", err)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == defaultNamespace || name == lineageNamespace || nodespace.IsOfGenerator(name) || checkName("namespace", name) != nil
	})
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *fileStore) Namespaces(context.Context) (names []string, err error) {
	if s.rootErr != nil {
		return nil, s.rootErr
	}
	if s.single {
		lines, err := loadState(s.root)
		for _, l := range lines {
			names = append(names, l.namespace)
		}
		return names, err
	}
	files, err := os.ReadDir(s.root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if !f.Type().IsRegular() { // a folder, or a link to one
			names = append(names, f.Name())
		}
	}
	return names, err
}

// Namespaces implements [NamespaceLister].
func (s *SQLStore) Namespaces(ctx context.Context) (names []string, err error) {
	err = s.pool.Do(ctx, func(c sqldb.Conn) error {
		rows, err := c.QueryContext(ctx, s.statement("SELECT DISTINCT namespace FROM %s"))
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var name string
			if err := rows.Scan(&name); err != nil {
				return err
			}
			names = append(names, name)
		}
		return rows.Err()
	})
	return names, err
}
