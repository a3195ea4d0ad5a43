package conformance

import "testing"

// CheckInBubbles is Run as a report, for subjects that are known to fail.
func CheckInBubbles(t *testing.T, s Subject) Report { return check(s, bubbleOf(t)) }

// Result returns the named check's result.
func (r Report) Result(name string) Result {
	for _, result := range r.Checks {
		if result.Name == name {
			return result
		}
	}
	panic("no check is named " + name)
}
