//go:build integration && unix

package frameworks

import (
	"encoding/json"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bsonv1 "go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/uuidv7"
)

func startMongoDB(t *testing.T) *mongo.Database {
	client, err := mongo.Connect(options.Client().ApplyURI("mongodb://" + testserver.MongoDB(t).Addr()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Disconnect(t.Context()) })
	return client.Database("idkit")
}

func mongoStacks(t *testing.T, db *mongo.Database) []stack {
	ctx := t.Context()
	return []stack{
		{name: "MongoDB driver", recipe: "mongodb", try: func(s subject) error {
			const tag = `bson:"_id"`
			rows := db.Collection(s.name)
			count := func(what string, want int64, filter any) func() error {
				return func() error {
					n, err := rows.CountDocuments(ctx, bson.M{"_id": filter})
					return counted(what, want, n, err)
				}
			}
			insert := func(value id) func() error {
				return func() error {
					_, err := rows.InsertOne(ctx, s.record(tag, value))
					return err
				}
			}
			return steps(
				insert(s.a), count("a stranger's ID", 0, s.b),
				insert(s.b), count("$in", 2, bson.M{"$in": s.both()}),
				func() error {
					got := s.record(tag, nil)
					err := rows.FindOne(ctx, bson.M{"_id": s.b}).Decode(got)
					return same(s.b, idOf(got), err)
				},
			)
		}},
		encoderStack("BSON of driver v1", bsonv1.Marshal, bsonv1.Unmarshal),
	}
}

// testNativeBSON has documents that another client wrote with MongoDB's own types.
func testNativeBSON(t *testing.T, db *mongo.Database) {
	ctx, rows, values := t.Context(), db.Collection("native"), all()
	theirs := bson.M{
		"_id":   bson.ObjectID(values.ObjectID),
		"uuid":  bson.Binary{Subtype: bson.TypeBinaryUUID, Data: values.UUIDv7.Bytes()},
		"user":  bson.Binary{Subtype: bson.TypeBinaryUUID, Data: values.TypedUUID.Bytes()},
		"order": values.TypedInt64.Int64(),
	}
	_, err := rows.InsertOne(ctx, theirs)
	require.NoError(t, err)

	type native struct {
		ID   objectid.ID `bson:"_id" json:"_id"`
		UUID idkit.NativeBSON[uuidv7.ID]
	}
	var read, exported native
	found := rows.FindOne(ctx, bson.M{"user": values.TypedUUID, "order": values.TypedInt64})
	require.NoError(t, found.Decode(&read))
	assert.Equal(t, native{values.ObjectID, idkit.NativeBSON[uuidv7.ID]{ID: values.UUIDv7}}, read)
	saved, err := rows.UpdateOne(ctx, bson.M{"_id": read.ID, "uuid": read.UUID}, bson.M{"$set": bson.M{"n": 1}}, options.UpdateOne().SetUpsert(true))
	require.NoError(t, err)
	assert.EqualValues(t, 1, saved.MatchedCount, "a query by the IDs just read")

	text, err := bson.MarshalExtJSON(theirs, false, false) // as mongoexport writes it
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &exported))
	assert.Equal(t, read, exported)

	var unknown struct {
		ID   idkit.NativeBSON[idkit.ID] `bson:"_id"`
		UUID idkit.NativeBSON[idkit.ID]
	}
	require.NoError(t, found.Decode(&unknown))
	assert.Equal(t, []string{values.ObjectID.String(), values.UUIDv7.String()}, []string{unknown.ID.String(), unknown.UUID.String()})

	// These write another BSON type, so a query by them would find nothing.
	require.ErrorContains(t, found.Decode(new(struct{ UUID uuidv7.ID })), "idkit.NativeBSON")
	require.ErrorContains(t, found.Decode(new(struct{ UUID idkit.ID })), "idkit.NativeBSON")
	require.ErrorContains(t, found.Decode(new(struct{ UUID idkit.Text[uuidv7.ID] })), "idkit.NativeBSON")

	type optional struct {
		ID objectid.ID `bson:"_id,omitempty"`
	}
	_, err = rows.InsertOne(ctx, native{UUID: read.UUID})
	require.ErrorContains(t, err, "not set")
	_, err = rows.InsertOne(ctx, optional{})
	require.NoError(t, err, "the driver makes the ObjectId")
}

func testRedisText(t *testing.T, client *redis.Client) {
	require.NoError(t, client.HSet(t.Context(), "text", "id", "order_42").Err())
	got := subjectNamed("typed_int64").record(`redis:"id"`, nil)
	require.ErrorContains(t, client.HGetAll(t.Context(), "text").Scan(got), "order_42")
}

func startRedis(t *testing.T) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: testserver.Redis(t).Addr(), MaxRetries: -1})
	t.Cleanup(func() { client.Close() })
	return client
}

func redisStacks(t *testing.T, client *redis.Client) []stack {
	ctx := t.Context()
	hash := func(s subject, fields any) error {
		if err := client.HSet(ctx, "hash:"+s.name, fields).Err(); err != nil {
			return err
		}
		got := s.record(`redis:"id"`, nil)
		err := client.HGetAll(ctx, "hash:"+s.name).Scan(got)
		return same(s.a, idOf(got), err)
	}
	return []stack{
		{name: "go-redis value", try: func(s subject) error {
			if err := client.Set(ctx, s.name, s.a, 0).Err(); err != nil {
				return err
			}
			got := s.blank()
			return same(s.a, got, client.Get(ctx, s.name).Scan(got))
		}},
		{
			name: "go-redis hash", recipe: "go-redis",
			try:   func(s subject) error { return hash(s, s.record(`redis:"id"`, s.a)) },
			retry: func(s subject) error { return hash(s, []string{"id", s.a.String()}) },
		},
	}
}
