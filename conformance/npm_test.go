//go:build integration

package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/judge"
)

// These tests need node, and `npm ci` in drivers/npm: run scripts/test-driver.

func checkNPM(t *testing.T, subject string) conformance.Report {
	report, err := judge.CheckDriver(t.Context(), "node drivers/npm/driver.mjs "+subject, nil)
	require.NoError(t, err)
	return report
}

func TestNPMDriver(t *testing.T) {
	const warn = conformance.Warn
	for subject, want := range map[string]struct {
		method string
		findings
	}{
		"uuid":           {"1", findings{"overflow/range-start": warn, "overflow/range-end": warn}},
		"uuid-options":   {"none", followingRollbacks(findings{"overflow/range-start": warn, "overflow/range-end": warn, "order/within-tick": warn})},
		"ulid":           {"none", followingRollbacks(findings{"order/within-tick": warn})},
		"ulid-monotonic": {"2", findings{}},
		"uuidv7":         {"1", findings{}},
	} {
		t.Run(subject, func(t *testing.T) {
			report := checkNPM(t, subject)
			assert.Equal(t, want.findings, findingsOf(report))
			assert.Equal(t, want.method, report.Method)
			if want.method == "none" {
				assert.Regexp(t, `\((4[5-9]|5[0-4])\.\d%\) are inverted`, report.Result("order/within-tick").Detail)
			}
		})
	}
}
