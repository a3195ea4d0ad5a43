// Package benchmarks times idkit's formats beside the libraries that people use
// for them. It has only benchmarks, named so that benchstat makes the tables:
//
//	go test -run '^$' -bench Speed -benchtime 100ms -count 6 ./benchmarks > speed.txt
//	benchstat -table /op -row /format -col /lib speed.txt
//
// With Go 1.27 or later the standard uuid package takes part. docs/benchmarks.md
// has the method and the figures.
package benchmarks
