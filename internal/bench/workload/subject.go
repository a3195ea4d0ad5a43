package workload

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Compared returns the operations that help to choose a format or a library.
func Compared() []Op { return append(Spaced(), Next, Append, Parse) }

// Select returns the contests of the [Compared] operations for the named formats, in
// that order. No name means every format.
func Select(names []string) (contests []Contest, err error) {
	if len(names) == 0 {
		names = Formats()
	}
	all := All()
	for _, name := range names {
		isNamed := func(c Contest) bool { return strings.EqualFold(c.Format, name) }
		if slices.ContainsFunc(contests, isNamed) {
			continue
		}
		before := len(contests)
		for _, c := range all {
			if isNamed(c) && slices.Contains(Compared(), c.Op) {
				contests = append(contests, c)
			}
		}
		if len(contests) == before {
			return nil, fmt.Errorf("no benchmark for %q; the formats are %s (snowflake stands for all its layouts)", name, strings.Join(Formats(), ", "))
		}
	}
	return contests, nil
}

// Loops are a user's own ways to do some operations.
type Loops map[Op]Loop

// Generating returns the loops of a user's function at every call rate.
func Generating(next Loop) Loops {
	loops := Loops{Next: next}
	for _, op := range Spaced() {
		loops[op] = next
	}
	return loops
}

// Enter adds the loops to the contests of format, under the name [Subject]. If format
// has none, they get contests of their own, whose format is also Subject.
func (l Loops) Enter(contests []Contest, format string) []Contest {
	contests = slices.Clone(contests)
	for _, op := range Compared() {
		if l[op] == nil {
			continue
		}
		subject := Stateless(Subject, l[op])
		if i := slices.IndexFunc(contests, func(c Contest) bool { return c.Format == format && c.Op == op }); i >= 0 {
			contests[i].Contenders = append(slices.Clip(contests[i].Contenders), subject)
		} else {
			contests = append(contests, Contest{Subject, op, []Contender{subject}})
		}
	}
	return contests
}

// AppendLoop returns a loop that appends the texts of ids, in the cheapest way that
// their type offers, and those texts. Both repeat to fill [Inputs].
func AppendLoop[T any](ids []T) (Loop, *[Inputs]string, error) {
	appenders, texts, room := new([Inputs]func([]byte) ([]byte, error)), new([Inputs]string), textRoom()
	for i := range appenders {
		appenders[i] = appender(ids[i%len(ids)])
		text, err := appenders[i](nil)
		if err != nil {
			return nil, nil, err
		}
		texts[i] = string(text)
	}
	return func(n int) error { return Repeat(n, func(i int) error { return Use(appenders[i](room)) }) }, texts, nil
}

func appender[T any](id T) func([]byte) ([]byte, error) {
	switch id := any(id).(type) {
	case encoding.TextAppender:
		return id.AppendText
	case fmt.Stringer:
		return func(b []byte) ([]byte, error) { return append(b, id.String()...), nil }
	}
	switch value := reflect.ValueOf(id); {
	case value.Kind() == reflect.String:
		text := value.String()
		return func(b []byte) ([]byte, error) { return append(b, text...), nil }
	case value.CanInt():
		n := value.Int()
		return func(b []byte) ([]byte, error) { return strconv.AppendInt(b, n, 10), nil }
	case value.CanUint():
		n := value.Uint()
		return func(b []byte) ([]byte, error) { return strconv.AppendUint(b, n, 10), nil }
	}
	return func(b []byte) ([]byte, error) { return fmt.Append(b, id), nil }
}
