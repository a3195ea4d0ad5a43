//go:build integration && unix

package frameworks

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/gocql/gocql"
	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"google.golang.org/protobuf/types/known/wrapperspb"
	"gorm.io/gorm"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/idkittest"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/typed"
	"github.com/idkit/idkit/uuidv7"
)

var codeBlock = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$")

// The recipes need the frameworks, so the manual's own tests cannot compile them.
func TestRecipesAreCopiesOfTestedCode(t *testing.T) {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var tested strings.Builder
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".go" && ext != ".yaml" && ext != ".yml" {
			return err
		}
		text, err := os.ReadFile(path)
		tested.WriteString(oneLine(strings.ReplaceAll(string(text), "github.com/idkit/idkit/interop/frameworks", "example.com/shop")))
		return err
	}))
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	blocks := codeBlock.FindAllStringSubmatch(string(text), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.True(t, strings.Contains(tested.String(), oneLine(block[1])), "no tested file has\n%s", block[1])
	}
}

type (
	User   struct{}
	UserID = typed.UUID[User]
)

func (User) Prefix() string { return "user" }

var generator idkit.Generator[snowflake.ID]

type Invoice struct {
	ID snowflake.ID
}

func (i *Invoice) BeforeCreate(*gorm.DB) (err error) {
	if i.ID.IsZero() {
		i.ID, err = generator.Next()
	}
	return err
}

type Customer struct {
	ID UserID `bun:",pk,type:uuid"`
}

type Request struct {
	ID UserID `uri:"id" param:"id" binding:"required"`
}

func testRecipes(t *testing.T, d database, documents *mongo.Database, cache *redis.Client) {
	ctx, id := context.Background(), typed.NewUUID[User]()

	t.Run("pgx", func(t *testing.T) {
		conn := connect(t, d, pgx.QueryExecModeSimpleProtocol)
		conn.TypeMap().RegisterDefaultPgType([]UserID{}, "_uuid")
		var got []UserID
		require.NoError(t, conn.QueryRow(ctx, "SELECT $1::uuid[]", []UserID{id}).Scan(&got))
		assert.Equal(t, []UserID{id}, got)
	})
	t.Run("GORM", func(t *testing.T) {
		db, _ := openGORM(t, d)
		generator = idkittest.New[snowflake.ID](t, "snowflake", 1)
		require.NoError(t, db.AutoMigrate(&Invoice{}))
		require.NoError(t, db.Create(&Invoice{}).Error)
		var got Invoice
		require.NoError(t, db.First(&got).Error)
		want, err := idkittest.New[snowflake.ID](t, "snowflake", 1).Next()
		require.NoError(t, err)
		assert.Equal(t, want, got.ID)
	})
	t.Run("bun", func(t *testing.T) {
		db := openBun(d)
		_, err := db.NewCreateTable().Model(&Customer{}).Exec(ctx)
		require.NoError(t, err)
		_, err = db.NewInsert().Model(&Customer{id}).Exec(ctx)
		require.NoError(t, err)
		var version int
		require.NoError(t, d.QueryRow("SELECT uuid_extract_version(id) FROM customers").Scan(&version))
		assert.Equal(t, 7, version)
	})
	t.Run("MongoDB", func(t *testing.T) {
		id, rows := uuidv7.New(), documents.Collection("recipe")
		_, err := rows.InsertOne(ctx, bson.M{"_id": bson.Binary{Subtype: bson.TypeBinaryUUID, Data: id.Bytes()}})
		require.NoError(t, err)
		found := rows.FindOne(ctx, bson.M{"_id": idkit.NativeBSON[uuidv7.ID]{ID: id}})
		require.NoError(t, found.Err())
	})
	t.Run("go-redis", func(t *testing.T) {
		err := cache.HSet(ctx, "session", "user", id.String()).Err()
		require.NoError(t, err)
		var session struct {
			User UserID `redis:"user"`
		}
		require.NoError(t, cache.HGetAll(ctx, "session").Scan(&session))
		assert.Equal(t, id, session.User)
	})
	t.Run("gin and echo", func(t *testing.T) {
		var viaGin, viaEcho Request
		gin.SetMode(gin.ReleaseMode)
		g, e := gin.New(), echo.New()
		g.POST("/:id", func(c *gin.Context) { assert.NoError(t, c.ShouldBindUri(&viaGin)) })
		e.POST("/:id", func(c *echo.Context) error { return c.Bind(&viaEcho) })
		for _, router := range []http.Handler{g, e} {
			post(router, "/"+id.String(), "{}")
		}
		assert.Equal(t, []Request{{id}, {id}}, []Request{viaGin, viaEcho})
	})
	t.Run("gocql", func(t *testing.T) {
		column := gocql.NewNativeType(4, gocql.TypeUUID, "")
		var back UserID
		value, destination := gocql.UUID(id), (*gocql.UUID)(&back)
		data, err := gocql.Marshal(column, value)
		require.NoError(t, err)
		require.NoError(t, gocql.Unmarshal(column, data, destination))
		assert.Equal(t, id, back)
	})
	t.Run("protobuf", func(t *testing.T) {
		message := wrapperspb.String(id.String())
		back, err := typed.ParseUUID[User](message.GetValue())
		require.NoError(t, err)
		assert.Equal(t, id, back)
	})
}
