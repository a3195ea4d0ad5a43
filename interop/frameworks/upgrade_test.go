//go:build integration && unix

package frameworks

import (
	"context"
	"database/sql"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

// upgradeStep returns the changelog's code block that has the given text.
func upgradeStep(t *testing.T, text string) string {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	require.NoError(t, err)
	for _, block := range codeBlock.FindAllStringSubmatch(strings.ReplaceAll(string(changelog), "\n  ", "\n"), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	require.Fail(t, "the changelog has no step with "+text)
	return ""
}

//nolint:errcheck // a copy of the changelog's code, whose clean-up may fail harmlessly
func migrateObjectIDs(ctx context.Context, rows *mongo.Collection, paths ...string) error {
	var convert func(value any, path string) any
	convert = func(value any, path string) any {
		switch v := value.(type) {
		case bson.Binary:
			if slices.Contains(paths, path) && v.Subtype == 0 && len(v.Data) == 12 {
				return bson.ObjectID(v.Data)
			}
		case bson.A:
			for i := range v {
				v[i] = convert(v[i], path)
			}
		case bson.D:
			for i, field := range v {
				v[i].Value = convert(field.Value, strings.TrimPrefix(path+"."+field.Key, "."))
			}
		}
		return value
	}
	copies := rows.Database().Collection("migration_" + bson.NewObjectID().Hex())
	defer copies.Drop(ctx)
	cursor, err := rows.Find(ctx, bson.D{})
	if err != nil {
		return err
	}
	defer cursor.Close(ctx)
	for cursor.Next(ctx) {
		var document bson.D
		if err := cursor.Decode(&document); err != nil {
			return err
		}
		if _, err := copies.InsertOne(ctx, convert(document, "")); err != nil {
			return err
		}
	}
	if err := cursor.Err(); err != nil {
		return err
	}
	_, err = copies.Aggregate(ctx, bson.A{bson.M{"$out": rows.Name()}})
	return err
}

func testObjectIDUpgrade(t *testing.T, db *mongo.Database) {
	source, err := os.ReadFile("upgrade_test.go")
	require.NoError(t, err)
	require.Contains(t, string(source), upgradeStep(t, "func migrateObjectIDs"))

	type line struct{ Product objectid.ID }
	type order struct {
		ID      objectid.ID `bson:"_id"`
		Number  int
		Related []objectid.ID
		Lines   []line
		Wrapped idkit.Text[objectid.ID]
		XID     xid.ID
	}
	ctx, rows, id := t.Context(), db.Collection("orders"), all().ObjectID
	old := bson.Raw(loadStored(t)["objectid"].Kept["bson"]).Lookup("id")
	want := order{id, 1, []objectid.ID{id}, []line{{id}}, idkit.Text[objectid.ID]{ID: id}, xid.ID(id)}
	_, err = rows.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: bson.M{"number": 1}, Options: options.Index().SetUnique(true)})
	require.NoError(t, err)
	_, err = rows.InsertOne(ctx, bson.M{
		"_id": old, "number": 1, "related": bson.A{old}, "lines": bson.A{bson.M{"product": old}}, "wrapped": bson.M{"id": old}, "xid": old,
	})
	require.NoError(t, err)
	require.ErrorContains(t, rows.FindOne(ctx, bson.M{}).Decode(new(order)), "ObjectId migration")

	// An upsert by the new program has made a second document with the same ID.
	_, err = rows.InsertOne(ctx, bson.M{"_id": id, "number": 2})
	require.NoError(t, err)
	require.True(t, mongo.IsDuplicateKeyError(migrateObjectIDs(ctx, rows, "_id")))
	n, err := rows.CountDocuments(ctx, bson.M{})
	require.NoError(t, counted("after a failure", 2, n, err))
	_, err = rows.DeleteOne(ctx, bson.M{"number": 2})
	require.NoError(t, err)

	for range 2 {
		require.NoError(t, migrateObjectIDs(ctx, rows, "_id", "related", "lines.product"))
		var got order
		require.NoError(t, rows.FindOne(ctx, bson.M{"_id": id, "related": id, "lines.product": id, "wrapped": want.Wrapped, "xid": want.XID}).Decode(&got))
		assert.Equal(t, want, got)
	}
	_, err = rows.InsertOne(ctx, bson.M{"number": 1})
	assert.True(t, mongo.IsDuplicateKeyError(err), "the indexes stay")
	left, err := db.ListCollectionNames(ctx, bson.M{"name": bson.Regex{Pattern: "^migration_"}})
	require.NoError(t, err)
	assert.Empty(t, left)
}

