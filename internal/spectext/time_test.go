package spectext

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var now = time.Date(2025, 6, 15, 12, 0, 0, 0, time.FixedZone("", 3600))

var accepted = map[string]string{
	"2025-01-31":                     "2025-01-31T00:00:00.000Z",
	" 2025-01-31 14:30 ":             "2025-01-31T14:30:00.000Z",
	"2025-01-31 4:30:05":             "2025-01-31T04:30:05.000Z",
	"2025-01-31T14:30:05":            "2025-01-31T14:30:05.000Z",
	"2025-01-31t14:30:05.25z":        "2025-01-31T14:30:05.250Z",
	"2025-01-31T14:30:05+05:30":      "2025-01-31T09:00:05.000Z",
	"2025-01-31 14:30:05.123456-08":  "2025-01-31T22:30:05.123456Z", // psql
	"2025-01-31 14:30:05 +0100 CET":  "2025-01-31T13:30:05.000Z",    // Go
	"2025-01-31 14:30:05 UTC":        "2025-01-31T14:30:05.000Z",
	"2300-01-01":                     "2300-01-01T00:00:00.000Z",
	"10889-08-02T05:31:50.655Z":      "10889-08-02T05:31:50.655Z",
	"2025-01-31T00:00:00.1234567891": "2025-01-31T00:00:00.123456789Z",
	"0":                              "1970-01-01T00:00:00.000Z",
	"1645557742":                     "2022-02-22T19:22:22.000Z",
	"1645557742.5":                   "2022-02-22T19:22:22.500Z",
	"1288834974657":                  "2010-11-04T01:42:54.657Z",
	"946684800000":                   "2000-01-01T00:00:00.000Z",
	"@86400":                         "1970-01-02T00:00:00.000Z",
	"@281474976710.655":              "10889-08-02T05:31:50.655Z",
	"now":                            "2025-06-15T11:00:00.000Z",
	"-24h":                           "2025-06-14T11:00:00.000Z",
	"-7d":                            "2025-06-08T11:00:00.000Z",
	"+1h30m":                         "2025-06-15T12:30:00.000Z",
}

var refused = map[string]string{
	"":                          "want a form",
	"yesterday":                 "want a form",
	"01/02/2024":                "order of day and month",
	"1.2.2024 10:00":            "order of day and month",
	"2024":                      "ambiguous",
	"20240102":                  "ambiguous",
	"202401021530":              "ambiguous",
	"20240102153000":            "ambiguous",
	"16455577420":               "ambiguous",
	"1645557742000000":          "ambiguous",
	"1645557742000.5":           "ambiguous",
	"24h":                       "-24h for the past",
	"2025-01-31 14:30 CST":      "several offsets",
	"2025-01-31 2:30 pm":        "24-hour clock",
	"2025-02-30":                "no such date",
	"2025-01-31 24:00":          "no such date",
	"2025-01-31T14:30:00+25:00": "out of range",
	"@99999999999999999999":     "out of range",
	"-999999d":                  "want a form",
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		got, err := ParseTime(text, now)
		require.NoError(t, err)
		assert.Equal(t, want, FormatTime(got), text)
		assert.Equal(t, time.UTC, got.Location(), text)
	}
	for text, reason := range refused {
		_, err := ParseTime(text, now)
		assert.ErrorContains(t, err, reason, text)
	}
}

func TestParseAbsoluteRefusesWhatMovesWithTheClock(t *testing.T) {
	for _, text := range []string{"now", "-24h"} {
		_, err := ParseAbsoluteTime(text)
		assert.Error(t, err, text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{accepted, refused} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseTime(text, now)
		if err != nil {
			return
		}
		if standard, err := time.Parse(time.RFC3339, text); err == nil {
			require.True(t, standard.Equal(got), "%s, want %s", got, standard)
		}
		if got.Year() < 0 || got.Year() > 99999 {
			return // an offset carried it out of the years that can be typed
		}
		back, err := ParseAbsoluteTime(ShortTime(got))
		require.NoError(t, err)
		require.True(t, back.Equal(got), "%s, want %s", back, got)
	})
}
