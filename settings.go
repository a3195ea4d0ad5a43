package idkit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are the key=value pairs of a spec. A format asks for the keys that it
// knows, and any that are left over are unknown. The first error is kept for
// finish, so that a format can read its settings without checking each.
type settings struct {
	keys   []string // in the order given
	values map[string]string
	known  []string
	err    error
}

func splitSettings(list string) *settings {
	s := &settings{values: map[string]string{}}
	if strings.TrimSpace(list) == "" {
		return s
	}
	for pair := range strings.SplitSeq(list, ",") {
		key, value, ok := strings.Cut(pair, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if !ok || key == "" {
			s.fail(fmt.Errorf("setting %.40q is not key=value", pair))
		} else if _, twice := s.values[key]; twice {
			s.fail(fmt.Errorf("%.40q is set twice", key))
		}
		// IDs keep some values for good, and the list may be part of something large.
		s.keys, s.values[key] = append(s.keys, key), strings.Clone(strings.TrimSpace(value))
	}
	return s
}

func (s *settings) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// finish returns the first error, counting a key that nobody asked for.
func (s *settings) finish() error {
	for _, key := range s.keys {
		if len(s.known) == 0 {
			s.fail(fmt.Errorf("unknown setting %.40q; this format has none", key))
		} else if !slices.Contains(s.known, key) {
			s.fail(fmt.Errorf("unknown setting %.40q; the settings are %s", key, strings.Join(s.known, ", ")))
		}
	}
	return s.err
}

// read stores key's value in dst, and reports whether it was there and valid.
func read[T any](s *settings, key string, dst *T, parse func(string) (T, error)) bool {
	s.known = append(s.known, key)
	text, ok := s.values[key]
	if !ok {
		return false
	}
	value, err := parse(text)
	if err != nil {
		s.fail(fmt.Errorf("%s: %w", key, err))
		return false
	}
	*dst = value
	return true
}

func asText(text string) (string, error) { return text, nil }

// between parses decimal numbers from low to high.
func between(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || !isDigits(text) || n < low || n > high {
			return 0, fmt.Errorf("%.40q is not a number from %d to %d", text, low, high)
		}
		return n, nil
	}
}

// oneOf parses the names of an enumeration that runs from 1 to last.
func oneOf[T interface {
	~int
	fmt.Stringer
}](last T) func(string) (T, error) {
	return func(text string) (T, error) {
		var names []string
		for value := T(1); value <= last; value++ {
			if strings.EqualFold(text, value.String()) {
				return value, nil
			}
			names = append(names, value.String())
		}
		return 0, fmt.Errorf("%.40q is not one of %s", text, strings.Join(names, ", "))
	}
}

func asBool(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%.40q is not true or false", text)
	}
	return value, nil
}

func asDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%.40q is not a duration such as 10ms or 5s", text)
	}
	return d, nil
}

// spellDuration avoids the micro sign, since a spec is typed at a shell.
func spellDuration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }

// readNode reads the node, given whole or field by field.
func readNode(s *settings, info Info) (node int, ok bool) {
	whole := read(s, "node", &node, between(0, info.Nodes-1))
	var given, missing []string
	joined := 0
	for _, f := range info.Fields {
		if f.Name == "time" || f.Name == "sequence" || f.Name == "node" {
			continue
		}
		if slices.Contains(s.known, f.Name) {
			s.fail(fmt.Errorf("a field cannot be named %s, which is a setting", f.Name))
		}
		value := 0
		if read(s, f.Name, &value, between(0, 1<<f.Bits-1)) {
			given = append(given, f.Name)
		} else {
			missing = append(missing, f.Name)
		}
		joined = joined<<f.Bits | value
	}
	switch {
	case len(given) == 0:
		return node, whole
	case whole:
		s.fail(errors.New("set either node or its fields, not both"))
	case len(missing) > 0:
		s.fail(fmt.Errorf("%s is set, but %s is not", given[0], missing[0]))
	}
	return joined, true
}
