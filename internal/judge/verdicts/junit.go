package verdicts

import (
	"encoding/xml"
	"io"
	"strings"
)

type junitSuite struct {
	Name       string           `xml:"name,attr"`
	Tests      int              `xml:"tests,attr"`
	Failures   int              `xml:"failures,attr"`
	Errors     int              `xml:"errors,attr"`
	Skipped    int              `xml:"skipped,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes reports as one JUnit XML document, with a test suite for each
// report and a test case for each check. A case is a failure if it fails the run.
// An expected failure is written as skipped.
func WriteJUnit(w io.Writer, reports ...Report) error {
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, report := range reports {
		document.Suites = append(document.Suites, report.junit())
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func (r Report) junit() junitSuite {
	suite := junitSuite{Name: r.title(), Tests: len(r.Checks)}
	if r.Counts != nil {
		suite.Name = r.Format // CI servers follow a test by its name, and the count varies
	}
	if r.Origin != nil {
		suite.Properties = new(junitProperties)
	}
	for _, fact := range Facts(r.Origin) {
		suite.Properties.List = append(suite.Properties.List, junitProperty{strings.ToLower(fact[0]), fact[1]})
	}
	for _, result := range r.Checks {
		c := junitCase{Name: result.Name, Class: suite.Name}
		note := &junitNote{Message: string(result.Verdict) + ": " + result.summary(r.Strict)}
		if result.isFinding() {
			note.Text = result.proof("")
		}
		switch {
		case result.fails(r.Strict):
			c.Failure = note
			suite.Failures++
		case result.Verdict == Skip || result.breaks(r.Strict):
			c.Skipped = note
			suite.Skipped++
		default:
			c.Output = note.Message + "\n" + note.Text
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}
