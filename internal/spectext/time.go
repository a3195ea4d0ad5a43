package spectext

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// FormatTime writes t as RFC 3339 in UTC, to the millisecond or finer if t is. A
// year past 9999 takes the digits that it needs.
func FormatTime(t time.Time) string {
	if t.Nanosecond()%int(time.Millisecond) != 0 {
		return t.UTC().Format(time.RFC3339Nano)
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// ShortTime is like Format, but writes midnight as a date.
func ShortTime(t time.Time) string { return strings.TrimSuffix(FormatTime(t), "T00:00:00.000Z") }

// ParseTime reads what ParseAbsolute reads, and also "now" and a signed distance
// from now, such as -24h, -7d or +90m.
func ParseTime(text string, now time.Time) (time.Time, error) {
	trimmed := strings.TrimSpace(text)
	if strings.EqualFold(trimmed, "now") {
		return now.UTC(), nil
	}
	distance, ok := parseDistance(trimmed)
	switch {
	case !ok:
		return ParseAbsoluteTime(text)
	case trimmed[0] != '-' && trimmed[0] != '+':
		return time.Time{}, refuse(text, fmt.Errorf("ambiguous: write -%s for the past or +%[1]s for the future", trimmed))
	}
	return now.Add(distance).UTC(), nil
}

// parseDistance reads a Go duration, or a whole number of days.
func parseDistance(text string) (time.Duration, bool) {
	const day = 24 * time.Hour
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseInt(number, 10, 32)
		return time.Duration(days) * day, err == nil && max(days, -days) <= int64(math.MaxInt64/day)
	}
	distance, err := time.ParseDuration(text)
	return distance, err == nil && text != "0"
}

// ParseAbsoluteTime reads RFC 3339, a date, a date and time with a space, or Unix
// seconds or milliseconds. A time without a zone is in UTC, as the result is.
func ParseAbsoluteTime(text string) (time.Time, error) {
	t, err := parseAbsolute(strings.TrimSpace(text))
	if err != nil {
		return time.Time{}, refuse(text, err)
	}
	return t.UTC(), nil
}

func refuse(text string, reason error) error { return fmt.Errorf("time %.64q: %w", text, reason) }

// The patterns are compiled on first use, since every user of the root package links them.
var (
	calendar = lazy(`^(\d{4,5})-(\d\d)-(\d\d)(?:[Tt ] *(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)? *(.*))?$`)
	offset   = lazy(`^(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?(?: [A-Z]{3,5})?$`)
	unix     = lazy(`^(@?)(\d+)(?:\.(\d+))?$`)
	dayFirst = lazy(`^\d\d?[/.-]\d\d?[/.-]\d{2,4}\b`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func parseAbsolute(text string) (time.Time, error) {
	if match := calendar().FindStringSubmatch(text); match != nil {
		return parseCalendar(match[1:7], match[7], match[8])
	}
	if match := unix().FindStringSubmatch(text); match != nil {
		return parseUnix(match[1] != "", match[2], match[3])
	}
	if dayFirst().MatchString(text) {
		return time.Time{}, errors.New("ambiguous: countries differ on the order of day and month; write year-month-day, as in 2025-01-31")
	}
	return time.Time{}, errors.New("want a form like 2025-01-31, 2025-01-31 14:30, 2025-01-31T14:30:00+01:00, or Unix seconds or milliseconds")
}

func parseCalendar(parts []string, fraction, zone string) (time.Time, error) {
	var n [6]int
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part) // digits, or empty for 0
	}
	location, err := parseZone(zone)
	if err != nil {
		return time.Time{}, err
	}
	t := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], nanoseconds(fraction), location)
	if n != [6]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
		return time.Time{}, errors.New("the calendar has no such date or time")
	}
	return t, nil
}

func parseZone(zone string) (*time.Location, error) {
	zone = strings.ToUpper(zone)
	switch zone {
	case "", "Z", "UTC", "GMT":
		return time.UTC, nil
	case "AM", "PM":
		return nil, errors.New("use the 24-hour clock")
	}
	match := offset().FindStringSubmatch(zone)
	if match == nil {
		return nil, errors.New("ambiguous: a zone's name can stand for several offsets; write Z or an offset such as +01:00")
	}
	hours, _ := strconv.Atoi(match[2])
	minutes, _ := strconv.Atoi(match[3])
	if hours > 23 || minutes > 59 {
		return nil, errors.New("the zone's offset is out of range")
	}
	seconds := (hours*60 + minutes) * 60
	if match[1] == "-" {
		seconds = -seconds
	}
	return time.FixedZone("", seconds), nil
}

// parseUnix tells seconds from milliseconds by the number of digits. Both cover
// 1973 to 2286; for other times, @ marks seconds.
func parseUnix(marked bool, whole, fraction string) (time.Time, error) {
	const latest = 1 << 41 // seconds: past every format's end, and within five-digit years
	n, err := strconv.ParseInt(whole, 10, 64)
	switch digits := len(whole); {
	case marked && (err != nil || n > latest):
		return time.Time{}, errors.New("out of range")
	case marked || whole == "0" || digits == 9 || digits == 10:
		return time.Unix(n, int64(nanoseconds(fraction))), nil
	case fraction == "" && (digits == 13 || digits == 12 && !isCompactDate(whole)):
		return time.UnixMilli(n), nil
	}
	return time.Time{}, errors.New("ambiguous: it could be a date, or Unix time in one of several units; " +
		"write a date as 2025-01-31, seconds with 10 digits or after @, or milliseconds with 13")
}

// isCompactDate reports whether 12 digits could be a minute of this century.
func isCompactDate(digits string) bool {
	t, err := time.Parse("200601021504", digits)
	return err == nil && t.Year()/100 == 20
}

func nanoseconds(fraction string) int {
	n, _ := strconv.Atoi((fraction + "000000000")[:9])
	return n
}
