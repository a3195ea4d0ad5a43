//go:build race

package worker_test

// The simulation runs one task at a time, so the race detector only slows it.
func init() { *schedules = 3 }