func testEmbeddedUpgrade(t *testing.T, db *mongo.Database) {
	type key struct{ uuidv7.ID }
	ctx, rows, id := t.Context(), db.Collection("embedded"), all().UUIDv7
	_, err := rows.InsertMany(ctx, bson.A{bson.M{"key": bson.M{"id": id}}, bson.M{"key": id}}) // as each release wrote it
	require.NoError(t, err)
	require.ErrorContains(t, rows.FindOne(ctx, bson.M{}).Decode(new(keyed[key])), "struct{ ID T }")

	var args bson.A
	call := strings.TrimSuffix(strings.TrimPrefix(upgradeStep(t, "$key.id"), "db.orders.updateMany("), ")\n")
	require.NoError(t, bson.UnmarshalExtJSON([]byte("["+call+"]"), false, &args))
	_, err = rows.UpdateMany(ctx, args[0], args[1])
	require.NoError(t, err)

	found, err := rows.Find(ctx, bson.M{"key": key{id}})
	require.NoError(t, err)
	var got []keyed[key]
	require.NoError(t, found.All(ctx, &got))
	assert.Equal(t, []keyed[key]{{key{id}}, {key{id}}}, got)
}

func testRedisUpgrade(t *testing.T, client *redis.Client) {
	ctx, id, old := t.Context(), all().AnyULID, loadStored(t)["any_ulid"].Lost["redis"]
	require.NoError(t, client.SAdd(ctx, "members", old).Err())
	require.NoError(t, client.Set(ctx, string(old), "by key", 0).Err())
	assert.False(t, client.SIsMember(ctx, "members", id).Val())
	assert.True(t, client.SIsMember(ctx, "members", id.Bytes()).Val())
	assert.Equal(t, "by key", client.Do(ctx, "GET", id.Bytes()).Val())

	for _, value := range []any{old, id} {
		require.NoError(t, client.Set(ctx, "value", value, 0).Err())
		got := idkit.Pinned{Spec: id.Spec()}
		require.NoError(t, client.Get(ctx, "value").Scan(&got))
		assert.Equal(t, id, got.ID)
	}
}

// The tables here are made from plain types, which get the columns that are frozen in
// testdata/6e0cf57.jsonl.
func testSQLUpgrade(t *testing.T, d database) {
	db, _ := openGORM(t, d)
	frozen := loadStored(t)
	require.Equal(t, []string{"string size=0 auto=false", "string size=0 auto=false", "bytes size=0 auto=false"},
		[]string{frozen["any_number"].GORM, frozen["ksuid"].GORM, frozen["Null ulid"].GORM})
	run := func(text string) {
		for statement := range strings.Lines(upgradeStep(t, text)) {
			d.exec(t, statement)
		}
	}

	require.NoError(t, db.Table("events").AutoMigrate(&keyRow[string]{}))
	for _, row := range neighbours(t) {
		n, _ := row.ID.Uint64()
		if d.dialect == sqlid.Postgres { // pgx refused the integer there
			require.NoError(t, db.Exec("INSERT INTO events VALUES (?, ?)", row.ID.String(), row.Note).Error)
		} else {
			require.NoError(t, db.Exec("INSERT INTO events VALUES (?, ?)", int64(n), row.Note).Error)
		}
	}
	require.NoError(t, db.Table("events").AutoMigrate(&keyRow[idkit.ID]{}))
	checkNumberKeys(t, db, "events", false)
	if d.dialect == sqlid.MySQL {
		require.NoError(t, db.Table("events").Create(&neighbours(t)[20]).Error)
		run("MODIFY id bigint")
		checkNumberKeys(t, db, "events", true)
	}

	id, parent := ksuid.MustParse("0ujtsYcgvSTl8PAuAdqWYSMnLOv"), ulid.New()
	{
		type Photo struct {
			ID      int
			AlbumID string `gorm:"index"`
			Parent  []byte
		}
		type Album struct {
			ID     string
			Photos []Photo
		}
		require.NoError(t, db.AutoMigrate(&Album{}, &Photo{}))
		require.NoError(t, db.Create(&Album{ID: id.String()}).Error)
		require.NoError(t, db.Exec("INSERT INTO photos (id, album_id, parent) VALUES (1, ?, ?)", id, parent).Error)
	}
	type Photo struct {
		ID      int
		AlbumID ksuid.ID `gorm:"index"`
		Parent  sql.Null[ulid.ID]
	}
	type Album struct {
		ID     ksuid.ID
		Photos []Photo
	}
	switch d.dialect {
	case sqlid.MySQL:
		run("utf8mb4_bin")
	case sqlid.Postgres:
		run("convert_from")
	}
	require.NoError(t, db.AutoMigrate(&Album{}, &Photo{}))
	var got Album
	require.NoError(t, db.Preload("Photos", "parent = ?", parent).First(&got, id).Error)
	assert.Equal(t, Album{id, []Photo{{1, id, sql.Null[ulid.ID]{V: parent, Valid: true}}}}, got)
	require.NoError(t, db.Create(&Album{ID: ksuid.MustParse(strings.ToUpper(id.String()))}).Error)
	assert.True(t, db.Migrator().HasConstraint(&Album{}, "Photos"))
}
