package verdicts

import "fmt"

// A Finding is a check's outcome before it is matched with its rule.
type Finding struct {
	Verdict  Verdict
	Detail   string
	Evidence []string
	Rule     string // replaces the rule's text, where that says something else
	Claim    Claims // the claim that made it a failure
	OwnSpec  bool   // the format's own spec has the rule, which is otherwise borrowed
}

// Found returns a finding whose detail is formatted as by fmt.Sprintf.
func Found(verdict Verdict, format string, args ...any) Finding {
	return Finding{Verdict: verdict, Detail: fmt.Sprintf(format, args...)}
}

// ShownBy returns f with the IDs that prove it.
func (f Finding) ShownBy(evidence ...string) Finding {
	f.Evidence = evidence
	return f
}

// Mistakes collects the cases that a check has tried.
type Mistakes struct {
	Tried, Wrong int
	Evidence     []string
}

// Note counts a case, and keeps its description if it went wrong.
func (m *Mistakes) Note(right bool, format string, args ...any) {
	if m.Tried++; right {
		return
	}
	if m.Wrong++; m.Wrong <= MostEvidence {
		m.Evidence = append(m.Evidence, fmt.Sprintf(format, args...))
	}
}

// Or returns the finding for the mistakes, or otherwise if there were none.
func (m *Mistakes) Or(verdict Verdict, what string, otherwise Finding) Finding {
	if m.Wrong == 0 {
		return otherwise
	}
	return Found(verdict, "%d of %d %s", m.Wrong, m.Tried, what).ShownBy(m.Evidence...)
}

// A Tally counts adjacent pairs.
type Tally struct {
	Pairs, Inverted int
	Evidence        []string
}

// MostEvidence bounds the cases shown for one finding.
const MostEvidence = 3

// Unordered reports that inversions are the rule, and so show no one event.
func (p Tally) Unordered() bool { return p.Inverted > 1 && p.Inverted > p.Pairs/10 }
