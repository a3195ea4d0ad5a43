package spectext

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Text takes any value as it is.
func Text(text string) (string, error) { return text, nil }

// Between returns a parser of unsigned decimal numbers from low to high.
func Between[T int | int64](low, high T) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil || int64(n) < int64(low) || int64(n) > int64(high) {
			return 0, fmt.Errorf("%.40q is not a number from %d to %d", text, low, high)
		}
		return T(n), nil
	}
}

// OneOf returns a parser of the names of an enumeration that runs from 1 to last.
func OneOf[T interface {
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

// Bool parses true or false.
func Bool(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%.40q is not true or false", text)
	}
	return value, nil
}

// Duration parses a duration that is not negative.
func Duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%.40q is not a duration such as 10ms or 5s", text)
	}
	return d, nil
}

// SpellDuration writes d without the micro sign, since a spec is typed at a shell.
func SpellDuration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }
