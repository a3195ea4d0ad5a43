package idkit_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/ulid"
)

const (
	aUUIDv7    = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	aUUIDv4    = "919108f7-52d1-4320-9bac-f847db4148a8"
	aULID      = "01FWHE4YDGFK1SHH6W1G60EECF" // the bytes of aUUIDv7
	aKSUID     = "0ujtsYcgvSTl8PAuAdqWYSMnLOv"
	aTSID      = "07W8YWHP00KZY"
	aSnowflake = "175928847299117063"
)

// vectorFiles maps each file of vectors to its spec.
var vectorFiles = func() map[string]string {
	files := map[string]string{}
	for _, spec := range idkit.Formats() {
		description, _ := vectors.Describe(spec.Name())
		files[description.File] = spec.Name()
	}
	return files
}()

func parse(t testing.TB, spec, text string) idkit.ID {
	t.Helper()
	id, err := idkit.Parse(spec, text)
	require.NoError(t, err)
	return id
}

// eachVector calls check with every vector of every format.
func eachVector(t *testing.T, check func(t *testing.T, spec idkit.Spec, id idkit.ID, row vectors.Row)) {
	for file, spec := range vectorFiles {
		t.Run(file, func(t *testing.T) {
			for _, row := range vectors.Load[vectors.Row](file) {
				check(t, idkit.MustParseSpec(spec), parse(t, spec, row.Text), row)
			}
		})
	}
}

func TestVectors(t *testing.T) {
	eachVector(t, func(t *testing.T, spec idkit.Spec, id idkit.ID, row vectors.Row) {
		assert.Equal(t, row.Text, id.String())
		assert.Equal(t, row.Bytes(), id.Bytes())
		at, timed := id.Time()
		assert.Equal(t, row.UnixMs != nil, timed, row.Text)
		assert.Equal(t, row.Time(), at, row.Text)
		assert.Equal(t, len(bytes.Trim(row.Bytes(), "\x00")) == 0, id.IsZero(), row.Text)
		if !isForeign(spec) {
			assert.Contains(t, idkit.Detect(row.Text), id)
		}
		assert.Len(t, id.Bytes(), spec.Info().Size)

		back, err := id.Spec().FromBytes(id.Bytes())
		require.NoError(t, err)
		assert.True(t, back == id, "%s is not %s", back, id)
	})
}

func TestInvalidVectors(t *testing.T) {
	for file, spec := range vectorFiles {
		for _, row := range vectors.Invalid(file) {
			id, err := idkit.Parse(spec, row.Text)
			assert.ErrorIs(t, err, encoding.ErrInvalid, "%s: %s", file, row.Why)
			assert.Zero(t, id)
		}
	}
}

func TestCompareFollowsTheBytes(t *testing.T) {
	var ids []idkit.ID
	for file, spec := range vectorFiles {
		for _, row := range vectors.Load[vectors.Row](file) {
			if file != "typeid" {
				ids = append(ids, parse(t, spec, row.Text))
			}
		}
	}
	for _, spec := range []string{"nanoid", "nanoid:length=5", "nanoid:length=40"} {
		g := newGenerator(t, spec)
		for range 50 {
			ids = append(ids, next(t, g))
		}
	}
	slices.SortFunc(ids, idkit.ID.Compare)
	assert.True(t, slices.IsSortedFunc(ids, func(a, b idkit.ID) int { return bytes.Compare(a.Bytes(), b.Bytes()) }))

	user, order := parse(t, "typeid", "user_"+strings.Repeat("0", 26)), parse(t, "typeid", "order_"+strings.Repeat("1", 26))
	assert.Equal(t, 1, user.Compare(order), "the prefix comes first")
}

func TestEqualityIncludesTheLayout(t *testing.T) {
	twitter, discord := parse(t, "twitter", aSnowflake), parse(t, "discord", aSnowflake)
	assert.False(t, twitter == discord)
	assert.Zero(t, twitter.Compare(discord))
	assert.True(t, twitter == parse(t, "Snowflake:node=3,rollback=refuse", aSnowflake))
	assert.True(t, discord == parse(t, "snowflake:epoch=2015-01-01,layout=time42+worker5+process5+sequence12", aSnowflake))
	assert.True(t, parse(t, "uuid", aUUIDv7) == parse(t, "uuidv7", strings.ToUpper(aUUIDv7)))
}

