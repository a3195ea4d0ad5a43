// Package spectext reads the key=value list that follows the colon in a spec, and the
// times that people type in specs and flags. It writes both so that they read back.
package spectext

import (
	"fmt"
	"slices"
	"strings"
)

// A List holds the pairs of one spec. A caller reads the keys that it knows, and
// any that are left over are unknown. The first error is kept for [List.Finish],
// so that the caller need not check each read.
type List struct {
	keys   []string // in the order given
	values map[string]string
	known  []string
	err    error
}

// Split returns the pairs in text. Keys may be in any letter case.
func Split(text string) *List {
	l := &List{values: map[string]string{}}
	if strings.TrimSpace(text) == "" {
		return l
	}
	for pair := range strings.SplitSeq(text, ",") {
		key, value, ok := strings.Cut(pair, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if !ok || key == "" {
			l.Fail(fmt.Errorf("setting %.40q is not key=value", pair))
		} else if _, twice := l.values[key]; twice {
			l.Fail(fmt.Errorf("%.40q is set twice", key))
		}
		// IDs keep some values for good, and text may be part of something large.
		l.keys, l.values[key] = append(l.keys, key), strings.Clone(strings.TrimSpace(value))
	}
	return l
}

// Read stores key's value in dst, and reports whether it was there and valid.
func Read[T any](l *List, key string, dst *T, parse func(string) (T, error)) bool {
	l.known = append(l.known, key)
	text, ok := l.values[key]
	if !ok {
		return false
	}
	value, err := parse(text)
	if err != nil {
		l.Fail(fmt.Errorf("%s: %w", key, err))
		return false
	}
	*dst = value
	return true
}

// Knows reports whether [Read] has been called with key.
func (l *List) Knows(key string) bool { return slices.Contains(l.known, key) }

// Fail records err, unless there is an error already.
func (l *List) Fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// Finish returns the first error. A key that was never read is one.
func (l *List) Finish() error {
	for _, key := range l.keys {
		if len(l.known) == 0 {
			l.Fail(fmt.Errorf("unknown setting %.40q; this format has none", key))
		} else if !l.Knows(key) {
			l.Fail(fmt.Errorf("unknown setting %.40q; the settings are %s", key, strings.Join(l.known, ", ")))
		}
	}
	return l.err
}
