// Package storetest tests an implementation of [worker.Store].
//
// It checks versions, races between clients, holds, the clock, and generators
// that share the store. It cannot check that a write is durable: for that, kill
// the store. Each run leaves a few entries in namespaces that start with
// "storetest-".
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/idkit/idkit/worker"
)

// A Subject is a store under test.
type Subject struct {
	_ struct{}

	// Open returns a new client. All of them must reach the same data, as separate
	// processes would. The caller closes them when the suite has ended.
	Open func() (worker.Store, error)

	// Timeout bounds each rule, one of which waits for a hold of 1 s to lapse. The
	// default is a minute.
	Timeout time.Duration
}

// Run checks each rule in a subtest.
func Run(t *testing.T, s Subject) {
	t.Helper()
	for _, r := range rules() {
		t.Run(r.name, func(t *testing.T) {
			if err := s.check(t.Context(), r); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check returns an error that names each rule that the subject breaks, or nil.
func Check(ctx context.Context, s Subject) error {
	var errs []error
	for _, r := range rules() {
		if err := s.check(ctx, r); err != nil {
			errs = append(errs, fmt.Errorf("storetest: %s: %w", r.name, err))
		}
	}
	return errors.Join(errs...)
}

func (s Subject) check(ctx context.Context, r rule) error {
	if s.Open == nil {
		return errors.New("the subject has no Open")
	}
	if s.Timeout <= 0 {
		s.Timeout = time.Minute
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	var clients [2]client
	namespace := "storetest-" + strings.ToLower(rand.Text())
	for i := range clients {
		store, err := s.Open()
		if err != nil {
			return fmt.Errorf("open: %w", err)
		}
		clients[i] = client{ctx, store, namespace}
	}

	done := make(chan error, 1)
	go func() { done <- r.check(clients[0], clients[1]) }()
	select {
	case err := <-done:
		return err
	case <-time.After(s.Timeout + time.Second):
		return errors.New("a call went on after its context had ended")
	}
}

// A client is a store in the namespace of one rule.
type client struct {
	ctx       context.Context
	store     worker.Store
	namespace string
}

func (c client) read(key string) (worker.Snapshot, error) {
	return c.store.Read(c.ctx, worker.Query{Namespace: c.namespace, Key: key})
}

// entry returns the zero Entry if there is none.
func (c client) entry(key string) (worker.Entry, error) {
	s, err := c.read(key)
	switch {
	case err != nil || len(s.Entries) == 0:
		return worker.Entry{}, err
	case len(s.Entries) > 1 || s.Entries[0].Key != key:
		return worker.Entry{}, fmt.Errorf("reading key %q gave %+v", key, s.Entries)
	}
	return s.Entries[0], nil
}

func (c client) write(key string, version uint64, data string, hold time.Duration) error {
	err := c.store.Write(c.ctx, worker.Change{Namespace: c.namespace, Key: key, Version: version, Data: data, Hold: hold})
	if err != nil {
		return fmt.Errorf("writing key %q at version %d: %w", key, version, err)
	}
	return nil
}

func (c client) refused(key string, version uint64, hold time.Duration) error {
	switch err := c.write(key, version, "refused", hold); {
	case err == nil:
		return fmt.Errorf("writing key %q at the wrong version %d succeeded", key, version)
	case !errors.Is(err, worker.ErrConflict):
		return fmt.Errorf("want ErrConflict: %w", err)
	}
	return nil
}

// expect reads an entry both by its key and with its namespace.
func (c client) expect(key string, version uint64, data string, held bool) error {
	want := worker.Entry{Key: key, Version: version, Data: data, Held: held}
	if version == 0 {
		want = worker.Entry{}
	}
	byKey, keyErr := c.entry(key)
	all, allErr := c.read("")
	if err := errors.Join(keyErr, allErr); err != nil {
		return err
	}
	var listed worker.Entry
	for _, e := range all.Entries {
		if e.Key == key {
			listed = e
		}
	}
	if byKey != want || listed != want {
		return fmt.Errorf("key %q is %s, and %s in the namespace's list; want %s", key, show(byKey), show(listed), show(want))
	}
	return nil
}

func show(e worker.Entry) string {
	return fmt.Sprintf("{version %d, held %t, %d bytes %.40q}", e.Version, e.Held, len(e.Data), e.Data)
}
