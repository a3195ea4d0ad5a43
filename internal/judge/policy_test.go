package judge

import (
	"bytes"
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/judge/verdicts"
)

// underPolicy checks a toy that fails layout/timestamp, warns in order/within-tick
// and passes layout/valid.
func underPolicy(p Policy) Report {
	return Check(with(unclaimed(toyUUID(noCounter)), func(s *Subject) {
		s.Next, s.Policy = clockless(toyUUID(localTime)).Next, p
		if p.Only == nil {
			s.Policy.Only = []string{"layout/valid", "layout/timestamp", "order/within-tick"}
		}
	}))
}

func TestPolicyDecidesWhatFailsTheRun(t *testing.T) {
	for _, c := range []struct {
		policy Policy
		failed bool
	}{
		{Policy{}, true},
		{Policy{Expect: []string{"layout/valid"}}, true},
		{Policy{Expect: []string{"layout/timestamp", "layout/valid"}}, false},
		{Policy{Expect: []string{"layout"}, Strict: true}, true},
		{Policy{Expect: []string{"layout", "order/within-tick"}, Strict: true}, false},
		{Policy{Only: []string{"order/within-tick"}}, false},
		{Policy{Only: []string{"layout/vaild"}}, true},
		{Policy{Only: []string{"layout/valid", "clock/fork"}, Require: []string{"layout/valid"}}, false},
		{Policy{Only: []string{"layout/valid", "clock/fork"}, Require: []string{"clock"}}, true},
		{Policy{Only: []string{"layout/valid", "order/rising"}, Require: []string{"order/rising"}}, true},
		{Policy{Only: []string{"layout/valid"}, Require: []string{"clock/fork"}}, true},
	} {
		assert.Equal(t, c.failed, underPolicy(c.policy).Failed(), "%+v", c.policy)
	}
}

func TestRunFollowsThePolicy(t *testing.T) {
	Run(t, Subject{
		Format: "uuidv7", Parse: func(string) ([]byte, error) { return make([]byte, 16), nil },
		Policy: Policy{Only: []string{"layout/vectors"}, Expect: []string{"layout/vectors"}, Require: []string{"layout/vectors"}},
	})
}

func TestJUnit(t *testing.T) {
	report := underPolicy(Policy{Expect: []string{"layout/timestamp", "layout/valid"}, Strict: true})
	report.Subject = "<toy>\x00"
	var text bytes.Buffer
	require.NoError(t, verdicts.WriteJUnit(&text, report))
	var document struct {
		Suite struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Skipped  int `xml:"skipped,attr"`
			Cases    []struct {
				Failure string `xml:"failure"`
				Output  string `xml:"system-out"`
				Skipped struct {
					Message string `xml:"message,attr"`
				} `xml:"skipped"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	require.NoError(t, xml.Unmarshal(text.Bytes(), &document))
	suite := document.Suite
	assert.Equal(t, []int{3, 1, 1}, []int{suite.Tests, suite.Failures, suite.Skipped})
	assert.Contains(t, suite.Cases[0].Output, "now passes")
	assert.Contains(t, suite.Cases[1].Skipped.Message, "(expected)")
	assert.Contains(t, suite.Cases[2].Failure, " then ")
}
