package migration

import (
	"database/sql/driver"
	"encoding/json"
	"testing"

	gofrs "github.com/gofrs/uuid/v5"
	google "github.com/google/uuid"
	segmentio "github.com/segmentio/ksuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/uuidv7"
)

func TestWhatOnlySegmentioScans(t *testing.T) {
	raw := ksuid.New().Bytes()
	for _, value := range []string{"", string(raw)} {
		require.NoError(t, new(segmentio.KSUID).Scan(value))
		require.Error(t, new(ksuid.ID).Scan(value))
	}
	require.ErrorContains(t, new(ksuid.ID).Scan(raw), "idkit.Binary")
}

func TestGofrs(t *testing.T) {
	theirs := gofrs.Must(gofrs.NewV7())
	ours := uuidv7.ID(theirs)
	assert.Equal(t, theirs.String(), ours.String())
	stamp, err := gofrs.TimestampFromV7(theirs)
	require.NoError(t, err)
	made, err := stamp.Time()
	require.NoError(t, err)
	assert.Equal(t, made.UTC(), ours.Time())

	require.Error(t, theirs.Scan(nil))
	require.NoError(t, ours.Scan(nil))
	assert.True(t, ours.IsZero())

	const text, digits = "6ba7b810-9dad-11d1-80b4-00c04fd430c8", "6ba7b8109dad11d180b400c04fd430c8"
	for form, read := range map[string]bool{
		text: true, digits: true, "{" + text + "}": true, "urn:uuid:" + text: true, "{" + digits + "}": false, "urn:uuid:" + digits: false,
	} {
		_, err := gofrs.FromString(form)
		require.NoError(t, err)
		_, err = uuid.Parse(form)
		assert.Equal(t, read, err == nil, form)
	}
}

func TestAPointerKeepsNullUUIDsJSONAndSQL(t *testing.T) {
	for _, theirs := range []google.NullUUID{{}, {UUID: google.New(), Valid: true}} {
		payload, err := json.Marshal(theirs)
		require.NoError(t, err)
		var ours *uuid.ID
		require.NoError(t, json.Unmarshal(payload, &ours))
		written, err := json.Marshal(ours)
		require.NoError(t, err)
		assert.Equal(t, string(payload), string(written))

		want, err := theirs.Value()
		require.NoError(t, err)
		got, err := driver.DefaultParameterConverter.ConvertValue(ours)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