func TestTypedIDs(t *testing.T) {
	typed := ulid.MustParse(aULID)
	id, err := idkit.MustParseSpec("ulid").FromBytes(typed.Bytes())
	require.NoError(t, err)
	assert.Equal(t, aULID, id.String())
	_, isNumber := id.Uint64()
	assert.False(t, isNumber)

	n, isNumber := parse(t, "discord", aSnowflake).Uint64()
	assert.True(t, isNumber)
	assert.Equal(t, uint64(175928847299117063), n)

	_, err = idkit.MustParseSpec("twitter").FromBytes(bytes.Repeat([]byte{0xff}, 8))
	assert.ErrorIs(t, err, encoding.ErrInvalid, "wider than the layout")
	for _, spec := range idkit.Formats() {
		_, err := spec.FromBytes(make([]byte, spec.Info().Size+1))
		assert.ErrorIs(t, err, encoding.ErrInvalid, spec)
	}
}

func TestTimeOfAnyUUID(t *testing.T) {
	// The examples of RFC 9562, appendix A, are all of one instant.
	for _, text := range []string{"C232AB00-9414-11EC-B3C8-9F6BDECED846", "1EC9414C-232A-6B00-B3C8-9F6BDECED846", aUUIDv7} {
		at, ok := parse(t, "uuid", text).Time()
		assert.True(t, ok, text)
		assert.Equal(t, int64(1645557742000), at.UnixMilli(), text)
	}
	for _, text := range []string{
		aUUIDv4, "5df41881-3aed-3515-88a7-2f4a814cf09e", "017f22e2-79b0-7cc3-c8c4-dc0c0c07398f",
		"00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff",
	} {
		_, ok := parse(t, "uuid", text).Time()
		assert.False(t, ok, text)
	}
	_, ok := parse(t, "uuidv7", "ffffffff-ffff-ffff-ffff-ffffffffffff").Time()
	assert.False(t, ok, "Max has no version")
}

func TestAsAFlag(t *testing.T) {
	var id idkit.ID
	var spec idkit.Spec
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.TextVar(&id, "id", idkit.ID{}, "")
	flags.TextVar(&spec, "spec", idkit.MustParseSpec("ulid"), "")

	require.NoError(t, flags.Parse([]string{"-id", aULID, "-spec", "tsid:node=3"}))
	assert.Equal(t, parse(t, "ulid", aULID), id)
	assert.Equal(t, "tsid:node=3", spec.String())
	assert.Error(t, flags.Parse([]string{"-id", ""}))
}

func TestLogsAsText(t *testing.T) {
	var out bytes.Buffer
	id := parse(t, "discord", aSnowflake)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "id", id, "pinned", idkit.Pinned{Spec: id.Spec(), ID: id})
	var line struct{ ID, Pinned string }
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, []string{aSnowflake, aSnowflake}, []string{line.ID, line.Pinned})
}

func TestFixedWidthsDoNotAllocate(t *testing.T) {
	buffer := make([]byte, 0, 64)
	for _, spec := range idkit.Formats() {
		name := spec.Name()
		text := idkit.Pinned{Spec: spec}.String()
		if name == "nanoid" {
			continue // its text does not fit the ID's words
		}
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			id, _ := idkit.Parse(name, text)
			_, _ = id.AppendBinary(buffer)
			_, _ = id.Time()
		}), name)
	}
	for _, text := range []string{aUUIDv7, aULID, aKSUID, aTSID, aSnowflake} {
		var id idkit.ID
		raw := []byte(text)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			_ = id.UnmarshalText(raw)
			_, _ = id.AppendText(buffer)
		}), text)
	}
}

func TestAppendStrings(t *testing.T) {
	var ids []idkit.ID
	want := "["
	eachVector(t, func(_ *testing.T, _ idkit.Spec, id idkit.ID, row vectors.Row) {
		for range 11 { // makes runs longer than a batch
			ids, want = append(ids, id), want+row.Text+", "
		}
	})
	assert.Equal(t, want, string(idkit.AppendStrings([]byte("["), ids, ", ")))
}
