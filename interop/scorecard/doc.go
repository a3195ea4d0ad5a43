// Package scorecard runs the conformance suite on ID libraries in seven languages,
// and writes docs/scorecard.md from the results. It holds only tests, because only
// a test can stop the clock of a Go library. scripts/scorecard runs them.
//
// To add a library, pin it in libraries/ or in go.mod, and add an entry to
// entries_test.go or golang_test.go. Each FAIL then needs a file in reproductions/.
//
// corpus/ has small generators, faulty and sound, that measure the suite itself.
// scripts/corpus runs them all.
package scorecard
