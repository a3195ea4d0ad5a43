//go:build integration && unix

package frameworks

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	burntsushi "github.com/BurntSushi/toml"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	dynamodb "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
	bsonv1 "go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.yaml.in/yaml/v3"
	"gorm.io/gorm/schema"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
)

// storedSamples returns the IDs whose stored forms are in testdata/6e0cf57.jsonl.
func storedSamples() (samples []sample) {
	for _, s := range subjects {
		samples = append(samples, sample{s.name, s.a, reflect.ValueOf(s.blank()).Elem().Interface()})
	}
	native := idkit.NativeBSON[objectid.ID]{ID: all().ObjectID}
	return slices.Concat(samples,
		bareAndWrapped("objectid", native.String(), objectid.ID{})[1:3],
		bareAndWrapped("nanoid", all().NanoID.String(), nanoid.ID{})[1:3],
		bareAndWrapped("typeid", teams[0], typeid.ID{})[1:3],
		bareAndWrapped("typed_uuid", all().TypedUUID.String(), idtypes.UserID{})[1:],
		bareAndWrapped("any_number", numbers[0], idkit.ID{})[1:3],
		bareAndWrapped("any_ksuid", "0ujtsYcgvSTl8PAuAdqWYSMnLOv", idkit.ID{})[:2],
		bareAndWrapped("any_typeid", teams[0], idkit.ID{})[:2],
		[]sample{{"NativeBSON objectid", native, idkit.NativeBSON[objectid.ID]{}}},
	)
}

// storedEncoders each write a struct with one field, ID.
var storedEncoders = map[string]encoder{
	"sql":      {"", sqlMarshal, sqlUnmarshal},
	"redis":    {"", redisMarshal, redisUnmarshal},
	"bson":     {"", bson.Marshal, bson.Unmarshal},
	"bsonV1":   {"", bsonv1.Marshal, bsonv1.Unmarshal},
	"gob":      {"", gobMarshal, gobUnmarshal},
	"msgpack":  {"", msgpack.Marshal, msgpack.Unmarshal},
	"cbor":     {"", cbor.Marshal, cbor.Unmarshal},
	"dynamodb": {"", dynamoMarshal, dynamoUnmarshal},
	"json":     {"", json.Marshal, json.Unmarshal},
	"xml":      {"", xmlMarshal, xml.Unmarshal},
	"yaml":     {"", yaml.Marshal, yaml.Unmarshal},
	"toml":     {"", burntsushi.Marshal, burntsushi.Unmarshal},
}

func idPointer(record any) any {
	return reflect.ValueOf(record).Elem().FieldByName("ID").Addr().Interface()
}

// sqlMarshal returns the Go type of the ID's Value, a space and the value.
func sqlMarshal(record any) ([]byte, error) {
	value, err := idOf(record).(driver.Valuer).Value()
	if raw, ok := value.([]byte); ok {
		return append([]byte("bytes "), raw...), err
	}
	return fmt.Appendf(nil, "%T %[1]v", value), err
}

func sqlUnmarshal(data []byte, record any) error {
	scan := idPointer(record).(sql.Scanner).Scan
	switch kind, text, _ := strings.Cut(string(data), " "); kind {
	case "bytes":
		return scan([]byte(text))
	case "int64":
		n, _ := strconv.ParseInt(text, 10, 64)
		return scan(n)
	default:
		return scan(text)
	}
}

// redisMarshal returns what go-redis sends for the ID.
func redisMarshal(record any) ([]byte, error) {
	if marshaler, ok := idOf(record).(encoding.BinaryMarshaler); ok {
		return marshaler.MarshalBinary()
	}
	return nil, fmt.Errorf("go-redis refuses a %T", idOf(record))
}

