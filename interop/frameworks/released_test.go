//go:build integration && unix

package frameworks

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bsonv1 "go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// A released is what 46b14f8 made of struct{ ID T } with a subject's
// first value. Users have stored such data, so testdata/released.jsonl never changes.
type released struct {
	Subject  string
	BSON     []byte
	BSONKept bool   // whether the ID was in it
	Gob      []byte // nil if it could not be read
}

func loadReleased(t *testing.T) (all []released) {
	text, err := os.ReadFile("testdata/released.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		var r released
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	require.NotEmpty(t, all)
	return all
}

func testReleasedBSON(t *testing.T, db *mongo.Database) {
	for _, r := range loadReleased(t) {
		s, rows := subjectNamed(r.Subject), db.Collection("released_"+r.Subject)
		_, err := rows.InsertOne(t.Context(), bson.Raw(r.BSON))
		require.NoError(t, err)
		got := s.record("", s.b)
		if s.name == "objectid" {
			require.NoError(t, migrateObjectIDs(t.Context(), rows, "id"))
		}
		if r.BSONKept {
			require.NoError(t, rows.FindOne(t.Context(), bson.M{"id": s.a}).Decode(got), s.name)
			assert.Equal(t, s.a, idOf(got))
			continue
		}
		require.ErrorIs(t, rows.FindOne(t.Context(), bson.M{"id": s.b}).Err(), mongo.ErrNoDocuments, s.name)
		require.NoError(t, rows.FindOne(t.Context(), bson.M{}).Decode(got), "the rest of the document must stay readable")
		assert.True(t, idOf(got).(id).IsZero(), s.name)

		if s.group == bytesGroup { // version 1 of the driver refuses {} for an array
			require.Error(t, bsonv1.Unmarshal(r.BSON, got), s.name)
			_, err = rows.UpdateMany(t.Context(), bson.M{"id": bson.M{}}, bson.M{"$unset": bson.M{"id": 1}})
			require.NoError(t, err)
			cleaned, err := rows.FindOne(t.Context(), bson.M{}).Raw()
			require.NoError(t, err)
			require.NoError(t, bsonv1.Unmarshal(cleaned, got), s.name)
		}
	}
}

func TestReleasedGobIsRead(t *testing.T) {
	for _, r := range loadReleased(t) {
		if s := subjectNamed(r.Subject); r.Gob != nil {
			got := s.record("", nil)
			require.NoError(t, gobUnmarshal(r.Gob, got), s.name)
			assert.Equal(t, s.a, idOf(got))
		}
	}
}
