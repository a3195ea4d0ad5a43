package verdicts

import (
	"fmt"
	"slices"
	"strings"
)

// A Policy chooses which checks run and which verdicts fail the run, for a
// library's own CI. It never changes a verdict. The zero Policy runs every check
// and fails on [Fail].
//
// A name in its lists is a check's name, such as "clock/fork", or a whole group,
// such as "clock".
type Policy struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Only names the checks to run. Empty means all.
	Only []string
	// Expect names known failures, which do not fail the run. One that no longer
	// occurs is reported, and does not fail the run either.
	Expect []string
	// Require names checks that fail the run if they are skipped.
	Require []string
	// Strict makes a warning fail the run.
	Strict bool
}

// Validate returns an error if a name matches no check. A mistyped name would
// otherwise leave a run that tests nothing.
func (p Policy) Validate() error {
	known := CheckNames()
	for _, name := range slices.Concat(p.Only, p.Expect, p.Require) {
		if !slices.ContainsFunc(known, func(check string) bool { return matches([]string{name}, check) }) {
			return fmt.Errorf("no check is named %.64q; the checks are %s", name, strings.Join(known, ", "))
		}
	}
	for _, name := range p.Require {
		if !slices.ContainsFunc(known, func(check string) bool { return matches([]string{name}, check) && Runs(p, check) }) {
			return fmt.Errorf("%s is required, and is not among the checks chosen to run", name)
		}
	}
	return nil
}

// CheckNames returns the name of every check of a library or a stream, sorted.
func CheckNames() []string {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.Name)
	}
	slices.Sort(names)
	return names
}

func matches(names []string, check string) bool {
	group, _, _ := strings.Cut(check, "/")
	return lists(names, check) || slices.Contains(names, group)
}

// lists reports whether names has the check itself, and not only its group.
func lists(names []string, check string) bool {
	if check == Goroutines || check == Threads {
		return slices.Contains(names, Goroutines) || slices.Contains(names, Threads)
	}
	return slices.Contains(names, check)
}

// Unmet returns a skipped result for each name that p requires and that matches none
// of the checks that ran.
func Unmet(p Policy, ran []Result) (unmet []Result) {
	for _, name := range p.Require {
		if !slices.ContainsFunc(ran, func(r Result) bool { return matches([]string{name}, r.Name) }) {
			unmet = append(unmet, Result{Name: name, Verdict: Skip, Detail: "it does not apply here", Required: true})
		}
	}
	return unmet
}

// Runs reports whether p chooses the check.
func Runs(p Policy, check string) bool { return len(p.Only) == 0 || matches(p.Only, check) }

// Mark sets result's Required and Expected. An expected group covers only those of its checks that fail.
func Mark(p Policy, result Result) Result {
	result.Expected = lists(p.Expect, result.Name) || result.isFinding() && matches(p.Expect, result.Name)
	result.Required = matches(p.Require, result.Name)
	return result
}

// Apply leaves in report the checks that p runs, and marks the expected ones.
func Apply(p Policy, report Report) (Report, error) {
	report.Strict = p.Strict
	report.Checks = slices.DeleteFunc(report.Checks, func(r Result) bool { return !Runs(p, r.Name) })
	for i, result := range report.Checks {
		report.Checks[i] = Mark(p, result)
	}
	if report.Checks = append(report.Checks, Unmet(p, report.Checks)...); len(report.Checks) == 0 {
		return report, NoChecksError(p)
	}
	return report, nil
}

// NoChecksError is the error for a policy that leaves nothing to run.
func NoChecksError(p Policy) error {
	return fmt.Errorf("none of the chosen checks applies here: %s", strings.Join(p.Only, ", "))
}
