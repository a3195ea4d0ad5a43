// Package judge runs the checks on an ID library: a Go [Subject] in this process, or
// a driver in processes of its own. Package conformance is its public face.
package judge

import "github.com/idkit/idkit/internal/judge/verdicts"

// These names are on almost every line of a check.
//
//nolint:revive // package verdicts documents each
type (
	Verdict = verdicts.Verdict
	Result  = verdicts.Result
	Report  = verdicts.Report
	Policy  = verdicts.Policy
	Claims  = verdicts.Claims
	finding = verdicts.Finding
)

// The verdicts and claims.
const (
	Pass = verdicts.Pass
	Warn = verdicts.Warn
	Fail = verdicts.Fail
	Skip = verdicts.Skip

	Ordered                 = verdicts.Ordered
	OrderedAcrossGoroutines = verdicts.OrderedAcrossGoroutines
	OrderedThroughRollback  = verdicts.OrderedThroughRollback
	UniqueAcrossRestart     = verdicts.UniqueAcrossRestart
)

func found(verdict Verdict, format string, args ...any) finding {
	return verdicts.Found(verdict, format, args...)
}
