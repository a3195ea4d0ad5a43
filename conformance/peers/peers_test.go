package peers

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

func assertClean(t *testing.T, report conformance.Report) {
	for _, result := range report.Checks {
		assert.Contains(t, []conformance.Verdict{conformance.Pass, conformance.Skip}, result.Verdict, "%+v", result)
		assert.NotContains(t, result.Detail, "takes no clock")
	}
}

func TestOwnFormatsPassWithoutAWarning(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second or more")
	}
	for _, subject := range append(own(), ownSubject(idkit.MustParseSpec("nanoid:alphabet=abcdéß中文,length=30"))) {
		t.Run(subject.Format, func(t *testing.T) {
			t.Parallel()
			assertClean(t, conformance.Check(subject))
		})
	}
}

func TestEveryFormatThatMakesIDsIsASubject(t *testing.T) {
	for _, spec := range idkit.Formats() {
		listed := slices.ContainsFunc(own(), func(s conformance.Subject) bool { return idkit.MustParseSpec(s.Format).Name() == spec.Name() })
		// Baidu's layout ran out in 2024.
		assert.Equal(t, !spec.Info().ReadOnly && spec.Name() != "baidu", listed, spec.Name())
	}
}

func TestFullCounterFollowsThePolicy(t *testing.T) {
	for policy, want := range map[string]string{"wait": "waits", "borrow": "borrows", "fail": "fails"} {
		report := conformance.Check(ownSubject(idkit.MustParseSpec("uuidv7:counterbits=12,overflow=" + policy)))
		assert.False(t, report.Failed(), "%+v", report)
		counter := slices.IndexFunc(report.Checks, func(r conformance.Result) bool { return r.Name == "overflow/counter" })
		assert.Contains(t, report.Checks[counter].Detail, want)
	}
}

type typedID interface {
	fmt.Stringer
	Bytes() []byte
}

func typed[ID typedID](format string, parse func(string) (ID, error), fromBytes func([]byte) (ID, error), generate func() ID) conformance.Subject {
	s := conformance.Subject{Format: format, Claims: conformance.Ordered | conformance.OrderedAcrossGoroutines | conformance.OrderedThroughRollback}
	if generate != nil {
		s.Next = func() (string, error) { return generate().String(), nil }
	}
	return adapter[ID]{fromBytes: fromBytes, toBytes: ID.Bytes}.subject(s, parse)
}

// The subjects in own go through the root package. These are the formats' own
// types, and their package-level generators in synctest bubbles.
func TestTypedIDs(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second or more")
	}
	for _, subject := range []conformance.Subject{
		typed("uuidv7", uuidv7.Parse, uuidv7.FromBytes, uuidv7.New),
		typed("ulid", ulid.Parse, ulid.FromBytes, ulid.New),
		typed("ksuid", ksuid.Parse, ksuid.FromBytes, nil), // its tick would cost seconds
		typed("tsid", tsid.Parse, tsid.FromBytes, nil),
		typed("discord", snowflake.Parse, snowflake.FromBytes, nil),
	} {
		t.Run(subject.Format, func(t *testing.T) {
			report := judge.CheckInBubbles(t, judge.Subject(subject))
			require.False(t, report.Failed(), "%+v", report.Checks)
		})
	}
}

func TestUnknownLibrary(t *testing.T) {
	_, err := Subjects("gofrs/uuid")
	require.ErrorContains(t, err, "the libraries are google/uuid, ")
}

func ExampleSubjects() {
	subjects, err := Subjects("oklog/ulid")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(subjects[0].Format, conformance.Check(subjects[0]).Failed())
	// Output: ulid true
}
