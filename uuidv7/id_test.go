package uuidv7_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	google "github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/uuidv7"
)

var idType = idtest.Type[uuidv7.ID]{Vectors: "uuidv7", Parse: uuidv7.Parse, FromBytes: uuidv7.FromBytes}

func TestMethods(t *testing.T) { idtest.Methods(t, idType) }

func TestFields(t *testing.T) {
	type row struct {
		vectors.Row
		RandA uint16 `json:"rand_a"`
		RandB string `json:"rand_b"`
	}
	for _, row := range vectors.Load[row]("uuidv7") {
		id := uuidv7.MustParse(row.Text)
		assert.Equal(t, row.Time(), id.Time())
		assert.Equal(t, row.RandA, id.RandA())
		assert.Equal(t, row.RandB, fmt.Sprintf("%016x", id.RandB()))
	}
}

const example = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"

func TestSpellings(t *testing.T) {
	for _, text := range []string{strings.ToUpper(example), "{" + example + "}", "urn:uuid:" + example, strings.ReplaceAll(example, "-", "")} {
		assert.Equal(t, example, uuidv7.MustParse(text).String())
	}
	for _, text := range []string{"x" + example + "y", "}" + example + "{"} {
		assert.Panics(t, func() { uuidv7.MustParse(text) })
	}
	assert.True(t, uuidv7.MustParse(google.Nil.String()).IsZero())
	assert.Equal(t, uuidv7.ID(google.Max), uuidv7.MustParse(google.Max.String()))
}

func TestOtherVersionsAreNamed(t *testing.T) {
	v4 := google.MustParse("919108f7-52d1-4320-9bac-f847db4148a8")
	_, err := uuidv7.Parse(v4.String())
	require.EqualError(t, err, `uuidv7: parse "919108f7-52d1-4320-9bac-f847db4148a8": it is a version 4 UUID, want version 7`)
	var id uuidv7.ID
	err = id.Scan(v4.String())
	require.ErrorIs(t, err, encoding.ErrInvalid)
	assert.ErrorContains(t, err, "version 4")
}

func TestBoundsAreValidUUIDs(t *testing.T) {
	at := uuidv7.MustParse(example).Time()
	assert.Equal(t, "017f22e2-79b0-7000-8000-000000000000", uuidv7.MinAt(at).String())
	assert.Equal(t, "017f22e2-79b0-7fff-bfff-ffffffffffff", uuidv7.MaxAt(at).String())
}

func TestAgreesWithGoogle(t *testing.T) {
	for range 500 {
		ours := uuidv7.New()
		theirs, err := google.Parse(ours.String())
		require.NoError(t, err)
		require.Equal(t, google.UUID(ours), theirs)
		require.Equal(t, google.Version(7), theirs.Version())
		require.Equal(t, google.RFC4122, theirs.Variant())
		sec, nsec := theirs.Time().UnixTime()
		require.Equal(t, sec*1e9+nsec, ours.Time().UnixNano())

		theirs = google.Must(google.NewV7())
		require.Equal(t, uuidv7.ID(theirs), uuidv7.MustParse(theirs.String()))
	}
}

func FuzzParse(f *testing.F) {
	const groups = `\w{8}-\w{4}-\w{4}-\w{4}-\w{12}`
	spelling := regexp.MustCompile(`^(?:\w{32}|` + groups + `|\{` + groups + `\}|URN:UUID:` + groups + `)$`)
	allowed := regexp.MustCompile(`^(?:.{12}7...[89AB].{15}|0{32}|F{32})$`)
	punctuation := strings.NewReplacer("URN:UUID:", "", "-", "", "{", "", "}", "")
	f.Add("{" + example + "}")
	f.Add("urn:uuid:" + example)
	idtest.Fuzz(f, idType, func(text string) []byte {
		text = idtest.UpperASCII(text)
		digits := punctuation.Replace(text)
		if !spelling.MatchString(text) || !allowed.MatchString(digits) {
			return nil
		}
		return idtest.Digits(digits, "0123456789ABCDEF", 16)
	})
}
