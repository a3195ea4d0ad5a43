package uuid_test

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
	"testing"
	"time"

	google "github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/internal/vectors"
)

// The vectors of UUIDv47 include well-formed UUIDs that only that scheme refuses.
var idType = idtest.Type[uuid.ID]{Vectors: "uuidv47", Parse: uuid.Parse, FromBytes: uuid.FromBytes, StoresZero: true}

func TestMethods(t *testing.T) {
	strict := idType
	strict.Parse = func(text string) (uuid.ID, error) {
		id, err := uuid.Parse(text)
		if err == nil && id.Version() != 4 {
			return uuid.ID{}, encoding.ErrInvalid
		}
		return id, err
	}
	strict.Decodable = func(text string) bool { return plainParse(text) != nil }
	idtest.Methods(t, strict)
}

func TestVectors(t *testing.T) {
	for name, version := range map[string]int{"uuidv4": 4, "uuidv7": 7} {
		for _, row := range vectors.Load[vectors.Row](name) {
			id := uuid.MustParse(row.Text)
			at, ok := id.Time()
			assert.Equal(t, version, id.Version())
			assert.Equal(t, version == 7, ok)
			assert.Equal(t, row.Time(), at)
		}
		for _, row := range vectors.Invalid(name) {
			_, err := uuid.Parse(row.Text)
			assert.Equal(t, strings.HasPrefix(row.Why, "well-formed UUID"), err == nil, row.Why)
		}
	}
}

func TestVersionVariantAndTime(t *testing.T) {
	const rfcTime, first, last = "2022-02-22T19:22:22Z", "1582-10-15T00:00:00Z", "5236-03-31T21:21:00.6846975Z"
	for _, c := range []struct {
		text          string
		version       int
		variant, time string
	}{
		// The examples of RFC 9562.
		{"c232ab00-9414-11ec-b3c8-9f6bdeced846", 1, "RFC 9562", rfcTime},
		{"5df41881-3aed-3515-88a7-2f4a814cf09e", 3, "RFC 9562", ""},
		{"919108f7-52d1-4320-9bac-f847db4148a8", 4, "RFC 9562", ""},
		{"2ed6657d-e927-568b-95e1-2665a8aea6a2", 5, "RFC 9562", ""},
		{"1ec9414c-232a-6b00-b3c8-9f6bdeced846", 6, "RFC 9562", rfcTime},
		{"017f22e2-79b0-7cc3-98c4-dc0c0c07398f", 7, "RFC 9562", rfcTime},
		{"2489e9ad-2ee2-8e00-8ec9-32d5f69181c0", 8, "RFC 9562", ""},

		{"00000000-0000-1000-8000-000000000000", 1, "RFC 9562", first},
		{"00000000-0000-6000-8000-000000000000", 6, "RFC 9562", first},
		{"ffffffff-ffff-1fff-bfff-ffffffffffff", 1, "RFC 9562", last},
		{"ffffffff-ffff-6fff-bfff-ffffffffffff", 6, "RFC 9562", last},
		{"000003e8-9414-21ec-b300-9f6bdeced846", 2, "RFC 9562", ""},
		{"00000000-0000-0000-0000-000000000000", 0, "NCS", ""},
		{"017f22e2-79b0-7cc3-78c4-dc0c0c07398f", 0, "NCS", ""},
		{"017f22e2-79b0-7cc3-c8c4-dc0c0c07398f", 0, "Microsoft", ""},
		{"ffffffff-ffff-ffff-ffff-ffffffffffff", 0, "future", ""},
	} {
		id := uuid.MustParse(c.text)
		assert.Equal(t, c.version, id.Version(), c.text)
		assert.Equal(t, c.variant, id.Variant().String(), c.text)
		at, ok := id.Time()
		if assert.Equal(t, c.time != "", ok, c.text); ok {
			assert.Equal(t, c.time, at.Format(time.RFC3339Nano), c.text)
		}
	}
}

// Version 6 is left out: google/uuid 1.6.0 does not lay it out as the RFC does.
func TestAgreesWithGoogle(t *testing.T) {
	variants := map[google.Variant]uuid.Variant{
		google.Reserved: uuid.VariantNCS, google.RFC4122: uuid.VariantRFC9562,
		google.Microsoft: uuid.VariantMicrosoft, google.Future: uuid.VariantFuture,
	}
	for range 2000 {
		var theirs google.UUID
		_, _ = rand.Read(theirs[:])
		ours := uuid.MustParse(theirs.String())
		require.Equal(t, variants[theirs.Variant()], ours.Variant())
		if theirs.Variant() != google.RFC4122 {
			continue
		}
		require.Equal(t, int(theirs.Version()), ours.Version())
		if at, _ := ours.Time(); ours.Version() == 1 || ours.Version() == 7 {
			require.Equal(t, time.Unix(theirs.Time().UnixTime()).UTC(), at, ours)
		}
	}
}

const groups = `[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`

var spelling = regexp.MustCompile(`^(?:([[:xdigit:]]{32})|(?:URN:UUID:)?(` + groups + `)|\{(` + groups + `)\})$`)

func plainParse(text string) []byte {
	match := spelling.FindStringSubmatch(idtest.UpperASCII(text))
	if match == nil {
		return nil
	}
	b, _ := hex.DecodeString(strings.ReplaceAll(strings.Join(match[1:], ""), "-", ""))
	return b
}

func FuzzParse(f *testing.F) {
	const example = "c232ab00-9414-11ec-b3c8-9f6bdeced846"
	for _, text := range []string{"{" + example + "}", "}" + example + "{", "urn:uuid:" + example, strings.ReplaceAll(example, "-", "")} {
		f.Add(text)
	}
	idtest.Fuzz(f, idType, plainParse)
}

func TestNew(t *testing.T) {
	assert.Equal(t, []int{4, 4, 7}, []int{uuid.New().Version(), uuid.NewV4().Version(), uuid.NewV7().Version()})
	assert.NotEqual(t, uuid.New(), uuid.New())
	first := uuid.NewV7()
	assert.Positive(t, uuid.NewV7().Compare(first))
	assert.Equal(t, "00000000-0000-0000-0000-000000000000", uuid.Nil().String())
	assert.Equal(t, "ffffffff-ffff-ffff-ffff-ffffffffffff", uuid.Max().String())
}