func redisUnmarshal(data []byte, record any) error {
	return idPointer(record).(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
}

// dynamoMarshal returns an item as DynamoDB's API carries it.
func dynamoMarshal(record any) ([]byte, error) {
	item, err := attributevalue.MarshalMap(record)
	if err != nil {
		return nil, err
	}
	return attributevalue.MarshalMapJSON(item)
}

func dynamoUnmarshal(data []byte, record any) error {
	item, err := attributevalue.UnmarshalMapJSON(data)
	if err != nil {
		return err
	}
	return attributevalue.UnmarshalMap(item, record)
}

// A stored is what 6e0cf57 made of a sample, by encoder. Users have stored such data, so
// testdata/6e0cf57.jsonl never changes.
type stored struct {
	Subject string
	GORM    string            // all that decided the column
	Kept    map[string][]byte // what it could read back
	Lost    map[string][]byte // what it wrote and could not read back
}

func loadStored(t *testing.T) map[string]stored {
	text, err := os.ReadFile("testdata/6e0cf57.jsonl")
	require.NoError(t, err)
	bySubject := map[string]stored{}
	for line := range strings.Lines(string(text)) {
		var s stored
		require.NoError(t, json.Unmarshal([]byte(line), &s))
		bySubject[s.Subject] = s
	}
	return bySubject
}

func TestWhat6e0cf57StoredIsReadAndWrittenAlike(t *testing.T) {
	frozen := loadStored(t)
	for _, s := range storedSamples() {
		require.NotEmpty(t, frozen[s.name].Kept, s.name)
		for name, data := range frozen[s.name].Kept {
			e, label := storedEncoders[name], s.name+" in "+name
			got := e.holding(s.blank)
			if label == "objectid in bson" {
				require.ErrorContains(t, e.unmarshal(data, got), "ObjectId migration")
				continue
			}
			require.NoError(t, e.unmarshal(data, got), label)
			assert.Equal(t, s.want, idOf(got), label)

			written, err := e.marshal(got)
			require.NoError(t, err, label)
			switch isWrapper := reflect.TypeOf(s.want).Kind() == reflect.Struct && reflect.TypeOf(s.want).NumField() == 2; {
			case name == "gob": // it numbers its types anew in each program
			case label == "any_number in sql":
				assert.Equal(t, strings.Replace(string(data), "int64", "string", 1), string(written))
			case isWrapper && (name == "xml" || name == "yaml" || name == "toml"):
				bare, err := e.marshal(e.holding(reflect.ValueOf(s.want).Field(1).Interface()))
				require.NoError(t, err)
				assert.Equal(t, string(bare), string(written), label)
			default:
				assert.Equal(t, string(data), string(written), label)
			}
		}
	}
}

func TestWhat6e0cf57CouldNotReadIsNowKept(t *testing.T) {
	frozen := loadStored(t)
	for _, s := range storedSamples() {
		for name := range frozen[s.name].Lost {
			e := storedEncoders[name]
			written, err := e.marshal(e.holding(s.want))
			require.NoError(t, err)
			got := e.holding(s.blank)
			require.NoError(t, e.unmarshal(written, got), "%s in %s", s.name, name)
			assert.Equal(t, s.want, idOf(got), "%s in %s", s.name, name)
		}
	}
}

func TestPinnedOpensTheRawBytesOf6e0cf57(t *testing.T) {
	for _, name := range []string{"redis", "msgpack", "cbor"} {
		e, data := storedEncoders[name], loadStored(t)["any_ulid"].Lost[name]
		require.ErrorContains(t, e.unmarshal(data, e.holding(idkit.ID{})), "idkit.Pinned", name)
		got := e.holding(idkit.Pinned{Spec: idkit.MustParseSpec("ulid")})
		require.NoError(t, e.unmarshal(data, got), name)
		assert.Equal(t, all().AnyULID, idOf(got).(idkit.Pinned).ID, name)
	}
}

func TestADynamoDBItemThatLostItsIDOpensWithoutTheAttribute(t *testing.T) {
	for _, name := range []string{"nanoid", "typeid", "typeid_typed", "any_ulid"} {
		item, err := attributevalue.UnmarshalMapJSON(loadStored(t)[name].Lost["dynamodb"])
		require.NoError(t, err)
		item["Note"] = &dynamodb.AttributeValueMemberS{Value: "kept"}
		got := subjectNamed(name).record("", nil, noteField)
		if name != "any_ulid" {
			require.Error(t, attributevalue.UnmarshalMap(item, got), name)
			delete(item, "ID")
		}
		require.NoError(t, attributevalue.UnmarshalMap(item, got), name)
		assert.Equal(t, "kept", reflect.ValueOf(got).Elem().FieldByName("Note").String())
		assert.True(t, idOf(got).(id).IsZero())
	}
}

func TestGORMChangesOnlyTheColumnsThatWereUnsafe(t *testing.T) {
	frozen := loadStored(t)
	for _, s := range storedSamples() {
		if s.name == "pinned" {
			continue // it has no column
		}
		parsed, err := schema.Parse(encoder{}.holding(s.want), new(sync.Map), schema.NamingStrategy{})
		require.NoError(t, err)
		f, want := parsed.Fields[0], frozen[s.name].GORM
		switch {
		case want == "int size=64 auto=true":
			want = "bigint size=64 auto=false"
		case !strings.HasPrefix(want, "bytes") && regexp.MustCompile("ksuid|pushid|nanoid|any_").MatchString(s.name):
			assert.Contains(t, f.DataType, "utf8mb4_bin", s.name)
			continue
		}
		assert.Equal(t, want, fmt.Sprintf("%s size=%d auto=%t", f.DataType, f.Size, f.AutoIncrement), s.name)
	}
}
