// Package verdicts holds what the checks of libraries and of lists share: the
// rules, the findings, and the reports that are made from them.
package verdicts
