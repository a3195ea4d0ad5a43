// Package benchmarks times your own ID function beside idkit and the Go libraries that
// people use for its format, with [Compare]. Import it only in tests: it links those libraries.
//
// Its own benchmarks are named so that benchstat makes the tables:
//
//	go test -run '^$' -bench Speed -benchtime 100ms -count 6 ./benchmarks > speed.txt
//	benchstat -table /op -row /format -col /lib speed.txt
//
// With Go 1.27 or later the standard uuid package takes part. docs/benchmarks.md
// has the method and the figures.
package benchmarks
