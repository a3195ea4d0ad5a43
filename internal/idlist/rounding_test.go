package idlist

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// warnings counts the lists, out of 1,000 with n idle Snowflakes each, that get one.
func warnings(n int, write func(id uint64) string) (count int) {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	for range 1000 {
		var tally RoundingTally
		for range n {
			tally.Add([]byte(write(1<<60 | rng.Uint64()>>4&^0xfff)))
		}
		if tally.Warning() != "" {
			count++
		}
	}
	return count
}

func exact(id uint64) string       { return strconv.FormatUint(id, 10) }
func spreadsheet(id uint64) string { return exact(id)[:15] + strings.Repeat("0", len(exact(id))-15) }
func javaScript(id uint64) string  { return strconv.FormatFloat(float64(id), 'f', -1, 64) }

func TestOnlyRoundedColumnsGetAWarning(t *testing.T) {
	for _, n := range []int{1, 2, 3, 10, 100} {
		assert.LessOrEqual(t, warnings(n, exact), 1, n)
	}
	assert.Zero(t, warnings(1, spreadsheet), "one may be chance")
	assert.Equal(t, 1000, warnings(2, spreadsheet))
	assert.Equal(t, 1000, warnings(3, javaScript))
}
