//go:build race

package timeless_test

const raceEnabled = true
